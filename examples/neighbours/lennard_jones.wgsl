// The energy and the virial of atom `i` with its `x` neighbours. Each pair is in one list only.

var sums = vec2(0.0);
for (var k = 0u; k < x; k++) {
    let squared = squared_distance(i, lists[i][k]);
    let s = 1.0 / (squared * squared * squared);
    sums += vec2(4.0 * (s * s - s), 24.0 * (2.0 * s * s - s));
}
sums
