// Stable partition into two vectors.

fn pass_by(index: u32, kept_before: u32, item: Item, is_kept: bool) {
    if !is_kept && index < item_count && index - kept_before < params.capacities[1] {
        write_rejected(index - kept_before, item);
    }
}

fn finish(kept: u32) {
    report(0u, kept);
    // Tiles take every item for rejected once the first output is full.
    report_outcome(1u, first_failure(room_for(0u, kept), room_for(1u, item_count - kept)));
}
