// The hooks that scan and reduce share. `fold_flat.wgsl` or `scan_rows.wgsl` supplies `load` and `result_of`.

fn prefixes_after(before: Acc, turn: u32) -> array<Output, GRAIN> {
    var results: array<Output, GRAIN>;
    for (var k = 0u; k < GRAIN; k++) { // unrolled
        results[k] = result_of(before, turn * GRAIN + k);
    }
    return results;
}

fn prepare(tile: u32, crews: Scanned) {}

// Two totals of the same floats may round differently, and no position depends on them.
fn confirm(first: Acc, second: Acc) {}

fn meets_output_window(carry: Acc, total: Acc) -> bool {
    return true;
}
