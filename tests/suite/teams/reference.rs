//! The answers of the team examples, computed plainly on the CPU. The benchmark checks against them too.

/// The sum of the solution for one row of `solver`.
pub fn solver_sum(nx: usize, row: usize) -> f64 {
    let mut u = vec![0.0; nx + 2];
    for _ in 0..60 {
        (0..nx).for_each(|j| u[j + 1] = (((j + row) % 7 + 1) as f64 + u[j] + u[j + 2]) / 4.0);
    }
    u.iter().sum()
}

/// The integral for one step of `timesteps`.
pub fn timestep_integral(step: usize, steps: usize, points: usize) -> f64 {
    let x = |k: usize| k as f64 / (points - 1) as f64;
    let f: Vec<f64> = (0..points).map(|k| ((1.0 + step as f64 / steps as f64) * x(k)).sin()).collect();
    let g = |i| (0..points).map(|j| f[j] * (-(x(i) - x(j)).abs()).exp()).sum::<f64>() / points as f64;
    let mut h: Vec<f64> = (0..points).map(g).collect();
    (1..points).for_each(|i| h[i] = (h[i - 1] + h[i]) / 2.0);
    h.windows(2).map(|pair| (pair[0] + pair[1]) / 2.0 * x(1)).sum()
}

/// The length of the shortest closed tour, by Held and Karp's recursion.
pub fn shortest_tour(distances: &[u32]) -> u32 {
    let n = distances.len().isqrt();
    let mut best = vec![vec![u32::MAX; n]; 1 << n];
    best[1][0] = 0;
    for visited in 1..1usize << n {
        for (last, next) in (0..n).flat_map(|last| (0..n).map(move |next| (last, next))) {
            if visited >> next & 1 == 0 {
                let length = best[visited][last].saturating_add(distances[last * n + next]);
                best[visited | 1 << next][next] = best[visited | 1 << next][next].min(length);
            }
        }
    }
    (0..n).map(|last| best[(1 << n) - 1][last].saturating_add(distances[last * n])).min().unwrap()
}

pub fn is_near(found: f32, exact: f64) -> bool {
    (f64::from(found) - exact).abs() <= 1e-4 * exact.abs()
}
