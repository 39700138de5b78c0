// For operators that take the items as they are, and whose totals are the results.

fn operand_of(item: Item, index: u32) -> Acc {
    return item;
}

fn result_of(total: Acc) -> Acc {
    return total;
}
