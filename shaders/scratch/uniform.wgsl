// Threads with scratch of one size, which the host knows, and for which it has picked the memory.

struct Scratch {
    head: array<atomic<u32>, HEAD_WORDS>,
    cells: array<u32>,
}

fn index_at(position: u32) -> u32 {
    return position;
}

@compute @workgroup_size(LANES)
fn run_threads(@builtin(local_invocation_index) index: u32, grid: Grid) {
    let group = flat_group(grid.id, grid.extent);
    let count = begin_call();
    if group == 0u && index == 0u {
        report(0u, room_needed_up_front());
    }
    let width = params.stretches_in_group;
    let capacity = params.stretch_words;
    let base = select(0u, group * width * capacity, UNIFORM_MEMORY == IN_ARENA);
    let assignment = Assignment(min(group * width, count), count, params.max_chunks * width, width, capacity, base);
    work_through(assignment, index, UNIFORM_MEMORY, false);
}
