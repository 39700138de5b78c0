// The threads of a subgroup that ask together make one request.

// The sum of 128 requests below this cannot wrap.
const COMBINED_BELOW = 1u << 24u;

fn allocate(count: u32) -> u32 {
    let together = subgroupBallot(true);
    let combined = select(0u, count, count < COMBINED_BELOW);
    let before = subgroupExclusiveAdd(combined);
    let total = subgroupAdd(combined);
    var start = HEADER.len;
    if subgroupExclusiveAdd(1u) == 0u && total > 0u {
        start = take(total);
    }
    start = subgroupBroadcastFirst(start);
    // No known driver keeps threads apart after such a branch, but none promises not to.
    if any(subgroupBallot(true) != together) {
        own_fault = SUBGROUPS_PARTED;
    }
    if combined != count {
        return take(count);
    }
    return select(start + before, NO_ROOM, start == NO_ROOM);
}
