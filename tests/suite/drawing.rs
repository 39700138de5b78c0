//! Outputs and indirect arguments for an app's own draws.

use std::assert_matches;

use wgpu_ragged::{Error, Gpu, GpuVec, Indirect, wgsl};

use crate::support::*;

#[gpu_test]
async fn arguments_follow_the_length_and_draw_nothing_after_a_failure() {
    let gpu = gpu().await;
    let (numbers, arguments) = (gpu.upload(&Vec::from_iter(0..130u32)).unwrap(), gpu.with_capacity(5).unwrap());
    for (kind, expected) in [
        (Indirect::Vertices(3), [195, 1, 0, 0, 0]),
        (Indirect::Instances(6), [6, 65, 0, 0, 0]),
        (Indirect::Threads(64), [2, 1, 1, 0, 0]),
    ] {
        submit(&gpu, |rec| rec.filter(&numbers, IS_ODD).and_then(|odd| rec.write_indirect(&arguments, &odd, kind)));
        assert_eq!(read(&gpu, &arguments).await, expected);
    }
    submit(&gpu, |rec| {
        let odd = rec.each(&numbers).capacity(9).filter(IS_ODD)?;
        rec.write_indirect(&arguments, &odd, Indirect::Instances(6))
    });
    assert_matches!(gpu.read_async(&arguments).await, Err(Error::OutputFull { needed: 65, .. }));
    assert_eq!(read(&gpu, &gpu.wrap::<u32>(&arguments.buffer(), 5).unwrap()).await, [0; 5]);
    let error = failure(&gpu, |rec| rec.write_indirect(&arguments, &numbers, Indirect::Threads(0))).await;
    assert_mentions(&error, &["threads", "larger workgroups"]);
}

#[gpu_test]
async fn arguments_are_right_for_long_vectors_and_checked_for_grown_ones() {
    let gpu = gpu_with_limits(Default::default()).await;
    let (long, arguments) = (gpu.zeros::<[f32; 4]>((1 << 23) + 1).unwrap(), gpu.with_capacity(5).unwrap());
    submit(&gpu, |rec| rec.write_indirect(&arguments, &long, Indirect::Vertices(1)));
    assert_eq!(read(&gpu, &arguments).await, [(1 << 23) + 1, 1, 0, 0, 0]);
    let error = failure(&gpu, |rec| {
        let grown = rec.range(1000).emit::<u32>(wgsl!("for (var k = 0u; k < 100u; k++) { emit(k); }"))?;
        rec.write_indirect(&arguments, &grown, Indirect::Threads(1))
    });
    assert_mentions(&error.await, &["threads", "65535"]);
}

/// Draws points into a line of 64 pixels, and returns those that are lit.
async fn lit_pixels(gpu: &Gpu, places: &GpuVec<f32>, indices: &GpuVec<u32>, arguments: &GpuVec<u32>) -> Vec<usize> {
    const POINTS: &str = "
        @vertex fn place(@location(0) x: f32) -> @builtin(position) vec4f { return vec4(x, 0.0, 0.0, 1.0); }
        @fragment fn light() -> @location(0) u32 { return 1u; }";
    let (device, format) = (gpu.device(), wgpu::TextureFormat::R32Uint);
    let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor {
        label: None,
        source: wgpu::ShaderSource::Wgsl(POINTS.into()),
    });
    let attributes = &wgpu::vertex_attr_array![0 => Float32];
    let buffers = &[Some(wgpu::VertexBufferLayout { array_stride: 4, step_mode: Default::default(), attributes })];
    let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: None,
        vertex: wgpu::VertexState { module, entry_point: None, compilation_options: Default::default(), buffers },
        primitive: wgpu::PrimitiveState { topology: wgpu::PrimitiveTopology::PointList, ..Default::default() },
        depth_stencil: None,
        multisample: Default::default(),
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[Some(format.into())],
        }),
        multiview_mask: None,
        cache: None,
    });
    let size = wgpu::Extent3d { width: 64, ..Default::default() };
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        size,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
        ..texture_descriptor(format, wgpu::TextureDimension::D2, 1)
    });
    let (view, pixels) = (&texture.create_view(&Default::default()), gpu.zeros::<u32>(64).unwrap());
    let target =
        wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops: Default::default() };

    let mut encoder = device.create_command_encoder(&Default::default());
    let mut pass = encoder
        .begin_render_pass(&wgpu::RenderPassDescriptor { color_attachments: &[Some(target)], ..Default::default() });
    pass.set_pipeline(&pipeline);
    pass.set_vertex_buffer(0, places.buffer().slice(..));
    pass.set_index_buffer(indices.buffer().slice(..), wgpu::IndexFormat::Uint32);
    pass.draw_indexed_indirect(&arguments.buffer(), 0);
    drop(pass);
    let copy = wgpu::TexelCopyBufferInfo { buffer: &pixels.buffer(), layout: Default::default() };
    encoder.copy_texture_to_buffer(texture.as_image_copy(), copy, size);
    gpu.queue().submit([encoder.finish()]);
    read(gpu, &pixels).await.into_iter().zip(0..).filter(|(pixel, _)| *pixel == 1).map(|(_, at)| at).collect()
}

#[gpu_test]
async fn outputs_serve_as_vertex_index_and_indirect_buffers() {
    // On OpenGL, an older device draws nothing once another has been dropped.
    let gpu = gpu_with_limits(Default::default()).await;
    let arguments = gpu.with_capacity(5).unwrap();
    let (places, indices) = submit(&gpu, |rec| {
        let indices = rec.range(64).filter(wgsl!("x % 20u == 3u"))?;
        rec.write_indirect(&arguments, &indices, Indirect::Vertices(1))?;
        Ok((rec.range(64).map(wgsl!("(f32(x) + 0.5) / 32.0 - 1.0"))?, indices))
    });
    assert_eq!(lit_pixels(&gpu, &places, &indices, &arguments).await, [3, 23, 43, 63]);
}
