// Stable filter.

fn pass_by(index: u32, kept_before: u32, item: Item, is_kept: bool) {}

fn finish(kept: u32) {
    report(0u, kept);
}
