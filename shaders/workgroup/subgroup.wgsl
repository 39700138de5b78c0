// The fast workgroup step: a crew is a subgroup, and its lanes exchange by shuffles.

var<workgroup> crew_totals: array<Acc, MAX_CREWS>;

fn shuffle_up(value: Acc, lanes: u32) -> Acc {
    var words = to_words(value);
    for (var w = 0u; w < WORDS; w++) { // unrolled
        words[w] = subgroupShuffleUp(words[w], lanes);
    }
    return from_words(words);
}

fn from_last_lane(value: Acc) -> Acc {
    var words = to_words(value);
    for (var w = 0u; w < WORDS; w++) { // unrolled
        words[w] = subgroupShuffle(words[w], crew_width() - 1u);
    }
    return from_words(words);
}

fn crew_scan(value: Acc) -> Scanned {
    var through = value;
    for (var level = 0u; level < WIDTH_BITS; level++) { // unrolled
        let earlier = shuffle_up(through, 1u << level);
        if rank >= (1u << level) {
            through = combine(earlier, through);
        }
    }
    var before = shuffle_up(through, 1u);
    if rank == 0u {
        before = identity();
    }
    return Scanned(before, from_last_lane(through));
}

fn scan_crews(crew_total: Acc) -> Scanned {
    if rank == 0u {
        crew_totals[crew] = crew_total;
    }
    workgroupBarrier();
    var scanned = Scanned(identity(), identity());
    // Not unrolled: SwiftShader's compile time explodes on a long chain of an operator.
    for (var other = 0u; other < LANES / crew_width(); other++) {
        if other == crew {
            scanned.before = scanned.total;
        }
        scanned.total = combine(scanned.total, crew_totals[other]);
    }
    workgroupBarrier();
    return scanned;
}
