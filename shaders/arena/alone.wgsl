// Each thread asks the counter by itself.

fn allocate(count: u32) -> u32 {
    if count == 0u {
        return HEADER.len;
    }
    return take(count);
}
