// Shows all keys to `short_rows.wgsl` as one row.

fn rows() -> u32 {
    return 1u;
}

fn offset(row: u32) -> u32 {
    return source_len() * min(row, 1u);
}

fn is_good_named0(row: u32, bounds: vec2<u32>, values: u32) -> bool {
    return true;
}
