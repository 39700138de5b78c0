// Rows are checked wherever they are used, as their bounds and their values can change at any time.

// The start and the length of a row among `values` values. A bad row, or one past the last, is empty.
fn checked_range(row: u32, values: u32) -> vec2<u32> {
    let exists = row < row_count();
    let bounds = stated_bounds(select(0u, row, exists));
    let is_bad = exists & ((bounds.y < bounds.x) | (bounds.y > values));
    culprit = select(culprit, row, is_bad);
    return select(vec2(0u), vec2(bounds.x, bounds.y - bounds.x), exists & !is_bad);
}
