// Any operator, made to start anew with each row. The operator's own functions end in `_value`.

struct Segment {
    value: Value,
    // How many rows have started within it.
    starts: u32,
}

fn identity() -> Segment {
    return Segment(identity_value(), 0u);
}

fn continued(earlier: Value, later: Value, has_start: bool) -> Value {
    var value = later;
    if !has_start {
        value = combine_value(earlier, later);
    }
    return value;
}

fn combine(earlier: Segment, later: Segment) -> Segment {
    return Segment(continued(earlier.value, later.value, later.starts != 0u), earlier.starts + later.starts);
}
