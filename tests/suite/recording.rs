//! The caller's encoders, and the ways to read back.

use wgpu::BufferUsages;
use wgpu_ragged::{Error, Gpu, GpuVec, Monoid, Recorder, Result, wgsl};

use crate::support::*;

fn multiples(rec: &mut Recorder, factor: u32) -> Result<GpuVec<u32>> {
    rec.range(10_000 + factor as usize).uniform("factor", factor).filter(wgsl!("x % factor == 0u"))
}

async fn assert_multiples(gpu: &Gpu, result: &GpuVec<u32>, factor: u32) {
    assert_same(&read(gpu, result).await, &(0..10_000 + factor).step_by(factor as usize).collect::<Vec<_>>(), factor);
}

#[gpu_test]
async fn calls_in_one_encoder_keep_their_own_parameters() {
    let gpu = gpu().await;
    // Enough to fill several parameter pages.
    let results = submit(&gpu, |rec| (1..200).map(|factor| multiples(rec, factor)).collect::<Result<Vec<_>>>());
    for (factor, result) in (1..).zip(&results) {
        assert_multiples(&gpu, result, factor).await;
    }
}

#[gpu_test]
async fn encoders_run_in_any_order_or_never() {
    let gpu = gpu().await;
    for _ in 0..3 {
        let (first, first_commands) = record(&gpu, |rec| multiples(rec, 2));
        let (dropped, _) = record(&gpu, |rec| multiples(rec, 3));
        let (second, second_commands) = record(&gpu, |rec| multiples(rec, 5));
        gpu.queue().submit([second_commands]);
        assert_multiples(&gpu, &second, 5).await;
        let third = submit(&gpu, |rec| multiples(rec, 7));
        assert_eq!(gpu.read_async(&first).await, Err(Error::NotComputed));
        gpu.queue().submit([first_commands]);
        assert_multiples(&gpu, &first, 2).await;
        assert_multiples(&gpu, &third, 7).await;
        assert_eq!(gpu.read_async(&submit(&gpu, |rec| rec.filter(&dropped, IS_ODD))).await, Err(Error::NotComputed));
        assert_eq!(failure(&gpu, |rec| rec.filter(&dropped, IS_ODD)).await, Error::NotComputed);
    }
}

#[gpu_test]
async fn growing_a_vector_under_a_pending_recording_is_an_error() {
    let gpu = gpu().await;
    let [items, named, written] = [(); 3].map(|()| gpu.upload(&[1u32; 10_000]).unwrap());
    let (results, pending) = record(&gpu, |rec| {
        rec.range(9).map_into(&written, wgsl!("x"))?;
        Ok([
            rec.reduce(&items, Monoid::sum())?,
            rec.range(1).input("named", &named).map(wgsl!("named_len()"))?,
            written.clone(),
        ])
    });
    for vector in [&items, &named, &written] {
        gpu.write(vector, &[2; 100_000]).unwrap();
    }
    gpu.queue().submit([pending]);
    for result in &results {
        assert_eq!(gpu.read_async(result).await, Err(Error::Replaced));
    }
    assert_eq!(compute(&gpu, |rec| rec.reduce(&items, Monoid::sum())).await, [200_000]);
}

#[gpu_test]
async fn a_refused_call_leaves_the_recording_usable() {
    let gpu = gpu().await;
    let result = submit(&gpu, |rec| {
        assert!(rec.range(1).filter(wgsl!("nonsense")).is_err());
        multiples(rec, 9)
    });
    assert_multiples(&gpu, &result, 9).await;
}

#[gpu_test]
async fn a_callers_buffers_of_odd_size_mix_with_their_own_commands() {
    let gpu = gpu().await;
    let items = words(1_100_003);
    let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
    let (bytes, staged) = (4 * items.len() as u64, gpu.upload(&items).unwrap());
    let (input, output, copy) = (buffer(&gpu, bytes, usage), buffer(&gpu, bytes, usage), buffer(&gpu, bytes, usage));
    let (source, sums) = (gpu.wrap::<u32>(&input, items.len()).unwrap(), gpu.wrap(&output, 0).unwrap());

    let mut encoder = gpu.device().create_command_encoder(&Default::default());
    encoder.copy_buffer_to_buffer(&staged.buffer(), 0, &input, 0, bytes);
    gpu.record(&mut encoder).each(&source).scan_into(&sums, Monoid::sum()).unwrap();
    encoder.copy_buffer_to_buffer(&output, 0, &copy, 0, bytes);
    gpu.queue().submit([encoder.finish()]);
    assert_same(&read(&gpu, &gpu.wrap(&copy, items.len()).unwrap()).await, &scanned(&items, u32::wrapping_add), "sums");
}

#[gpu_test]
async fn a_polled_read_is_a_snapshot() {
    let gpu = gpu().await;
    let values = poisoned(&gpu, &[1, 2, 3], 100);
    let mut readback = gpu.start_read(&values).unwrap();
    drop(gpu.start_read(&values).unwrap());
    submit(&gpu, |rec| rec.range(50).map_into(&values, wgsl!("9u")));
    let snapshot = loop {
        match readback.try_read().unwrap() {
            Some(snapshot) => break snapshot,
            // Lets a browser get on with the mapping.
            None => assert_eq!(gpu.read_len_async(&values).await, Ok(50)),
        }
    };
    assert_eq!(snapshot, [1, 2, 3]);
}

#[gpu_test]
async fn writing_replaces_the_length_and_grows() {
    let gpu = gpu().await;
    let values = gpu.with_capacity::<u32>(2).unwrap();
    assert_eq!(read(&gpu, &values).await, [0u32; 0]);
    for len in [100_000, 3, 0] {
        gpu.write(&values, &words(len)).unwrap();
        assert_same(&read(&gpu, &values).await, &words(len), len);
    }
}

#[gpu_test]
async fn large_buffers_are_reused_only_when_nobody_can_see_it() {
    let gpu = gpu().await;
    const LEN: usize = 300_000;
    let constant = |rec: &mut Recorder, value: u32| rec.range(LEN).uniform("value", value).map::<u32>(wgsl!("value"));

    // A pending recording still reads its dropped input.
    let (sum, pending) = record(&gpu, |rec| rec.reduce(&gpu.upload(&vec![2u32; LEN])?, Monoid::sum()));
    let kept_buffer = run(&gpu, |rec| constant(rec, 3)).await.buffer();
    // The buffers that read back a run's outcome and a vector's length are kept too.
    let (outcome_bytes, length_bytes) = (64, 48);
    assert_eq!(gpu.stats().spare_bytes, outcome_bytes);
    let fours = run(&gpu, |rec| constant(rec, 4)).await;
    gpu.queue().submit([pending]);
    assert_eq!(read(&gpu, &sum).await, [2 * LEN as u32]);
    assert_same(&read(&gpu, &gpu.wrap::<u32>(&kept_buffer, LEN).unwrap()).await, &vec![3; LEN], "a kept buffer");

    // The input's buffer, the readback's and this one.
    drop(fours);
    assert_eq!(gpu.stats().spare_bytes, 12 * LEN as u64 + length_bytes);
    let fives = run(&gpu, |rec| constant(rec, 5)).await;
    assert_eq!(gpu.stats().spare_bytes, 8 * LEN as u64 + length_bytes + outcome_bytes);
    assert_same(&read(&gpu, &gpu.zeros::<u32>(LEN).unwrap()).await, &vec![0; LEN], "zeros");
    drop(fives);
    gpu.free_spare_memory();
    assert_eq!((gpu.stats().spare_bytes, gpu.stats().scratch_bytes), (0, 0));
}

#[cfg(not(target_family = "wasm"))]
#[test]
fn blocking_calls_from_several_threads() {
    let gpu = pollster::block_on(gpu());
    std::thread::scope(|scope| {
        for factor in 2..6 {
            let gpu = &gpu;
            scope.spawn(move || {
                for _ in 0..20 {
                    let result = gpu.run(|rec| multiples(rec, factor)).unwrap();
                    let expected: Vec<u32> = (0..10_000 + factor).step_by(factor as usize).collect();
                    assert_eq!(gpu.read_len(&result), Ok(expected.len()));
                    assert_eq!(gpu.read(&result), Ok(expected));
                }
            });
        }
    });
}
