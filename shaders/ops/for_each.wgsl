// The user's body, exactly once for each item.

fn room_needed_up_front() -> u32 {
    return 0u;
}

fn visit(run: u32, sources: array<Source, GRAIN>) {
    for (var k = 0u; k < GRAIN; k++) { // unrolled
        let index = run * GRAIN + k;
        if is_present(index) {
            body(item_of(sources[k], index), index);
        }
    }
}
