// One workgroup walking a range of tiles in order.

// Returns what the tiles add up to. With `writes`, stores each one as if `carry` came before them.
fn sweep(first_tile: u32, end_tile: u32, carry: Acc, writes: bool) -> Acc {
    var swept = identity();
    for (var tile = first_tile; tile < end_tile; tile++) {
        let crews = scan_crews(load(tile));
        if writes {
            prepare(tile, crews);
            store(tile, combine(carry, swept), crews);
        }
        swept = combine(swept, crews.total);
    }
    return swept;
}
