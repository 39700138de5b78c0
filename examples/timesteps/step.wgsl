// Time step `x` of `steps`: a loop, a nested loop, a serial part and an integral, all by one team.
// `samples` holds each point and f there.

let n = samples_len();
let spacing = 1.0 / f32(n - 1u);

team_for (k in 0..n) {
    let point = f32(k) * spacing;
    samples[k] = vec2(point, sin((1.0 + f32(x) / steps) * point));
}

team_for (k in 0..n) {
    let point = samples[k].x;
    var sum = 0.0;
    for (var j = 0u; j < n; j++) {
        let sample = samples[j];
        sum += sample.y * exp(-abs(point - sample.x));
    }
    g[k] = sum / f32(n);
}

team_single {
    var smoothed = g[0];
    for (var k = 0u; k < n; k++) {
        smoothed = (smoothed + g[k]) * 0.5;
        h[k] = smoothed;
    }
}

var area = 0.0;
team_for (k in 1..n) {
    area += (h[k - 1u] + h[k]) * 0.5 * spacing;
}
team_sum(area)
