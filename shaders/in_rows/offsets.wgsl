// The offsets of the rows that an operation's items lie in. They are its first named vector.

fn rows() -> u32 {
    return row_count_named0();
}

fn offset(row: u32) -> u32 {
    return read_named_0(row);
}

// Offsets may start above zero, and end before the items do.
fn is_outside(index: u32) -> bool {
    return (index < offset(0u)) | (index >= offset(rows()));
}

// The last row from `first` to `last` that starts at or before `index`.
fn search_rows(index: u32, first: u32, last: u32) -> u32 {
    var low = first;
    var high = last;
    while low < high {
        let middle = high - (high - low) / 2u;
        let is_reached = offset(middle) <= index;
        low = select(low, middle, is_reached);
        high = select(middle - 1u, high, is_reached);
    }
    return low;
}

fn row_at(index: u32) -> u32 {
    return search_rows(index, 0u, max(rows(), 1u) - 1u);
}
