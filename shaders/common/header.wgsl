// Reading a vector's header. `Header`, `Gate` and the status codes are declared from their Rust twins.

// A fault can come from any workgroup, at any time, so it has words of its own that nobody clears.
// It counts only when it carries the serial of the call that wrote the header.
fn status_of(header: Header) -> u32 {
    let status = max(header.status, select(OK, header.fault, header.fault_serial == header.serial));
    return select(status, NOT_COMPUTED, header.serial == 0u);
}

fn first_failure(earlier: Header, later: Header) -> Header {
    if status_of(earlier) != OK {
        return earlier;
    }
    return later;
}
