// Rows as n + 1 offsets. No offsets at all are no rows.

fn row_count() -> u32 {
    return max(HEADER.len, 1u) - 1u;
}

// Its start and its end, which nothing has checked yet.
fn stated_bounds(row: u32) -> vec2<u32> {
    return vec2(READ(row), READ(row + 1u));
}
