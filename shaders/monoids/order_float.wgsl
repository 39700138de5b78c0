// The order of floats. `Mask`, `Bits` and `Single` are bool, u32 and f32 in the shape of `Item`.

// Infinity is an error in a constant expression, so it is made from a variable.
fn worst() -> Item {
    var infinity = select(0x7f800000u, 0xff800000u, LARGEST);
    return Item(Single(bitcast<f32>(infinity)));
}

// By bits, because compilers may assume that a float equals itself.
fn is_nan(value: Item) -> Mask {
    return (bitcast<Bits>(Single(value)) & Bits(0x7fffffffu)) > Bits(0x7f800000u);
}
