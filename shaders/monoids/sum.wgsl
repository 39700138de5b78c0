// Addition. Integers wrap.

fn identity() -> Acc {
    return Acc();
}

fn combine(earlier: Acc, later: Acc) -> Acc {
    return earlier + later;
}
