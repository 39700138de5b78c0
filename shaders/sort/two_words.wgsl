// Keys of two words.

fn word_of(key: vec2<u32>, word: u32) -> u32 {
    return select(key.x, key.y, word == 1u);
}

fn top_word(key: vec2<u32>) -> u32 {
    return key.y;
}

fn exchange_keys(keys: array<vec2<u32>, ROUNDS>) -> array<vec2<u32>, ROUNDS> {
    var words: array<array<u32, ROUNDS>, 2>;
    for (var r = 0u; r < ROUNDS; r++) { // unrolled
        words[0][r] = keys[r].x;
        words[1][r] = keys[r].y;
    }
    let firsts = exchange(words[0]);
    let seconds = exchange(words[1]);
    var exchanged: array<vec2<u32>, ROUNDS>;
    for (var r = 0u; r < ROUNDS; r++) { // unrolled
        exchanged[r] = vec2(firsts[r], seconds[r]);
    }
    return exchanged;
}
