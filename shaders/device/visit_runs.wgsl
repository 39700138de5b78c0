// Gives a lane's independent items to the operation.

fn visit_runs(first_run: u32, runs: array<array<Source, GRAIN>, ROUNDS>) {
    for (var r = 0u; r < ROUNDS; r++) { // unrolled
        visit(first_run + r * LANES, runs[r]);
    }
}
