fn half_of(n: u32) -> u32 {
    return n / missing;
}
