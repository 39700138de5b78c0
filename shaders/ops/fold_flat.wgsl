// For `fold.wgsl`, where all items are one sequence.

// Each item's prefix within its crew's stretch. Drivers drop it where nothing is stored.
var<private> prefixes: array<Acc, LANE_ITEMS>;

fn operand_at(item: Item, run: u32, position: u32) -> Acc {
    return operand_of(item, index_of(run, position));
}

fn keep_prefix(number: u32, prefix: Acc) {
    prefixes[number] = prefix;
}

fn result_of(before: Acc, number: u32) -> Acc {
    return combine(before, prefixes[number]);
}
