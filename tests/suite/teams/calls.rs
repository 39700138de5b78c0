//! Team-wide reduce, scan and broadcast, and the parallel loops.

use wgpu_ragged::{Gpu, Recorder, wgsl};

use super::steps;
use crate::support::*;

/// Each step with several crews, and then the odd and the extreme numbers of lanes.
fn teams(gpu: &Gpu) -> Vec<(Gpu, u32)> {
    let lanes = 2 * few_lanes(gpu);
    let odd = [1, 100, gpu.capabilities().max_lanes].map(|lanes| (gpu.clone(), lanes));
    steps(gpu).into_iter().map(|gpu| (gpu, lanes)).chain(odd).collect()
}

#[gpu_test]
async fn scans_keep_lane_order_again_and_again() {
    let body = wgsl!(
        "for (var turn = 0u; turn < 3u; turn++) {
            let j = (x * 3u + turn) * lanes() + lane();
            let v = values[j];
            results[j] = array(team_affine(v), team_inclusive_affine(v), team_exclusive_affine(v),
                team_exclusive_sum(v), team_inclusive_max(v), team_broadcast(v, turn * 7u));
        }"
    );
    for (gpu, lanes) in teams(&gpu().await) {
        let values = affine_words(6 * lanes as usize);
        let (input, results) = (gpu.upload(&values).unwrap(), gpu.zeros::<[u32; 6]>(values.len()).unwrap());
        run(&gpu, |rec| {
            let teams = rec.teams(2).lanes(lanes).input("values", &input).output("results", &results);
            teams.operator("affine", affine()).for_each(body.clone())
        })
        .await;
        let expected = values.chunks(lanes as usize).zip(0..).flat_map(|(v, turn)| {
            let (composed, sums, peaks) =
                (scanned(v, compose_affine), scanned(v, u32::wrapping_add), scanned(v, u32::max));
            (0..v.len()).map(move |lane| {
                let before = lane.checked_sub(1).map_or(AFFINE_IDENTITY, |lane| composed[lane]);
                let sent = v[(turn % 3 * 7).min(v.len() - 1)];
                [composed[v.len() - 1], composed[lane], before, sums[lane].wrapping_sub(v[lane]), peaks[lane], sent]
            })
        });
        assert_same(&read(&gpu, &results).await, &expected.collect::<Vec<_>>(), lanes);
    }
}

#[gpu_test]
async fn calls_take_their_type_from_their_operand() {
    let helpers = wgsl!(
        "struct Note { place: vec2<f32>, is_odd: u32 }
        fn mean(v: f32) -> f32 { return team_sum(v) / f32(team_sum(1)); }"
    );
    let body = wgsl!(
        "let v = f32(lane());
        let farthest = team_argmax(-abs(v - 5.0), Note(vec2(v, 1.0), lane() % 2u));
        let turned = team_broadcast(mat2x2(v, 1.0, 2.0, 3.0), 9u) * team_broadcast(array<f32, 2>(1.0, v + 2.0))[1];
        array(mean(v), team_min(vec2(v + 1.0, -v)).y, f32(team_max(-i32(lane()) - 4)), farthest.place.x, f32(farthest.is_odd),
            turned[0][0], f32(team_broadcast(vec2(team_any(lane() == 3u))).y), f32(team_all(lane() > 0u)), team_max(team_inclusive_sum(1.0)))"
    );
    for gpu in steps(&gpu().await) {
        let lanes = few_lanes(&gpu);
        let found =
            compute(&gpu, |rec| rec.teams(1).lanes(lanes).helpers(helpers.clone()).map::<[f32; 9]>(body.clone()));
        let n = lanes as f32;
        assert_eq!(found.await, [[(n - 1.0) / 2.0, 1.0 - n, -4.0, 5.0, 1.0, 18.0, 1.0, 0.0, n]]);
    }
}

#[gpu_test]
async fn extremes_skip_nan_and_a_tie_goes_to_the_first_index() {
    let body = wgsl!(
        "let j = lanes() - 1u - lane();
        let v = values[x * lanes() + j];
        vec4(team_argmin(v, j), team_argmax(v, j + 1u), bitcast<u32>(team_min(v)), team_argmin(~0u, j + 3u))"
    );
    for gpu in steps(&gpu().await) {
        let lanes = 2 * few_lanes(&gpu) as usize;
        let mut values = vec![f32::NAN; 3 * lanes];
        values[..6].copy_from_slice(&[f32::NAN, 3.0, -2.0, 3.0, -2.0, 0.0]);
        values[lanes - 1] = -2.0;
        values[lanes + 7] = f32::INFINITY;
        let values = gpu.upload(&values).unwrap();
        let found = compute(&gpu, |rec| {
            rec.teams(3).lanes(lanes as u32).input("values", &values).map::<[u32; 4]>(body.clone())
        });
        let infinity = f32::INFINITY.to_bits();
        assert_eq!(found.await, [[2, 2, (-2.0f32).to_bits(), 3], [7, 8, infinity, 3], [0, 0, infinity, 3]]);
    }
}

#[gpu_test]
async fn loops_visit_each_index_once() {
    let body = wgsl!(
        "var seen = vec4(0u);
        team_for (j in x.x..x.y) { if j % 5u == 0u { continue; } seen += vec4(1u, j, 0u, 0u); }
        team_for (r in x.x..x.y, c in x.z..x.w) {
            for (var k = 0u; k < 9u; k++) { if k == 1u { break; } seen += vec4(0u, 0u, 1u, r * 31u + c * c); }
        }
        team_sum(seen)"
    );
    let top = u32::MAX;
    let ranges = [
        [0, 0, 0, 9],
        [5, 3, 0, 9],
        [0, 9, 4, 4],
        [0, 1, 0, 777],
        [3, 500, 1, 2],
        [2, 41, 7, 71],
        [top - 70, top, top - 3, top],
    ];
    let expected = ranges.map(|[a, b, c, d]| {
        let (indices, cells) = ((a..b).filter(|j| j % 5 != 0), (a..b).flat_map(|r| (c..d).map(move |c| (r, c))));
        let sum = cells
            .clone()
            .fold(0u32, |sum, (r, c)| sum.wrapping_add(r.wrapping_mul(31)).wrapping_add(c.wrapping_mul(c)));
        [indices.clone().count() as u32, indices.fold(0, u32::wrapping_add), cells.count() as u32, sum]
    });
    let gpu = gpu().await;
    let ranges = gpu.upload(&ranges).unwrap();
    for lanes in [7, 64] {
        assert_eq!(
            compute(&gpu, |rec| rec.each(&ranges).teams().lanes(lanes).map::<[u32; 4]>(body.clone())).await,
            expected
        );
    }
}

/// Browsers must accept all of these as uniform.
#[gpu_test]
async fn barriers_may_depend_on_the_task_uniforms_and_team_wide_results() {
    let helpers = wgsl!(
        "fn settle(start: u32) -> u32 {
            var left = start;
            while team_any(left > floor_value) { left -= u32(left > floor_value); count[0] = 1u; workgroupBarrier(); }
            return left;
        }"
    );
    let body = wgsl!(
        "if x == 1u { return 77u; }
        var turns = lane();
        turns = team_min(turns) + limits[x] + count_len();
        for (var k = 0u; k < turns; k++) { team_single { count[1] += 1u; } }
        if team_broadcast(count[1]) > floor_value { team_barrier(); }
        if lane() > 3u { turns = 0u; }
        count[1] + team_max(settle(lane()))"
    );
    for gpu in steps(&gpu().await) {
        let limits = gpu.upload(&[10u32, 0, 20]).unwrap();
        let job = |rec: &mut Recorder| {
            let teams = rec.teams(3).shared::<u32>("count", 2).input("limits", &limits).uniform("floor_value", 4u32);
            teams.helpers(helpers.clone()).map::<u32>(body.clone())
        };
        assert_eq!(compute(&gpu, job).await, [16, 77, 26]);
    }
}

#[gpu_test]
async fn wide_numbers_work_where_the_device_has_them() {
    let gpu = gpu().await;
    let body = wgsl!("team_sum(f64(lane()) + 1e-12lf) + team_broadcast(f64(lane()), 2u)");
    let lanes = few_lanes(&gpu);
    match gpu.run_async(|rec| rec.teams(1).lanes(lanes).map::<f64>(body)).await {
        Ok(sum) => {
            let exact = f64::from(lanes * (lanes - 1) / 2 + 2) + f64::from(lanes) * 1e-12;
            assert!((read(&gpu, &sum).await[0] - exact).abs() < 5e-12);
        }
        Err(error) => {
            assert!(
                !gpu.device().features().contains(wgpu::Features::SHADER_F64 | wgpu::Features::SHADER_INT64),
                "{error}"
            );
            assert_mentions(&error, &["wgpu::Features::SHADER_"]);
        }
    }
}
