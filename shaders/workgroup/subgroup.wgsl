// The fast workgroup step: a crew is a subgroup, and its lanes exchange by shuffles.

var<workgroup> crew_totals: array<Acc, MAX_CREWS>;

fn shuffle_up(value: Acc, lanes: u32) -> Acc {
    var words = to_words(value);
    for (var w = 0u; w < WORDS; w++) { // unrolled
        words[w] = subgroupShuffleUp(words[w], lanes);
    }
    return from_words(words);
}

fn from_rank(value: Acc, source_rank: u32) -> Acc {
    var words = to_words(value);
    for (var w = 0u; w < WORDS; w++) { // unrolled
        words[w] = subgroupShuffle(words[w], source_rank);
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
    return Scanned(before, from_rank(through, crew_width() - 1u));
}

fn crews() -> u32 {
    return LANES / crew_width();
}

// Up to this many crews, each lane combines their totals itself. With more, a crew takes one in each lane.
const FEW_CREWS = 8u;

fn share_total(total: Acc) {
    if rank == 0u {
        crew_totals[crew] = total;
    }
    workgroupBarrier();
}

fn total_for_rank() -> Acc {
    var total = crew_totals[min(rank, MAX_CREWS - 1u)];
    if rank >= crews() {
        total = identity();
    }
    return total;
}

fn scan_crews(own_total: Acc) -> Scanned {
    share_total(own_total);
    var scanned = Scanned(identity(), identity());
    if MAX_CREWS > FEW_CREWS && MAX_CREWS <= MIN_WIDTH {
        let totals = crew_scan(total_for_rank());
        scanned = Scanned(from_rank(totals.before, crew), totals.total);
    } else {
        // Not unrolled: SwiftShader's compile time explodes on a long chain of an operator.
        for (var other = 0u; other < crews(); other++) {
            if other == crew {
                scanned.before = scanned.total;
            }
            scanned.total = combine(scanned.total, crew_totals[other]);
        }
    }
    workgroupBarrier();
    return scanned;
}

fn workgroup_total(value: Acc) -> Acc {
    var total = crew_total(value);
    if MAX_CREWS == 1u {
        workgroupBarrier();
    } else if TOTAL_IS_CHEAP && MAX_CREWS <= MIN_WIDTH {
        share_total(total);
        total = crew_total(total_for_rank());
        workgroupBarrier();
    } else {
        total = scan_crews(total).total;
    }
    return total;
}
