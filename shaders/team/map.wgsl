// One output for each task: what the user's body gives in the first lane.

fn room_needed_up_front() -> u32 {
    return source_len();
}

fn perform(item: Item, task: u32) {
    let result = body(item, task);
    if lane() == 0u {
        write_output(task, result);
    }
}
