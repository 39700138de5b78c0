// One pass of a stable radix sort, in three dispatches: count each chunk's digits, scan the counts, and move the keys.
// No workgroup ever waits for another.
//
// A tile is sorted in workgroup memory first, so that it leaves in runs of neighbouring keys. A digit's shift takes a
// slot there to its place in the output. `one_row.wgsl` or `long_rows.wgsl` holds the shifts, and supplies the chunks.

struct Scratch {
    head: array<atomic<u32>, HEAD_WORDS>,
    // A row for each digit: a column for each chunk, and then the digit's total.
    cells: array<u32>,
}

// A workgroup's share of one row. A flat sort has one row.
struct Chunk {
    row_bounds: vec2<u32>,
    // Its place among the row's chunks, and how many those are.
    place: u32,
    in_row: u32,
    // The column of counts for the row's first chunk.
    first_column: u32,
    tiles_each: u32,
}

// Its first key, and the end of its chunk.
struct Tile {
    start: u32,
    end: u32,
}

var<workgroup> histogram: array<atomic<u32>, COUNTERS>;
// Each band's count of each digit at first, and then the tile's words in sorted order.
var<workgroup> stage: array<atomic<u32>, WINDOW_SLOTS>;

// Where the lane's keys go in the stage, and where those that it takes from there go in the output.
var<private> slots: array<u32, ROUNDS>;
var<private> destinations: array<u32, ROUNDS>;

fn room_needed_up_front() -> u32 {
    return source_len();
}

fn cell(digit: u32, column: u32) -> u32 {
    return digit * (column_count() + 1u) + column;
}

fn keys_of(chunk: Chunk) -> vec2<u32> {
    let ends = (chunk.place + vec2(0u, 1u)) * chunk.tiles_each * LANES * ROUNDS;
    return chunk.row_bounds.x + min(ends, vec2(chunk.row_bounds.y - chunk.row_bounds.x));
}

// Such a chunk counts its digits when it moves them, as there may be too many to give each a column.
fn is_alone(chunk: Chunk) -> bool {
    return HAS_MANY_ROWS & (chunk.in_row == 1u);
}

// Each band takes one contiguous stretch of the tile.
fn key_index(tile: Tile, turn: u32) -> u32 {
    return tile.start + lane() / BAND_LANES * BAND_LANES * ROUNDS + lane() % BAND_LANES + turn * BAND_LANES;
}

fn load_keys(tile: Tile) -> array<Source, ROUNDS> {
    var keys: array<Source, ROUNDS>;
    // Outside a branch, NVIDIA's compiler puts each read off until its key is needed.
    // With a plain zero here, it would know the answer in a loop over tiles, and drop the branch.
    if tile.end - tile.start != params.two - 2u {
        for (var r = 0u; r < ROUNDS; r++) { // unrolled
            keys[r] = read_source(min(key_index(tile, r), tile.end - 1u));
        }
    }
    return keys;
}

// Returns how many keys have this lane's digit.
fn count_keys(range: vec2<u32>) -> u32 {
    atomicStore(&histogram[lane()], 0u);
    workgroupBarrier();
    for (var start = range.x; start < range.y; start += LANES * ROUNDS) {
        let tile = Tile(start, range.y);
        let keys = load_keys(tile);
        for (var r = 0u; r < ROUNDS; r++) { // unrolled
            // Keys past the end go to one more counter, which nobody reads.
            atomicAdd(&histogram[select(LANES, digit_of(keys[r]), key_index(tile, r) < tile.end)], 1u);
        }
    }
    workgroupBarrier();
    return atomicLoad(&histogram[lane()]);
}

@compute @workgroup_size(LANES)
fn count_digits(place: Place, grid: Grid) {
    take_place(place);
    let group = flat_group(grid.id, grid.extent);
    let chunks = chunk_count();
    if group == 0u && lane() == 0u {
        for (var slot = 0u; slot < HEADER_SLOTS; slot++) { // unrolled
            report(slot, source_len());
        }
    }
    for (var number = group; number < chunks; number += grid.extent.x * grid.extent.y) {
        let chunk = chunk_at(number);
        if !is_alone(chunk) {
            scratch.cells[cell(lane(), chunk.first_column + chunk.place)] = count_keys(keys_of(chunk));
        }
        if !HAS_MANY_ROWS {
            break;
        }
    }
    end_call();
}

// A workgroup for each digit.
@compute @workgroup_size(LANES)
fn scan_counts(place: Place, grid: Grid) {
    take_place(place);
    let digit = flat_group(grid.id, grid.extent);
    let columns = column_count();
    let share = (columns + LANES - 1u) / LANES;
    let first = cell(digit, min(lane() * share, columns));
    let end = cell(digit, min((lane() + 1u) * share, columns));
    var sum = 0u;
    for (var at = first; at < end; at++) {
        sum += scratch.cells[at];
    }
    let sums = scan_lanes(sum);
    sum = sums.before;
    for (var at = first; at < end; at++) {
        let count = scratch.cells[at];
        scratch.cells[at] = sum;
        sum += count;
    }
    if lane() == 0u {
        scratch.cells[cell(digit, columns)] = sums.total;
    }
}

fn band_word(digit: u32) -> u32 {
    return lane() / BAND_LANES * LANES + digit;
}

// Lanes with one digit find each other in the band's word for it, which holds a bit for each below a count.
// Returns how many keys with this digit the band has met before this lane's.
fn rank_in_band(digit: u32) -> u32 {
    let own_bit = 1u << (lane() % BAND_LANES);
    let before = atomicAdd(&stage[band_word(digit)], (1u << BAND_LANES) + own_bit);
    wait_for_band();
    // `before` is always less. Using it keeps NVIDIA's compiler from wrapping the addition in a vote and a branch.
    let word = max(atomicLoad(&stage[band_word(digit)]), before);
    wait_for_band();
    atomicStore(&stage[band_word(digit)], (word >> BAND_LANES) << BAND_LANES);
    wait_for_band();
    return (word >> BAND_LANES) - countOneBits(word & ((1u << BAND_LANES) - own_bit));
}

// Takes one word of each of the lane's keys to its slot, and returns those in the lane's own slots.
fn exchange(words: array<u32, ROUNDS>) -> array<u32, ROUNDS> {
    workgroupBarrier();
    for (var r = 0u; r < ROUNDS; r++) { // unrolled
        atomicStore(&stage[slots[r]], words[r]);
    }
    workgroupBarrier();
    var exchanged: array<u32, ROUNDS>;
    for (var r = 0u; r < ROUNDS; r++) { // unrolled
        exchanged[r] = atomicLoad(&stage[r * LANES + lane()]);
    }
    return exchanged;
}

// Turns the bands' counts of this lane's digit into their first slots, and returns the tile's count.
fn place_digit(next_in_output: u32) -> u32 {
    var count = 0u;
    var before_band: array<u32, BANDS>;
    for (var band = 0u; band < BANDS; band++) { // unrolled
        before_band[band] = count;
        count += atomicLoad(&stage[band * LANES + lane()]) >> BAND_LANES;
    }
    let first_slot = scan_lanes(count).before;
    set_shift(lane(), next_in_output - first_slot);
    for (var band = 0u; band < BANDS; band++) { // unrolled
        atomicStore(&stage[band * LANES + lane()], first_slot + before_band[band]);
    }
    return count;
}

// `next_in_output` is for this lane's digit. Returns how many keys of the tile have it.
fn move_tile(tile: Tile, keys: array<Source, ROUNDS>, next_in_output: u32) -> u32 {
    workgroupBarrier();
    for (var band = 0u; band < BANDS; band++) { // unrolled
        atomicStore(&stage[band * LANES + lane()], 0u);
    }
    workgroupBarrier();

    // Keys past the end take the last digit, and so the last slots.
    for (var r = 0u; r < ROUNDS; r++) { // unrolled
        let digit = select(LANES - 1u, digit_of(keys[r]), key_index(tile, r) < tile.end);
        // In one register until the rank becomes a slot.
        slots[r] = rank_in_band(digit) * LANES + digit;
    }
    workgroupBarrier();
    load_values(tile);
    let count = place_digit(next_in_output);
    workgroupBarrier();
    for (var r = 0u; r < ROUNDS; r++) { // unrolled
        slots[r] = slots[r] / LANES + atomicLoad(&stage[band_word(slots[r] % LANES)]);
    }

    let sorted = exchange_keys(keys);
    let present_slots = tile.end - tile.start;
    for (var r = 0u; r < ROUNDS; r++) { // unrolled
        destinations[r] = shift_of(digit_of(sorted[r])) + r * LANES + lane();
    }
    // A branch around each store would make it wait for the one before.
    if present_slots >= LANES * ROUNDS {
        for (var r = 0u; r < ROUNDS; r++) { // unrolled
            write_output(destinations[r], sorted[r]);
        }
    } else {
        for (var r = 0u; r < ROUNDS; r++) { // unrolled
            if r * LANES + lane() < present_slots {
                write_output(destinations[r], sorted[r]);
            }
        }
    }
    store_values(present_slots);
    return count;
}

fn move_chunk(number: u32) {
    let chunk = chunk_at(number);
    let range = keys_of(chunk);
    var in_earlier_chunks = 0u;
    var in_row: u32;
    if is_alone(chunk) {
        in_row = count_alone(range);
    } else {
        let in_earlier_rows = select(0u, scratch.cells[cell(lane(), chunk.first_column)], HAS_MANY_ROWS);
        in_earlier_chunks = scratch.cells[cell(lane(), chunk.first_column + chunk.place)] - in_earlier_rows;
        in_row = scratch.cells[cell(lane(), chunk.first_column + chunk.in_row)] - in_earlier_rows;
    }
    // After the counts, so that those are scanned while the keys arrive.
    var tile = Tile(range.x, range.y);
    var keys = load_keys(tile);
    let digits = scan_lanes(in_row);
    var next_in_output = chunk.row_bounds.x + digits.before + in_earlier_chunks;
    own_fault = select(ENTRIES_LOST, own_fault, digits.total == chunk.row_bounds.y - chunk.row_bounds.x);
    // Without strides there is exactly one, and so no loop. A long row's last chunks may have none.
    var has_tile = STRIDES == 0u || tile.start < tile.end;
    while has_tile {
        next_in_output += move_tile(tile, keys, next_in_output);
        tile.start += LANES * ROUNDS;
        has_tile = STRIDES != 0u && tile.start < tile.end;
        if has_tile {
            keys = load_keys(tile);
        }
    }
}

@compute @workgroup_size(LANES)
fn move_keys(place: Place, grid: Grid) {
    take_place(place);
    let chunks = chunk_count();
    for (var number = flat_group(grid.id, grid.extent); number < chunks; number += grid.extent.x * grid.extent.y) {
        // Last chunk first: what the count read last may still be in the cache.
        move_chunk(chunks - 1u - number);
        if !HAS_MANY_ROWS {
            break;
        }
    }
    end_call();
}
