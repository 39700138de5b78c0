// A filter that also writes, for each item, how many before it were kept. Offsets are moved by that.

fn pass_by(index: u32, kept_before: u32, item: Item, is_kept: bool) {
    if index < min(item_count, params.capacities[1]) {
        write_places(index, kept_before);
    }
}

fn finish(kept: u32) {
    report(0u, kept);
    report_outcome(1u, first_failure(room_for(0u, kept), room_for(1u, item_count)));
}
