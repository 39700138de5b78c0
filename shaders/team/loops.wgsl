// What `team_for` is written out to. Neighbouring lanes take neighbouring indices, and no counter can wrap.

// The first index, and how many there are. So many that a lane's counter would wrap are surely a mistake.
fn span_of(start: u32, end: u32) -> vec2<u32> {
    let len = end - min(start, end);
    own_fault = select(own_fault, RANGE_TOO_LONG, len > MAX_LEN);
    return vec2(start, select(len, 0u, len > MAX_LEN));
}

// A long range may be nonsense if it comes from a full arena, and the call has failed by then.
fn unless_nonsense(span: vec2<u32>) -> vec2<u32> {
    return select(span, vec2(0u), span.y > 4096u && may_have_read_zeros());
}

// A lane's way through the cells of a rectangle, row by row, with no division at each step.
struct Walk {
    row: u32,
    column: u32,
    rows_left: u32,
    first_column: u32,
    columns: u32,
    // LANES cells, as whole rows and the columns that remain.
    stride: vec2<u32>,
}

fn walk_of(row_span: vec2<u32>, column_span: vec2<u32>) -> Walk {
    let rows = select(row_span.y, 0u, column_span.y == 0u);
    let columns = max(column_span.y, 1u);
    let start = Walk(row_span.x, 0u, rows, column_span.x, columns, vec2(LANES / columns, LANES % columns));
    return advance(start, vec2(lane() / columns, lane() % columns));
}

fn advance(walk: Walk, cells: vec2<u32>) -> Walk {
    let wraps = cells.y >= walk.columns - walk.column;
    let rows = cells.x + u32(wraps);
    var next = walk;
    next.column += cells.y - select(0u, walk.columns, wraps);
    next.row += rows;
    next.rows_left -= min(rows, walk.rows_left);
    return next;
}
