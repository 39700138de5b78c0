// Rows are checked wherever they are used, as their bounds and their values can change at any time.

// Whether a row's start and end fit `values` values. If not, the call fails.
fn is_good(row: u32, bounds: vec2<u32>, values: u32) -> bool {
    let is_bad = (bounds.y < bounds.x) | (bounds.y > values);
    culprit = min(culprit, select(SATURATED, row, is_bad));
    return !is_bad;
}

// The start and the length of a row. A bad row, or one past the last, is empty.
fn checked_range(row: u32, values: u32) -> vec2<u32> {
    let exists = row < row_count();
    let bounds = select(vec2(0u), stated_bounds(select(0u, row, exists)), exists);
    return select(vec2(0u), vec2(bounds.x, bounds.y - bounds.x), is_good(row, bounds, values));
}
