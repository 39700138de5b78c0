// Argmin or argmax that carries a payload along. NaN counts as absent. `breaks_tie` comes from the composer.

fn identity() -> Acc {
    return Acc();
}

fn candidate(value: Item, payload: Payload) -> Acc {
    var found = identity();
    if !is_nan(value) {
        found = Acc(value, payload, 1u);
    }
    return found;
}

fn combine(earlier: Acc, later: Acc) -> Acc {
    let ties = !beats(earlier.value, later.value) & breaks_tie(later.payload, earlier.payload);
    var winner = earlier;
    if (later.is_present == 1u) & ((earlier.is_present == 0u) | beats(later.value, earlier.value) | ties) {
        winner = later;
    }
    return winner;
}
