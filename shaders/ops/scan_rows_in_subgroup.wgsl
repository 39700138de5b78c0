// For `scan_rows.wgsl`: a `crew_scan` of every round at once, so that one shuffle moves the flags of all.
// Values travel as segments whose other word is never read, and drivers drop its shuffle.

fn starts_below(starts: u32, lanes: u32) -> u32 {
    return select(0u, subgroupShuffleUp(starts, lanes), rank >= lanes);
}

fn scan_runs(own: Runs) -> ScannedRuns {
    var through = own;
    for (var level = 0u; level < WIDTH_BITS; level++) { // unrolled
        let stops = select(~0u, through.starts, rank >= (1u << level));
        for (var r = 0u; r < ROUNDS; r++) { // unrolled
            let earlier = shuffle_up(Segment(through.values[r], 0u), 1u << level).value;
            through.values[r] = continued(earlier, through.values[r], has_bit(stops, r));
        }
        through.starts |= starts_below(through.starts, 1u << level);
    }
    var scanned = ScannedRuns();
    scanned.before.starts = starts_below(through.starts, 1u);
    scanned.total.starts = subgroupShuffle(through.starts, crew_width() - 1u);
    for (var r = 0u; r < ROUNDS; r++) { // unrolled
        scanned.before.values[r] = shuffle_up(Segment(through.values[r], 0u), 1u).value;
        if rank == 0u {
            scanned.before.values[r] = identity_value();
        }
        scanned.total.values[r] = from_rank(Segment(through.values[r], 0u), crew_width() - 1u).value;
    }
    return scanned;
}
