// Values of one word, which pass through the stage as the keys do.

var<private> carried: array<u32, ROUNDS>;

fn load_values(tile: u32) {
    for (var r = 0u; r < ROUNDS; r++) { // unrolled
        carried[r] = paired[min(key_index(tile, r), item_count - 1u)];
    }
}

fn store_values(present_slots: u32) {
    let exchanged = exchange(carried);
    if present_slots >= LANES * ROUNDS {
        for (var r = 0u; r < ROUNDS; r++) { // unrolled
            write_values(destinations[r], exchanged[r]);
        }
        return;
    }
    for (var r = 0u; r < ROUNDS; r++) { // unrolled
        if r * LANES + lane() < present_slots {
            write_values(destinations[r], exchanged[r]);
        }
    }
}
