// The carry for small inputs: a single workgroup does everything.

alias Cell = u32;

@compute @workgroup_size(LANES)
fn sweep_all(place: Place) {
    take_place(place);
    let total = sweep(0u, tile_count(begin_call()), identity(), STORES);
    if lane() == 0u {
        finish(total);
    }
}
