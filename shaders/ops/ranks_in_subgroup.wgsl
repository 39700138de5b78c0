// For `select.wgsl`: the lanes of a subgroup take turns, and count by ballots.

var<private> kept_before_round: u32;

fn run_of(tile: u32, turn: u32) -> u32 {
    return striped_run(tile, turn);
}

fn kept_by_crew() -> u32 {
    return crew_scan(countOneBits(kept_bits)).total;
}

fn begin_ranks(kept_before_crew: u32) {
    kept_before_round = kept_before_crew;
}

// Called once for each turn, in order.
fn kept_before_run(turn: u32) -> u32 {
    var counts = vec2(0u);
    for (var k = 0u; k < GRAIN; k++) { // unrolled
        counts += crew_count(has_bit(kept_bits, turn * GRAIN + k));
    }
    let kept_before = kept_before_round + counts.x;
    kept_before_round += counts.y;
    return kept_before;
}

const FLAG_SPAN = min(MIN_WIDTH, 32u);

// A bit for the flag of this lane, and for those of the lanes after it, up to a multiple of FLAG_SPAN.
fn flags_from_here(flag: bool) -> u32 {
    let ballot = subgroupBallot(flag);
    var own_word = 0u;
    for (var w = 0u; w < BALLOT_WORDS; w++) { // unrolled
        own_word = select(own_word, ballot[w], rank / 32u >= w);
    }
    return own_word >> (rank % 32u);
}
