// A scan within rows is the flat scan of segments. `heads` has a bit for each item that starts a row.

var<private> prefixes: array<Value, LANE_ITEMS>;
// A bit for each prefix in which a row starts. Whole segments would double the registers.
var<private> started_bits: u32;

// In an exclusive scan an item counts only for the next one, so a row's last item gives the fresh start.
fn operand_at(item: Item, run: u32, position: u32) -> Segment {
    let shifted = position + u32(EXCLUSIVE);
    // By the run, so that its items share one read.
    let first = min(run + shifted / GRAIN, item_count / GRAIN) * GRAIN;
    let starts = (heads[first / 32u] >> (first % 32u + shifted % GRAIN)) & 1u;
    if EXCLUSIVE && starts == 1u {
        return Segment(identity_value(), 1u);
    }
    var value = operand_of_value(item, index_of(run, position));
    // A flat scan starts from the identity too, which is how minimum and maximum drop a first NaN.
    if starts == 1u {
        value = combine_value(identity_value(), value);
    }
    return Segment(value, starts);
}

fn keep_prefix(number: u32, prefix: Segment) {
    prefixes[number] = prefix.value;
    started_bits = insertBits(started_bits, u32(prefix.starts != 0u), number, 1u);
}

fn result_of(before: Segment, number: u32) -> Output {
    return combine(before, Segment(prefixes[number], extractBits(started_bits, number, 1u))).value;
}
