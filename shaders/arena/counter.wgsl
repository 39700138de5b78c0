// One arena's counter. It counts this call's requests, met or not, in two words, and so cannot wrap.
// `settle.wgsl` adds it to the arena's length or turns it into a failure, and sets it to zero again.

const COUNTER = ARENA_COUNTERS + ORDINAL * COUNTER_WORDS;

fn room() -> u32 {
    return HEADER.available - HEADER.len;
}

// The index of `count` fresh elements, or NO_ROOM.
fn take(count: u32) -> u32 {
    let before = atomicAdd(&scratch.head[COUNTER], count);
    // A count that has saturated is past a `u32` as well.
    if count > ~before || count == SATURATED {
        atomicStore(&scratch.head[COUNTER + 1u], 1u);
    }
    // After a carry the call has failed, and a request that fits again is still past all earlier calls'.
    let fits = (count <= room()) & (before <= room() - count);
    return select(NO_ROOM, HEADER.len + before, fits);
}

fn is_full() -> bool {
    return (atomicLoad(&scratch.head[COUNTER]) > room()) | (atomicLoad(&scratch.head[COUNTER + 1u]) != 0u);
}

// One lane calls this, to leave what the counter is to be compared with.
fn note_arena() {
    atomicStore(&scratch.head[COUNTER + 2u], HEADER.len);
    atomicStore(&scratch.head[COUNTER + 3u], HEADER.available);
}
