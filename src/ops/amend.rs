//! Changing a vector's length or failure, and none of its elements.

use super::each::Each;
use crate::element::Element;
use crate::error::{Error, Result, Stage};
use crate::exec::Effect;
use crate::plan::Work;
use crate::recorder::Recorder;
use crate::vec::GpuVec;
use crate::wgsl::shader_file;

impl Recorder<'_> {
    /// Makes a vector usable again after a lack of room has travelled to it. Any other failure stays.
    ///
    /// It is for state that lasts from frame to frame. A named output, an arena, or a vector that is mapped, scanned
    /// or sorted in place keeps its length and lacks the failed updates. After a sort of rows or any other `_into` form
    /// that failed, it is empty.
    ///
    /// A call that found an arena full did run, and what it stored stays, though all its allocations are freed and its loops
    /// may have been cut short. So update state in a later call than one that allocates.
    ///
    /// ```
    /// # use wgpu_ragged::{Gpu, wgsl};
    /// # let gpu = pollster::block_on(Gpu::new())?;
    /// let (scores, hits) = (gpu.upload(&[5u32, 7])?, gpu.with_capacity::<u32>(1)?);
    /// let mut encoder = gpu.device().create_command_encoder(&Default::default());
    /// let mut rec = gpu.record(&mut encoder);
    /// rec.each(&scores).emit_into(&hits, wgsl!("emit(i);"))?;
    /// rec.each(&hits).atomic("scores", &scores).for_each(wgsl!("atomicAdd(&scores[x], 1u);"))?;
    /// rec.forget_overflow(&scores)?;
    /// drop(rec);
    /// gpu.queue().submit([encoder.finish()]);
    /// assert!(gpu.read(&hits).is_err());
    /// assert_eq!(gpu.read(&scores)?, [5, 7]);
    /// # Ok::<(), wgpu_ragged::Error>(())
    /// ```
    #[track_caller]
    pub fn forget_overflow<T: Element>(&mut self, vector: &GpuVec<T>) -> Result<()> {
        if !self.loops.is_empty() {
            return Err(Error::Unsupported {
                stage: Stage::here("forget_overflow"),
                what: "stand inside a loop, which a failure must end. Call it after the loop",
            });
        }
        self.range(1).amend("forget_overflow", vector, Effect::ForgetsOverflow)
    }
}

impl Each<'_, '_, u32> {
    /// The one item is the length that `effect` may go by.
    pub(super) fn amend<U: Element>(self, name: &'static str, vector: &GpuVec<U>, effect: Effect) -> Result<()> {
        let mut operation = self.with([shader_file!("ops/truncate.wgsl")]).operation::<u32>(name, Work::ForEach)?;
        operation.header_output(vector, effect);
        operation.record()
    }
}
