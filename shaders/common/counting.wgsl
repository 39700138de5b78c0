// The operator of filter, partition and emit: a count of outputs that saturates instead of wrapping.

const STORES = true;

fn identity() -> u32 {
    return 0u;
}

fn combine(earlier: u32, later: u32) -> u32 {
    return earlier + min(later, ~earlier);
}

fn room_needed_up_front() -> u32 {
    return 0u;
}

// Two counts of the same items must agree, or the output would have holes or overlaps.
fn confirm(first: u32, second: u32) {
    if first != second {
        raise_fault(RUNS_DISAGREE);
    }
}
