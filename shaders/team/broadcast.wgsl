// `team_broadcast`, for one type.

fn from_lane(value: Acc, source_lane: u32) -> Acc {
    let sent = to_words(value);
    // Not the same variable, which a browser would go on taking for non-uniform.
    var words: array<u32, WORDS>;
    for (var w = 0u; w < WORDS; w++) { // unrolled
        if lane() == min(source_lane, LANES - 1u) {
            post(sent[w]);
        }
        words[w] = broadcast();
    }
    order_moved_arrays();
    return from_words(words);
}
