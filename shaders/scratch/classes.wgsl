// A counting sort of the items by the size of their scratch, into four classes for each doubling.
// This pass counts them, `assign.wgsl` finds where each class starts, and `order.wgsl` lists them.

var<workgroup> tile_counts: array<atomic<u32>, CLASSES>;

var<private> classes: array<u32, ROUNDS>;
// Among the tile's items of the same class.
var<private> ranks: array<u32, ROUNDS>;

fn class_of(words: u32) -> u32 {
    let last_quad = (max(words, 1u) - 1u) / 4u;
    let shift = firstLeadingBit(last_quad | 4u) - 2u;
    return 4u * shift + (last_quad >> shift);
}

fn capacity_of(size_class: u32) -> u32 {
    let shift = max(size_class / 4u, 1u) - 1u;
    return (size_class - 4u * shift + 1u) << (shift + 2u);
}

fn tile_index(tile: u32, turn: u32) -> u32 {
    return (tile * ROUNDS + turn) * LANES + lane();
}

fn clear_counts() {
    if lane() < CLASSES {
        atomicStore(&tile_counts[lane()], 0u);
    }
    workgroupBarrier();
}

fn rank_tile(tile: u32) {
    for (var r = 0u; r < ROUNDS; r++) { // unrolled
        let index = min(tile_index(tile, r), item_count - 1u);
        classes[r] = class_of(measure(item_of(read_source(index), index), index));
    }
    for (var r = 0u; r < ROUNDS; r++) { // unrolled
        if tile_index(tile, r) < item_count {
            ranks[r] = atomicAdd(&tile_counts[classes[r]], 1u);
        }
    }
}

// How many of the items that were ranked are in the class that has this lane's number.
fn count_of_own_class() -> u32 {
    workgroupBarrier();
    return select(0u, atomicLoad(&tile_counts[lane() % CLASSES]), lane() < CLASSES);
}

@compute @workgroup_size(LANES)
fn count_classes(place: Place, grid: Grid) {
    take_place(place);
    let first_tile = flat_group(grid.id, grid.extent);
    let tiles = tile_count(begin_call());
    if first_tile >= tiles {
        return;
    }
    clear_counts();
    for (var tile = first_tile; tile < tiles; tile += grid.extent.x * grid.extent.y) {
        rank_tile(tile);
    }
    let count = count_of_own_class();
    if count > 0u {
        atomicAdd(&scratch.head[CLASS_COUNTS + lane()], count);
    }
    end_call();
}
