// No carry: for operations whose items know nothing of each other.
// `one_tile.wgsl` or `many_tiles.wgsl` supplies `visit_tiles`, and the composer `begin_workgroup` and `visited_in_step`.

struct Scratch {
    head: array<atomic<u32>, HEAD_WORDS>,
}

fn is_present(index: u32) -> bool {
    return index < item_count;
}

fn visit_tile(tile: u32, count: u32) {
    let is_whole = (tile + 1u) * LANES * ROUNDS * GRAIN <= count;
    var runs: array<array<Source, GRAIN>, ROUNDS>;
    if is_whole {
        for (var r = 0u; r < ROUNDS; r++) { // unrolled
            runs[r] = read_source_run((tile * ROUNDS + r) * LANES + lane());
        }
    } else {
        for (var r = 0u; r < ROUNDS; r++) { // unrolled
            for (var k = 0u; k < GRAIN; k++) { // unrolled
                let item = ((tile * ROUNDS + r) * LANES + lane()) * GRAIN + k;
                if is_present(item) {
                    runs[r][k] = read_source(item);
                }
            }
        }
    }
    if !visited_in_step(is_whole, tile * ROUNDS * LANES + lane(), runs) {
        visit_runs(tile * ROUNDS * LANES + lane(), runs);
    }
}

@compute @workgroup_size(LANES)
fn visit_all(place: Place, grid: Grid) {
    take_place(place);
    let count = begin_call();
    // The first workgroup reports even if there are no items.
    let own_tiles = window_of(max(tile_count(count), 1u));
    let tile = own_tiles.x + flat_group(grid.id, grid.extent);
    if tile >= own_tiles.y {
        return;
    }
    begin_workgroup();
    visit_tiles(tile, own_tiles.y, grid.extent.x * grid.extent.y, count);
    if tile == 0u && lane() == 0u {
        report(0u, room_needed_up_front());
    }
    end_call();
}
