// One arena's `alloc` for lanes that are in step. See `in_step.wgsl`.

fn allocate_in_step(count: u32) -> u32 {
    let joined = select(0u, count, count < JOINED_BELOW);
    let before = select(0u, allocate_in_workgroup(joined), joined > 0u);
    workgroupBarrier();
    if is_first_lane {
        let total = atomicExchange(&asked, 0u);
        granted = HEADER.len;
        if total > 0u {
            granted = take(total);
        }
    }
    workgroupBarrier();
    if joined != count {
        return take(count);
    }
    return select(granted + before, NO_ROOM, granted == NO_ROOM);
}
