// Workgroups take turns with the tiles of the look-back, so that a short vector with much room starts few idle ones.

fn take_tiles(own_tiles: vec2<u32>, tiles: u32, group: u32, groups: u32) {
    let count = own_tiles.y - own_tiles.x;
    let takes_several = count > groups;
    loop {
        var number = group;
        if TICKETS != 0u || takes_several {
            // Each workgroup that takes several draws one too many.
            number = draw_ticket(count + select(0u, groups, takes_several));
        }
        if number >= count {
            break;
        }
        take_tile(own_tiles.x + number, tiles);
        if !takes_several {
            break;
        }
    }
}
