//! How tasks reach teams.

use std::assert_matches;

use wgpu_ragged::{Error, Recorder, wgsl};

use crate::support::*;

#[gpu_test]
async fn each_task_runs_once_from_none_to_more_than_a_dispatch_has_workgroups() {
    let gpu = gpu().await;
    let many = if gpu.capabilities().software { 66_000 } else { 3_000_001 };
    for tasks in [0, 1, many] {
        let runs = gpu.zeros::<u32>(tasks + 1).unwrap();
        let body = wgsl!("u[lane()] += i; team_single { atomicAdd(&runs[x], u[3] - x + 1u); }");
        run(&gpu, |rec| rec.teams(tasks).lanes(4).shared::<u32>("u", 4).atomic("runs", &runs).for_each(body)).await;
        assert_same(&read(&gpu, &runs).await, &[vec![1; tasks], vec![0]].concat(), tasks);
    }
}

#[gpu_test]
async fn the_count_may_be_known_only_to_the_gpu() {
    let gpu = gpu().await;
    let body = wgsl!("var sum = 0u; team_for (j in 0..x) { sum += j; } team_sum(sum) + i");
    let output = poisoned(&gpu, &[], 500);
    submit(&gpu, |rec| {
        let odd = rec.range(600).filter(IS_ODD)?;
        rec.each(&odd).mapped::<u32>(wgsl!("x + 1u")).teams().map_into(&output, body.clone())
    });
    let expected: Vec<u32> = (0..300).map(|i| (0..2 * i + 2).sum::<u32>() + i).collect();
    assert_holds(&gpu, &output, &expected, "sums").await;
}

#[gpu_test]
async fn tasks_with_much_room_share_few_teams_on_the_fast_path() {
    let gpu = gpu().await;
    let (tasks, output) = (gpu.with_capacity::<u32>(60_000).unwrap(), gpu.with_capacity::<u32>(60_000).unwrap());
    let sums = |rec: &mut Recorder| rec.each(&tasks).teams().lanes(4).map_into(&output, wgsl!("team_sum(x)"));
    let teams = gpu.plan(sums).unwrap()[0].1.team.as_ref().unwrap().teams;
    assert_eq!(teams < 10_000, gpu.capabilities().trusted && !gpu.capabilities().caps_loops, "{teams} teams");
    for len in [3, 20_000] {
        gpu.write(&tasks, &Vec::from_iter(0..len)).unwrap();
        run(&gpu, sums).await;
        assert_same(&read(&gpu, &output).await, &Vec::from_iter((0..len).map(|task| 4 * task)), len);
    }
}

#[gpu_test]
async fn an_output_grows_without_repeating_side_effects() {
    let gpu = gpu().await;
    let (output, runs) = (gpu.with_capacity::<u32>(2).unwrap(), gpu.zeros::<u32>(1).unwrap());
    let body = wgsl!("team_single { atomicAdd(&runs[0], 1u); } x");
    run(&gpu, |rec| rec.teams(9).atomic("runs", &runs).map_into(&output, body)).await;
    assert_eq!((read(&gpu, &output).await, read(&gpu, &runs).await), ((0..9).collect(), vec![9]));
}

#[gpu_test]
async fn a_failed_input_stops_the_teams() {
    let gpu = gpu().await;
    let sums = submit(&gpu, |rec| {
        let values = rec.range(9).capacity(2).emit::<u32>(wgsl!("emit(x);"))?;
        rec.each(&values).teams().map::<u32>(wgsl!("team_sum(x)"))
    });
    assert_matches!(gpu.read_async(&sums).await, Err(Error::OutputFull { needed: 9, .. }));
}

#[gpu_test]
async fn bad_launches_are_refused() {
    let gpu = gpu().await;
    let (values, most) = (gpu.upload(&[1u32]).unwrap(), gpu.capabilities().max_lanes);
    assert_mentions(&failure(&gpu, |rec| rec.teams(1).lanes(0).for_each(wgsl!(""))).await, &["at least one lane"]);
    let error = failure(&gpu, |rec| rec.teams(1).lanes(most + 1).for_each(wgsl!(""))).await;
    assert_mentions(&error, &["lanes in a team", &format!("limit is {most}")]);
    for body in [wgsl!("team_for (j in 0..x - 1u) { } x"), wgsl!("team_for (r in 1..x - 1u, c in 1..x - 1u) { } x")] {
        assert_mentions(&failure(&gpu, |rec| rec.teams(1).map::<u32>(body)).await, &["team_for", "wrap"]);
    }
    let counting = wgsl!("atomicAdd(&runs[0], 1u)");
    let error =
        failure(&gpu, |rec| rec.teams(1).atomic("runs", &values).mapped::<u32>(counting).for_each(wgsl!(""))).await;
    assert_mentions(&error, &["`mapped`", "several times"]);
    let error = failure(&gpu, |rec| rec.each(&values).teams().map_into(&values, wgsl!("x"))).await;
    assert_matches!(error, Error::Aliased { .. });
}
