// For `fold.wgsl`, in a scan within rows. `heads` has a bit for each item that starts a row.
//
// A lane keeps its items' flags as the bits of a word. Whole segments would double the registers and the shuffles.
// `scan_rows_in_subgroup.wgsl` or `scan_rows_in_lane.wgsl` supplies `scan_runs`.

// A total for each of a lane's runs, and a bit for each in which a row starts.
struct Runs {
    values: array<Value, ROUNDS>,
    starts: u32,
}

struct ScannedRuns {
    before: Runs,
    total: Runs,
}

const WHOLE_RUN = (1u << GRAIN) - 1u;

// Each item's prefix within its crew's stretch, and a bit for each in which a row starts.
var<private> prefixes: array<Value, LANE_ITEMS>;
var<private> started_bits: u32;

// Unlike `combine`, it skips the operator after a start, which saves wide values many registers.
fn continued(earlier: Value, later: Value, has_start: bool) -> Value {
    var value = later;
    if !has_start {
        value = combine_value(earlier, later);
    }
    return value;
}

// Every bit from the lowest that is set.
fn from_first(bits: u32) -> u32 {
    return bits | (0u - bits);
}

// A bit for each of the run's items. One past the end starts a row too, so that the operator joins it to no other.
fn starts_in(run: u32) -> u32 {
    let word = heads[min(run / (32u / GRAIN), item_count / 32u)];
    let absent = ~0u << min(item_count - min(run * GRAIN, item_count), GRAIN);
    return ((word >> (run * GRAIN % 32u)) | absent) & WHOLE_RUN;
}

fn load(tile: u32) -> Segment {
    var runs = Runs();
    var item_starts = 0u;
    var started_in_run = 0u;
    for (var r = 0u; r < ROUNDS; r++) { // unrolled
        let bits = starts_in(striped_run(tile, r));
        item_starts |= bits << (r * GRAIN);
        started_in_run |= (from_first(bits) & WHOLE_RUN) << (r * GRAIN);
        runs.starts |= min(bits, 1u) << r;
    }
    let sources = read_runs(tile, striped_run(tile, 0u), crew_width());
    for (var r = 0u; r < ROUNDS; r++) { // unrolled
        var open = identity_value();
        for (var k = 0u; k < GRAIN; k++) { // unrolled
            let index = index_of(striped_run(tile, r), k);
            if has_bit(item_starts, r * GRAIN + k) {
                open = identity_value();
            }
            prefixes[r * GRAIN + k] = open;
            open = combine_value(open, operand_of_value(item_of(sources[r][k], index), index));
            if !EXCLUSIVE {
                prefixes[r * GRAIN + k] = open;
            }
        }
        runs.values[r] = open;
    }
    return join_runs(scan_runs(runs), started_in_run);
}

// Extends the prefixes from their runs to the crew's stretch, and returns its total.
fn join_runs(scanned: ScannedRuns, started_in_run: u32) -> Segment {
    let started_before = scanned.before.starts | (from_first(scanned.total.starts) << 1u);
    var stretch = identity_value();
    started_bits = started_in_run;
    for (var r = 0u; r < ROUNDS; r++) { // unrolled
        let before = continued(stretch, scanned.before.values[r], has_bit(scanned.before.starts, r));
        for (var k = 0u; k < GRAIN; k++) { // unrolled
            prefixes[r * GRAIN + k] = continued(before, prefixes[r * GRAIN + k], has_bit(started_in_run, r * GRAIN + k));
        }
        started_bits |= select(0u, WHOLE_RUN << (r * GRAIN), has_bit(started_before, r));
        stretch = continued(stretch, scanned.total.values[r], has_bit(scanned.total.starts, r));
    }
    return Segment(stretch, min(scanned.total.starts, 1u));
}

fn result_of(before: Segment, number: u32) -> Output {
    return continued(before.value, prefixes[number], has_bit(started_bits, number));
}
