//! What an app with a device and a renderer of its own needs.

use std::assert_matches;

use wgpu_ragged::{Error, Gpu, GpuVec, Indirect, Order, Ragged, Recorder, wgsl};

use crate::support::*;

#[cfg(not(target_family = "wasm"))]
const _: () = {
    use wgpu_ragged::{Arena, Readback, Snippet, Watch};
    const fn is_shared<T: Send + Sync>() {}
    is_shared::<(Gpu, GpuVec<u32>, Arena<u32>, Ragged<u32>, Readback<u32>, Snippet, Watch, Error)>()
};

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

#[cfg(not(target_family = "wasm"))]
#[gpu_test]
async fn a_warm_frame_creates_nothing() {
    use wgpu_ragged::Monoid;

    // A device of its own, so that other tests are not counted.
    let gpu = gpu_with_limits(Default::default()).await;
    let rows = gpu.upload_rows(&[words(200), words(7)]).unwrap();
    let [odd, sorted, sums, arguments] = [(); 4].map(|()| gpu.with_capacity(207).unwrap());
    let [offsets, packed, places, distinct, bounds, members] = [(); 6].map(|()| gpu.with_capacity(208).unwrap());
    let (both_rows, rounds) = (gpu.upload(&[1u32, 0]).unwrap(), gpu.with_capacity(1).unwrap());
    let (heap, mut watch) = (gpu.arena::<u32>(207).unwrap(), gpu.watch(&sorted).unwrap());
    let loose = Ragged::from_ranges(&gpu.upload(&[[150, 50], [3, 9]]).unwrap(), rows.values());
    let (mark, range) = (submit(&gpu, |rec| rec.mark(&heap)), gpu.wrap_range::<u32>(&sums.buffer(), 1..5).unwrap());
    let mut frame = |number: u32| {
        submit(&gpu, |rec| {
            rec.each(rows.values()).uniform("number", number).filter_into(&odd, wgsl!("(x + number) % 2u == 1u"))?;
            rec.sort_into(&sorted, &odd, Order::ascending().bits(0..9))?;
            rec.in_rows(&rows).scan_into(&sums, Monoid::sum())?;
            rec.in_rows(&loose).reduce_into(&sums, Monoid::sum())?;
            rec.in_rows(&loose).filter_into(&offsets, &packed, wgsl!("rank < 5u"))?;
            rec.in_rows(&loose).emit_into(&packed, wgsl!("emit(row);"))?;
            rec.in_rows(&loose).atomic("sums", &sums).for_each(wgsl!("atomicAdd(&sums[row], x);"))?;
            rec.take_rows_into(&offsets, &packed, &rows, &both_rows)?;
            rec.lower_bound_into(&places, &sorted, &packed)?;
            rec.group_by_key_into((&distinct, &bounds, &members), &odd, Order::ascending().bits(0..9))?;
            rec.run_lengths_into((&distinct, &members), &sorted)?;
            rec.filter_rows_into(&offsets, &packed, &rows, wgsl!("x > 9u"))?;
            rec.reset(&heap)?;
            rec.mark_into(&mark)?;
            rec.each(&odd).append(&heap, wgsl!("emit(x);"))?;
            rec.rewind(&mark)?;
            let allocating = rec.each(&range).scratch::<u32>("own", wgsl!("x % 9u")).arena("heap", &heap);
            allocating.map_into(&range, wgsl!("heap_alloc(own_len())"))?;
            rec.rows(&rows).teams().shared::<u32>("all", 9).map_into(&places, wgsl!("team_sum(x)"))?;
            rec.sort_rows_into(&packed, &rows, Order::ascending().bits(0..4))?;
            rec.repeat_until_empty_into(&rounds, 3, |rec, round| {
                let each = rec.range(1).input("round", round).uniform("last", (number + 1) % 3);
                each.filter_into(&places, wgsl!("round[0] < last")).map(|()| places.clone())
            })?;
            rec.write_indirect(&arguments, &sorted, Indirect::Instances(6))
        });
        watch.poll().unwrap();
        let mut snapshot = gpu.start_read(&rounds).unwrap();
        gpu.device().poll(wgpu::PollType::wait_indefinitely()).unwrap();
        assert_eq!(snapshot.try_read().unwrap(), Some(vec![(number + 1) % 3 + 1]));
        let (ours, live) = (gpu.stats(), gpu.device().get_internal_counters().hal);
        let live = [live.buffers, live.shader_modules, live.compute_pipelines].map(|counter| counter.read());
        (ours.buffers_created, ours.kernels_compiled, live)
    };
    let warm = (0..3).map(&mut frame).max().unwrap();
    assert!(warm.0 > 0 && warm.2[0] > 0, "{warm:?}");
    (3..1003).for_each(|number| assert_eq!(frame(number), warm, "frame {number}"));
    assert_eq!(read(&gpu, &rounds).await, [2]);
}

#[cfg(not(target_family = "wasm"))]
#[gpu_test]
async fn a_repeated_call_keeps_its_bind_group_until_a_vector_is_dropped_grown_or_handed_out() {
    let gpu = gpu_with_limits(Default::default()).await;
    let live = || {
        gpu.device().poll(wgpu::PollType::wait_indefinitely()).unwrap();
        let live = gpu.device().get_internal_counters().hal;
        [live.bind_groups.read(), live.buffers.read()]
    };
    let values = gpu.upload(&[1u32, 2]).unwrap();
    let double = |output: &GpuVec<u32>| submit(&gpu, |rec| rec.each(&values).map_into(output, wgsl!("2u * x")));
    double(&gpu.with_capacity(2).unwrap());
    read(&gpu, &values).await;
    let at_first = live();
    let endings: [fn(&Gpu, &GpuVec<u32>); 3] =
        [|_, _| (), |gpu, output| gpu.write(output, &[0; 9]).unwrap(), |_, output| drop(output.buffer())];
    for (ending, groups_left) in endings.into_iter().zip([1, 0, 0]) {
        let output = gpu.with_capacity(2).unwrap();
        let [groups, _] = live();
        for _ in 0..3 {
            double(&output);
            assert_eq!(live()[0], groups + 1);
        }
        assert_eq!(read(&gpu, &output).await, [2, 4]);
        ending(&gpu, &output);
        gpu.queue().submit([]);
        assert_eq!(live()[0], groups + groups_left);
        drop(output);
        assert_eq!(live(), at_first);
    }
    double(&Gpu::from_device(gpu.device(), gpu.queue()).with_capacity(2).unwrap());
    assert_eq!(live(), at_first, "after another `Gpu`'s vector");
}

#[gpu_test]
async fn rows_and_keys_go_into_the_vectors_that_are_given() {
    let gpu = gpu_with_limits(Default::default()).await;
    let (keys, counts) = (gpu.upload(&[2u32, 2, 5, 9]).unwrap(), gpu.upload(&[2u32, 0, 1]).unwrap());
    let ranges = Ragged::from_ranges(&gpu.upload(&[[3, 1], [0, 2]]).unwrap(), &keys);
    let outputs = [(); 10].map(|()| gpu.with_capacity(4).unwrap());
    submit(&gpu, |rec| {
        rec.unique_into(&outputs[0], &keys)?;
        rec.lower_bound_into(&outputs[1], &keys, &counts)?;
        rec.upper_bound_into(&outputs[2], &keys, &counts)?;
        rec.gather_into(&outputs[3], &keys, &counts)?;
        rec.to_offsets_into(&outputs[4], &outputs[5], &ranges)?;
        rec.each(&counts).expand_into(&outputs[6])?.map_into(&outputs[7], wgsl!("10u * row + rank"))?;
        rec.each(&counts).emit_rows_into(&outputs[8], &outputs[9], wgsl!("if x > 0u { emit(i); }"))
    });
    let expected: [&[u32]; 10] = [
        &[2, 5, 9],
        &[0, 0, 0],
        &[2, 0, 0],
        &[5, 2, 2],
        &[0, 1, 3],
        &[9, 2, 2],
        &[0, 2, 2, 3],
        &[0, 1, 20],
        &[0, 1, 1, 2],
        &[0, 2],
    ];
    for (output, expected) in outputs.iter().zip(expected) {
        assert_eq!(read(&gpu, output).await, expected);
    }
}

#[gpu_test]
async fn groups_and_runs_go_into_the_vectors_that_are_given() {
    let gpu = gpu_with_limits(Default::default()).await;
    let (keys, counts) = (gpu.upload(&[9u32, 9, 2, 9]).unwrap(), gpu.upload(&[2u32, 0, 1]).unwrap());
    let expected: [&[u32]; 10] = [
        &[2, 9],
        &[0, 1, 4],
        &[2, 0, 1, 3],
        &[9, 2, 9],
        &[2, 1, 1],
        &[0, 2, 3, 4],
        &[0, 1, 2],
        &[2, 9],
        &[0, 2, 2, 3],
        &[0, 0, 0],
    ];
    // Outputs that just fit, and then ones that `run` has to grow.
    for is_short in [false, true] {
        let outputs = expected.map(|values| gpu.upload(&vec![7; if is_short { 1 } else { values.len() }]).unwrap());
        let ranges = gpu.with_capacity(if is_short { 1 } else { 3 }).unwrap();
        let work = |rec: &mut wgpu_ragged::Recorder| {
            rec.group_by_key_into((&outputs[0], &outputs[1], &outputs[2]), &keys, wgpu_ragged::Order::ascending())?;
            rec.run_lengths_into((&outputs[3], &outputs[4]), &keys)?;
            let runs = rec.runs_into(&outputs[5], &keys)?;
            rec.filter_rows_into(&outputs[6], &outputs[7], &runs, wgsl!("x == 1u"))?;
            rec.to_ranges_into(&ranges, &runs)?;
            rec.each(&counts).zeroed_rows_into(&outputs[8], &outputs[9]).map(drop)
        };
        if is_short {
            gpu.run_async(work).await.unwrap()
        } else {
            submit(&gpu, work)
        }
        for (output, expected) in outputs.iter().zip(expected) {
            assert_eq!(read(&gpu, output).await, expected);
        }
        assert_eq!(read(&gpu, &ranges).await, [[0, 2], [2, 1], [3, 1]]);
    }
}

#[gpu_test]
async fn a_watch_reports_an_overflow_from_which_the_output_grows() {
    let gpu = gpu().await;
    let output = gpu.with_capacity::<u32>(4).unwrap();
    let (mut watch, mut reports) = (gpu.watch(&output).unwrap(), Vec::new());
    for _ in 0..5 {
        submit(&gpu, |rec| rec.range(20).filter_into(&output, IS_ODD));
        let report = watch.poll();
        if let Err(Error::OutputFull { needed, .. }) = report {
            gpu.reserve(&output, needed).unwrap();
        }
        reports.push(report.map_err(|error| error.to_string()));
        // Stands for the time until the next frame.
        drop(gpu.read_len_async(&output).await);
    }
    assert!(reports[0] == Ok(None) && reports[1].is_err() && reports[4] == Ok(Some(10)), "{reports:?}");
    gpu.reserve(&output, 1000).unwrap();
    assert_eq!((read(&gpu, &output).await, output.capacity()), ((1..20).step_by(2).collect(), 1000));
}

#[gpu_test]
async fn state_outlasts_an_overflow_that_is_forgotten_but_no_other_failure() {
    let gpu = gpu().await;
    let (state, hits) = (gpu.upload(&[5u32, 6, 7]).unwrap(), gpu.with_capacity::<u32>(2).unwrap());
    let (heap, copy) = (gpu.arena::<u32>(9).unwrap(), gpu.upload(&[1u32; 9]).unwrap());
    for (room, expected, appended, copied) in [(2, [5, 6, 7], 0, 0), (3, [6, 7, 8], 3, 3), (3, [7, 8, 9], 6, 3)] {
        gpu.reserve(&hits, room).unwrap();
        submit(&gpu, |rec| {
            rec.each(&state).emit_into(&hits, wgsl!("emit(i);"))?;
            rec.each(&hits).atomic("state", &state).for_each(wgsl!("atomicAdd(&state[x], 1u);"))?;
            rec.each(&state).append(&heap, wgsl!("emit(x);"))?;
            rec.each(&state).map_into(&copy, wgsl!("x"))?;
            [&state, &*heap, &copy].into_iter().try_for_each(|vector| rec.forget_overflow(vector))
        });
        assert_eq!(read(&gpu, &state).await, expected);
        assert_eq!((read(&gpu, &heap).await.len(), read(&gpu, &copy).await.len()), (appended, copied));
    }
    submit(&gpu, |rec| rec.gather_into(&copy, &hits, &state).and_then(|()| rec.forget_overflow(&copy)));
    assert_matches!(gpu.read_async(&copy).await, Err(Error::BadIndex { .. }));
    submit(&gpu, |rec| {
        let overflowed = rec.range(2).capacity(1).filter(wgsl!("true"))?;
        rec.scatter(&copy, &overflowed, &overflowed).and_then(|()| rec.forget_overflow(&copy))
    });
    assert_matches!(gpu.read_async(&copy).await, Err(Error::BadIndex { .. }));
}

#[gpu_test]
async fn state_that_is_sorted_in_place_outlasts_an_overflow() {
    let gpu = gpu().await;
    // One dispatch, an odd number of passes, and an even one.
    for (len, bits) in [(100, 0..32), (5000, 0..7), (5000, 0..14)] {
        let (keys, ids) = (words(len), Vec::from_iter(0..len as u32));
        let (state, paired) = (gpu.upload(&keys).unwrap(), gpu.upload(&ids).unwrap());
        let (hits, elsewhere) = (gpu.with_capacity::<u32>(1).unwrap(), gpu.with_capacity(len).unwrap());
        let frame = |rec: &mut Recorder| {
            rec.range(2).emit_into(&hits, wgsl!("emit(x);"))?;
            rec.each(&hits).atomic("state", &state).for_each(wgsl!("atomicAdd(&state[x], 0u);"))?;
            rec.sort_pairs_into((&elsewhere, &paired), &state, &paired, Order::ascending().bits(bits.clone()))?;
            rec.sort_into(&state, &state, Order::ascending().bits(bits.clone()))?;
            [&state, &paired].into_iter().try_for_each(|vector| rec.forget_overflow(vector))
        };
        submit(&gpu, frame);
        assert_matches!(gpu.read_async(&elsewhere).await, Err(Error::OutputFull { needed: 2, .. }));
        assert_same(&read(&gpu, &state).await, &keys, len);
        assert_same(&read(&gpu, &paired).await, &ids, len);

        submit(&gpu, |rec| {
            rec.sort_pairs_into((&hits, &paired), &state, &paired, Order::ascending().bits(bits.clone()))?;
            rec.forget_overflow(&paired)?;
            rec.sort_pairs_into((&state, &hits), &state, &paired, Order::ascending().bits(bits.clone()))?;
            rec.forget_overflow(&state)
        });
        assert_same(&read(&gpu, &paired).await, &ids, "the keys' output lacks room");
        assert_same(&read(&gpu, &state).await, &keys, "the values' output lacks room");

        gpu.reserve(&hits, 2).unwrap();
        submit(&gpu, frame);
        let mut order = ids;
        order.sort_by_key(|&id| u64::from(keys[id as usize]) % (1 << bits.end));
        assert_same(&read(&gpu, &paired).await, &order, len);
        assert_same(&read(&gpu, &state).await, &Vec::from_iter(order.iter().map(|&id| keys[id as usize])), len);
    }
}

#[gpu_test]
async fn a_write_that_was_lost_to_growth_stays_an_error() {
    let gpu = gpu().await;
    let (output, short) = (gpu.upload(&[7u32; 4]).unwrap(), gpu.with_capacity::<u32>(4).unwrap());
    let mut watch = gpu.watch(&output).unwrap();
    let ((), pending) = record(&gpu, |rec| rec.range(3).map_into(&output, wgsl!("x")));
    gpu.reserve(&output, 8).unwrap();
    gpu.queue().submit([pending]);
    assert_eq!(watch.poll(), Ok(None));
    gpu.reserve(&output, 16).unwrap();
    assert_eq!(gpu.read_async(&output).await, Err(Error::Replaced));
    assert_eq!(watch.poll(), Err(Error::Replaced));

    submit(&gpu, |rec| rec.range(9).map_into(&short, wgsl!("x")));
    gpu.reserve(&short, 16).unwrap();
    assert_matches!(gpu.read_async(&short).await, Err(Error::OutputFull { needed: 9, capacity: 4, .. }));
}

#[gpu_test]
async fn each_operation_is_timed_where_the_device_has_timestamps() {
    let gpu = gpu().await;
    let numbers = gpu.upload(&words(50_000)).unwrap();
    let work = |rec: &mut wgpu_ragged::Recorder| {
        (0..299).try_for_each(|_| rec.range(1).map::<u32>(wgsl!("x")).map(drop))?;
        rec.filter(&numbers, IS_ODD)
    };
    let plain = Gpu::open(|device| device.required_features = wgpu::Features::empty()).await.unwrap();
    assert_mentions(&failure(&plain, |rec| rec.timed(|_| Ok(())).map(drop)).await, &["TIMESTAMP_QUERY", "apps.rs"]);
    if !gpu.device().features().contains(wgpu::Features::TIMESTAMP_QUERY) {
        assert_mentions(&failure(&gpu, |rec| rec.timed(work).map(drop)).await, &["TIMESTAMP_QUERY"]);
        return;
    }
    let mut encoder = gpu.device().create_command_encoder(&Default::default());
    let (odd, mut timings) = gpu.record(&mut encoder).timed(work).unwrap();
    assert_eq!(timings.try_read().unwrap(), None);
    gpu.queue().submit([encoder.finish()]);
    assert_eq!(read(&gpu, &odd).await.len(), words(50_000).iter().filter(|word| *word & 1 == 1).count());
    let times = timings.try_read().unwrap().unwrap();
    assert_eq!((times.len(), times[0].0.operation, times[299].0.operation), (300, "map", "filter"));
    assert!(!times[299].1.is_zero(), "{:?}", times[299]);
    assert_mentions(&failure(&gpu, |rec| rec.timed(|rec| rec.timed(work)).map(drop)).await, &["another"]);
}
