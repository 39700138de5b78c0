// A filter that also notes how many items were kept before each, so that `moved_offset.wgsl` can move the offsets.
//
// For each SPAN items, `places` has the count before them, and a word of their flags if they are several. The first
// count is zero, so SPAN stands in its place.

const SPAN = select(1u, FLAG_SPAN, GRAIN == 1u);

fn pass_by(index: u32, kept_before: u32, item: Item, is_kept: bool) {
    let flags = flags_from_here(is_kept);
    let entry = index / SPAN * min(SPAN, 2u);
    let end = min(item_count, params.capacities[1]);
    if (index % SPAN == 0u) & (index < end) {
        write_places(entry, select(kept_before, SPAN, index == 0u));
        if SPAN > 1u && index + 1u < end {
            write_places(entry + 1u, flags);
        }
    }
}

fn finish(kept: u32) {
    report(0u, kept);
    report_outcome(1u, first_failure(room_for(0u, kept), room_for(1u, item_count)));
}
