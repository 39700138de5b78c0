// A browser only believes a broadcast to be the same in every lane. Elsewhere totals differ only if some lanes gave up
// a loop in the operator.

fn agreed(total: Acc) -> Acc {
    return from_lane(total, 0u);
}
