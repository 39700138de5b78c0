// Minimum or maximum, for each component. The earlier of two equal values wins, and NaN loses.

fn identity() -> Acc {
    return worst();
}

fn combine(earlier: Acc, later: Acc) -> Acc {
    return select(earlier, later, beats(later, earlier) | is_nan(earlier));
}
