// A scan within rows is the flat scan of segments. `heads` has a bit for each item that starts a row.

// In an exclusive scan an item counts only for the next one, so a row's last item gives the fresh start.
fn operand_of(item: Item, index: u32) -> Segment {
    let position = index + u32(EXCLUSIVE);
    let starts = (heads[position / 32u] >> (position % 32u)) & 1u;
    if EXCLUSIVE && starts == 1u {
        return Segment(identity_value(), 1u);
    }
    return Segment(operand_of_value(item, index), starts);
}

fn result_of(prefix: Segment) -> Output {
    return prefix.value;
}
