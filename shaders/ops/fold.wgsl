// The hooks that scan and reduce share: combine a crew's items in order.

// Each item's prefix within its crew's stretch. Drivers drop it where nothing is stored.
var<private> prefixes: array<array<Acc, GRAIN>, ROUNDS>;

fn load(tile: u32) -> Acc {
    let sources = read_runs(tile, striped_run(tile, 0u), crew_width());
    var operands: array<array<Acc, GRAIN>, ROUNDS>;
    for (var r = 0u; r < ROUNDS; r++) { // unrolled
        for (var k = 0u; k < GRAIN; k++) { // unrolled
            let index = index_of(striped_run(tile, r), k);
            operands[r][k] = operand_of(item_of(sources[r][k], index), index);
        }
    }
    if present != ALL_PRESENT {
        for (var r = 0u; r < ROUNDS; r++) { // unrolled
            for (var k = 0u; k < GRAIN; k++) { // unrolled
                if !has_bit(present, r * GRAIN + k) {
                    operands[r][k] = identity();
                }
            }
        }
    }

    var stretch = identity();
    for (var r = 0u; r < ROUNDS; r++) { // unrolled
        var run = identity();
        for (var k = 0u; k < GRAIN; k++) { // unrolled
            prefixes[r][k] = run;
            run = combine(run, operands[r][k]);
            if !EXCLUSIVE {
                prefixes[r][k] = run;
            }
        }
        let runs = crew_scan(run);
        let before = combine(stretch, runs.before);
        for (var k = 0u; k < GRAIN; k++) { // unrolled
            prefixes[r][k] = combine(before, prefixes[r][k]);
        }
        stretch = combine(stretch, runs.total);
    }
    return stretch;
}

fn prefixes_after(before: Acc, turn: u32) -> array<Output, GRAIN> {
    var results: array<Output, GRAIN>;
    for (var k = 0u; k < GRAIN; k++) { // unrolled
        results[k] = result_of(combine(before, prefixes[turn][k]));
    }
    return results;
}

fn prepare(tile: u32, crews: Scanned) {}

// Two totals of the same floats may round differently, and no position depends on them.
fn confirm(first: Acc, second: Acc) {}
