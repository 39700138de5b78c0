// Addition of counts, which stops at SATURATED instead of wrapping.

fn identity() -> u32 {
    return 0u;
}

fn combine(earlier: u32, later: u32) -> u32 {
    return earlier + min(later, ~earlier);
}
