// For items that come from ranges, which are the second named vector. The first has their packed offsets.

fn index_among_values(index: u32) -> u32 {
    locate(index);
    return read_named_1(located_row).x + index - located_start;
}
