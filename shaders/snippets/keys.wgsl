// Keys by their bits. `words_of` comes with the call, and gives the less significant word first.

// As the sort orders them, given which bits to flip in a key without a sign bit and in one with.
fn ordered(key: vec2<u32>, flips: vec4<u32>) -> vec2<u32> {
    return key ^ select(flips.xy, flips.zw, key.y > 0x7fffffffu);
}

fn key_before(index: u32) -> vec2<u32> {
    return words_of(keys[max(index, 1u) - 1u]);
}

fn starts_run(key: vec2<u32>, index: u32) -> bool {
    return (index == 0u) | any(key != key_before(index));
}

// Keys are alike if a sort by the bits in `mask` cannot tell them apart.
fn starts_group(key: vec2<u32>, index: u32, mask: vec2<u32>, flips: vec4<u32>) -> bool {
    return (index == 0u) | any(((ordered(key, flips) ^ ordered(key_before(index), flips)) & mask) != vec2(0u));
}
