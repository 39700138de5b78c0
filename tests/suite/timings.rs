//! The GPU's time for each operation.

use wgpu_ragged::{Gpu, wgsl};

use crate::support::*;

#[gpu_test]
async fn each_operation_is_timed_where_the_device_has_timestamps() {
    let gpu = gpu().await;
    let numbers = gpu.upload(&words(50_000)).unwrap();
    let work = |rec: &mut wgpu_ragged::Recorder| {
        (0..299).try_for_each(|_| rec.range(1).map::<u32>(wgsl!("x")).map(drop))?;
        rec.filter(&numbers, IS_ODD)
    };
    let plain = Gpu::open(|device| device.required_features = wgpu::Features::empty()).await.unwrap();
    assert_mentions(&failure(&plain, |rec| rec.timed(|_| Ok(())).map(drop)).await, &["TIMESTAMP_QUERY", "timings.rs"]);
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
