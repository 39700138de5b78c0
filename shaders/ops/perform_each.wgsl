// The user's body, exactly once for each item that is performed by a team, or by a thread with scratch.

fn room_needed_up_front() -> u32 {
    return 0u;
}

fn perform(item: Item, index: u32) {
    body(item, index);
}
