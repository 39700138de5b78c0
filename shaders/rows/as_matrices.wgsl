// Each row as a matrix: `name[row][r][c]`. The user's `height_of` says how many lines it is cut into.

fn NAME_height(row: u32) -> u32 {
    return height_of(range_of(row).y, row);
}

fn NAME_width(row: u32) -> u32 {
    let height = NAME_height(row);
    return select(0u, range_of(row).y / max(height, 1u), height > 0u);
}

fn slot_of(row: u32, line: u32, column: u32) -> u32 {
    let width = NAME_width(row);
    return slot_in_row(row, select(SATURATED, line * width + column, (line < NAME_height(row)) & (column < width)));
}
