// For `scan_rows.wgsl`, where each lane is a crew.

fn scan_runs(own: Runs) -> ScannedRuns {
    var before = Runs();
    for (var r = 0u; r < ROUNDS; r++) { // unrolled
        before.values[r] = identity_value();
    }
    return ScannedRuns(before, own);
}
