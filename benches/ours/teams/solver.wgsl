// The solver example as a plain shader. The benchmark puts the constants NX, LANES and WIDTH before it.

@group(0) @binding(0) var<storage, read_write> sums: array<f32>;

const CREWS = LANES / WIDTH;

var<workgroup> u: array<array<f32, NX + 2u>, 2>;
var<workgroup> partial: array<f32, CREWS>;

// Gives each of a subgroup's first lanes one subgroup's value, and the others zero.
fn exchange(value: f32, lane: u32) -> f32 {
    if lane % WIDTH == 0u {
        partial[lane / WIDTH] = value;
    }
    workgroupBarrier();
    let theirs = select(0.0, partial[lane % CREWS], lane % WIDTH < CREWS);
    workgroupBarrier();
    return theirs;
}

@compute @workgroup_size(LANES)
fn main(
    @builtin(local_invocation_index) lane: u32,
    @builtin(workgroup_id) id: vec3<u32>,
    @builtin(num_workgroups) extent: vec3<u32>,
) {
    let row = id.y * extent.x + id.x;
    for (var j = lane; j < NX + 2u; j += LANES) {
        u[0][j] = 0.0;
        u[1][j] = 0.0;
    }
    workgroupBarrier();

    var last = 0u;
    loop {
        var change = 0.0;
        for (var j = lane; j < NX; j += LANES) {
            let value = (f32((j + row) % 7u + 1u) + u[last][j] + u[last][j + 2u]) * 0.25;
            change = max(change, abs(value - u[last][j + 1u]));
            u[1u - last][j + 1u] = value;
        }
        last = 1u - last;
        if subgroupMax(exchange(subgroupMax(change), lane)) < 1e-5 {
            break;
        }
    }

    var sum = 0.0;
    for (var j = lane; j < NX; j += LANES) {
        sum += u[last][j + 1u];
    }
    sum = subgroupAdd(exchange(subgroupAdd(sum), lane));
    if lane == 0u {
        sums[row] = sum;
    }
}
