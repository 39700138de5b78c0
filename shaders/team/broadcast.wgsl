// `team_broadcast`, for one type.

fn from_lane(value: Acc, source_lane: u32) -> Acc {
    var words = to_words(value);
    for (var w = 0u; w < WORDS; w++) { // unrolled
        if lane() == min(source_lane, LANES - 1u) {
            post(words[w]);
        }
        words[w] = broadcast();
    }
    order_moved_arrays();
    return from_words(words);
}
