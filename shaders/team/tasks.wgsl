// One workgroup for each task. Where there are more tasks than teams, each team takes several in turn.
//
// The composer supplies `clear_shared` and `Scratch`. The operation supplies `perform`.

// The team's number, which picks its share of the arrays that are in storage.
var<private> team: u32;

var<private> place_in_chunk: u32;

// An element of an array in storage is `scratch.chunks[chunk_of(position, len, part_len)].array[place_in_chunk]`.
// wgpu keeps an index inside a workgroup array, but only inside the whole of a storage buffer.
fn chunk_of(position: u32, len: u32, part_len: u32) -> u32 {
    let inside = min(position, max(len, 1u) - 1u);
    let chunk = select(inside / part_len, 0u, CHUNKS == 1u);
    place_in_chunk = inside - chunk * part_len;
    return team * CHUNKS + chunk;
}

fn keeps_result() -> bool {
    return lane() == 0u;
}

fn $lane() -> u32 {
    return lane();
}

fn $lanes() -> u32 {
    return LANES;
}

// Goes with every barrier, so that a body works the same wherever its arrays are.
fn order_moved_arrays() {
    if MOVED_ARRAYS > 0u {
        storageBarrier();
    }
}

fn order_shared() {
    order_moved_arrays();
    workgroupBarrier();
}

// A storage barrier reaches across the whole device and is slow, so `hazards.rs` says where one is needed.
fn order_shared_and_outputs() {
    storageBarrier();
    workgroupBarrier();
}

@compute @workgroup_size(LANES)
fn run_teams(place: Place, grid: Grid) {
    take_place(place);
    let first_task = flat_group(grid.id, grid.extent);
    team = first_task;
    let tasks = begin_call();
    if first_task == 0u && lane() == 0u {
        report(0u, room_needed_up_front());
    }
    for (var task = first_task; task < tasks; task += params.max_chunks) {
        if task != first_task {
            order_shared();
        }
        clear_shared();
        order_shared();
        perform(item_of(read_source(task), task), task);
    }
    end_call();
}
