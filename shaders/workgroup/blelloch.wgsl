// The portable workgroup step: every lane is a crew of its own, and a Blelloch scan joins them.

struct Place {
    @builtin(local_invocation_index) index: u32,
}

var<workgroup> tree: array<Acc, LANES>;

fn take_place(place: Place) {
    crew = place.index;
    rank = 0u;
}

fn crew_width() -> u32 {
    return 1u;
}

fn crew_scan(value: Acc) -> Scanned {
    return Scanned(identity(), value);
}

// The number of lanes with `flag` set: before this one, and in the whole crew.
fn crew_count(flag: bool) -> vec2<u32> {
    return vec2(0u, u32(flag));
}

fn scan_crews(crew_total: Acc) -> Scanned {
    tree[crew] = crew_total;
    for (var reach = 1u; reach < LANES; reach *= 2u) {
        workgroupBarrier();
        let right = (crew + 1u) * 2u * reach - 1u;
        if right < LANES {
            tree[right] = combine(tree[right - reach], tree[right]);
        }
    }
    workgroupBarrier();
    let total = tree[LANES - 1u];
    workgroupBarrier();
    if crew == 0u {
        tree[LANES - 1u] = identity();
    }
    for (var reach = LANES / 2u; reach > 0u; reach /= 2u) {
        workgroupBarrier();
        let right = (crew + 1u) * 2u * reach - 1u;
        if right < LANES {
            let left_total = tree[right - reach];
            let before = tree[right];
            tree[right - reach] = before;
            tree[right] = combine(before, left_total);
        }
    }
    workgroupBarrier();
    // A next call first writes this lane's own slot, so no barrier need follow.
    return Scanned(tree[crew], total);
}
