// A workgroup for each tile, where tiles are independent. It is no loop, as FXC refuses some of the user's code inside one.

fn visit_tiles(first: u32, end: u32, groups: u32, count: u32) {
    visit_tile(first, count);
}
