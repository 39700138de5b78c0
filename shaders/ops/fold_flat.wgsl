// For `fold.wgsl`, where all items are one sequence: combines a crew's items in order.

// Each item's prefix within its crew's stretch. Drivers drop it where nothing is stored.
var<private> prefixes: array<Acc, LANE_ITEMS>;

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
        var in_run: array<Acc, GRAIN>;
        for (var k = 0u; k < GRAIN; k++) { // unrolled
            in_run[k] = run;
            run = combine(run, operands[r][k]);
            if !EXCLUSIVE {
                in_run[k] = run;
            }
        }
        let runs = crew_scan(run);
        let before = combine(stretch, runs.before);
        for (var k = 0u; k < GRAIN; k++) { // unrolled
            prefixes[r * GRAIN + k] = combine(before, in_run[k]);
        }
        stretch = combine(stretch, runs.total);
    }
    return stretch;
}

fn result_of(before: Acc, number: u32) -> Acc {
    return combine(before, prefixes[number]);
}
