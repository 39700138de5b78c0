// What both workgroup steps give, from `crew_scan` within a crew and from `scan_crews` across them.

struct Scanned {
    before: Acc,
    total: Acc,
}

// Combines one value from each lane, in lane order.
fn workgroup_total(value: Acc) -> Acc {
    return scan_crews(crew_scan(value).total).total;
}
