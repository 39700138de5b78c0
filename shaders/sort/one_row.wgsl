// A radix pass over all the keys.

const HAS_MANY_ROWS = false;

var<workgroup> shifts: array<u32, LANES>;

fn set_shift(digit: u32, shift: u32) {
    shifts[digit] = shift;
}

fn shift_of(digit: u32) -> u32 {
    return shifts[digit];
}

// Never reached. It keeps the histogram out of the dispatch that moves the keys.
fn count_alone(range: vec2<u32>) -> u32 {
    return 0u;
}

// Without strides each chunk is one tile. Dividing to find that out would hold up the workgroup's first read.
fn chunking_of(keys: u32) -> Chunking {
    if STRIDES == 0u {
        return Chunking(tile_count(keys), 1u, tile_count(keys));
    }
    return split_into_chunks(tile_count(keys));
}

fn chunk_count() -> u32 {
    return chunking_of(begin_call()).chunks;
}

fn column_count() -> u32 {
    return chunk_count();
}

fn chunk_at(number: u32) -> Chunk {
    return Chunk(vec2(0u, source_len()), number, chunk_count(), 0u, chunking_of(source_len()).tiles_each);
}
