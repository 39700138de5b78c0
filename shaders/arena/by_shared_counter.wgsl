// One arena's `alloc` for lanes that are in step, on the fast path. A counter takes far fewer instructions than a scan.

var<workgroup> asked_for: atomic<u32>;

// The sum of 1,024 requests below this cannot wrap.
const JOINED_BELOW = 1u << 22u;

fn allocate_in_step(count: u32) -> u32 {
    if lane() == 0u {
        atomicStore(&asked_for, 0u);
    }
    workgroupBarrier();
    let before = atomicAdd(&asked_for, select(0u, count, count < JOINED_BELOW));
    workgroupBarrier();
    var start = HEADER.len;
    if lane() == 0u {
        let total = atomicLoad(&asked_for);
        if total > 0u {
            start = take(total);
        }
    }
    start = agree_on(start);
    if count >= JOINED_BELOW {
        return take(count);
    }
    return select(start + before, NO_ROOM, start == NO_ROOM);
}
