//! The memory that operations in rows take besides their outputs, on a device that only keeps the books.

use wgpu_ragged::plan::{Carry, Force, Step};
use wgpu_ragged::{Gpu, Monoid, Order, Ragged, Recorder, Result, wgpu, wgsl};

use crate::support::submit;

const LEN: usize = 1 << 26;

fn roomy_gpu() -> Gpu {
    let bytes = 8 * LEN as u64;
    let (device, queue) = wgpu::Device::noop(&wgpu::DeviceDescriptor {
        required_features: wgpu::Features::SUBGROUP,
        required_limits: wgpu::Limits {
            max_storage_buffer_binding_size: bytes,
            max_buffer_size: bytes,
            max_compute_workgroup_storage_size: 48 << 10,
            ..Default::default()
        },
        ..Default::default()
    });
    // This device counts as a CPU, whose tiles would be tiny.
    let as_on_a_gpu = Force { lanes: Some(256), rounds: Some(8), ..Force::variant(Step::Subgroups, Carry::LookBack) };
    Gpu::from_device(&device, &queue).forcing(as_on_a_gpu)
}

/// As a share of the values' bytes.
fn extra_memory<R>(gpu: &Gpu, work: impl FnOnce(&mut Recorder) -> Result<R>) -> f64 {
    gpu.free_spare_memory();
    submit(gpu, work);
    gpu.device().poll(wgpu::PollType::wait_indefinitely()).unwrap();
    (gpu.stats().scratch_bytes + gpu.stats().spare_bytes) as f64 / (4 * LEN) as f64
}

#[test]
fn growth_leaves_no_packed_copies_behind() {
    let (device, queue) = wgpu::Device::noop(&Default::default());
    let gpu = Gpu::from_device(&device, &queue);
    let (values, sums) = (gpu.with_capacity::<u32>(1 << 20).unwrap(), gpu.with_capacity::<u32>(9).unwrap());
    let loose = Ragged::from_ranges(&gpu.with_capacity(9).unwrap(), &values);
    for _ in 0..10 {
        gpu.reserve(&values, values.capacity() / 4 * 5).unwrap();
        let mut encoder = device.create_command_encoder(&Default::default());
        gpu.record(&mut encoder).in_rows(&loose).emit_into(&sums, wgsl!("emit(x);")).unwrap();
        queue.submit([encoder.finish()]);
    }
    let copies = gpu.stats().scratch_bytes as f64 / (4 * values.capacity()) as f64;
    assert!((1.0..1.1).contains(&copies), "{copies}");
}

#[test]
fn reduce_and_scan_take_under_four_percent_and_a_sort_one_copy() {
    let (gpu, by_row) = (roomy_gpu(), || wgsl!("x + row"));
    let [offsets, values, out] = [LEN / 4, LEN, LEN].map(|capacity| gpu.with_capacity::<u32>(capacity).unwrap());
    let ranges = gpu.with_capacity(1000).unwrap();
    for rows in [Ragged::from_offsets(&offsets, &values), Ragged::from_ranges(&ranges, &values)] {
        let reduce = extra_memory(&gpu, |rec| rec.in_rows(&rows).mapped(by_row()).reduce_into(&out, Monoid::sum()));
        let scan = extra_memory(&gpu, |rec| rec.in_rows(&rows).mapped(by_row()).scan_into(&out, Monoid::sum()));
        let sort = extra_memory(&gpu, |rec| rec.sort_rows_into(&out, &rows, Order::ascending()));
        assert!(reduce < 0.01 && (0.03..0.04).contains(&scan), "{reduce} {scan}");
        assert!((1.0..1.03).contains(&sort), "{sort}");
    }
}
