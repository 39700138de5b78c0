// What `short_rows.wgsl` moves, for keys with values. The values' file says which word travels for one.

struct Entry {
    key: Source,
    word: u32,
}

fn entry_at(index: u32) -> Entry {
    return Entry(read_source(index), word_for_value(index));
}

fn either(first: Entry, second: Entry, takes_second: bool) -> Entry {
    return Entry(select(first.key, second.key, takes_second), select(first.word, second.word, takes_second));
}

fn write_entry(index: u32, entry: Entry) {
    write_output(index, entry.key);
    write_values(index, value_from_word(entry.word));
}
