// What both workgroup steps give, from `crew_scan` within a crew and from `scan_crews` across them.
// Both also have `workgroup_total`, which combines one value from each lane, in lane order.

struct Scanned {
    before: Acc,
    total: Acc,
}

// Scans one value from each lane.
fn scan_lanes(value: Acc) -> Scanned {
    let in_crew = crew_scan(value);
    let totals = scan_crews(in_crew.total);
    return Scanned(combine(totals.before, in_crew.before), totals.total);
}
