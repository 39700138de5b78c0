//! Vectors and buffers that a call cannot use.

use std::assert_matches;

use wgpu::BufferUsages;
use wgpu_ragged::{Error, Gpu, GpuVec, Indirect, Monoid, Order, Ragged, Recorder, wgsl};

use crate::support::*;

#[gpu_test]
async fn aliased_buffers_are_refused() {
    let gpu = gpu().await;
    let (values, other) = (gpu.upload(&[1u32, 2, 3]).unwrap(), gpu.zeros::<u32>(3).unwrap());
    let same_buffer = gpu.wrap::<u32>(&values.buffer(), 3).unwrap();
    for error in [
        failure(&gpu, |rec| rec.each(&values).filter_into(&values, IS_ODD)).await,
        failure(&gpu, |rec| rec.each(&values).emit_into(&values, EMIT_FEW)).await,
        failure(&gpu, |rec| rec.each(&values).reduce_into(&values, Monoid::sum())).await,
        failure(&gpu, |rec| rec.each(&values).scan_into(&same_buffer, Monoid::sum())).await,
        failure(&gpu, |rec| rec.each(&values).partition_into(&other, &other, IS_ODD)).await,
        failure(&gpu, |rec| rec.each(&values).input("all", &values).map_into(&values, wgsl!("all[0]"))).await,
        failure(&gpu, |rec| rec.each(&values).output("out", &values).for_each(wgsl!(""))).await,
    ] {
        assert_matches!(error, Error::Aliased { .. });
    }
    let reversed =
        compute(&gpu, |rec| rec.each(&values).input("same", &values).map::<u32>(wgsl!("same[same_len() - 1u - i]")));
    assert_eq!(reversed.await, [3, 2, 1], "reading one vector twice is fine");
}

#[gpu_test]
async fn aliases_across_the_steps_of_a_call_are_refused_before_the_first() {
    let gpu = gpu().await;
    let [offsets, values, other] = [[0u32, 1, 3], [7, 2, 7], [4, 5, 6]].map(|words| gpu.upload(&words).unwrap());
    let (rows, second) = (Ragged::from_offsets(&offsets, &values), gpu.upload(&[1u32]).unwrap());
    let shifted = gpu.wrap_range::<u32>(&values.buffer(), 1..3).unwrap();
    let errors = submit(&gpu, |rec| {
        Ok([
            ("to_offsets", rec.to_offsets_into(&values, &other, &rows).err()),
            ("take_rows", rec.take_rows_into(&offsets, &values, &rows, &second).err()),
            ("filter_rows", rec.filter_rows_into(&offsets, &values, &rows, wgsl!("x > 1u")).err()),
            ("rows_by_key", rec.rows_by_key_into(&other, &other, &offsets, &values, 4).err()),
            ("group_by_key", rec.group_by_key_into((&other, &other, &values), &values, Order::ascending()).err()),
            ("group_by_key", rec.group_by_key_into((&other, &offsets, &other), &values, Order::ascending()).err()),
            ("run_lengths", rec.run_lengths_into((&other, &other), &values).err()),
            ("filter", rec.in_rows(&rows).filter_into(&other, &other, IS_ODD).err()),
            ("filter", rec.in_rows(&rows).output("named", &other).filter_into(&other, &second, IS_ODD).err()),
            ("sort", rec.sort_rows_into(&shifted, &rows, Order::ascending()).err()),
            ("write_indirect", rec.write_indirect(&other, &other, Indirect::Instances(6)).err()),
            ("lower_bound", rec.lower_bound_into(&other, &other, &values).err()),
        ])
    });
    for (name, error) in errors {
        assert_matches!(error, Some(Error::Aliased { stage, .. }) if stage.operation == name && stage.location.file() == file!(), "{name}");
    }
    assert_eq!(gpu.read_rows_async(&rows).await.unwrap(), [vec![7], vec![2, 7]]);
    assert_eq!(read(&gpu, &other).await, [4, 5, 6]);

    let double = |rec: &mut Recorder, it: &GpuVec<u32>| rec.each(it).map_into(it, wgsl!("2u * x")).map(|()| it.clone());
    for error in [
        failure(&gpu, |rec| rec.repeat_until_empty(2, |rec, round| double(rec, round))).await,
        failure(&gpu, |rec| rec.repeat_until_empty_into(&other, 2, |rec, _| double(rec, &other))).await,
    ] {
        assert_mentions(&error, &["repeat_until_empty", "number of the round"]);
    }
}

#[gpu_test]
async fn missing_usages_are_named() {
    let gpu = gpu().await;
    assert_mentions(&gpu.wrap::<u32>(&buffer(&gpu, 16, BufferUsages::VERTEX), 4).unwrap_err(), &["STORAGE"]);
    let vector = gpu.wrap::<u32>(&buffer(&gpu, 16, BufferUsages::STORAGE), 4).unwrap();
    assert_mentions(&gpu.read_async(&vector).await.unwrap_err(), &["COPY_SRC"]);
    assert_mentions(&gpu.write(&vector, &[1]).unwrap_err(), &["COPY_DST"]);
    assert_eq!(gpu.read_len_async(&vector).await, Ok(4));
}

#[gpu_test]
async fn a_buffer_shorter_than_its_length_is_refused() {
    let gpu = gpu().await;
    let short = buffer(&gpu, 12, BufferUsages::STORAGE | BufferUsages::COPY_DST);
    assert_eq!(gpu.wrap::<u32>(&short, 4).unwrap_err(), Error::BufferTooSmall { bytes: 12, needed: 16 });
    assert_eq!(
        gpu.write(&gpu.wrap(&short, 3).unwrap(), &[0u32; 5]),
        Err(Error::BufferTooSmall { bytes: 12, needed: 20 })
    );
}

#[gpu_test]
async fn sizes_past_the_limits_are_refused_at_once() {
    let gpu = gpu().await;
    let too_many = (gpu.device().limits().max_buffer_size / 16).min(1 << 31) as usize + 1;
    for error in [
        gpu.zeros::<[u32; 4]>(too_many).unwrap_err(),
        gpu.with_capacity::<u32>(usize::MAX).unwrap_err(),
        failure(&gpu, |rec| rec.range(too_many).map::<[u32; 4]>(wgsl!("vec4(x)"))).await,
        failure(&gpu, |rec| rec.range(1).capacity(usize::MAX).emit::<u32>(EMIT_FEW)).await,
    ] {
        assert_matches!(error, Error::BufferTooLarge { .. });
    }
    assert_matches!(failure(&gpu, |rec| rec.range(usize::MAX).reduce(Monoid::sum())).await, Error::PastLimit { .. });
}

#[gpu_test]
async fn flags_must_be_as_many_as_the_items() {
    let gpu = gpu().await;
    let flags = gpu.upload(&[1u32, 1]).unwrap();
    for len in [1, 3] {
        let error = failure(&gpu, |rec| rec.range(len).filter_by_flags(&flags)).await;
        assert_matches!(error, Error::LengthsDiffer { items, paired: 2, .. } if items == len);
    }
}

#[gpu_test]
async fn a_vector_of_another_device_is_refused() {
    let (gpu, other) = (gpu().await, Gpu::open(|_| ()).await.unwrap());
    let foreign = other.upload(&[1u32]).unwrap();
    assert_eq!(failure(&gpu, |rec| rec.filter(&foreign, IS_ODD)).await, Error::WrongDevice);
    assert_eq!(gpu.read_async(&foreign).await, Err(Error::WrongDevice));
    assert_eq!(gpu.write(&foreign, &[2]), Err(Error::WrongDevice));
}

#[gpu_test]
async fn a_destroyed_buffer_is_an_error() {
    let gpu = gpu().await;
    let values = gpu.upload(&[1u32]).unwrap();
    values.buffer().destroy();
    assert_mentions(&failure(&gpu, |rec| rec.filter(&values, IS_ODD)).await, &["destroyed"]);
    assert_mentions(&gpu.read_async(&values).await.unwrap_err(), &["destroyed"]);
}

#[cfg(not(target_family = "wasm"))]
#[gpu_test]
async fn a_buffer_destroyed_between_frames_is_an_error_when_recording() {
    let gpu = gpu_with_limits(Default::default()).await;
    let values = gpu.upload(&[1u32]).unwrap();
    let frame = || submit(&gpu, |rec| Ok(rec.each(&values).map_into(&values, wgsl!("x + 1u"))));
    frame().unwrap();
    assert_eq!(read(&gpu, &values).await, [2]);
    values.buffer().destroy();
    assert_mentions(&frame().unwrap_err(), &["destroyed"]);
}

#[gpu_test]
async fn atomics_are_integers() {
    let gpu = gpu().await;
    let floats = gpu.zeros::<f32>(1).unwrap();
    assert_mentions(
        &failure(&gpu, |rec| rec.range(1).atomic("sum", &floats).for_each(wgsl!(""))).await,
        &["u32 or i32"],
    );
}
