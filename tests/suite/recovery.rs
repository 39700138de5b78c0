//! Going on after a frame that failed.

use std::assert_matches;

use wgpu_ragged::{Error, Order, Recorder, wgsl};

use crate::support::*;

#[gpu_test]
async fn many_outputs_grow_in_one_run_and_each_call_counts_once() {
    let gpu = gpu().await;
    let (outputs, visits) = ([(); 70].map(|()| gpu.with_capacity::<u32>(1).unwrap()), gpu.zeros::<u32>(1).unwrap());
    run(&gpu, |rec| {
        // The last forty fit, so that they take several batches without a failure.
        outputs.iter().zip(0u32..).try_for_each(|(output, number)| {
            rec.range(if number < 30 { 2 } else { 1 }).uniform("n", number).emit_into(output, wgsl!("emit(n + x);"))?;
            rec.each(&visits).map_into(&visits, wgsl!("x + 1u"))
        })
    })
    .await;
    assert_eq!((read(&gpu, &outputs[29]).await, read(&gpu, &outputs[69]).await), (vec![29, 30], vec![69]));
    assert_eq!(read(&gpu, &visits).await, [70]);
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
async fn a_write_that_was_lost_to_growth_is_not_forgotten_with_a_later_failure() {
    let gpu = gpu().await;
    let heap = gpu.arena::<u32>(4).unwrap();
    let (mark, pending) = record(&gpu, |rec| {
        rec.reset(&heap)?;
        rec.range(3).append(&heap, wgsl!("emit(7u);"))?;
        rec.mark(&heap)
    });
    gpu.reserve(&heap, 100).unwrap();
    gpu.queue().submit([pending]);
    submit(&gpu, |rec| {
        rec.rewind(&mark)?;
        let overflowed = rec.range(2).capacity(1).filter(wgsl!("true"))?;
        rec.each(&overflowed).append(&heap, wgsl!("emit(7u);"))?;
        rec.forget_overflow(&heap)
    });
    assert_eq!(gpu.read_async(&heap).await, Err(Error::Replaced));
    submit(&gpu, |rec| rec.reset(&heap));
    assert_eq!(gpu.read_async(&heap).await, Ok(vec![]));
}

#[gpu_test]
async fn a_write_that_was_lost_to_growth_under_run_stays_an_error_too() {
    let gpu = gpu().await;
    let state = gpu.with_capacity::<u32>(4).unwrap();
    let ((), pending) = record(&gpu, |rec| rec.range(3).map_into(&state, wgsl!("x")));
    run(&gpu, |rec| rec.range(100).map_into(&state, wgsl!("x"))).await;
    gpu.queue().submit([pending]);
    submit(&gpu, |rec| {
        let overflowed = rec.range(2).capacity(1).filter(wgsl!("true"))?;
        rec.scatter(&state, &overflowed, &overflowed).and_then(|()| rec.forget_overflow(&state))
    });
    assert_eq!(gpu.read_async(&state).await, Err(Error::Replaced));
}
