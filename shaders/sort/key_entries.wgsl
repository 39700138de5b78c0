// What `short_rows.wgsl` moves, for keys alone.

struct Entry {
    key: Source,
}

fn entry_at(index: u32) -> Entry {
    return Entry(read_source(index));
}

fn either(first: Entry, second: Entry, takes_second: bool) -> Entry {
    return Entry(select(first.key, second.key, takes_second));
}

fn write_entry(index: u32, entry: Entry) {
    write_output(index, entry.key);
}
