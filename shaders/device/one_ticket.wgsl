// A workgroup for each tile of the look-back. It is no loop, as FXC refuses some of the user's code inside one more.

fn take_tiles(own_tiles: vec2<u32>, tiles: u32, group: u32, groups: u32) {
    var number = group;
    if TICKETS != 0u {
        number = draw_ticket(own_tiles.y - own_tiles.x);
    }
    take_tile(own_tiles.x + number, tiles);
}
