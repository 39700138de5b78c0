// A whole tile's lanes all reach the calls that `in_step.rs` picks, so the workgroup makes one request for them.
//
// Barriers cannot stand where some lanes have no item. So the user's code is in the kernel a second time, with
// names that end in `_in_step`, and the last tile takes the first copy.

fn visited_in_step(is_whole: bool, first_run: u32, runs: array<array<Source, GRAIN>, ROUNDS>) -> bool {
    if is_whole {
        visit_runs_in_step(first_run, runs);
    }
    return is_whole;
}
