// A radix pass over all the keys.

const HAS_MANY_ROWS = false;

fn chunk_count() -> u32 {
    return split_into_chunks(tile_count(begin_call())).chunks;
}

fn column_count() -> u32 {
    return chunk_count();
}

fn chunk_at(number: u32) -> Chunk {
    let tiles_each = split_into_chunks(tile_count(source_len())).tiles_each;
    return Chunk(vec2(0u, source_len()), number, chunk_count(), 0u, tiles_each);
}
