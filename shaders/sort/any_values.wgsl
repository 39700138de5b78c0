// For values of any other type their indices travel, and they are fetched at the end.

fn word_for_value(index: u32) -> u32 {
    return index;
}

fn value_from_word(word: u32) -> Paired {
    return paired_at(word);
}
