// Stable filter.

fn reject(index: u32, kept_before: u32, item: Item) {}

fn finish(kept: u32) {
    report(0u, kept);
}
