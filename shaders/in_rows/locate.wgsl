// Finds an item's row. A lane's items are mostly neighbours, so it keeps the last one, and tries the next before it searches.

var<private> located_row: u32;
var<private> located_start: u32;
var<private> located_len: u32;

fn enter_row(row: u32) {
    located_row = row;
    located_start = offset(row);
    located_len = offset(row + 1u) - located_start;
}

fn locate(index: u32) {
    if index - located_start < located_len {
        return;
    }
    if located_len > 0u {
        enter_row(min(located_row + 1u, rows() - 1u));
    }
    if index - located_start >= located_len {
        enter_row(search_rows(index, hints[index / HINT_SPACING], hints[index / HINT_SPACING + 1u]));
    }
}
