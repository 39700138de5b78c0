// Whether any is true, or whether all are.

fn identity() -> bool {
    return !LARGEST;
}

fn combine(earlier: bool, later: bool) -> bool {
    return select((earlier & later), (earlier | later), LARGEST);
}
