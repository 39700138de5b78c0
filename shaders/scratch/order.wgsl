// The counting sort's second pass, which lists the items class by class.

var<workgroup> tile_starts: array<u32, CLASSES>;

fn order_tile(tile: u32) {
    clear_counts();
    rank_tile(tile);
    let count = count_of_own_class();
    if count > 0u {
        let start = atomicAdd(&scratch.head[CLASS_CURSORS + lane()], count);
        tile_starts[lane()] = start;
        if start + count > scratch.class_ends[lane()] {
            own_fault = RUNS_DISAGREE;
        }
    }
    workgroupBarrier();
    for (var r = 0u; r < ROUNDS; r++) { // unrolled
        let position = tile_starts[classes[r]] + ranks[r];
        if tile_index(tile, r) < item_count && position < item_count {
            order[position] = tile_index(tile, r);
        }
    }
}

@compute @workgroup_size(LANES)
fn order_by_class(place: Place, grid: Grid) {
    take_place(place);
    let first_tile = flat_group(grid.id, grid.extent);
    // The counts are zero between calls.
    if first_tile == 0u && lane() < CLASSES {
        atomicStore(&scratch.head[CLASS_COUNTS + lane()], 0u);
    }
    let tiles = tile_count(begin_call()) * agree_on(scratch.is_sorted[0]);
    for (var tile = first_tile; tile < tiles; tile += grid.extent.x * grid.extent.y) {
        order_tile(tile);
    }
    end_call();
}
