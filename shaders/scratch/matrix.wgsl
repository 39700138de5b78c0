// The indices of a 2-D scratch array.

fn slot_of(row: u32, column: u32) -> u32 {
    return row * shape.y + column;
}

fn NAME_rows() -> u32 {
    return shape.x;
}

fn NAME_columns() -> u32 {
    return shape.y;
}

fn NAME_at(row: u32, column: u32) -> Acc {
    if all(vec2(row, column) < shape) {
        return load(slot_of(row, column));
    }
    return Acc();
}

fn NAME_set(row: u32, column: u32, value: Acc) {
    if all(vec2(row, column) < shape) {
        store(slot_of(row, column), value);
    }
}
