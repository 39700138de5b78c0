// A radix pass within each long row. `chunk_table` is what `list_chunks.wgsl` emits.

const HAS_MANY_ROWS = true;

fn chunk_count() -> u32 {
    return select(0u, chunk_table_len(), begin_call() > 0u);
}

fn chunk_at(number: u32) -> Chunk {
    let entry = chunk_table[number];
    let tiles_each = (tile_count(entry.y - entry.x) + entry.w - 1u) / entry.w;
    return Chunk(entry.xy, number - entry.z, number - entry.z + entry.w, tiles_each);
}
