// No order between tiles: each takes room for all its values from an arena, in one request.
// `one_tile.wgsl` or `many_tiles.wgsl` supplies `visit_tiles`.

struct Scratch {
    head: array<atomic<u32>, HEAD_WORDS>,
}

fn visit_tile(tile: u32, count: u32) {
    let crews = scan_crews(load(tile));
    var start = 0u;
    if lane() == 0u {
        start = take_for_tile(crews.total);
    }
    prepare(tile, crews);
    store(tile, agree_on(start), crews);
}

@compute @workgroup_size(LANES)
fn append_tiles(place: Place, grid: Grid) {
    let group = flat_group(grid.id, grid.extent);
    let tiles = begin_tiles(place, group);
    if group >= tiles {
        return;
    }
    visit_tiles(group, tiles, grid.extent.x * grid.extent.y, 0u);
    if group == 0u && lane() == 0u {
        finish(0u);
    }
    end_call();
}
