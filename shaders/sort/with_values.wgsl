// A radix pass with values. A word for each passes through the stage as the keys do.

var<private> carried: array<u32, ROUNDS>;

fn load_values(tile: Tile) {
    // Outside a branch, NVIDIA's compiler puts the reads off until the keys have been exchanged.
    if tile.start < tile.end {
        for (var r = 0u; r < ROUNDS; r++) { // unrolled
            carried[r] = word_for_value(min(key_index(tile, r), tile.end - 1u));
        }
    }
}

fn store_values(present_slots: u32) {
    let exchanged = exchange(carried);
    if present_slots >= LANES * ROUNDS {
        for (var r = 0u; r < ROUNDS; r++) { // unrolled
            write_values(destinations[r], value_from_word(exchanged[r]));
        }
        return;
    }
    for (var r = 0u; r < ROUNDS; r++) { // unrolled
        if r * LANES + lane() < present_slots {
            write_values(destinations[r], value_from_word(exchanged[r]));
        }
    }
}
