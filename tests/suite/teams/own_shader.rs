//! Complete shaders of the user's.

use std::assert_matches;

use wgpu_ragged::{Error, Gpu, Snippet, wgsl};

use crate::support::*;

const REVERSE: Snippet = wgsl!(
    "override N: u32;
    @id(7) override LANES: u32;
    override OFFSET = 0;
    var<workgroup> staged: array<u32, N>;
    var<workgroup> pairs: array<array<i32, 2>, LANES * 2u>;
    @group(0) @binding(0) var<storage, read_write> values: array<u32>;

    @compute @workgroup_size(LANES)
    fn reverse(@builtin(local_invocation_index) lane: u32) {
        let len = values[0];
        pairs[lane][1] += OFFSET;
        for (var j = lane; j < len; j += LANES) { staged[j] = values[j + 1u]; }
        workgroupBarrier();
        for (var j = lane; j < len; j += LANES) { values[j + 1u] = staged[len - 1u - j] + u32(pairs[0][1]); }
    }"
);

fn dispatch(gpu: &Gpu, pipeline: &wgpu::ComputePipeline, buffer: &wgpu::Buffer) {
    let (layout, entries) = (
        &pipeline.get_bind_group_layout(0),
        &[wgpu::BindGroupEntry { binding: 0, resource: buffer.as_entire_binding() }],
    );
    let group = gpu.device().create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries });
    let mut encoder = gpu.device().create_command_encoder(&Default::default());
    let mut pass = encoder.begin_compute_pass(&Default::default());
    pass.set_pipeline(pipeline);
    pass.set_bind_group(0, &group, &[]);
    pass.dispatch_workgroups(1, 1, 1);
    drop(pass);
    gpu.queue().submit([encoder.finish()]);
}

#[gpu_test]
async fn nearby_lengths_share_a_pipeline() {
    let gpu = gpu().await;
    for (len, compiled) in [(1900, 1), (1901, 1), (0, 2)] {
        let (pipeline, plan) = gpu.shader(REVERSE).length("N", len).constant("OFFSET", 5).pipeline().unwrap();
        assert_eq!((plan.arrays()[0].len, plan.arrays()[1].len), (len as u32, 2 * plan.lanes));
        let values = gpu.upload(&[vec![len as u32], (0..len as u32).collect()].concat()).unwrap();
        dispatch(&gpu, &pipeline, &values.buffer());
        assert_same(&read(&gpu, &values).await[1..], &(5..len as u32 + 5).rev().collect::<Vec<_>>(), len);
        assert_eq!(gpu.stats().kernels_compiled, compiled);
    }
}

#[gpu_test]
async fn a_length_that_the_code_reads_stays_exact() {
    let gpu = gpu().await;
    let source = wgsl!(
        "override N: u32; var<workgroup> u: array<u32, N>;
        @group(0) @binding(0) var<storage, read_write> seen: u32;
        @compute @workgroup_size(2, 3) fn first() { u[0] = N; seen = u[0]; }
        @compute @workgroup_size(1) fn second() {}"
    );
    assert_mentions(&gpu.shader(source.clone()).length("N", 77).plan().unwrap_err(), &["2 compute entry points"]);
    let error = gpu.shader(source.clone()).length("N", 0).entry_point("first").plan().unwrap_err();
    assert_mentions(&error, &["array is empty"]);
    let (pipeline, plan) = gpu.shader(source).length("N", 77).entry_point("first").pipeline().unwrap();
    let seen = gpu.zeros::<u32>(1).unwrap();
    dispatch(&gpu, &pipeline, &seen.buffer());
    assert_eq!((read(&gpu, &seen).await, plan.lanes, plan.arrays()[0].reserved), (vec![77], 6, 77));
}

#[gpu_test]
async fn the_lanes_are_enough_for_a_length_that_divides_them() {
    let gpu = gpu().await;
    let source = wgsl!(
        "override LANES: u32; var<workgroup> sums: array<u32, LANES / 128u>;
        @compute @workgroup_size(LANES) fn main() { sums[0] = 1u; }"
    );
    let (_, plan) = gpu.shader(source).pipeline().unwrap();
    assert!(plan.lanes >= 128 && plan.arrays()[0].len == plan.lanes / 128, "{plan}");
}

#[gpu_test]
async fn it_gets_the_same_checks() {
    let gpu = gpu().await;
    let error = gpu.shader(REVERSE).length("N", 100_000).constant("LANES", 32).pipeline().unwrap_err();
    assert_matches!(error, Error::WorkgroupMemory { total: 400_512, .. });
    assert_mentions(&error, &["staged: 400000", "pairs: 512"]);
    assert_mentions(&gpu.shader(REVERSE).plan().unwrap_err(), &["Missing value", "N"]);
    assert_matches!(gpu.shader(REVERSE).length("M", 1).plan(), Err(Error::Name { .. }));

    let parted = "@compute @workgroup_size(9)\nfn main(@builtin(local_invocation_id) id: vec3<u32>) {\nif id.x == 0u {\nworkgroupBarrier(); } }";
    assert_mentions(
        &gpu.shader(Snippet::new("mine", parted)).plan().unwrap_err(),
        &["not every lane", "4 │ workgroupBarrier"],
    );
    let inner_pointer =
        wgsl!("fn f(p: ptr<function, u32>) {} @compute @workgroup_size(1) fn main() { var v = array(1u); f(&v[0]); }");
    let is_vulkan = gpu.device().adapter_info().backend == wgpu::Backend::Vulkan;
    assert_eq!(gpu.shader(inner_pointer).plan().is_err(), is_vulkan);
    assert_eq!(gpu.stats().kernels_compiled, 0);
}
