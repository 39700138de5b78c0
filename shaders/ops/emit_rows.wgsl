// For `emit_offsets.wgsl`, where items lie in rows: only the offsets of those that start a row will be read.

// By 16 items, so that whole memory sectors are written or left alone.
fn offset_is_wanted(index: u32) -> bool {
    return extractBits(heads[index / 32u], index & 16u, 16u) != 0u;
}
