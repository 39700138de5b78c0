// Solves 4u[j] - u[j-1] - u[j+1] = (j + row) % 7 + 1 for row `x`, and gives the sum of u.
// The rows of `u` are the last sweep and the next. Their first and last columns stay zero.

let n = u_columns() - 2u;
var last = 0u;
loop {
    var change = 0.0;
    team_for (j in 0..n) {
        let value = (f32((j + x) % 7u + 1u) + u[last][j] + u[last][j + 2u]) * 0.25;
        change = max(change, abs(value - u[last][j + 1u]));
        u[1u - last][j + 1u] = value;
    }
    last = 1u - last;
    if team_max(change) < 1e-5 {
        break;
    }
}

var sum = 0.0;
team_for (j in 0..n) {
    sum += u[last][j + 1u];
}
team_sum(sum)
