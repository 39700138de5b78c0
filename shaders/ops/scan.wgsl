// Inclusive and exclusive scan.

const STORES = true;

fn room_needed_up_front() -> u32 {
    return source_len();
}

fn store(tile: u32, carry: Acc, crews: Scanned) {
    let before = combine(carry, crews.before);
    for (var r = 0u; r < ROUNDS; r++) { // unrolled
        write_output_run(striped_run(tile, r), prefixes_after(before, r), item_count);
    }
}

fn finish(total: Acc) {
    report(0u, item_count);
}
