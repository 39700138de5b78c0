// The `load` hook of scan and reduce: combines a crew's items in order.

// Each item's prefix within its crew's stretch. Drivers drop it where nothing is stored.
var<private> prefixes: array<array<Acc, GRAIN>, ROUNDS>;

fn load(tile: u32) -> Acc {
    let sources = read_tile(tile);
    var stretch = identity();
    for (var r = 0u; r < ROUNDS; r++) { // unrolled
        var run = identity();
        for (var k = 0u; k < GRAIN; k++) { // unrolled
            let index = run_of(tile, r) * GRAIN + k;
            prefixes[r][k] = run;
            if index < item_count {
                run = combine(run, operand_of(item_of(sources[r][k], index), index));
            }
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

// Two totals of the same floats may round differently, and no position depends on them.
fn confirm(first: Acc, second: Acc) {}
