// One output for each item that is performed by a team, or by a thread with scratch.

fn room_needed_up_front() -> u32 {
    return source_len();
}

fn perform(item: Item, index: u32) {
    let result = body(item, index);
    if keeps_result() {
        write_output(index, result);
    }
}
