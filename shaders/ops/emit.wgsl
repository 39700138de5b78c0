// Variable output. The user's body runs once to count its values, and again to place them.
//
// A lane takes neighbouring items, so its values are neighbours too, and its second run can skip the
// items that gave none. Values pass through a window in workgroup memory, from which the workgroup
// writes whole cache lines.

const COUNTING = 0u;
const STAGING = 1u;
const WRITING = 2u;
// In place of a number of windows: some lane alone has more values than a window holds.
const UNSTAGED = ~0u;

var<workgroup> window: array<Output, WINDOW_SLOTS>;

var<private> counts: array<array<u32, GRAIN>, ROUNDS>;
// One bit for each item that gave a value.
var<private> yielding: u32;
// The number of values before the lane's in its crew, and the lane's own.
var<private> in_crew_before: u32;
var<private> lane_count: u32;

// Known at every call of the body, so drivers keep only one branch of `accept` in each.
var<private> mode: u32;
// A value goes to `first_slot + cursor` while the cursor is below `slots`.
var<private> cursor: u32;
var<private> first_slot: u32;
var<private> slots: u32;

fn accept(value: Output) {
    if mode == STAGING && cursor < slots {
        window[first_slot + cursor] = value;
    }
    if mode == WRITING && cursor < slots {
        write_output(first_slot + cursor, value);
    }
    cursor = select(cursor, min(cursor, SATURATED - 1u), mode == COUNTING) + 1u;
}

// The composer calls this at the top of a loop that does nothing but emit. While counting, it is skipped.
fn counts_ahead(turns: u32, values_each: u32) -> bool {
    if mode == COUNTING {
        cursor = combine(cursor, select(turns * values_each, SATURATED, turns > SATURATED / values_each));
    }
    return mode == COUNTING;
}

fn first_run(tile: u32) -> u32 {
    return (tile * LANES + lane()) * ROUNDS;
}

fn load(tile: u32) -> u32 {
    let sources = read_runs(tile, first_run(tile), 1u);
    mode = COUNTING;
    for (var r = 0u; r < ROUNDS; r++) { // unrolled
        for (var k = 0u; k < GRAIN; k++) { // unrolled
            let index = index_of(first_run(tile) + r, k);
            cursor = 0u;
            body(item_of(sources[r][k], index), index);
            counts[r][k] = cursor;
        }
    }
    if present != ALL_PRESENT {
        for (var r = 0u; r < ROUNDS; r++) { // unrolled
            for (var k = 0u; k < GRAIN; k++) { // unrolled
                counts[r][k] *= u32(has_bit(present, r * GRAIN + k));
            }
        }
    }
    yielding = 0u;
    lane_count = 0u;
    for (var r = 0u; r < ROUNDS; r++) { // unrolled
        for (var k = 0u; k < GRAIN; k++) { // unrolled
            yielding += min(counts[r][k], 1u) << (r * GRAIN + k);
            lane_count = combine(lane_count, counts[r][k]);
        }
    }
    let lanes = crew_scan(lane_count);
    in_crew_before = lanes.before;
    return lanes.total;
}

// Runs the lane's items again. Their first `skipped` values are dropped, and so are those past `slots`.
fn place(tile: u32, skipped: u32) {
    cursor = 0u - skipped;
    var ends = 0u;
    for (var left = yielding; left != 0u; left &= left - 1u) {
        let index = first_run(tile) * GRAIN + firstTrailingBit(left);
        body(item_of(read_source(index), index), index);
        ends += cursor + skipped;
    }
    confirm(lane_count, cursor + skipped);
    confirm_ends(ends);
}

// Fills the lane's share of the window that begins `window_start` values into the tile.
fn stage(tile: u32, crews: Scanned, window_start: u32) {
    let lane_start = combine(crews.before, in_crew_before);
    let start = max(lane_start, window_start);
    let end = min(combine(lane_start, lane_count), window_start + WINDOW_VALUES);
    if start < end && lane_count <= WINDOW_VALUES {
        mode = STAGING;
        first_slot = start - window_start;
        slots = end - start;
        place(tile, start - lane_start);
    }
}

fn prepare(tile: u32, crews: Scanned) {
    if WINDOW_VALUES > 0u {
        stage(tile, crews, 0u);
    }
}

// The same for every lane. It also waits for the first window to be filled.
// It has one `return`, as FXC takes the result of several for varying, and then refuses the barriers.
fn count_windows(values: u32) -> u32 {
    var windows = UNSTAGED;
    if WINDOW_VALUES > 0u {
        if lane() == 0u {
            post((values + WINDOW_VALUES - 1u) / max(WINDOW_VALUES, 1u));
        }
        windows = broadcast();
        if windows > 1u {
            let lanes_too_long = workgroup_total(u32(lane_count > WINDOW_VALUES));
            if lane() == 0u && lanes_too_long > 0u {
                post(UNSTAGED);
            }
            windows = broadcast();
        }
    }
    return windows;
}

fn store(tile: u32, carry: u32, crews: Scanned) {
    let fits = combine(carry, crews.total) <= params.capacities[0];
    let lane_start = carry + crews.before + in_crew_before;
    if fits {
        store_offsets(first_run(tile), lane_start);
    }
    let windows = count_windows(select(0u, crews.total, fits));
    if windows == UNSTAGED && fits {
        mode = WRITING;
        first_slot = lane_start;
        slots = lane_count;
        place(tile, 0u);
    }
    for (var number = 0u; number < select(windows, 0u, windows == UNSTAGED); number++) {
        let window_start = number * WINDOW_VALUES;
        if number > 0u {
            workgroupBarrier();
            stage(tile, crews, window_start);
            workgroupBarrier();
        }
        for (var slot = lane(); slot < min(crews.total - window_start, WINDOW_VALUES); slot += LANES) {
            write_output(carry + window_start + slot, window[slot]);
        }
    }
}
