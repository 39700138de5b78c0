// Each row as a list: `name[row][j]`.

fn slot_of(row: u32, index: u32) -> u32 {
    return slot_in_row(row, index);
}
