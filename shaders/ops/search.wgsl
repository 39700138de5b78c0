// How many of the sorted `keys` come before a query, with those equal to it if `counts_equal`.
//
// Evenly spaced keys form a tree in workgroup memory, level after level, which saves a query a scattered read for each.

const TREE_LEAVES = 1u << TREE_LEVELS;

var<workgroup> key_tree: array<Source, TREE_LEAVES>;

fn key_spacing() -> u32 {
    return $keys_len() / TREE_LEAVES + 1u;
}

fn begin_workgroup() {
    for (var node = lane() + 1u; node < TREE_LEAVES; node += LANES) {
        let level = firstLeadingBit(node);
        let in_order = ((2u * node + 1u) << (TREE_LEVELS - 1u - level)) - TREE_LEAVES;
        key_tree[node] = $keys_at(min(in_order * key_spacing(), $keys_len()) - 1u);
    }
    workgroupBarrier();
}

fn comes_before(key: Source, query: Source) -> bool {
    let own = $ordered($words_of(key), $flips);
    let wanted = $ordered($words_of(query), $flips);
    let wins_tie = (own.x < wanted.x) | ($counts_equal & (own.x == wanted.x));
    return (own.y < wanted.y) | ((own.y == wanted.y) & wins_tie);
}

fn $keys_before(query: Source) -> u32 {
    var node = 1u;
    for (var level = 0u; level < TREE_LEVELS; level++) { // unrolled
        node = 2u * node + u32(comes_before(key_tree[node], query));
    }
    // The answer is `count`, or up to `left` more.
    var count = min((node - TREE_LEAVES) * key_spacing(), $keys_len());
    for (var left = key_spacing() - 1u; left > 0u; left /= 2u) {
        let further = min(count + (left - left / 2u), $keys_len());
        count = select(count, further, comes_before($keys_at(further - 1u), query));
    }
    return count;
}
