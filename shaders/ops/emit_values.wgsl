// Emit, for callers who want the values alone.

fn store_starts(run: u32, starts: array<u32, GRAIN>) {}

fn finish(total: u32) {
    report(0u, total);
}
