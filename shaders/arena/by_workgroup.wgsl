// One arena's `alloc` for lanes that are in step, without workgroup atomics. See `in_step.wgsl`.

fn allocate_in_step(count: u32) -> u32 {
    let lanes = scan_lanes(count);
    var start = HEADER.len;
    if lane() == 0u && lanes.total > 0u {
        start = take(lanes.total);
    }
    start = agree_on(start);
    return select(start + lanes.before, NO_ROOM, start == NO_ROOM);
}
