// Rows as a start and a length each.

fn row_count() -> u32 {
    return HEADER.len;
}

// Its start and its end, which nothing has checked yet. An end that wraps comes before the start.
fn stated_bounds(row: u32) -> vec2<u32> {
    let range = READ(row);
    return vec2(range.x, range.x + range.y);
}
