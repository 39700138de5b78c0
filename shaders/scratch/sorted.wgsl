// Threads with scratch whose sizes only the GPU knows: a dispatch for each memory, over the sorted items.

var<private> is_sorted: bool;

fn index_at(position: u32) -> u32 {
    var index = position;
    if is_sorted {
        index = order[position];
    }
    return index;
}

fn run_in(place: u32, group: u32, index: u32) {
    begin_call();
    is_sorted = scratch.is_sorted[0] != 0u;
    // In the arena, an item takes too long to gain from reading ahead.
    work_through(scratch.assignments[place * GROUPS + group], index, place, place != IN_ARENA);
}

@compute @workgroup_size(LANES)
fn run_in_arena(@builtin(local_invocation_index) index: u32, @builtin(workgroup_id) group: vec3<u32>) {
    run_in(IN_ARENA, group.x, index);
}

@compute @workgroup_size(LANES)
fn run_in_pool(@builtin(local_invocation_index) index: u32, @builtin(workgroup_id) group: vec3<u32>) {
    run_in(IN_POOL, group.x, index);
}
