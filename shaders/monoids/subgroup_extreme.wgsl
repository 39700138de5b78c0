// A subgroup's minimum or maximum of 32-bit numbers, none of them NaN. GPUs have an instruction for integers.

const TOTAL_IS_CHEAP = true;

// Turns bits into an unsigned integer of the same order, and back.
fn flip(bits: Bits, is_negative: Mask) -> Bits {
    return bits ^ select(Bits(u32(IS_SIGNED) << 31u), Bits(~0u), is_negative & Mask(IS_FLOAT));
}

fn crew_total(value: Acc) -> Acc {
    let bits = bitcast<Bits>(value);
    var key = flip(bits, bits > Bits(0x7fffffffu));
    if LARGEST {
        key = subgroupMax(key);
    } else {
        key = subgroupMin(key);
    }
    return bitcast<Acc>(flip(key, key <= Bits(0x7fffffffu)));
}
