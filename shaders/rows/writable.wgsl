// A named `Ragged` that is an output.

fn may_store(slot: u32) -> bool {
    return slot != SATURATED;
}

fn store(slot: u32, value: Acc) {
    if may_store(slot) {
        WRITE(slot, value);
    }
}
