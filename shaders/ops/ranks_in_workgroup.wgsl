// For `select.wgsl` without subgroups: all lanes take turns. They trade their bits, so that each has those of one
// contiguous stretch of the tile, and the workgroup's scan runs over those stretches.

// At first each lane's `kept_bits`. Then, for each stretch, its bits and the items kept before it.
var<workgroup> stretches: array<vec2<u32>, LANES>;

var<private> stretch_bits: u32;
var<private> bits_from_run: u32;

fn run_of(tile: u32, turn: u32) -> u32 {
    return (tile * ROUNDS + turn) * LANES + lane();
}

fn kept_by_crew() -> u32 {
    workgroupBarrier();
    stretches[lane()] = vec2(kept_bits, 0u);
    workgroupBarrier();
    stretch_bits = 0u;
    for (var r = 0u; r < ROUNDS; r++) { // unrolled
        // Each lane starts elsewhere, which keeps them in different banks.
        let in_stretch = (r + lane()) % ROUNDS;
        let run = lane() * ROUNDS + in_stretch;
        stretch_bits |= extractBits(stretches[run % LANES].x, run / LANES * GRAIN, GRAIN) << (in_stretch * GRAIN);
    }
    return countOneBits(stretch_bits);
}

fn begin_ranks(kept_before_stretch: u32) {
    stretches[lane()] = vec2(stretch_bits, kept_before_stretch);
    workgroupBarrier();
}

fn kept_before_run(turn: u32) -> u32 {
    let run = turn * LANES + lane();
    let stretch = stretches[run / ROUNDS];
    bits_from_run = stretch.x >> (run % ROUNDS * GRAIN);
    return stretch.y + countOneBits(stretch.x & ((1u << (run % ROUNDS * GRAIN)) - 1u));
}

const FLAG_SPAN = select(1u, ROUNDS, (ROUNDS & (ROUNDS - 1u)) == 0u);

// A bit for the first item of the lane's run, and for those after it, up to a multiple of FLAG_SPAN.
fn flags_from_here(flag: bool) -> u32 {
    return bits_from_run;
}
