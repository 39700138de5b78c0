// The hooks that filter and partition share: test each item once, and find where it goes.

var<private> items: array<array<Item, GRAIN>, ROUNDS>;
// One bit for each item. Ranks are found again when storing, as holding them would double the registers.
var<private> kept_bits: u32;

fn load(tile: u32) -> u32 {
    let sources = read_tile(tile);
    kept_bits = 0u;
    for (var r = 0u; r < ROUNDS; r++) { // unrolled
        for (var k = 0u; k < GRAIN; k++) { // unrolled
            let index = run_of(tile, r) * GRAIN + k;
            if index < item_count {
                items[r][k] = item_of(sources[r][k], index);
                kept_bits |= u32(keeps(items[r][k], index)) << (r * GRAIN + k);
            }
        }
    }
    return crew_scan(countOneBits(kept_bits)).total;
}

fn is_kept(bit: u32) -> bool {
    return (kept_bits & (1u << bit)) != 0u;
}

fn store(tile: u32, before: u32) {
    var kept_before_round = before;
    for (var r = 0u; r < ROUNDS; r++) { // unrolled
        var counts = vec2(0u);
        for (var k = 0u; k < GRAIN; k++) { // unrolled
            counts += crew_count(is_kept(r * GRAIN + k));
        }
        var kept_before = kept_before_round + counts.x;
        for (var k = 0u; k < GRAIN; k++) { // unrolled
            if is_kept(r * GRAIN + k) {
                if kept_before < params.capacities[0] {
                    write_output(kept_before, items[r][k]);
                }
                kept_before++;
            } else {
                reject(run_of(tile, r) * GRAIN + k, kept_before, items[r][k]);
            }
        }
        kept_before_round += counts.y;
    }
}
