// Argmin or argmax. The earlier of two equal values wins, and NaN counts as absent.

fn identity() -> Acc {
    return Acc(worst(), SATURATED);
}

fn operand_of(item: Item, index: u32) -> Acc {
    if is_nan(item) {
        return identity();
    }
    return Acc(item, index);
}

fn combine(earlier: Acc, later: Acc) -> Acc {
    if beats(later.value, earlier.value) || earlier.index == SATURATED {
        return later;
    }
    return earlier;
}
