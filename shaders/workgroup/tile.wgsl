// How a workgroup shares out a tile.
//
// Each crew takes one contiguous stretch, in ROUNDS rounds. In a round, each of its lanes takes a
// run of GRAIN neighbouring items. So a crew's memory accesses are contiguous, and order is kept.

struct Scanned {
    before: Acc,
    total: Acc,
}

var<private> crew: u32;
var<private> rank: u32;

fn lane() -> u32 {
    return crew * crew_width() + rank;
}

fn run_of(tile: u32, turn: u32) -> u32 {
    return (tile * LANES + crew * crew_width()) * ROUNDS + rank + turn * crew_width();
}

// All reads are issued before any user code, whose branches would make each wait for the last.
// A read past the end is harmless, and its value is never used.
fn read_tile(tile: u32) -> array<array<Source, GRAIN>, ROUNDS> {
    var runs: array<array<Source, GRAIN>, ROUNDS>;
    for (var r = 0u; r < ROUNDS; r++) { // unrolled
        runs[r] = read_source_run(run_of(tile, r));
    }
    return runs;
}

// Combines one value from each lane, in lane order.
fn workgroup_total(value: Acc) -> Acc {
    return scan_crews(crew_scan(value).total).total;
}
