// The user's body, exactly once for each task.

fn room_needed_up_front() -> u32 {
    return 0u;
}

fn perform(item: Item, task: u32) {
    body(item, task);
}
