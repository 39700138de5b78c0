// A radix pass within each long row. `chunk_table` is what `list_chunks.wgsl` emits.

const HAS_MANY_ROWS = true;

// Shifts take turns with the histogram. With room for both, only one workgroup would fit in an NVIDIA multiprocessor.
fn set_shift(digit: u32, shift: u32) {
    atomicStore(&histogram[digit], shift);
}

fn shift_of(digit: u32) -> u32 {
    return atomicLoad(&histogram[digit]);
}

fn count_alone(range: vec2<u32>) -> u32 {
    workgroupBarrier();
    return count_keys(range);
}

fn chunk_count() -> u32 {
    return select(0u, chunk_table_len(), begin_call() > 0u);
}

// A row of several chunks has two columns for each whole chunk of keys before it, which keeps such rows apart.
// Columns that no row uses hold anything, and cancel out.
fn column_count() -> u32 {
    return select(0u, 2u * (source_len() / chunk_table[0].w), chunk_count() > 0u);
}

fn chunk_at(number: u32) -> Chunk {
    let entry = chunk_table[number];
    let in_row = (entry.y - entry.x - 1u) / entry.w + 1u;
    let tiles_each = (tile_count(entry.y - entry.x) + in_row - 1u) / in_row;
    return Chunk(entry.xy, entry.z, in_row, 2u * (entry.x / entry.w), tiles_each);
}
