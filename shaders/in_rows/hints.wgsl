// The row at every HINT_SPACING items, from which `locate.wgsl` has only a few rows to search.
// The same dispatch checks the rows, so its range is as long as the longer of the two jobs.

fn room_needed_up_front() -> u32 {
    return select(0u, header_1.len / HINT_SPACING + 2u, LOCATES);
}

fn visit(run: u32, sources: array<Source, GRAIN>) {
    for (var k = 0u; k < GRAIN; k++) { // unrolled
        let index = run * GRAIN + k;
        if CHECKS && is_present(index) {
            check_octet(index);
        }
        if is_present(index) && index < room_needed_up_front() {
            write_output(index, row_at(index * HINT_SPACING));
        }
    }
}
