// No carry: for operations whose items know nothing of each other.

alias Cell = u32;

@compute @workgroup_size(LANES)
fn visit_all(@builtin(local_invocation_index) index: u32, @builtin(workgroup_id) group_id: vec3<u32>) {
    let tile = flat_group(group_id);
    if tile >= tile_count(begin_call()) {
        return;
    }
    var runs: array<array<Source, GRAIN>, ROUNDS>;
    for (var r = 0u; r < ROUNDS; r++) { // unrolled
        runs[r] = read_source_run((tile * ROUNDS + r) * LANES + index);
    }
    for (var r = 0u; r < ROUNDS; r++) { // unrolled
        visit((tile * ROUNDS + r) * LANES + index, runs[r]);
    }
    if tile == 0u && index == 0u {
        report(0u, room_needed_up_front());
    }
}
