// Values of any type. Their indices pass through the stage, and they are fetched from there.

var<private> carried: array<u32, ROUNDS>;

fn load_values(tile: u32) {
    for (var r = 0u; r < ROUNDS; r++) { // unrolled
        carried[r] = key_index(tile, r);
    }
}

fn store_values(present_slots: u32) {
    let exchanged = exchange(carried);
    for (var r = 0u; r < ROUNDS; r++) { // unrolled
        if r * LANES + lane() < present_slots {
            write_values(destinations[r], paired_at(exchanged[r]));
        }
    }
}
