// One more dispatch, where the smallest of the sorted items are kept in private memory.

@compute @workgroup_size(LANES)
fn run_in_private(@builtin(local_invocation_index) index: u32, @builtin(workgroup_id) group: vec3<u32>) {
    run_in(IN_PRIVATE, group.x, index);
}
