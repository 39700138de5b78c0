//! The ways to time a case.

use std::time::Instant;

use wgpu_ragged::{Gpu, GpuVec, Recorder, Result};

use crate::common::{gpu_microseconds, median_microseconds, report};

/// A job at one size, with its input on the host and on the GPU.
#[derive(Clone, Copy)]
pub struct Case<'a> {
    pub name: &'a str,
    pub gpu: &'a Gpu,
    pub words: &'a [u32],
    pub input: &'a GpuVec<u32>,
}

impl Case<'_> {
    /// Reports `ours`: the GPU's time for one recorded call.
    pub fn time_recorded(
        &self,
        call: impl Fn(&mut Recorder) -> Result<()>,
        is_right: impl FnOnce() -> Result<bool>,
    ) -> Result<()> {
        let microseconds = gpu_microseconds(self.gpu.device(), self.gpu.queue(), |encoder, calls| {
            let mut recorder = self.gpu.record(encoder);
            (0..calls).for_each(|_| call(&mut recorder).expect("the call records"));
        });
        report(self.name, "ours", microseconds, is_right()?);
        Ok(())
    }

    /// Reports `ours-run`: the whole of one `Gpu::run` that allocates its result.
    pub fn time_run(&self, call: impl Fn(&mut Recorder) -> Result<GpuVec<u32>>, expected: &[u32]) -> Result<()> {
        let microseconds = median_microseconds(|| {
            let start = Instant::now();
            self.gpu.run(&call).expect("the call runs");
            start.elapsed()
        });
        report(self.name, "ours-run", microseconds, self.gpu.read(&self.gpu.run(call)?)? == expected);
        Ok(())
    }

    /// Reports `copy`: a kernel that only copies the input.
    pub fn time_copy(&self) -> Result<()> {
        let (device, output) = (self.gpu.device(), self.gpu.zeros::<u32>(self.words.len())?);
        let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: None,
            module: &device.create_shader_module(wgpu::include_wgsl!("copy.wgsl")),
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        });
        let buffers = [self.input.buffer(), output.buffer()];
        let entries = [0, 1]
            .map(|binding| wgpu::BindGroupEntry { binding, resource: buffers[binding as usize].as_entire_binding() });
        let layout = &pipeline.get_bind_group_layout(0);
        let group = device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries });
        let workgroups = self.words.len().div_ceil(1024) as u32;
        let rows = workgroups.div_ceil(1 << 15);
        let microseconds = gpu_microseconds(device, self.gpu.queue(), |encoder, calls| {
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(&pipeline);
            pass.set_bind_group(0, &group, &[]);
            (0..calls).for_each(|_| pass.dispatch_workgroups(workgroups.div_ceil(rows), rows, 1));
        });
        report(self.name, "copy", microseconds, self.gpu.read(&output)? == self.words);
        Ok(())
    }
}
