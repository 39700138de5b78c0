// The order of integers. `Mask` is bool in the shape of `Item`.

fn worst() -> Item {
    return Item(select(HIGHEST, LOWEST, LARGEST));
}

fn is_nan(value: Item) -> Mask {
    return Mask(false);
}
