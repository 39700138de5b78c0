// Each band lies within one subgroup, so it need not wait for the others.

fn wait_for_band() {
    subgroupBarrier();
}
