// A named `Ragged`. An index outside its row reads zero and writes nothing.

fn range_of(row: u32) -> vec2<u32> {
    return CHECKED_RANGE(row, HEADER.len);
}

fn NAME_rows() -> u32 {
    return ROW_COUNT();
}

fn NAME_start(row: u32) -> u32 {
    return range_of(row).x;
}

fn NAME_len(row: u32) -> u32 {
    return range_of(row).y;
}

fn slot_in_row(row: u32, index: u32) -> u32 {
    let range = range_of(row);
    return select(SATURATED, range.x + index, index < range.y);
}

fn load(slot: u32) -> Acc {
    if slot != SATURATED {
        return READ(slot);
    }
    return Acc();
}
