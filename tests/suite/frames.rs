//! Frames that reuse their vectors and create nothing.

use wgpu_ragged::{Error, Gpu, GpuVec, Indirect, Order, Ragged, wgsl};

use crate::support::*;

const _: () = {
    use wgpu_ragged::{Arena, Readback, Snippet, Watch};
    const fn is_shared<T: Send + Sync>() {}
    is_shared::<(Gpu, GpuVec<u32>, Arena<u32>, Ragged<u32>, Readback<u32>, Snippet, Watch, Error)>()
};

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

#[gpu_test]
async fn large_scratch_does_not_spread_to_every_recorder() {
    let gpu = gpu_with_limits(Default::default()).await;
    let output = gpu.with_capacity::<u32>(9).unwrap();
    for frame in 0..8 {
        let recording = |number| {
            record(&gpu, |rec| match number == frame {
                true => {
                    rec.range(9).scratch::<u32>("a", wgsl!("x")).scratch_bytes(8 << 20).map_into(&output, wgsl!("x"))
                }
                false => rec.range(9).map_into(&output, wgsl!("x")),
            })
        };
        gpu.queue().submit((0..8).map(|number| recording(number).1).collect::<Vec<_>>());
        assert_eq!(read(&gpu, &output).await.len(), 9);
    }
    assert!((8 << 20..24 << 20).contains(&gpu.stats().scratch_bytes), "{:?}", gpu.stats());
}

#[gpu_test]
async fn a_frame_can_have_many_recorders() {
    let gpu = gpu_with_limits(Default::default()).await;
    let count = gpu.zeros::<u32>(1).unwrap();
    let frame = || {
        gpu.queue().submit([(); 40].map(|()| record(&gpu, |rec| rec.each(&count).map_into(&count, wgsl!("x + 1u"))).1));
        gpu.device().poll(wgpu::PollType::wait_indefinitely()).unwrap();
        gpu.stats().buffers_created
    };
    assert_eq!(frame(), frame());
    assert_eq!(read(&gpu, &count).await, [80]);
}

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
