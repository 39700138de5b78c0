//! Shared arrays, in workgroup memory and in storage.

use std::assert_matches;

use wgpu_ragged::plan::{Force, Memory};
use wgpu_ragged::{Atomic, Error, Lanes, Monoid, Recorder, Snippet, element, wgsl};

use super::placements;
use crate::support::*;

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Sample {
    weight: f32,
    label: i32,
}
element!(Sample { weight, label });

#[gpu_test]
async fn arrays_of_several_types_start_at_zero_and_keep_apart() {
    let body = wgsl!(
        "team_for (j in 0..samples_len()) { samples[j].weight += f32(j); samples[i32(j)].label -= i32(x); }
        team_for (r in 0..grid_rows(), c in 0..grid_columns()) { grid[r][c] += vec3(r, c, 1u); }
        team_for (j in 0..1000) { atomicAdd(&bins[j % bins_len()], 1); }
        own[lane()] += 1u;
        team_barrier();
        var cells = vec3(0u);
        var others = 0u;
        team_single {
            for (var r = 0u; r < 7u; r++) { for (var c = 0u; c < 13u; c++) { cells += grid[r][c] * (r + 1u); } }
            for (var k = 0u; k < own_len(); k++) { others += own[k]; }
        }
        let last = samples[samples_len() - 1u];
        array(u32(last.weight), u32(-last.label), cells.x, cells.y, cells.z, u32(atomicLoad(&bins[2])), others - lanes())"
    );
    let gpu = gpu().await;
    let mixed = gpu.forcing(Force { shared_bytes: Some(2000), ..Force::default() });
    for gpu in placements(&gpu).into_iter().chain([mixed]) {
        let found = compute(&gpu, |rec| {
            let teams = rec.teams(5).shared::<Sample>("samples", 333).shared_2d::<[u32; 3]>("grid", 7, 13);
            teams.shared::<Atomic<i32>>("bins", 3).shared::<u32>("own", Lanes).map::<[u32; 7]>(body.clone())
        });
        assert_eq!(found.await, [0, 1, 2, 3, 4].map(|task| [332, task, 13 * 112, 28 * 78, 13 * 28, 333, 0]));
    }
}

const REVERSED_SUM: Snippet = wgsl!(
    "team_for (j in 0..u_len()) { u[j] = j; u[u[j]] += x; }
    var sum = 0u;
    team_for (j in 0..u_len()) { sum += (j + 1u) * u[u_len() - 1u - j]; }
    team_sum(sum) + u_at(u_len()) + u_at(~0u)"
);

#[gpu_test]
async fn the_body_sees_the_exact_length_from_zero_to_past_the_limit() {
    let gpu = gpu().await;
    let limit = gpu.capabilities().workgroup_bytes / 4;
    for len in [0, 1, 63, 65, limit - 1, limit + 1, 70_001] {
        let found = compute(&gpu, |rec| rec.teams(3).shared::<u32>("u", len as usize).map::<u32>(REVERSED_SUM)).await;
        let sum = |x| (0..len).fold(0u32, |sum, j| sum.wrapping_add((j + 1).wrapping_mul(len - 1 - j + x)));
        assert_eq!(found, [0, 1, 2].map(sum), "{len}");
    }
}

#[gpu_test]
async fn elements_of_very_long_arrays_mix_in_one_statement() {
    let body =
        wgsl!("team_single { u[5] = 7u; u[2999999] = 40000u; v[u[2999999]] = u[5]; v[1] += v[40000] + u[5]; } v[1]");
    let job = |rec: &mut Recorder| {
        rec.teams(2).lanes(128).shared::<u32>("u", 3_000_000).shared::<u32>("v", 50_000).map::<u32>(body)
    };
    assert_eq!(compute(&gpu().await, job).await, [14; 2]);
}

#[gpu_test]
async fn an_array_may_take_all_of_workgroup_memory() {
    let gpu = gpu().await;
    let len = gpu.capabilities().workgroup_bytes / 4;
    let body = wgsl!("team_for (j in 0..u_len()) { u[j] = j; } u[u_len() - 1u]");
    let last = compute(&gpu, |rec| rec.teams(1).shared::<u32>("u", len as usize).forbid_storage().map::<u32>(body));
    assert_eq!(last.await, [len - 1]);
}

#[gpu_test]
async fn forbidding_storage_lists_each_array() {
    let gpu = gpu().await;
    let limit = gpu.capabilities().workgroup_bytes;
    let error = failure(&gpu, |rec| {
        let teams = rec.teams(1).shared::<f32>("small", 10).shared_2d::<[f32; 2]>("large", 100, 1000);
        teams.forbid_storage().for_each(wgsl!("small[0] = large[0][0].x;"))
    })
    .await;
    assert_matches!(error, Error::WorkgroupMemory { .. });
    assert_mentions(&error, &["small: 48", "large: 800000", "800048 bytes", &format!("limit is {limit}")]);
    assert_eq!(gpu.stats().kernels_compiled, 0);
}

#[gpu_test]
async fn a_stray_index_stays_in_its_own_array() {
    let body = wgsl!(
        "team_for (j in 0..50) { after[j] = 1u; before[j] = 1u; }
        team_for (j in 0..9000) { wild[j * 7u] = 9u; wild[-i32(j)] = 9u; wild_set(j, 9u); }
        var sum = 0u;
        team_for (j in 0..50) { sum += before[j] + after[j]; }
        team_sum(sum)"
    );
    for gpu in placements(&gpu().await) {
        let found = compute(&gpu, |rec| {
            let teams = rec.teams(4).shared::<u32>("before", 50).shared::<u32>("wild", 9).shared::<u32>("after", 50);
            teams.map::<u32>(body.clone())
        });
        assert_eq!(found.await, [100; 4]);
    }
}

#[gpu_test]
async fn a_stray_read_sees_nothing_of_an_earlier_task() {
    let body = wgsl!("let seen = u[u_len()] + u[u_len() + 9u]; team_for (j in 0..400) { u[j] = 7u; } team_sum(seen)");
    for gpu in placements(&gpu().await.forcing(Force { max_chunks: Some(2), ..Force::default() })) {
        assert_eq!(compute(&gpu, |rec| rec.teams(6).shared::<u32>("u", 301).map::<u32>(body.clone())).await, [0; 6]);
    }
}

#[gpu_test]
async fn a_read_through_a_pointer_comes_before_a_later_write() {
    let body = wgsl!("let p = &u[0]; let before = *p; team_single { *p = 5u; } team_sum(before) + *p");
    assert_eq!(compute(&gpu().await, |rec| rec.teams(9).shared::<u32>("u", 1).map::<u32>(body)).await, [5; 9]);
}

#[gpu_test]
async fn forty_arrays_need_no_more_bindings() {
    let stores: String = (0..40).map(|k| format!("team_single {{ a{k}[{k}] = {k}u; }}")).collect();
    let sum: Vec<_> = (0..40).map(|k| format!("a{k}[{k}]")).collect();
    let body = Snippet::new("many", stores + &sum.join(" + "));
    for gpu in placements(&gpu().await) {
        let job = |rec: &mut Recorder| {
            (0..40).fold(rec.teams(2), |teams, k| teams.shared::<u32>(format!("a{k}"), k + 1)).map::<u32>(body.clone())
        };
        assert_eq!(compute(&gpu, job).await, [780; 2]);
    }
}

#[gpu_test]
async fn storage_is_for_the_teams_in_flight() {
    let gpu = gpu().await;
    let storage = |tasks| {
        let plans =
            gpu.plan(|rec| rec.teams(tasks).shared::<u32>("u", 20_000).shared::<u32>("v", 9).map::<u32>(REVERSED_SUM));
        let team = plans.unwrap().remove(0).1.team.unwrap();
        assert_eq!(
            team.arrays.iter().map(|array| array.memory).collect::<Vec<_>>(),
            [Memory::Storage, Memory::Workgroup]
        );
        team.storage_bytes
    };
    assert!(storage(1) < 2 * 80_000);
    assert_eq!(storage(10_000), storage(10_000_000));
    assert!(storage(10_000_000) < 64 << 20);

    for (rows, columns) in [(1, 1 << 30), (usize::MAX, usize::MAX)] {
        let error = failure(&gpu, |rec| rec.teams(1).shared_2d::<u32>("u", rows, columns).for_each(wgsl!(""))).await;
        assert_mentions(&error, &["bytes for one team's arrays", "limit"]);
    }
}

#[gpu_test]
async fn a_read_outside_a_loop_comes_before_the_loops_writes() {
    let body = wgsl!(
        "team_for (j in 0..u_len()) { u[j] = j + 2u; }
        for (var turn = 0u; turn < 50u; turn++) {
            let pivot = u[turn];
            team_for (j in 0..u_len()) { u[j] += pivot; }
        }
        team_for (j in 0..u_len()) { seen[x * u_len() + j] = u[j]; }
        team_for (j in 0..u_len()) { u[j] = seen[x * u_len() + u_len() - 1u - j]; }
        u[0]"
    );
    let mut u: Vec<u32> = (2..502).collect();
    for turn in 0..50 {
        let pivot = u[turn];
        u.iter_mut().for_each(|value| *value = value.wrapping_add(pivot));
    }
    for gpu in placements(&gpu().await) {
        let seen = gpu.zeros::<u32>(9 * 500).unwrap();
        let last =
            compute(&gpu, |rec| rec.teams(9).shared::<u32>("u", 500).output("seen", &seen).map::<u32>(body.clone()));
        assert_eq!(last.await, [u[499]; 9]);
        assert_same(&read(&gpu, &seen).await, &u.repeat(9), "seen");
    }
}

#[gpu_test]
async fn an_operator_can_read_a_shared_array_wherever_that_is() {
    let gpu = gpu().await;
    let best = Monoid::<u32>::new(wgsl!("0u"), wgsl!("select(a, b, u[b] > u[a])"));
    let body = wgsl!(
        "let u_len = lanes();
        u[lane()] = lane();
        let overall = team_best(u_len - 1u - lane());
        let so_far = team_inclusive_best(lane());
        u[lane()] = 1000u;
        vec2(overall, team_sum(u32(so_far == lane())))"
    );
    for len in [64, 100_000] {
        let found = compute(&gpu, |rec| {
            rec.teams(1).lanes(64).shared::<u32>("u", len).operator("best", best.clone()).map::<[u32; 2]>(body.clone())
        });
        assert_eq!(found.await, [[63, 64]], "{len}");
    }
}
