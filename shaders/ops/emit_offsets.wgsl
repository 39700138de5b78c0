// Emit, with where each item's values start. If `LAST_OFFSETS` is 1, the total follows as a last offset.
// The operation supplies that, and `offset_is_wanted`.

var<private> stored_sum: u32;

fn offsets_fit() -> bool {
    return item_count + LAST_OFFSETS <= params.capacities[1];
}

// A partly filled run writes the last offset too, as two lanes may not write parts of one vector.
fn store_offsets(lane_run: u32, lane_start: u32) {
    var start = lane_start;
    stored_sum = 0u;
    var wanted: array<bool, ROUNDS>;
    for (var r = 0u; r < ROUNDS; r++) { // unrolled
        wanted[r] = offset_is_wanted(index_of(lane_run + r, 0u));
    }
    for (var r = 0u; r < ROUNDS; r++) { // unrolled
        var starts: array<u32, GRAIN>;
        for (var k = 0u; k < GRAIN; k++) { // unrolled
            starts[k] = start;
            stored_sum += start;
            start += counts[r][k];
        }
        if (lane_run + r) * GRAIN < item_count && offsets_fit() && wanted[r] {
            write_offsets_run(lane_run + r, starts, item_count + LAST_OFFSETS);
        }
    }
}

// Offsets come from the first run, so each item must end where it did then, and not just the lane's last.
fn confirm_ends(second_run: u32) {
    var end = 0u;
    var ends = 0u;
    for (var r = 0u; r < ROUNDS; r++) { // unrolled
        for (var k = 0u; k < GRAIN; k++) { // unrolled
            end += counts[r][k];
            ends += select(0u, end, counts[r][k] > 0u);
        }
    }
    confirm(ends, second_run);
}

// In a split tile, other lanes count the items again. Sums are cut short, as the workgroup's total saturates.
fn confirm_offsets(recounted_sum: u32) {
    confirm(workgroup_total((stored_sum - recounted_sum) & 0xffffu) & 0xffffu, 0u);
}

fn finish(total: u32) {
    if LAST_OFFSETS == 1u && item_count % GRAIN == 0u && offsets_fit() && may_run() {
        write_offsets(item_count, total);
    }
    report(0u, total);
    // Offsets are written with their values, so they fail with them.
    report_outcome(1u, first_failure(room_for(0u, total), room_for(1u, item_count + LAST_OFFSETS)));
}
