// Any operator, made to start anew with each row. The operator's own functions end in `_value`.

struct Segment {
    value: Value,
    // How many rows have started within it.
    starts: u32,
}

fn identity() -> Segment {
    return Segment(identity_value(), 0u);
}

fn combine(earlier: Segment, later: Segment) -> Segment {
    var value = later.value;
    if later.starts == 0u {
        value = combine_value(earlier.value, value);
    }
    return Segment(value, earlier.starts + later.starts);
}
