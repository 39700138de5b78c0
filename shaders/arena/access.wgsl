// What a snippet can do with an arena that it allocates from.
//
// It may write only to what this call allocates, so that a call that runs out of room leaves no trace.

fn NAME_alloc(count: u32) -> u32 {
    return allocate(count);
}

fn NAME_append(value: Acc) -> u32 {
    let index = allocate(1u);
    store(index, value);
    return index;
}

fn NAME_len() -> u32 {
    return HEADER.len;
}

fn slot_of(index: u32) -> u32 {
    return index;
}

fn load(slot: u32) -> Acc {
    if slot < HEADER.available {
        return READ(slot);
    }
    return Acc();
}

// A write after a failed request is stray too. `settle.wgsl` then reports the failed request.
fn may_store(slot: u32) -> bool {
    let is_fresh = slot - HEADER.len < room();
    own_fault = select(STRAY_WRITE, own_fault, is_fresh);
    return is_fresh;
}

fn store(slot: u32, value: Acc) {
    if may_store(slot) {
        WRITE(slot, value);
    }
}
