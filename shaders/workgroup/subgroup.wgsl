// The fast workgroup step: a crew is a subgroup, of any width, and its lanes exchange by shuffles.

// Subgroups have no promised mapping to the local index, so it is not used.
struct Place {
    @builtin(subgroup_id) subgroup: u32,
    @builtin(subgroup_invocation_id) invocation: u32,
    @builtin(subgroup_size) width: u32,
}

var<workgroup> crew_totals: array<Acc, MAX_CREWS>;
var<private> reported_width: u32;

fn take_place(place: Place) {
    crew = place.subgroup;
    rank = place.invocation;
    reported_width = place.width;
    // No known driver leaves gaps in a workgroup of whole subgroups, but none promises not to.
    if crew_count(true).y != crew_width() {
        raise_fault(SUBGROUPS_NOT_FULL);
    }
}

// A constant on devices with one width, which lets the driver fold the index arithmetic.
fn crew_width() -> u32 {
    return select(reported_width, MAX_WIDTH, MIN_WIDTH == MAX_WIDTH);
}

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

// The number of lanes with `flag` set: before this one, and in the whole crew.
fn crew_count(flag: bool) -> vec2<u32> {
    let ballot = subgroupBallot(flag);
    var counts = vec2(0u);
    for (var w = 0u; w < BALLOT_WORDS; w++) { // unrolled
        let in_own_word = select(0u, (1u << (rank % 32u)) - 1u, rank / 32u == w);
        let earlier_lanes = select(in_own_word, ~0u, rank / 32u > w);
        counts += countOneBits(vec2(ballot[w] & earlier_lanes, ballot[w]));
    }
    return counts;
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
