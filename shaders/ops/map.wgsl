// One output for each item. The user's body is the last of the maps inside `item_of`.

fn room_needed_up_front() -> u32 {
    return source_len();
}

fn visit(run: u32, sources: array<Source, GRAIN>) {
    var results: array<Item, GRAIN>;
    for (var k = 0u; k < GRAIN; k++) { // unrolled
        if is_present(run * GRAIN + k) {
            results[k] = item_of(sources[k], run * GRAIN + k);
        }
    }
    write_output_run(run, results, item_count);
}
