//! The launch of all time steps.

use wgpu_ragged::{GpuVec, Recorder, Result, include_wgsl};

/// Puts each step's integral over `points` points into `integrals`.
pub fn integrate(rec: &mut Recorder, steps: usize, points: usize, integrals: &GpuVec<f32>) -> Result<()> {
    rec.teams(steps)
        .uniform("steps", steps as f32)
        .shared::<[f32; 2]>("samples", points)
        .shared::<f32>("g", points)
        .shared::<f32>("h", points)
        .map_into(integrals, include_wgsl!("step.wgsl"))
}
