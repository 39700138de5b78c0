// Any operator, made to start anew with each row. The operator's own functions end in `_value`.

struct Segment {
    value: Value,
    // Zero unless a row starts within it.
    starts: u32,
}

fn identity() -> Segment {
    return Segment(identity_value(), 0u);
}

// The operator runs in any case: around it, NVIDIA's compiler would put a branch at each level of a scan.
fn combine(earlier: Segment, later: Segment) -> Segment {
    var open = earlier.value;
    if later.starts != 0u {
        open = identity_value();
    }
    return Segment(combine_value(open, later.value), earlier.starts + later.starts);
}
