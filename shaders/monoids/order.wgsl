// Comparison for minimum and maximum. `Mask` is bool in the shape of `Item`.

fn beats(challenger: Item, holder: Item) -> Mask {
    return select((challenger < holder), (challenger > holder), LARGEST);
}
