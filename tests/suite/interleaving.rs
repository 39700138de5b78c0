//! Futures, threads and `Gpu`s whose work overlaps.

use futures_util::FutureExt;
use futures_util::future::join;
use wgpu_ragged::{Arena, Gpu, GpuVec, Monoid, Recorder, Result, wgsl};

use crate::support::*;

fn count_and_allocate(rec: &mut Recorder, count: &GpuVec<u32>, heap: &Arena<u32>) -> Result<()> {
    rec.range(100)
        .arena("heap", heap)
        .atomic("count", count)
        .for_each(wgsl!("heap_append(x); atomicAdd(&count[0], 1u);"))
}

#[gpu_test]
async fn a_retry_keeps_what_other_work_did_meanwhile() {
    let gpu = gpu().await;
    let (count, heaps) = (gpu.zeros(1).unwrap(), [(); 2].map(|()| gpu.arena(1).unwrap()));
    let [first, second] = heaps.each_ref().map(|heap| run(&gpu, |rec| count_and_allocate(rec, &count, heap)));
    join(first, second).await;
    assert_eq!(read(&gpu, &count).await, [200]);
}

#[gpu_test]
async fn a_dropped_run_leaves_a_call_done_or_undone() {
    let gpu = gpu().await;
    let (count, heap) = (gpu.zeros(1).unwrap(), gpu.arena(1).unwrap());
    let is_done = run(&gpu, |rec| count_and_allocate(rec, &count, &heap)).now_or_never().is_some();
    let (counted, allocated) = (read(&gpu, &count).await[0], read(&gpu, &heap).await.len());
    assert!(
        counted as usize == allocated && (allocated == 100 || (allocated == 0 && !is_done)),
        "{counted} {allocated}"
    );
}

#[gpu_test]
async fn rows_and_their_values_are_read_from_one_moment() {
    let gpu = gpu().await;
    let rows = gpu.upload_rows(&[vec![1u32], vec![2, 3]]).unwrap();
    let wgpu_ragged::Rows::Offsets(offsets) = rows.rows() else { panic!("uploaded rows have offsets") };
    let overwrite = async { gpu.write(offsets, &[0, 2, 3]).and(gpu.write(rows.values(), &[7, 8, 9])) };
    assert_eq!(join(gpu.read_rows_async(&rows), overwrite).await, (Ok(vec![vec![1], vec![2, 3]]), Ok(())));
}

#[gpu_test]
async fn a_recording_keeps_its_buffers_after_its_gpu_is_dropped() {
    let gpu = gpu().await;
    // Large enough for its buffer to be reused.
    let ones = gpu.upload(&vec![1u32; 1 << 18]).unwrap();
    let (sum, commands) = record(&Gpu::from_device(gpu.device(), gpu.queue()), |rec| rec.reduce(&ones, Monoid::sum()));
    drop(ones);
    let _sevens = gpu.upload(&vec![7u32; 1 << 18]).unwrap();
    gpu.queue().submit([commands]);
    assert_eq!(read(&gpu, &sum).await, [1 << 18]);
}

#[cfg(not(target_family = "wasm"))]
#[gpu_test]
async fn threads_take_turns_to_grow_write_and_read_a_vector() {
    let gpu = gpu().await;
    for _ in 0..200 {
        let (vector, start) = (gpu.upload(&[7u32; 4]).unwrap(), std::sync::Barrier::new(4));
        let tasks: [&(dyn Fn() + Sync); 4] = [
            &|| gpu.reserve(&vector, 100).unwrap(),
            &|| gpu.reserve(&vector, 200).unwrap(),
            &|| gpu.write(&vector, &[9; 6]).unwrap(),
            &|| std::assert_matches!(gpu.read(&vector).unwrap()[..], [7, 7, 7, 7] | [9, 9, 9, 9, 9, 9]),
        ];
        std::thread::scope(|scope| {
            for task in tasks {
                scope.spawn(|| {
                    start.wait();
                    task();
                });
            }
        });
        assert_eq!((read(&gpu, &vector).await, vector.capacity()), (vec![9; 6], 200));
    }
}
