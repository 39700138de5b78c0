// Variable output. The user's body runs once to count its values, and again to place them.
//
// A lane takes neighbouring items, so its values are neighbours too, and its second run can skip the
// items that gave none. Values pass through a window in workgroup memory, from which the workgroup
// writes whole cache lines.
//
// The more values a tile has, the fewer lanes fill a window. So a dense tile goes to `emit_list.wgsl`, or else is split
// into parts of about a window each, which are shared out among all lanes and counted anew.
//
// `emit_list.wgsl` or `emit_unlisted.wgsl` supplies the window.

const COUNTING = 0u;
const STAGING = 1u;
// Like STAGING, where all the tile's values fit.
const FILLING = 2u;
const WRITING = 3u;
// A tile with more values is split, and a tile or a part with more than MOST_STAGED is written without the window.
const MOST_UNSPLIT = 2u * WINDOW_VALUES;
const MOST_STAGED = 4u * WINDOW_VALUES;

var<private> counts: array<array<u32, GRAIN>, ROUNDS>;

// The lane's items in the tile, or in the part of it that is being written.
struct Share {
    first_item: u32,
    // One bit for each item that gave a value.
    yielding: u32,
    // Where their values start in the tile or the part, and how many those are.
    start: u32,
    count: u32,
}

var<private> share: Share;
var<private> is_split: bool;
// The sum of where the values start, for the lane's items in all parts.
var<private> recounted_starts: u32;

// Known at every call of the body, so drivers keep only one branch of `accept` in each.
var<private> mode: u32;
// A value goes to `first_slot + cursor` while the cursor is below `slots`.
var<private> cursor: u32;
var<private> first_slot: u32;
var<private> slots: u32;

fn accept(value: Output) {
    // An item that gives too many can spoil only a window, and is an error.
    if mode == FILLING || (mode == STAGING && cursor < slots) {
        put_in_window(first_slot + cursor, value);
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

fn count_values(source: Source, index: u32) -> u32 {
    mode = COUNTING;
    cursor = 0u;
    body(item_of(source, index), index);
    return cursor;
}

fn load(tile: u32) -> u32 {
    let sources = read_runs(tile, first_run(tile), 1u);
    for (var r = 0u; r < ROUNDS; r++) { // unrolled
        for (var k = 0u; k < GRAIN; k++) { // unrolled
            counts[r][k] = count_values(sources[r][k], index_of(first_run(tile) + r, k));
        }
    }
    if present != ALL_PRESENT {
        for (var r = 0u; r < ROUNDS; r++) { // unrolled
            for (var k = 0u; k < GRAIN; k++) { // unrolled
                counts[r][k] *= u32(has_bit(present, r * GRAIN + k));
            }
        }
    }
    is_split = false;
    share = Share(first_run(tile) * GRAIN, 0u, 0u, 0u);
    for (var r = 0u; r < ROUNDS; r++) { // unrolled
        for (var k = 0u; k < GRAIN; k++) { // unrolled
            share.yielding += min(counts[r][k], 1u) << (r * GRAIN + k);
            share.count = combine(share.count, counts[r][k]);
        }
    }
    let lanes = crew_scan(share.count);
    share.start = lanes.before;
    return lanes.total;
}

// Runs the lane's items again. Their first `skipped` values are dropped, and so are those past `slots`.
fn place(skipped: u32) {
    cursor = 0u - skipped;
    var ends = 0u;
    for (var left = share.yielding; left != 0u; left &= left - 1u) {
        let index = share.first_item + firstTrailingBit(left);
        body(item_of(read_source(index), index), index);
        ends += cursor + skipped;
    }
    confirm(share.count, cursor + skipped);
    if !is_split {
        confirm_ends(ends);
    }
}

// Fills the lane's share of the window that begins `window_start` values into the tile or the part.
fn stage(window_start: u32, staging: u32) {
    let start = max(share.start, window_start);
    let end = min(share.start + share.count, window_start + WINDOW_VALUES);
    if start < end {
        mode = staging;
        first_slot = start - window_start;
        slots = end - start;
        place(start - share.start);
    }
}

fn prepare(tile: u32, crews: Scanned) {
    share.start += crews.before;
    if WINDOW_VALUES > 0u && crews.total <= MOST_PREPARED {
        stage(0u, select(STAGING, FILLING, MOST_PREPARED == WINDOW_VALUES));
    }
}

// Writes the lanes' shares. `values` and `is_prepared` are the same for every lane.
fn write_shares(first_output: u32, values: u32, is_prepared: bool) {
    if values > MOST_STAGED {
        mode = WRITING;
        first_slot = first_output + share.start;
        slots = share.count;
        place(0u);
    }
    let staged = select(values, 0u, values > MOST_STAGED);
    for (var window_start = 0u; window_start < staged; window_start += WINDOW_VALUES) {
        if window_start > 0u || !is_prepared {
            workgroupBarrier();
            stage(window_start, STAGING);
            workgroupBarrier();
        }
        for (var slot = lane(); slot < min(values - window_start, WINDOW_VALUES); slot += LANES) {
            write_output(first_output + window_start + slot, from_window(slot));
        }
    }
}

// Gives each lane `width` items, and returns their values. There are none if they are more than the tile has left.
fn take_part(first_item: u32, width: u32, first_output: u32, most_values: u32) -> u32 {
    share = Share(first_item + lane() * width, 0u, 0u, 0u);
    for (var k = 0u; k < width; k++) {
        let index = min(share.first_item + k, item_count - 1u);
        let count = select(0u, count_values(read_source(index), index), share.first_item + k < item_count);
        recounted_starts += share.count;
        share.yielding += min(count, 1u) << k;
        share.count = combine(share.count, count);
    }
    let lanes = scan_lanes(share.count);
    share.start = lanes.before;
    recounted_starts += width * (first_output + share.start);
    confirm(lanes.total, min(lanes.total, most_values));
    return agree_on(select(0u, lanes.total, lanes.total <= most_values));
}

fn store(tile: u32, carry: u32, crews: Scanned) {
    let fits = combine(carry, crews.total) <= params.capacities[0];
    if fits {
        store_offsets(first_run(tile), carry + share.start);
    }
    // It also waits for the first window to be filled.
    let all_values = agree_on(select(0u, crews.total, fits));
    let total = select(all_values, 0u, wrote_by_list(tile, carry, all_values));
    let splits = LANE_ITEMS > 1u && total > MOST_UNSPLIT && total <= LANE_ITEMS * MOST_STAGED;
    is_split = splits;
    // A part's mean leaves an eighth of the window free.
    let width = min(1u << firstLeadingBit(max(LANE_ITEMS * WINDOW_VALUES / 8u * 7u / max(total, 1u), 1u)), GRAIN);
    var written = 0u;
    recounted_starts = 0u;
    // FXC fails on this loop if its step is `width`.
    for (var part = 0u; part < select(1u, LANE_ITEMS / width, splits); part++) {
        var values = total;
        if splits {
            values = take_part((tile * LANE_ITEMS + part * width) * LANES, width, carry + written, total - written);
        }
        write_shares(carry + written, values, total <= MOST_PREPARED);
        written += values;
    }
    if splits {
        confirm(total, written);
        confirm_offsets(recounted_starts);
    }
}
