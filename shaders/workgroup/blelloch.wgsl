// The portable workgroup step: every lane is a crew of its own, and a Blelloch scan joins them.
//
// A node has FAN children, as each level costs a barrier. It lies in the slot of its first leaf.

var<workgroup> tree: array<Acc, MAX_CREWS>;

fn crew_scan(value: Acc) -> Scanned {
    return Scanned(identity(), value);
}

// Leaves the root with its total, and each later child with the total of its earlier siblings.
fn sweep_up(value: Acc) {
    tree[crew] = value;
    for (var reach = 1u; reach < LANES; reach *= FAN) {
        workgroupBarrier();
        let first = crew * FAN * reach;
        if first < LANES {
            var through = tree[first];
            for (var k = 0u; k < FAN; k++) { // unrolled
                if k > 0u && first + k * reach < LANES {
                    let child = tree[first + k * reach];
                    tree[first + k * reach] = through;
                    through = combine(through, child);
                }
            }
            tree[first] = through;
        }
    }
    workgroupBarrier();
}

fn workgroup_total(value: Acc) -> Acc {
    sweep_up(value);
    let total = tree[0];
    workgroupBarrier();
    return total;
}

// In place of a sweep down, each lane gathers what lies before the nodes on its own path.
fn scan_crews(own_total: Acc) -> Scanned {
    sweep_up(own_total);
    var scanned = Scanned(identity(), tree[0]);
    for (var reach = 1u; reach < LANES; reach *= FAN) {
        if (crew & ((FAN - 1u) * reach)) != 0u {
            scanned.before = combine(tree[crew & ~(reach - 1u)], scanned.before);
        }
    }
    workgroupBarrier();
    return scanned;
}
