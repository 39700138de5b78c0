//! The largest inputs, under the lowest limits.

use std::assert_matches;

use wgpu::Limits;
use wgpu_ragged::plan::{Carry, Force};
use wgpu_ragged::{Error, Gpu, GpuVec, Monoid, Ragged, wgsl};

use crate::operations::check_all;
use crate::support::*;

/// Counts on the GPU the elements for which `wrong` holds, to spare reading a huge vector.
async fn assert_none(gpu: &Gpu, vector: &GpuVec<u32>, len: usize, wrong: wgpu_ragged::Snippet) {
    assert_eq!(gpu.read_len_async(vector).await, Ok(len));
    assert_eq!(compute(gpu, |rec| rec.each(vector).capacity(4).filter(wrong)).await, [0u32; 0]);
}

async fn check_a_full_binding(limits: Limits) {
    let gpu = gpu_with_limits(limits).await;
    check_all(&gpu, 70_001, 5, "low limits").await;
    let len = (128 << 20) / 4;
    assert_eq!(gpu.capabilities().binding_bytes, 128 << 20);
    assert_matches!(gpu.zeros::<u32>(2 * len + 1), Err(Error::BufferTooLarge { .. }));

    let threes = run(&gpu, |rec| rec.range(len).map::<u32>(wgsl!("3u"))).await;
    let sums = run(&gpu, |rec| rec.scan(&threes, Monoid::sum())).await;
    assert_same(&read(&gpu, &sums).await, &(1..=len as u32).map(|i| 3 * i).collect::<Vec<_>>(), "sums");
    let odd = run(&gpu, |rec| rec.filter(&sums, IS_ODD)).await;
    assert_none(&gpu, &odd, len / 2, wgsl!("x != 6u * i + 3u")).await;
    let twice = run(&gpu, |rec| rec.each(&odd).capacity(0).emit::<u32>(wgsl!("emit(x); emit(x + 3u);"))).await;
    assert_none(&gpu, &twice, len, wgsl!("x != 3u * i + 3u")).await;
    let scratch = gpu.stats().scratch_bytes;
    assert!(scratch > 0 && scratch < (128 << 20) / 25, "{scratch} bytes of scratch");
}

#[gpu_test]
async fn a_full_binding_under_default_limits() {
    check_a_full_binding(Limits::default()).await;
}

#[gpu_test]
async fn a_full_binding_under_downlevel_limits() {
    check_a_full_binding(Limits::downlevel_defaults()).await;
}

#[gpu_test]
async fn rows_that_fill_a_binding_can_emit() {
    let gpu = gpu_with_limits(Limits { max_storage_buffer_binding_size: 1 << 20, ..Limits::default() }).await;
    // A browser gives no less than its default.
    let len = gpu.capabilities().binding_bytes as u32 / 4;
    let rows = Ragged::from_offsets(&gpu.upload(&[0, 5, len, len]).unwrap(), &gpu.zeros::<u32>(len as usize).unwrap());
    let ends = wgsl!("if rank == 0u || i == len - 1u { emit(i); }");
    let ends = run(&gpu, |rec| rec.in_rows(&rows).uniform("len", len).capacity(9).emit_rows::<u32>(ends)).await;
    assert_eq!(gpu.read_rows_async(&ends).await.unwrap(), [vec![0], vec![5, len - 1], vec![]]);
}

#[gpu_test]
async fn an_emit_in_rows_can_use_every_storage_buffer() {
    let gpu = gpu_with_limits(Limits::default()).await;
    let rows = gpu.upload_rows(&[vec![1u32, 2], vec![], vec![3]]).unwrap();
    let (copies, added) = (gpu.upload(&[2u32, 9, 1]).unwrap(), gpu.upload(&[10u32, 20, 30]).unwrap());
    let body = wgsl!("for (var k = 0u; k < copies[row]; k++) { emit(x + added[row]); }");
    let found =
        run(&gpu, |rec| rec.in_rows(&rows).input("copies", &copies).input("added", &added).emit_rows::<u32>(body))
            .await;
    assert_eq!(gpu.read_rows_async(&found).await.unwrap(), [vec![11, 11, 12, 12], vec![], vec![33]]);
}

#[gpu_test]
async fn a_full_buffer_of_two_bindings() {
    let gpu = gpu_with_limits(Limits::default()).await;
    let len = (256 << 20) / 4;
    let sums = run(&gpu, |rec| rec.range(len).mapped::<u32>(wgsl!("3u")).scan(Monoid::sum())).await;
    assert_none(&gpu, &sums, len, wgsl!("x != 3u * i + 3u")).await;
    let most = run(&gpu, |rec| rec.filter(&sums, wgsl!("i > 0u"))).await;
    assert_none(&gpu, &most, len - 1, wgsl!("x != 3u * i + 6u")).await;
}

#[gpu_test]
async fn more_workgroups_than_one_dimension_holds() {
    let gpu = gpu_with_limits(Limits::default()).await;
    let lanes = few_lanes(&gpu);
    let len = lanes as usize * 131_073 + 1;
    for force in forces(&gpu).into_iter().filter(|force| force.carry == Some(Carry::LookBack)) {
        let force = Force { max_chunks: Some(1 << 16), ..force };
        let small_tiles = gpu.forcing(Force { lanes: Some(lanes), rounds: Some(1), grain: Some(1), ..force });
        let (counted, plans) = run(&small_tiles, |rec| {
            let ones = rec.range(len).map::<u32>(wgsl!("1u"))?;
            Ok((rec.scan(&ones, Monoid::sum())?, rec.plans().to_vec()))
        })
        .await;
        assert!(plans.iter().all(|(_, plan)| plan.workgroups(len as u32) > 65_535));
        assert_none(&gpu, &counted, len, wgsl!("x != i + 1u")).await;
    }
}

#[gpu_test]
async fn too_many_buffers_for_the_device() {
    let gpu = gpu_with_limits(Limits::downlevel_defaults()).await;
    // Four, but a browser gives no less than its default.
    let limit = gpu.device().limits().max_storage_buffers_per_shader_stage;
    let values = gpu.upload(&[1u32, 2]).unwrap();
    // The items, the output and scratch take three.
    let with_inputs = |rec: &mut wgpu_ragged::Recorder, inputs: u32| {
        let items = (0..inputs).fold(rec.each(&values), |items, number| items.input(format!("p{number}"), &values));
        items.map::<u32>(wgsl!("x + p0[i]"))
    };
    assert_eq!(compute(&gpu, |rec| with_inputs(rec, limit - 3)).await, [2, 4]);
    let error = failure(&gpu, |rec| with_inputs(rec, limit - 2)).await;
    assert_mentions(&error, &[&format!("needs {} storage buffers, and the limit is {limit}", limit + 1)]);
}
