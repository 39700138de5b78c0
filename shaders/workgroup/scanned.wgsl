// What both workgroup steps give, from `crew_scan` within a crew and from `scan_crews` across them.
// Both also have `workgroup_total`, which combines one value from each lane, in lane order.

struct Scanned {
    before: Acc,
    total: Acc,
}
