// Addition of counts, which stops at SATURATED instead of wrapping.

fn identity() -> Acc {
    return Acc();
}

fn combine(earlier: Acc, later: Acc) -> Acc {
    return earlier + min(later, ~earlier);
}
