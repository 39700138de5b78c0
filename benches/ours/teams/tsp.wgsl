// The tsp example's first slice as a plain shader. The benchmark puts the constants N, FIXED, HEADS, BATCH, LANES
// and WIDTH before it.

struct Tour {
    low: u32,
    high: u32,
    length: u32,
}

@group(0) @binding(0) var<storage, read> distances: array<u32>;
@group(0) @binding(1) var<storage, read_write> found: array<Tour>;

const TAIL_START = N - 5u;

var<workgroup> paths: array<array<u32, LANES>, N>;
var<workgroup> best: array<Tour, LANES>;
var<workgroup> shortest: atomic<u32>;
var<workgroup> winner: atomic<u32>;

fn swap(lane: u32, first: u32, second: u32) {
    let moved = paths[first][lane];
    paths[first][lane] = paths[second][lane];
    paths[second][lane] = moved;
}

fn distance_along(lane: u32, first: u32, last: u32) -> u32 {
    var sum = 0u;
    var here = paths[first][lane];
    for (var position = first + 1u; position < last + 1u; position++) {
        var next = 0u;
        if position < N {
            next = paths[position][lane];
        }
        sum += distances[here * N + next];
        here = next;
    }
    return sum;
}

fn packed_tour(lane: u32, length: u32) -> Tour {
    var cities = vec2(0u);
    for (var position = 1u; position < N; position++) {
        cities = vec2((cities.x << 4u) | (paths[position][lane] - 1u), (cities.y << 4u) | (cities.x >> 28u));
    }
    return Tour(cities.x, cities.y, length);
}

@compute @workgroup_size(LANES)
fn main(@builtin(local_invocation_index) lane: u32, @builtin(workgroup_id) id: vec3<u32>) {
    best[lane].length = ~0u;
    if lane == 0u {
        atomicStore(&shortest, ~0u);
    }
    workgroupBarrier();
    for (var head = id.x * BATCH + lane; head < min((id.x + 1u) * BATCH, HEADS); head += LANES) {
        for (var position = 0u; position < N; position++) {
            paths[position][lane] = position;
        }
        var choices = head;
        for (var position = FIXED; position < TAIL_START; position++) {
            swap(lane, position, position + choices % (N - position));
            choices /= N - position;
        }
        let head_length = distance_along(lane, 0u, TAIL_START - 1u);
        for (var k = 0u; k < 120u; k++) {
            if k > 0u {
                let m = 2u + u32(k % 2u == 0u) + u32(k % 6u == 0u) + u32(k % 24u == 0u);
                for (var pair = 0u; pair < m / 2u; pair++) {
                    swap(lane, N - m + pair, N - 1u - pair);
                }
            }
            let length = head_length + distance_along(lane, TAIL_START - 1u, N);
            if length < best[lane].length {
                best[lane] = packed_tour(lane, length);
            }
        }
    }
    atomicMin(&shortest, best[lane].length);
    workgroupBarrier();
    if best[lane].length == atomicLoad(&shortest) {
        atomicStore(&winner, lane);
    }
    workgroupBarrier();
    if lane == 0u {
        found[id.x] = best[atomicLoad(&winner)];
    }
}
