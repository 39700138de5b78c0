// Any operator, made to start anew with each row. The operator's own functions end in `_value`.

struct Segment {
    value: Value,
    // How many rows have started within it.
    starts: u32,
}

fn identity() -> Segment {
    return Segment(identity_value(), 0u);
}

// It always calls the operator. A condition inside that of a scan's level would become a branch.
fn combine(earlier: Segment, later: Segment) -> Segment {
    var open = earlier.value;
    if later.starts != 0u {
        open = identity_value();
    }
    return Segment(combine_value(open, later.value), earlier.starts + later.starts);
}
