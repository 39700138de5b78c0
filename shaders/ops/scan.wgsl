// Inclusive and exclusive scan.

const STORES = true;

fn room_needed_up_front() -> u32 {
    return source_len();
}

fn store(tile: u32, carry: Acc, crews: Scanned) {
    let before = combine(carry, crews.before);
    for (var r = 0u; r < ROUNDS; r++) { // unrolled
        var results: array<Acc, GRAIN>;
        for (var k = 0u; k < GRAIN; k++) { // unrolled
            results[k] = combine(before, prefixes[r][k]);
        }
        write_output_run(striped_run(tile, r), results, item_count);
    }
}

fn finish(total: Acc) {
    report(0u, item_count);
}
