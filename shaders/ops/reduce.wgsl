// Reduce: a scan of which only the total is kept.

const STORES = false;
const EXCLUSIVE = false;

fn room_needed_up_front() -> u32 {
    return 1u;
}

fn store(tile: u32, carry: Acc, crews: Scanned) {}

fn finish(total: Acc) {
    if may_run() {
        write_output(0u, total);
    }
    report(0u, 1u);
}
