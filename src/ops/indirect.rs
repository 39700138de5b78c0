//! Arguments for the app's own indirect draws and dispatches.

use std::sync::Arc;

use crate::element::Element;
use crate::error::{Error, Result, Stage, check_limit};
use crate::recorder::Recorder;
use crate::vec::GpuVec;
use crate::wgsl;
use crate::wgsl::{Access, Part};

/// What a vector's length counts, for [`Recorder::write_indirect`]. All other counts are one, and all starts zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Indirect {
    /// The vertices for `draw_indirect`, or the indices for `draw_indexed_indirect`, with this many for each element.
    Vertices(u32),
    /// The instances for either draw, each of this many vertices or indices.
    Instances(u32),
    /// The threads for `dispatch_workgroups_indirect`, in workgroups of this size.
    Threads(u32),
}

impl Indirect {
    fn check(self, capacity: u64, most_groups: u64) -> Result<()> {
        match self {
            Self::Vertices(each) => {
                check_limit("vertices", capacity * u64::from(each), u32::MAX.into(), "Draw in parts")
            }
            Self::Instances(_) => Ok(()),
            // wgpu would skip a larger dispatch without a word.
            Self::Threads(lanes) => {
                let advice = "Use larger workgroups, or a smaller capacity";
                check_limit("threads", capacity, most_groups * u64::from(lanes), advice)
            }
        }
    }
}

impl Recorder<'_> {
    /// Sets `arguments` to five words, for a draw or a dispatch as large as `counted` turns out to be.
    ///
    /// If `counted` has failed, they draw nothing, and reading `arguments` gives the error. A `Gpu::run` that
    /// fails before this call leaves them as they were.
    #[track_caller]
    pub fn write_indirect<T: Element>(
        &mut self,
        arguments: &GpuVec<u32>,
        counted: &GpuVec<T>,
        kind: Indirect,
    ) -> Result<()> {
        // Only its length is read, so it can be another range of the same buffer.
        if Arc::ptr_eq(&arguments.storage, &counted.storage) {
            let (first, second) = ("arguments".into(), "counted".into());
            return Err(Error::Aliased { stage: Stage::here("write_indirect"), first, second });
        }
        let (size, words) = match kind {
            Indirect::Vertices(each) => (each, wgsl!("array(counted_len() * size, 1u, 0u, 0u, 0u)[x]")),
            Indirect::Instances(vertices) => (vertices, wgsl!("array(size, counted_len(), 0u, 0u, 0u)[x]")),
            Indirect::Threads(lanes) => {
                (lanes, wgsl!("array(counted_len() / size + u32(counted_len() % size > 0u), 1u, 1u, 0u, 0u)[x]"))
            }
        };
        // A kernel whose input has failed writes nothing, which would leave the last frame's count.
        self.range(5).step_of("write_indirect").map_into(arguments, wgsl!("0u"))?;
        let most_groups = self.gpu.context.limits.max_compute_workgroups_per_dimension;
        let mut each = self.range(5).step_of("write_indirect").uniform("size", size);
        each.draft.guard = Some(Box::new(move |capacity| kind.check(capacity.into(), most_groups.into())));
        let counted_len = Part::library("fn $counted_len() -> u32 { return header_0.len; }");
        each.bind("counted".into(), counted, Access::Length).with([counted_len]).map_into(arguments, words)
    }
}
