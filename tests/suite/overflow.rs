//! Outputs that are too small, and failures that travel.

use std::assert_matches;

use wgpu_ragged::{Error, Gpu, GpuVec, Monoid, Order, Snippet, wgsl};

use crate::support::*;

const EMIT_X_TIMES: Snippet = wgsl!("for (var k = 0u; k < x; k++) { emit(i); }");

async fn assert_full(gpu: &Gpu, output: &GpuVec<u32>, operation: &str, size_needed: usize) {
    let error = gpu.read_async(output).await.unwrap_err();
    let Error::OutputFull { stage, needed, .. } = error else { panic!("{error}") };
    assert_eq!((stage.operation, stage.location.file(), needed), (operation, file!(), size_needed));
}

#[gpu_test]
async fn one_element_short_writes_nothing_out_of_range() {
    let gpu = gpu().await;
    let items = words(9_000);
    let input = gpu.upload(&items).unwrap();
    let (kept, values) = (odd(&items).len(), emitted(&items).0.len());
    for force in each_part_once(&gpu) {
        let gpu = gpu.forcing(force);
        let needs = [
            ("map", 9_000),
            ("scan", 9_000),
            ("reduce", 1),
            ("filter", kept),
            ("partition", 9_000 - kept),
            ("emit", values),
            ("emit", 9_001),
        ];
        let outputs = needs.map(|(_, needed)| poisoned(&gpu, &[], needed - 1));
        let ample = gpu.with_capacity::<u32>(20_000).unwrap();
        submit(&gpu, |rec| {
            rec.each(&input).map_into(&outputs[0], wgsl!("x"))?;
            rec.each(&input).scan_into(&outputs[1], Monoid::sum())?;
            rec.each(&input).reduce_into(&outputs[2], Monoid::sum())?;
            rec.each(&input).filter_into(&outputs[3], IS_ODD)?;
            rec.each(&input).partition_into(&ample, &outputs[4], IS_ODD)?;
            rec.each(&input).emit_into(&outputs[5], EMIT_FEW)?;
            rec.each(&input).emit_with_offsets_into(&ample, &outputs[6], EMIT_FEW)
        });
        for ((operation, needed), output) in needs.into_iter().zip(&outputs) {
            assert_full(&gpu, output, operation, needed).await;
            let padding = &whole_buffer(&gpu, output).await[output.capacity()..];
            assert!(padding.iter().all(|word| *word == 0), "{operation} wrote past its capacity with {force:?}");
        }
    }
}

#[gpu_test]
async fn a_failure_reaches_everything_computed_from_it() {
    let gpu = gpu().await;
    let (counts, side, untouched) =
        (gpu.upload(&[5u32, 6]).unwrap(), gpu.zeros::<u32>(4).unwrap(), gpu.upload(&[1u32, 2]).unwrap());
    let (downstream, independent) = submit(&gpu, |rec| {
        let (values, offsets) = rec.each(&counts).capacity(10).emit_with_offsets::<u32>(EMIT_X_TIMES)?;
        let kept = rec.filter(&values, IS_ODD)?;
        let total = rec.reduce(&kept, Monoid::sum())?;
        let looked_up = rec.range(2).input("total", &total).map::<u32>(wgsl!("total[0]"))?;
        rec.each(&kept).output("side", &side).for_each(wgsl!("side[0] = 9u;"))?;
        Ok(([values, offsets, kept, total, looked_up, side.clone()], rec.scan(&untouched, Monoid::sum())?))
    });
    for vector in &downstream {
        assert_full(&gpu, vector, "emit", 11).await;
    }
    assert_eq!(whole_buffer(&gpu, &side).await, [0; 4]);
    assert_eq!(read(&gpu, &independent).await, [1, 3]);

    // `run` cannot mend what an earlier submission got wrong, and must not try for ever.
    let error = failure(&gpu, |rec| rec.scan(&downstream[0], Monoid::sum())).await;
    assert_matches!(error, Error::OutputFull { needed: 11, capacity: 10, .. });
    gpu.write(&side, &[4]).unwrap();
    assert_eq!(read(&gpu, &side).await, [4]);
}

#[gpu_test]
async fn run_grows_every_output_of_a_chain() {
    let gpu = gpu().await;
    let counts = gpu.upload(&[700u32, 0, 900]).unwrap();
    let (odd, even) = (gpu.with_capacity::<u32>(0).unwrap(), gpu.with_capacity::<u32>(1).unwrap());
    let (sums, offsets) = run(&gpu, |rec| {
        let first = rec.each(&counts).emit::<u32>(EMIT_X_TIMES)?;
        let (second, offsets) =
            rec.each(&first).mapped::<u32>(wgsl!("x * 3u")).emit_with_offsets::<u32>(EMIT_X_TIMES)?;
        rec.each(&second).partition_into(&odd, &even, IS_ODD)?;
        Ok((rec.scan(&odd, Monoid::sum())?, offsets))
    })
    .await;
    let second: Vec<u32> = (700..1600).flat_map(|i| [i; 6]).collect();
    assert_same(&read(&gpu, &sums).await, &scanned(&crate::support::odd(&second), |a, b| a + b), "sums");
    assert_eq!((read(&gpu, &even).await.len(), read(&gpu, &offsets).await[1600]), (2700, 5400));
}

#[gpu_test]
async fn run_grows_the_values_of_the_rows_that_it_goes_over() {
    let gpu = gpu().await;
    let new_rows = || (gpu.upload_rows(&[vec![1u32, 2], vec![3]]).unwrap(), gpu.with_capacity(3).unwrap());
    let (rows, offsets) = new_rows();
    let doubled = run(&gpu, |rec| rec.rows(&rows).mapped(wgsl!("2u * x")).zeroed_rows_into(&offsets, rows.values()));
    assert_eq!(gpu.read_rows_async(&doubled.await).await.unwrap(), [vec![0; 4], vec![0; 2]]);
    let (rows, offsets) = new_rows();
    let counted = run(&gpu, |rec| rec.rows(&rows).emit_rows_into(&offsets, rows.values(), wgsl!("emit(i); emit(x);")));
    assert_eq!(gpu.read_rows_async(&counted.await).await.unwrap(), [[0, 2], [1, 1]]);
    // Here the output that fits is the one that the retry goes by.
    let (rows, values) = (gpu.upload_rows(&[vec![1u32; 5]]).unwrap(), gpu.with_capacity::<u32>(1).unwrap());
    let zeros = run(&gpu, |rec| rec.rows(&rows).zeroed_rows_into(rows.values(), &values)).await;
    assert_eq!(gpu.read_rows_async(&zeros).await.unwrap(), [[0; 5]]);
}

#[gpu_test]
async fn a_retry_repeats_no_side_effect() {
    let gpu = gpu().await;
    let (counts, tally, small) =
        (gpu.upload(&[400u32, 300]).unwrap(), gpu.zeros::<u32>(4).unwrap(), gpu.with_capacity::<u32>(1).unwrap());
    let values = run(&gpu, |rec| {
        rec.range(1).atomic("tally", &tally).for_each(wgsl!("atomicAdd(&tally[0], 1u);"))?;
        rec.each(&counts).map_into(&counts, wgsl!("x + 1u"))?;
        let values = rec.each(&counts).emit::<u32>(EMIT_X_TIMES)?;
        // Neither depends on the emit, and the first changes its input.
        rec.each(&counts).scan_into(&counts, Monoid::sum())?;
        rec.range(1).atomic("tally", &tally).for_each(wgsl!("atomicAdd(&tally[1], 1u);"))?;
        rec.each(&values).atomic("tally", &tally).map_into(&small, wgsl!("atomicAdd(&tally[2], 1u); x"))?;
        Ok(values)
    })
    .await;
    assert_eq!(read(&gpu, &values).await, [vec![0; 401], vec![1; 301]].concat());
    assert_eq!(read(&gpu, &counts).await, [401, 702]);
    assert_eq!(read(&gpu, &tally).await, [1, 1, 702, 0]);
    assert_eq!(read(&gpu, &small).await.len(), 702);
}

#[gpu_test]
async fn a_call_site_remembers_the_room_that_it_needed() {
    let gpu = gpu().await;
    let counts = gpu.upload(&[5_000u32]).unwrap();
    let emit = |rec: &mut wgpu_ragged::Recorder| rec.each(&counts).emit::<u32>(EMIT_X_TIMES);
    run(&gpu, emit).await;
    assert_eq!(read(&gpu, &submit(&gpu, emit)).await.len(), 5_000);
}

#[gpu_test]
async fn floats_round_alike_whatever_room_a_call_site_remembers() {
    let gpu = gpu().await;
    let emitted = async |each: u32| {
        let body = wgsl!("for (var k = 0u; k < each; k++) { emit(1.0 / f32(1u + (31u * x + 7u * k) % 977u)); }");
        run(&gpu, |rec| rec.range(1000).uniform("each", each).emit_rows::<f32>(body)).await
    };
    let job = async |each: u32| {
        let rows = emitted(each).await;
        let halves = run(&gpu, |rec| rec.each(rows.values()).map::<f32>(wgsl!("x / 2.0"))).await;
        let folds = [
            compute(&gpu, |rec| rec.reduce(&halves, Monoid::sum())).await,
            compute(&gpu, |rec| rec.scan(&halves, Monoid::sum())).await,
            compute(&gpu, |rec| rec.reduce_rows(&rows, Monoid::sum())).await,
            compute(&gpu, |rec| rec.sort(&halves, Order::ascending()).and_then(|it| rec.scan(&it, Monoid::sum())))
                .await,
        ];
        folds.concat().into_iter().map(f32::to_bits).collect::<Vec<_>>()
    };
    let before = [job(1).await, job(100).await];
    emitted(1100).await;
    for (each, before) in [1, 100].into_iter().zip(before) {
        assert_same(&job(each).await, &before, each);
    }
    let few = gpu.upload(&[1.0f32; 9]).unwrap();
    let plans = gpu.plan(|rec| {
        rec.reduce(&few, Monoid::sum())?;
        rec.range(1).emit::<u32>(EMIT_FEW)?;
        rec.reduce(&few, Monoid::sum())
    });
    assert_matches!(&plans.unwrap()[..], [(_, first), _, (_, last)] if first == last, "other vectors keep their plan");
}

#[gpu_test]
async fn a_callers_buffer_does_not_grow_and_stops_the_run() {
    let gpu = gpu().await;
    let (output, later) =
        (gpu.wrap::<u32>(&buffer(&gpu, 40, wgpu::BufferUsages::STORAGE), 0).unwrap(), gpu.upload(&[1u32]).unwrap());
    let error = failure(&gpu, |rec| {
        rec.range(11).filter_into(&output, wgsl!("true"))?;
        rec.each(&later).map_into(&later, wgsl!("2u"))
    });
    let error = error.await;
    assert_matches!(error, Error::OutputFull { needed: 11, capacity: 10, .. });
    assert_mentions(&error, &["filter at tests", "overflow.rs:"]);
    assert_eq!(read(&gpu, &later).await, [1]);
    assert_eq!(compute(&gpu, |rec| rec.scan(&later, Monoid::sum())).await, [1], "the gate is open again");
}

#[gpu_test]
async fn a_total_past_u32_does_not_wrap() {
    let gpu = gpu().await;
    // Each would wrap to an empty result: across tiles, within a lane, within an item and within a loop.
    let twice = wgsl!("for (var k = 0u; k < x; k++) { emit(0u); emit(1u); }");
    let cases = [
        (vec![1 << 19; 1 << 13], EMIT_X_TIMES),
        (vec![1 << 31; 2], EMIT_X_TIMES),
        (vec![u32::MAX], wgsl!("for (var k = 0u; k < x; k++) { emit(0u); } emit(1u);")),
        (vec![1 << 31], twice),
    ];
    for (number, force) in forces(&gpu).into_iter().enumerate() {
        // Only the first two depend on the variant.
        for (counts, body) in cases.iter().take(if number == 0 { 4 } else { 2 }).cloned() {
            let counts = gpu.upload(&counts).unwrap();
            let error = failure(&gpu.forcing(force), |rec| rec.each(&counts).emit::<u32>(body)).await;
            assert!(matches!(error, Error::TotalPastU32 { .. }), "{force:?}: {error}");
        }
    }
}

#[gpu_test]
async fn an_output_past_the_device_limit_is_not_grown() {
    let gpu = gpu().await;
    let counts = gpu.upload(&[1_000_000u32; 4_000]).unwrap();
    let error = failure(&gpu, |rec| rec.each(&counts).emit::<u32>(EMIT_X_TIMES)).await;
    assert_matches!(error, Error::BufferTooLarge { elements: 4_000_000_000, element_bytes: 4, .. });
}
