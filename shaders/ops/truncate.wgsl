// Reports the one item as the output's length, and writes no element. `settle.wgsl` decides what comes of it.

fn room_needed_up_front() -> u32 {
    return min(read_source(0u), params.capacities[0]);
}

fn visit(run: u32, sources: array<Source, GRAIN>) {}
