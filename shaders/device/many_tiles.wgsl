// Workgroups take turns with independent tiles, so that a short vector with much room starts few idle ones.

fn visit_tiles(first: u32, end: u32, groups: u32, count: u32) {
    for (var tile = first; tile < end; tile += groups) {
        visit_tile(tile, count);
    }
}
