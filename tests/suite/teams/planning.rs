//! Buckets, lanes, and asking or compiling ahead.

use std::collections::HashSet;

use wgpu_ragged::plan::Plan;
use wgpu_ragged::{Gpu, Recorder, Result, Teams, wgsl};

use crate::support::*;

type Arrays = for<'r, 'a> fn(Teams<'r, 'a, u32>, usize) -> Teams<'r, 'a, u32>;

fn launch(rec: &mut Recorder, tasks: usize, nx: usize, arrays: Arrays) -> Result<()> {
    arrays(rec.teams(tasks), nx).for_each(wgsl!("u[0] = team_max(u[lane()]);"))
}

fn planned(gpu: &Gpu, tasks: usize, nx: usize, arrays: Arrays) -> Plan {
    gpu.plan(|rec| launch(rec, tasks, nx, arrays)).unwrap().remove(0).1
}

const ONE_ARRAY: Arrays = |teams, nx| teams.shared::<f32>("u", nx);

#[gpu_test]
async fn a_sweep_of_sizes_needs_few_pipelines() {
    let gpu = gpu().await;
    let shapes: [Arrays; 4] = [
        ONE_ARRAY,
        |teams, nx| teams.shared::<f32>("u", nx + 2).shared::<f32>("v", nx),
        |teams, nx| teams.shared::<f32>("u", nx).shared::<[u32; 2]>("v", nx + 1).shared::<i32>("w", 128),
        |teams, nx| teams.shared::<f32>("u", nx).shared::<f32>("v", nx / 2),
    ];
    for (number, arrays) in shapes.into_iter().enumerate() {
        for tasks in [21, 100_000] {
            let mut pipelines = HashSet::new();
            for nx in 1..=8000 {
                let plan = planned(&gpu, tasks, nx, arrays);
                assert!(plan.arrays().iter().all(|array| array.reserved >= array.len));
                assert!(plan.team.as_ref().unwrap().workgroup_bytes <= gpu.capabilities().workgroup_bytes);
                pipelines.insert((
                    plan.lanes,
                    plan.arrays().iter().map(|array| (array.memory, array.reserved)).collect::<Vec<_>>(),
                ));
            }
            println!("shape {number}, {tasks} tasks: {} pipelines", pipelines.len());
            assert!(pipelines.len() <= 48, "shape {number}, {tasks} tasks: {}", pipelines.len());
        }
    }
    assert_eq!(gpu.stats().kernels_compiled, 0);
}

#[gpu_test]
async fn rounding_costs_no_resident_team_where_few_fit() {
    let gpu = gpu().await;
    for nx in (1000..3900).step_by(7) {
        let plan = planned(&gpu, 100_000, nx, ONE_ARRAY);
        let (rounded, array) = (plan.team.as_ref().unwrap().workgroup_bytes, &plan.arrays()[0]);
        let exact = rounded - 4 * (array.reserved - array.len);
        assert!(49_152 / rounded >= 49_152 / exact.next_multiple_of(128), "{nx}: {exact} became {rounded}");
    }
}

#[gpu_test]
async fn a_warmed_size_and_its_neighbours_compile_nothing() {
    let gpu = gpu().await;
    gpu.warm(|rec| launch(rec, 9, 1800, ONE_ARRAY)).unwrap();
    let compiled = gpu.stats().kernels_compiled;
    assert!(compiled > 0);
    for nx in [1800, 1801, 1790] {
        let used = run(&gpu, |rec| launch(rec, 9, nx, ONE_ARRAY).map(|()| rec.plans()[0].1.clone())).await;
        assert_eq!(used, planned(&gpu, 9, nx, ONE_ARRAY));
        submit(&gpu, |rec| launch(rec, 9, nx, ONE_ARRAY));
    }
    assert_eq!(gpu.stats().kernels_compiled, compiled);
}

#[gpu_test]
async fn planning_and_warming_run_nothing() {
    let gpu = gpu().await;
    let marks = gpu.zeros::<u32>(1).unwrap();
    let job = |rec: &mut Recorder| rec.teams(1).output("marks", &marks).for_each(wgsl!("marks[0] = 1u;"));
    gpu.plan(job).unwrap();
    gpu.warm(job).unwrap();
    assert_eq!(read(&gpu, &marks).await, [0]);
}
