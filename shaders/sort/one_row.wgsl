// A radix pass over all the keys.

const HAS_MANY_ROWS = false;

fn chunk_count() -> u32 {
    return split_into_chunks(tile_count(begin_call())).chunks;
}

fn chunk_at(number: u32) -> Chunk {
    return Chunk(vec2(0u, source_len()), 0u, chunk_count(), split_into_chunks(tile_count(source_len())).tiles_each);
}
