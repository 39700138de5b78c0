// A stable merge sort of the rows that fit in workgroup memory. Longer ones are left for the radix sort.
//
// A workgroup walks a stretch of the path, in batches of whole rows. Each row gets a lane for every ROUNDS of its keys.
// A lane sorts its own keys, and then runs are merged in pairs, as often as the batch's longest row needs.

struct Scratch {
    head: array<atomic<u32>, HEAD_WORDS>,
    cells: array<Acc>,
}

// The batch, as it lies in memory. ROUNDS is odd, so that the lanes' shares start in different banks.
var<workgroup> stage: array<Entry, WINDOW_SLOTS>;
// For each lane, its row within the batch, and which of that row's lanes it is.
var<workgroup> shares: array<u32, LANES>;

var<private> own: array<Entry, ROUNDS>;
// The next batch, and the bounds of the lane's row in it, which arrive while this one is sorted.
var<private> ahead: array<Entry, ROUNDS>;
var<private> bounds_ahead: vec2<u32>;

// A sum of lanes, and the most that one row has.
fn identity() -> Acc {
    return Acc();
}

fn combine(earlier: Acc, later: Acc) -> Acc {
    return vec2(earlier.x + later.x, max(earlier.y, later.y));
}

fn sum_over_lanes(count: u32) -> u32 {
    return workgroup_total(vec2(count, 0u)).x;
}

fn room_needed_up_front() -> u32 {
    return source_len();
}

// Turns a key into bits that order as a number does. Both kinds of flips treat the top bit alike.
fn flipped(entry: Entry, is_undoing: bool) -> Entry {
    let flips = params.uniforms.$flips;
    let signed = select(entry.key, entry.key ^ flips, is_undoing);
    var result = entry;
    result.key ^= select(flips, params.uniforms.$flips_if_negative, KEY_IS_FLOAT && vec2<u32>(signed).y > 0x7fffffffu);
    return result;
}

fn precedes(first: Entry, second: Entry) -> bool {
    let mask = select(~Source(), params.uniforms.$mask, IGNORES_BITS);
    let left = vec2<u32>(first.key & mask);
    let right = vec2<u32>(second.key & mask);
    let wins_tie = KEY_WORDS == 2u && left[1u - MAJOR_WORD] < right[1u - MAJOR_WORD];
    return (left[MAJOR_WORD] < right[MAJOR_WORD]) | ((left[MAJOR_WORD] == right[MAJOR_WORD]) & wins_tie);
}

// An insertion sort, which is stable, and costs little where rows are tiny.
fn sort_own(first: u32, count: u32) {
    for (var r = 0u; r < ROUNDS; r++) { // unrolled
        own[r] = stage[first + r];
    }
    for (var r = 0u; r < ROUNDS; r++) { // unrolled
        if r < count {
            for (var k = 0u; k < ROUNDS; k++) { // unrolled
                if k < r {
                    order_pair(max(r, k + 1u) - k - 1u);
                }
            }
        }
    }
}

fn order_pair(left: u32) {
    let swaps = precedes(own[left + 1u], own[left]);
    let smaller = either(own[left], own[left + 1u], swaps);
    own[left + 1u] = either(own[left + 1u], own[left], swaps);
    own[left] = smaller;
}

// Takes the entries from `skipped` on of the merge of two runs, which meet at `middle`.
fn merge_own(start: u32, middle: u32, end: u32, skipped: u32) {
    var low = start + skipped - min(skipped, end - middle);
    var high = min(start + skipped, middle);
    let sum = start + middle + skipped;
    while low < high {
        let probe = (low + high) / 2u;
        let is_past = precedes(stage[sum - 1u - probe], stage[probe]);
        low = select(probe + 1u, low, is_past);
        high = select(high, probe, is_past);
    }
    var at = vec2(low, sum - low);
    var left = stage[at.x];
    var right = stage[at.y];
    for (var r = 0u; r < ROUNDS; r++) { // unrolled
        let takes_right = (at.y < end) & ((at.x >= middle) | precedes(right, left));
        own[r] = either(left, right, takes_right);
        at += vec2(u32(!takes_right), u32(takes_right));
        let next = stage[select(at.x, at.y, takes_right)];
        left = either(next, left, takes_right);
        right = either(right, next, takes_right);
    }
}

fn put_own(first: u32, count: u32) {
    for (var r = 0u; r < ROUNDS; r++) { // unrolled
        if r < count {
            stage[first + r] = own[r];
        }
    }
}

// Gives lanes to as many rows as fit. Returns, for all lanes: those rows, their lanes, and the merges that they need.
fn share_out(first_row: u32, end_row: u32) -> vec3<u32> {
    let row = first_row + lane();
    let bounds = select(vec2(0u), bounds_ahead, row < end_row);
    // A bad row ends the batch as a long one does, so that those in it lie within the stage.
    let may_join = is_good_named0(row, bounds, item_count) & (row < end_row);
    let lanes = select(LANES + 1u, min((bounds.y - bounds.x + ROUNDS - 1u) / ROUNDS, LANES + 1u), may_join);
    let before = scan_lanes(vec2(lanes)).before;
    let fits = before.x + lanes <= LANES;
    for (var number = 0u; number < select(0u, lanes, fits); number++) {
        shares[before.x + number] = lane() | (number << 16u);
    }
    if before.x <= LANES && (!fits || lane() == LANES - 1u) {
        let taken = combine(before, vec2(select(0u, lanes, fits)));
        post((lane() + u32(fits)) | (taken.x << 12u) | ((32u - countLeadingZeros(max(taken.y, 1u) - 1u)) << 24u));
    }
    return (vec3(broadcast()) >> vec3(0u, 12u, 24u)) & vec3(0xfffu);
}

fn read_ahead(first_row: u32, start: u32) {
    bounds_ahead = vec2(offset(min(first_row + lane(), rows())), offset(min(first_row + lane() + 1u, rows())));
    for (var r = 0u; r < ROUNDS; r++) { // unrolled
        ahead[r] = entry_at(min(start + r * LANES + lane(), max(item_count, 1u) - 1u));
    }
}

// Returns the first row that it has not dealt with.
fn sort_batch(first_row: u32, end_row: u32) -> u32 {
    let start = offset(first_row);
    let batch = share_out(first_row, end_row);
    for (var r = 0u; r < ROUNDS; r++) { // unrolled
        stage[r * LANES + lane()] = flipped(ahead[r], false);
    }
    // No row fits if the first is a long one.
    let next_row = first_row + max(batch.x, 1u);
    let next_start = offset(next_row);
    let share = select(0u, shares[lane()], lane() < batch.y);
    let row = first_row + (share & 0xffffu);
    let bounds = vec2(offset(row), offset(row + 1u)) - start;
    let first = bounds.x + (share >> 16u) * ROUNDS;
    let count = select(0u, min(bounds.y - first, ROUNDS), lane() < batch.y);
    read_ahead(next_row, next_start);
    workgroupBarrier();
    if count > 0u {
        sort_own(first, count);
        put_own(first, count);
    }
    for (var level = 0u; level < batch.z; level++) {
        let skipped = ((share >> 16u) & ((2u << level) - 1u)) * ROUNDS;
        let middle = first - skipped + (ROUNDS << level);
        let merges = count > 0u && middle < bounds.y;
        workgroupBarrier();
        if merges {
            merge_own(first - skipped, middle, min(middle + (ROUNDS << level), bounds.y), skipped);
        }
        workgroupBarrier();
        if merges {
            put_own(first, count);
        }
    }
    workgroupBarrier();
    let end = select(start, next_start, batch.x > 0u);
    for (var slot = lane(); slot < end - start; slot += LANES) {
        write_entry(start + slot, flipped(stage[slot], true));
    }
    return next_row;
}

@compute @workgroup_size(LANES)
fn sort_short_rows(place: Place, grid: Grid) {
    take_place(place);
    let chunk = flat_group(grid.id, grid.extent);
    let path = measure_path();
    if chunk == 0u && lane() == 0u {
        for (var slot = 0u; slot < HEADER_SLOTS; slot++) { // unrolled
            report(slot, source_len());
        }
    }
    // What lies outside the rows stays where it is.
    for (var number = chunk * LANES + lane(); number < item_count - path.items; number += grid.extent.x * LANES) {
        let index = number + select(0u, path.items, number >= path.start);
        write_entry(index, entry_at(index));
    }
    if chunk >= path.chunks {
        return;
    }
    let stretch = find_stretch(path, chunk);
    var row = agree_on(stretch.row_range.x);
    let end_row = agree_on(stretch.row_range.y);
    read_ahead(row, offset(row));
    while row < end_row {
        row = sort_batch(row, end_row);
    }
    raise_own_fault();
}
