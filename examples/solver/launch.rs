//! The solver's launch.

use wgpu_ragged::{GpuVec, Recorder, Result, include_wgsl};

/// Solves `rows` systems of `nx` unknowns, and puts the sum of each solution into `sums`.
pub fn solve(rec: &mut Recorder, nx: usize, rows: usize, sums: &GpuVec<f32>) -> Result<()> {
    rec.teams(rows).shared_2d::<f32>("u", 2, nx + 2).map_into(sums, include_wgsl!("jacobi.wgsl"))
}
