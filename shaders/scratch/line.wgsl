// The indices of a 1-D scratch array.

fn slot_of(index: u32) -> u32 {
    return index;
}

fn NAME_at(index: u32) -> Acc {
    if index < shape.y {
        return load(index);
    }
    return Acc();
}

fn NAME_set(index: u32, value: Acc) {
    if index < shape.y {
        store(index, value);
    }
}
