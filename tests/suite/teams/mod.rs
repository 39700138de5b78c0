//! Teams and their shared arrays.

mod arrays;
mod calls;
mod examples;
mod mistakes;
mod own_shader;
mod planning;
mod reference;
mod tasks;

use wgpu_ragged::Gpu;
use wgpu_ragged::plan::{Force, Step};

/// Each workgroup step that the device has.
fn steps(gpu: &Gpu) -> Vec<Gpu> {
    let steps = [Some(Step::Blelloch), gpu.capabilities().subgroup_widths.map(|_| Step::Subgroups)];
    steps.into_iter().flatten().map(|step| gpu.forcing(Force { step: Some(step), ..Force::default() })).collect()
}

/// With arrays where they fit, and with all of them in storage and few teams, so that each takes several tasks.
fn placements(gpu: &Gpu) -> [Gpu; 2] {
    [gpu.clone(), gpu.forcing(Force { shared_bytes: Some(0), max_chunks: Some(2), ..Force::default() })]
}
