// Variable output. The user's body runs once to count its values, and again to place them.
//
// A round's values pass through workgroup memory where they fit, so that the crew writes whole
// cache lines. Larger rounds are written straight to the output.

const COUNTING = 0u;
const STAGING = 1u;
const WRITING = 2u;
const USES_STAGING = STAGING_PER_LANE > 0u;

var<workgroup> staged: array<Output, STAGING_SLOTS>;

var<private> held: array<array<Source, GRAIN>, ROUNDS>;
var<private> run_counts: array<u32, ROUNDS>;
// Known at every call of the body, so drivers keep only one branch of `accept` in each.
var<private> mode: u32;
var<private> cursor: u32;
var<private> cursor_end: u32;

fn accept(value: Output) {
    if mode == STAGING && cursor < cursor_end {
        staged[cursor] = value;
    }
    if mode == WRITING && cursor < cursor_end {
        write_output(cursor, value);
    }
    cursor++;
}

fn run_body(source_value: Source, index: u32) {
    if index < item_count {
        body(item_of(source_value, index), index);
    }
}

fn load(tile: u32) -> u32 {
    held = read_tile(tile);
    mode = COUNTING;
    var lane_count = 0u;
    for (var r = 0u; r < ROUNDS; r++) { // unrolled
        var count = 0u;
        for (var k = 0u; k < GRAIN; k++) { // unrolled
            cursor = 0u;
            run_body(held[r][k], run_of(tile, r) * GRAIN + k);
            count = combine(count, cursor);
        }
        run_counts[r] = count;
        lane_count = combine(lane_count, count);
    }
    return crew_scan(lane_count).total;
}

// Puts a run's values at `first` and on, in the memory that `mode` names. They begin at `start` in the output.
fn place_run(run: u32, sources: array<Source, GRAIN>, count: u32, first: u32, start: u32) {
    cursor = first;
    cursor_end = first + count;
    var starts: array<u32, GRAIN>;
    for (var k = 0u; k < GRAIN; k++) { // unrolled
        starts[k] = start + (cursor - first);
        run_body(sources[k], run * GRAIN + k);
    }
    confirm(cursor_end, cursor);
    store_starts(run, starts);
}

fn store(tile: u32, before: u32) {
    let crew_slots = STAGING_PER_LANE * crew_width();
    let first_slot = crew * crew_slots;
    var round_start = before;
    var run_starts: array<u32, ROUNDS>;
    var unplaced_rounds = 0u;

    mode = STAGING;
    for (var r = 0u; r < ROUNDS; r++) { // unrolled
        let runs = crew_scan(run_counts[r]);
        let round_end = combine(round_start, runs.total);
        let fits_output = round_end <= params.capacities[0];
        let stages = USES_STAGING && fits_output && runs.total <= crew_slots;
        run_starts[r] = round_start + runs.before;
        unplaced_rounds |= u32(fits_output && !stages) << r;
        if USES_STAGING {
            if stages {
                place_run(run_of(tile, r), held[r], run_counts[r], first_slot + runs.before, run_starts[r]);
            }
            workgroupBarrier();
            for (var slot = rank; slot < select(0u, runs.total, stages); slot += crew_width()) {
                write_output(round_start + slot, staged[first_slot + slot]);
            }
            workgroupBarrier();
        }
        round_start = round_end;
    }

    // A real loop, to spare the driver another copy of the body for each round.
    mode = WRITING;
    for (; unplaced_rounds != 0u; unplaced_rounds &= unplaced_rounds - 1u) {
        let turn = firstTrailingBit(unplaced_rounds);
        // Indexing by `turn` would move both arrays from registers to memory.
        var start = 0u;
        var count = 0u;
        for (var r = 0u; r < ROUNDS; r++) { // unrolled
            start = select(start, run_starts[r], r == turn);
            count = select(count, run_counts[r], r == turn);
        }
        place_run(run_of(tile, turn), read_source_run(run_of(tile, turn)), count, start, start);
    }
}
