// The hooks that filter and partition share: test each item once, and find where it goes.

var<private> items: array<array<Item, GRAIN>, ROUNDS>;
// One bit for each item. Ranks are found when storing, as holding them would double the registers.
var<private> kept_bits: u32;

fn load(tile: u32) -> u32 {
    let sources = read_runs(tile, striped_run(tile, 0u), crew_width());
    kept_bits = 0u;
    for (var r = 0u; r < ROUNDS; r++) { // unrolled
        for (var k = 0u; k < GRAIN; k++) { // unrolled
            let index = index_of(striped_run(tile, r), k);
            items[r][k] = item_of(sources[r][k], index);
            kept_bits |= u32(keeps(items[r][k], index)) << (r * GRAIN + k);
        }
    }
    kept_bits &= present;
    return crew_scan(countOneBits(kept_bits)).total;
}

fn prepare(tile: u32, crews: Scanned) {}

fn store(tile: u32, carry: u32, crews: Scanned) {
    // Not a branch: NVIDIA's compiler makes every ballot in the kernel slow if one may be skipped.
    kept_bits = select(0u, kept_bits, carry + crews.total <= params.capacities[0]);
    var kept_before_round = carry + crews.before;
    for (var r = 0u; r < ROUNDS; r++) { // unrolled
        var counts = vec2(0u);
        for (var k = 0u; k < GRAIN; k++) { // unrolled
            counts += crew_count(has_bit(kept_bits, r * GRAIN + k));
        }
        var kept_before = kept_before_round + counts.x;
        for (var k = 0u; k < GRAIN; k++) { // unrolled
            let is_kept = has_bit(kept_bits, r * GRAIN + k);
            pass_by(striped_run(tile, r) * GRAIN + k, kept_before, items[r][k], is_kept);
            if is_kept {
                write_output(kept_before, items[r][k]);
                kept_before++;
            }
        }
        kept_before_round += counts.y;
    }
}
