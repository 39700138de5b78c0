// The total of each row, in two dispatches. Each workgroup walks a stretch of the path, tile by tile. Its first row may
// have begun in earlier stretches, so the second dispatch adds what they had left open.
//
// In a tile, lanes go by rows to mark where those end, then by items to leave each total at its mark, and then by
// rows again to write them. A lane keeps to every LANES-th row, so it needs no other lane to know which is next.

struct Scratch {
    head: array<atomic<u32>, HEAD_WORDS>,
    // What each chunk leaves open. After those, its part of its first row, with that row's number.
    cells: array<Segment>,
}

var<workgroup> totals: array<Value, WINDOW_SLOTS>;
// For each lane, a bit for each of its items that ends a row.
var<workgroup> marks: array<atomic<u32>, LANES>;

var<private> sources: array<array<Source, GRAIN>, ROUNDS>;
// The lane's first row that is not marked yet, and its end.
var<private> next_row: u32;
var<private> next_end: u32;

fn room_needed_up_front() -> u32 {
    return rows();
}

fn sum_over_lanes(count: u32) -> u32 {
    return workgroup_total(Segment(identity_value(), count)).starts;
}

// The gaps keep the lanes' writes in different banks.
fn slot_of(index: u32) -> u32 {
    let position = index % (LANES * LANE_ITEMS);
    return position + position / 32u;
}

fn is_whole(stretch: Stretch, first: u32) -> bool {
    return first >= stretch.item_range.x && first + LANE_ITEMS <= stretch.item_range.y;
}

// Outside the stretch, its nearest item stands in.
fn inside(stretch: Stretch, index: u32) -> u32 {
    return min(max(index, stretch.item_range.x), stretch.item_range.y - 1u);
}

fn read_items(stretch: Stretch, first: u32) {
    if is_whole(stretch, first) {
        for (var r = 0u; r < ROUNDS; r++) { // unrolled
            sources[r] = read_source_run(first / GRAIN + r);
        }
    } else if first < stretch.item_range.y {
        for (var r = 0u; r < ROUNDS; r++) { // unrolled
            for (var k = 0u; k < GRAIN; k++) { // unrolled
                sources[r][k] = read_source(inside(stretch, first + r * GRAIN + k));
            }
        }
    }
}

fn operands_from(stretch: Stretch, first: u32) -> array<Value, LANE_ITEMS> {
    var operands: array<Value, LANE_ITEMS>;
    if max(first, stretch.item_range.x) < min(first + LANE_ITEMS, stretch.item_range.y) {
        for (var r = 0u; r < ROUNDS; r++) { // unrolled
            for (var k = 0u; k < GRAIN; k++) { // unrolled
                let index = inside(stretch, first + r * GRAIN + k);
                operands[r * GRAIN + k] = operand_of_value(item_of(sources[r][k], index), index);
            }
        }
    }
    if !is_whole(stretch, first) {
        for (var k = 0u; k < LANE_ITEMS; k++) { // unrolled
            if first + k < stretch.item_range.x || first + k >= stretch.item_range.y {
                operands[k] = identity_value();
            }
        }
    }
    return operands;
}

fn is_due(stretch: Stretch, tile_end: u32) -> bool {
    return (next_row < stretch.row_range.y) & (next_end <= tile_end);
}

fn mark_rows(stretch: Stretch, tile_end: u32) {
    while is_due(stretch, tile_end) {
        // Several at once, as each may be a long wait.
        var ends: array<u32, QUAD>;
        for (var q = 0u; q < QUAD; q++) { // unrolled
            ends[q] = offset(min(next_row + (q + 1u) * LANES + 1u, rows()));
        }
        for (var q = 0u; q < QUAD; q++) { // unrolled
            if is_due(stretch, tile_end) {
                let last = next_end - 1u;
                atomicOr(&marks[last / LANE_ITEMS % LANES], u32(next_end > stretch.item_range.x) << (last % LANE_ITEMS));
                next_row += LANES;
                next_end = ends[q];
            }
        }
    }
}

// Returns what is open after the tile.
fn total_rows(stretch: Stretch, first: u32, carry: Segment) -> Segment {
    let operands = operands_from(stretch, first);
    // The next tile's items arrive meanwhile.
    read_items(stretch, first + LANES * LANE_ITEMS);
    workgroupBarrier();
    let ends = atomicExchange(&marks[lane()], 0u);
    let slot = slot_of(lane() * LANE_ITEMS);
    var open = identity_value();
    for (var k = 0u; k < LANE_ITEMS; k++) { // unrolled
        open = combine_value(open, operands[k]);
        if (ends & (1u << k)) != 0u {
            totals[slot + k] = open;
            open = identity_value();
        }
    }
    let lanes = scan_lanes(Segment(open, u32(ends != 0u)));
    if ends != 0u {
        let first_end = slot + firstTrailingBit(ends);
        totals[first_end] = combine_value(combine(carry, lanes.before).value, totals[first_end]);
    }
    workgroupBarrier();
    return combine(carry, lanes.total);
}

fn write_rows(stretch: Stretch, first_row: u32, first_cell: u32) {
    for (var row = first_row; row < next_row; row += LANES) {
        let bounds = vec2(offset(row), offset(row + 1u));
        var total = totals[slot_of(bounds.y - 1u)];
        if !is_good_named0(row, bounds, item_count) | (bounds.y <= max(bounds.x, stretch.item_range.x)) {
            total = identity_value();
        }
        write_output(row, row_result(total, bounds.x));
        if row == stretch.row_range.x {
            scratch.cells[first_cell] = Segment(total, row);
        }
    }
}

@compute @workgroup_size(LANES)
fn walk_stretches(place: Place, grid: Grid) {
    take_place(place);
    let chunk = flat_group(grid.id, grid.extent);
    let path = measure_path();
    if chunk == 0u && lane() == 0u {
        report(0u, rows());
    }
    if chunk >= path.chunks {
        return;
    }
    atomicStore(&marks[lane()], 0u);
    let stretch = find_stretch(path, chunk);
    next_row = stretch.row_range.x + lane();
    next_end = offset(min(next_row + 1u, rows()));
    if lane() == 0u && next_row == stretch.row_range.y {
        scratch.cells[path.chunks + chunk] = Segment(identity_value(), SATURATED);
    }

    let tile_items = LANES * LANE_ITEMS;
    let start = stretch.item_range.x / tile_items * tile_items;
    read_items(stretch, start + lane() * LANE_ITEMS);
    let tiles = agree_on(max(tile_count(stretch.item_range.y - start), 1u));
    var carry = identity();
    for (var tile = 0u; tile < tiles; tile++) {
        let first_row = next_row;
        // The last tile also takes the rows that claim to end later, which are bad.
        mark_rows(stretch, select(start + (tile + 1u) * tile_items, SATURATED, tile == tiles - 1u));
        carry = total_rows(stretch, start + tile * tile_items + lane() * LANE_ITEMS, carry);
        write_rows(stretch, first_row, path.chunks + chunk);
    }
    if lane() == 0u {
        scratch.cells[chunk] = carry;
    }
    raise_own_fault();
}

@compute @workgroup_size(LANES)
fn join_stretches(place: Place, grid: Grid) {
    take_place(place);
    let chunk = flat_group(grid.id, grid.extent);
    let path = measure_path();
    if chunk >= path.chunks {
        return;
    }
    let own_part = scratch.cells[path.chunks + chunk];
    let row = min(own_part.starts, rows());
    let earlier = total_of_chunks(min(step_of(path, row) / path.steps_each, chunk), chunk);
    if lane() == 0u && row < rows() {
        write_output(row, row_result(combine_value(earlier.value, own_part.value), offset(row)));
    }
    raise_own_fault();
}
