// The carry for small inputs: a single workgroup does everything.

struct Scratch {
    head: array<atomic<u32>, HEAD_WORDS>,
}

@compute @workgroup_size(LANES)
fn sweep_all(place: Place) {
    let tiles = begin_tiles(place, 0u);
    let total = sweep(0u, tiles, identity(), STORES);
    if tiles > 0u && lane() == 0u {
        finish(total);
    }
    end_call();
}
