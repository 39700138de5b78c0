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

// A spare slot for each lane keeps their writes in different banks.
var<workgroup> totals: array<array<Value, LANE_ITEMS + 1u>, LANES>;
// For each lane, a bit for each of its items that ends a row.
var<workgroup> marks: array<atomic<u32>, LANES>;

var<private> sources: array<array<Source, GRAIN>, ROUNDS>;
// The lane's first row that is not marked yet. Its bounds and those of the lane's next rows are read a tile ahead.
var<private> next_row: u32;
var<private> next_bounds: array<vec2<u32>, ROW_TURNS>;
// Of no use, but NVIDIA's compiler wraps an atomic whose result is dropped in a vote and a branch.
var<private> marks_seen: u32;

fn room_needed_up_front() -> u32 {
    return rows();
}

fn sum_over_lanes(count: u32) -> u32 {
    return workgroup_total(Segment(identity_value(), count)).starts;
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

fn bounds_from(row: u32) -> array<vec2<u32>, ROW_TURNS> {
    var bounds: array<vec2<u32>, ROW_TURNS>;
    for (var q = 0u; q < ROW_TURNS; q++) { // unrolled
        let start = min(row + q * LANES, rows());
        bounds[q] = vec2(offset(start), offset(min(start + 1u, rows())));
    }
    return bounds;
}

// Returns whether all of them end in the tile.
fn mark_some(stretch: Stretch, tile_end: u32, bounds: array<vec2<u32>, ROW_TURNS>) -> bool {
    var is_due = true;
    for (var q = 0u; q < ROW_TURNS; q++) { // unrolled
        is_due = is_due && next_row < stretch.row_range.y && bounds[q].y <= tile_end;
        if is_due {
            let last = bounds[q].y - 1u;
            let mark = u32(bounds[q].y > stretch.item_range.x) << (last % LANE_ITEMS);
            marks_seen |= atomicOr(&marks[last / LANE_ITEMS % LANES], mark);
            next_row += LANES;
        }
    }
    return is_due;
}

fn mark_rows(stretch: Stretch, tile_end: u32) {
    var has_more = mark_some(stretch, tile_end, next_bounds);
    while has_more {
        has_more = mark_some(stretch, tile_end, bounds_from(next_row));
    }
    // Outside any branch, or NVIDIA's compiler waits for them on the spot.
    next_bounds = bounds_from(next_row);
}

// Returns what is open after the tile.
fn total_rows(stretch: Stretch, first: u32, carry: Segment) -> Segment {
    let operands = operands_from(stretch, first);
    // The next tile's items arrive meanwhile.
    read_items(stretch, first + LANES * LANE_ITEMS);
    workgroupBarrier();
    let ends = atomicExchange(&marks[lane()], 0u) | (marks_seen & (params.two - 2u));
    var open = identity_value();
    for (var k = 0u; k < LANE_ITEMS; k++) { // unrolled
        open = combine_value(open, operands[k]);
        if (ends & (1u << k)) != 0u {
            totals[lane()][k] = open;
            open = identity_value();
        }
    }
    let lanes = scan_lanes(Segment(open, u32(ends != 0u)));
    if ends != 0u {
        let first_end = firstTrailingBit(ends);
        totals[lane()][first_end] = combine_value(combine(carry, lanes.before).value, totals[lane()][first_end]);
    }
    workgroupBarrier();
    return combine(carry, lanes.total);
}

fn write_some(stretch: Stretch, first_row: u32, bounds: array<vec2<u32>, ROW_TURNS>, first_cell: u32) {
    for (var q = 0u; q < ROW_TURNS; q++) { // unrolled
        let row = first_row + q * LANES;
        if row < next_row {
            let last = bounds[q].y - 1u;
            var total = totals[last / LANE_ITEMS % LANES][last % LANE_ITEMS];
            if !is_good_named0(row, bounds[q], item_count) | (bounds[q].y <= max(bounds[q].x, stretch.item_range.x)) {
                total = identity_value();
            }
            write_output(row, row_result(total, bounds[q].x));
            if q == 0u && row == stretch.row_range.x {
                scratch.cells[first_cell] = Segment(total, row);
            }
        }
    }
}

fn write_rows(stretch: Stretch, first_row: u32, first_bounds: array<vec2<u32>, ROW_TURNS>, first_cell: u32) {
    write_some(stretch, first_row, first_bounds, first_cell);
    for (var row = first_row + ROW_TURNS * LANES; row < next_row; row += ROW_TURNS * LANES) {
        write_some(stretch, row, bounds_from(row), first_cell);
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
    next_bounds = bounds_from(next_row);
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
        let first_bounds = next_bounds;
        // The last tile also takes the rows that claim to end later, which are bad.
        mark_rows(stretch, select(start + (tile + 1u) * tile_items, SATURATED, tile == tiles - 1u));
        carry = total_rows(stretch, start + tile * tile_items + lane() * LANE_ITEMS, carry);
        write_rows(stretch, first_row, first_bounds, path.chunks + chunk);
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
