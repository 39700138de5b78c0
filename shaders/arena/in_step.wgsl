// A whole tile's lanes all reach the calls that `in_step.rs` picks, so the workgroup makes one request for them.
//
// Barriers cannot stand where some lanes have no item. So the user's code is in the kernel a second time, with
// names that end in `_in_step`, and the last tile takes the first copy.

// The sum of 1,024 requests below this cannot wrap.
const JOINED_BELOW = 1u << 22u;

var<workgroup> asked: atomic<u32>;
var<workgroup> granted: u32;

var<private> is_first_lane: bool;

fn join_request(count: u32) -> u32 {
    return atomicAdd(&asked, count);
}

fn visited_in_step(is_whole: bool, first_run: u32, runs: array<array<Source, GRAIN>, ROUNDS>) -> bool {
    if is_whole {
        is_first_lane = first_run % LANES == 0u;
        if is_first_lane {
            atomicStore(&asked, 0u);
        }
        workgroupBarrier();
        visit_runs_in_step(first_run, runs);
    }
    return is_whole;
}
