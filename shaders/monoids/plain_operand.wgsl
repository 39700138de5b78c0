// For operators that take the items as they are.

fn operand_of(item: Item, index: u32) -> Acc {
    return item;
}
