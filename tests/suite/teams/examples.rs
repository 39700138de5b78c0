//! The examples' kernels, so that they run on every back end.

#[path = "../../../examples/solver/launch.rs"]
mod solver;
#[path = "../../../examples/timesteps/launch.rs"]
mod timesteps;
#[path = "../../../examples/tsp/launch.rs"]
mod tsp;

use super::placements;
use super::reference::*;
use crate::support::*;

#[gpu_test]
async fn the_solver_settles_in_either_memory() {
    let gpu = gpu().await;
    let sums = gpu.with_capacity(0).unwrap();
    for nx in [0, 1, 1000, 13_000] {
        run(&gpu, |rec| solver::solve(rec, nx, 3, &sums)).await;
        let sums = read(&gpu, &sums).await;
        assert!((0..3).all(|row| is_near(sums[row], solver_sum(nx, row))), "{nx}: {sums:?}");
    }
}

#[gpu_test]
async fn time_steps_match_the_cpu() {
    for gpu in placements(&gpu().await) {
        let integrals = gpu.with_capacity(5).unwrap();
        run(&gpu, |rec| timesteps::integrate(rec, 5, 301, &integrals)).await;
        let found = read(&gpu, &integrals).await;
        assert!((0..5).all(|step| is_near(found[step], timestep_integral(step, 5, 301))), "{found:?}");
    }
}

#[gpu_test]
async fn the_tour_found_is_the_shortest() {
    let gpu = gpu().await;
    for n in [1, 2, 6, 9] {
        let distances: Vec<u32> = words(n * n).iter().map(|word| word % 1000).collect();
        let (on_gpu, found, mut tours) = (gpu.upload(&distances).unwrap(), gpu.with_capacity(0).unwrap(), Vec::new());
        for slice in tsp::Slice::all(n, 7) {
            run(&gpu, |rec| slice.search(rec, &on_gpu, &found)).await;
            tours.extend(read(&gpu, &found).await);
        }
        let best = tours.into_iter().min_by_key(|tour| tour.length).unwrap();
        let mut cities = best.cities(n);
        let length: u32 = (0..n).map(|stop| distances[cities[stop] * n + cities[(stop + 1) % n]]).sum();
        assert_eq!([best.length, length], [shortest_tour(&distances); 2]);
        cities.sort();
        assert!(cities.into_iter().eq(0..n));
    }
}
