// The digit that one pass of the radix sort goes by. A workgroup has one lane for each value of it.
//
// The host has worked out which of its bits to flip, for the key's sign and for the direction.

fn digit_of(key: Source) -> u32 {
    let digit = params.uniforms.$digit;
    let flips = select(digit.$flips, digit.$flips_if_negative, KEY_IS_FLOAT && top_word(key) > 0x7fffffffu);
    return ((word_of(key, digit.$word) >> digit.$shift) ^ flips) & digit.$mask;
}
