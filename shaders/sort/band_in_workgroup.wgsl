// Without subgroups that hold a band, all bands wait together.

fn wait_for_band() {
    workgroupBarrier();
}
