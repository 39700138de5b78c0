//! Faults and rules of particular drivers.

use wgpu_ragged::{Error, GpuVec, Monoid, Recorder, Result, wgsl};

use crate::support::*;

const LONG_LOOP: wgpu_ragged::Snippet =
    wgsl!("var h = x; for (var k = 0u; k < select(1u, 70000u, i == 4321u); k++) { h = h * 5u + 1u; } h");

#[gpu_test]
async fn a_long_loop_is_right_or_names_the_driver_that_cut_it() {
    let gpu = gpu().await;
    let mapped: Vec<u32> = (0..9_000u32)
        .map(|x| (0..if x == 4_321 { 70_000 } else { 1 }).fold(x, |h, _| h.wrapping_mul(5).wrapping_add(1)))
        .collect();
    type Job = fn(&mut Recorder) -> Result<GpuVec<u32>>;
    let jobs: [(Job, Vec<u32>); 5] = [
        (|rec| rec.range(9_000).map(LONG_LOOP), mapped.clone()),
        (|rec| rec.range(9_000).mapped(LONG_LOOP).scan(Monoid::sum()), scanned(&mapped, u32::wrapping_add)),
        (
            |rec| rec.range(9_000).mapped(LONG_LOOP).reduce(Monoid::max()),
            mapped.iter().copied().max().into_iter().collect(),
        ),
        (|rec| rec.range(9_000).mapped(LONG_LOOP).filter(IS_ODD), odd(&mapped)),
        (
            |rec| rec.range(3).emit(wgsl!("for (var k = 0u; k < 70000u * (x & 1u); k++) { emit(k); }")),
            (0..70_000).collect(),
        ),
    ];
    let small_tiles = each_part_once(&gpu).into_iter().map(|force| wgpu_ragged::plan::Force {
        rounds: Some(1),
        grain: Some(1),
        ..force
    });
    for force in small_tiles {
        let gpu = gpu.forcing(force);
        for (number, (job, expected)) in jobs.iter().enumerate() {
            match gpu.run_async(job).await {
                Ok(result) => assert_same(&read(&gpu, &result).await, expected, (number, force)),
                Err(error) => {
                    assert!(
                        matches!(error, Error::Driver { .. }) && gpu.capabilities().caps_loops,
                        "{number} {force:?}: {error}"
                    );
                    assert_mentions(&error, &["Mesa", "65,535"]);
                }
            }
        }
    }
}

#[gpu_test]
async fn a_recording_that_would_crash_lavapipe_is_refused_there() {
    let gpu = gpu().await;
    let (info, left) = (gpu.device().adapter_info(), gpu.upload(&[1u32]).unwrap());
    let mut encoder = gpu.device().create_command_encoder(&Default::default());
    // Immediates cannot hold an array, so each call has its own bind group.
    let rounds = gpu.record(&mut encoder).repeat_until_empty(51_000, |rec, _| {
        rec.each(&left).uniform("steps", [[1u32; 4]; 2]).map_into(&left, wgsl!("x + steps[1].x"))?;
        Ok(left.clone())
    });
    let is_lavapipe = info.backend == wgpu::Backend::Vulkan && info.name.contains("llvmpipe");
    assert_eq!(rounds.is_err(), is_lavapipe, "{rounds:?}");
    rounds.err().inspect(|error| assert_mentions(error, &["bind groups", "several parts"]));
}

/// Metal refuses 32 of them, and Mali is reported to get atomic ones wrong.
#[gpu_test]
async fn portable_kernels_have_few_workgroup_variables() {
    use wgpu_ragged::plan::{Carry, Force, Step};
    let gpu = gpu().await.forcing(Force::variant(Step::Blelloch, Carry::ReduceThenScan));
    record(&gpu, |rec| rec.range(9_000).emit_with_offsets::<u32>(EMIT_FEW));
    let backend = gpu.device().adapter_info().backend;
    let shader = gpu.shaders().unwrap().remove(0);
    let variables: Vec<_> = shader.wgsl.lines().filter(|line| line.starts_with("var<workgroup>")).collect();
    assert_eq!(variables.len(), 3);
    assert_eq!(variables.iter().any(|line| line.contains("atomic")), backend == wgpu::Backend::Metal);
    // Safari is reported to miscompile arrays whose length is an override.
    assert_eq!(shader.overrides.is_empty(), backend == wgpu::Backend::BrowserWebGpu);
}

/// naga lets operators mix without parentheses, and browsers do not.
#[cfg(target_family = "wasm")]
#[gpu_test]
async fn what_only_the_browser_refuses_is_an_error_at_the_users_line() {
    let gpu = gpu().await;
    let body = wgpu_ragged::Snippet::new("mine.wgsl", "for (var k = 0u; k < x; k++) { emit(k); }\nemit(x << 1u | 1u);");
    let output = gpu.upload(&[7u32]).unwrap();
    let job = |rec: &mut Recorder| rec.range(3).emit_into(&output, body.clone());

    let error = failure(&gpu, job).await;
    std::assert_matches!(error, Error::Wgsl { .. });
    assert_mentions(&error, &["mine.wgsl:2:", "parenthes", "^"]);
    assert_eq!(failure(&gpu, job).await, error, "the cache remembers it");

    // Recording cannot wait for the browser, so the read reports it instead of giving the old contents.
    submit(&gpu, job);
    assert_eq!(gpu.read_async(&output).await, Err(error));
    assert_eq!(compute(&gpu, |rec| rec.range(3).filter(IS_ODD)).await, [1]);
}
