// Keys of one word.

fn word_of(key: u32, word: u32) -> u32 {
    return key;
}

fn top_word(key: u32) -> u32 {
    return key;
}

fn exchange_keys(keys: array<u32, ROUNDS>) -> array<u32, ROUNDS> {
    return exchange(keys);
}
