// Lengths to n + 1 offsets. The second output is given the total as its length, and nothing is written to it.

const STORES = true;
const EXCLUSIVE = true;

fn room_needed_up_front() -> u32 {
    return source_len() + 1u;
}

// A partly filled run writes the last offset too, as two lanes may not write parts of one vector.
fn store(tile: u32, carry: u32, crews: Scanned) {
    for (var r = 0u; r < ROUNDS; r++) { // unrolled
        if striped_run(tile, r) * GRAIN < item_count {
            write_output_run(striped_run(tile, r), prefixes_after(combine(carry, crews.before), r), item_count + 1u);
        }
    }
}

fn finish(total: u32) {
    if item_count % GRAIN == 0u && may_run() {
        write_output(item_count, total);
    }
    report(0u, item_count + 1u);
    report(1u, total);
}
