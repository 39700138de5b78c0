// Argmin or argmax that carries a payload along. NaN counts as absent. `breaks_tie` comes from the composer.

fn identity() -> Acc {
    return Acc();
}

fn candidate(value: Item, payload: Payload) -> Acc {
    return Acc(value, payload, !is_nan(value));
}

fn combine(earlier: Acc, later: Acc) -> Acc {
    let ties = !beats(earlier.value, later.value) & breaks_tie(later.payload, earlier.payload);
    var winner = earlier;
    if later.is_present & (!earlier.is_present | beats(later.value, earlier.value) | ties) {
        winner = later;
    }
    return winner;
}
