// A team's reduce and scans, for one operator and one type, on top of the workgroup step.
// Values are first combined with the identity, which is how minimum and maximum drop NaN.

// The operator also runs before the step's first barrier, and after its last.
fn fence_operator() {
    if SEES_ARRAYS {
        order_shared();
    }
}

fn reduce_lanes(value: Acc) -> Acc {
    order_moved_arrays();
    fence_operator();
    let total = workgroup_total(combine(identity(), value));
    fence_operator();
    return agreed(total);
}

fn before_lane(value: Acc) -> Acc {
    order_moved_arrays();
    fence_operator();
    return scan_lanes(combine(identity(), value)).before;
}

fn exclusive_lanes(value: Acc) -> Acc {
    let before = before_lane(value);
    fence_operator();
    return before;
}

fn inclusive_lanes(value: Acc) -> Acc {
    let through = combine(before_lane(value), value);
    fence_operator();
    return through;
}
