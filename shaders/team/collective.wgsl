// A team's reduce and scans, for one operator and one type, on top of the workgroup step.
// Values are first combined with the identity, which is how minimum and maximum drop NaN.

fn reduce_lanes(value: Acc) -> Acc {
    order_moved_arrays();
    return agreed(workgroup_total(combine(identity(), value)));
}

fn exclusive_lanes(value: Acc) -> Acc {
    order_moved_arrays();
    return scan_lanes(combine(identity(), value)).before;
}

fn inclusive_lanes(value: Acc) -> Acc {
    return combine(exclusive_lanes(value), value);
}
