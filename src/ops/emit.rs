//! Variable output.

use super::each::Each;
use super::operation::{Operation, Room};
use crate::element::Element;
use crate::error::Result;
use crate::plan::Work;
use crate::vec::GpuVec;
use crate::wgsl::{Part, Snippet, shader_file};

pub(super) const ALL_OFFSETS: Part = Part::library("fn offset_is_wanted(index: u32) -> bool { return true; }");

impl<'r, 'a, T: Element> Each<'r, 'a, T> {
    /// Every value that `body` passes to `emit(value)`, packed, in the order of the items and of the calls.
    ///
    /// The body runs to count and again to write, and must emit as many values each time.
    pub fn emit<U: Element>(self, body: Snippet) -> Result<GpuVec<U>> {
        self.record_values(body, None)
    }

    /// [`emit`](Self::emit) into `output`.
    pub fn emit_into<U: Element>(self, output: &GpuVec<U>, body: Snippet) -> Result<()> {
        self.record_values(body, Some(output)).map(drop)
    }

    /// [`emit`](Self::emit), and offsets: item `i` gave the values from `offsets[i]` up to `offsets[i + 1]`.
    ///
    /// ```
    /// # use wgpu_ragged::{Gpu, wgsl};
    /// # let gpu = pollster::block_on(Gpu::new())?;
    /// let counts = gpu.upload(&[2u32, 0, 1])?;
    /// let body = wgsl!("for (var k = 0u; k < x; k++) { emit(10u * i + k); }");
    /// let (values, offsets) = gpu.run(|rec| rec.each(&counts).emit_with_offsets::<u32>(body))?;
    /// assert_eq!(gpu.read(&values)?, [0, 1, 20]);
    /// assert_eq!(gpu.read(&offsets)?, [0, 2, 2, 3]);
    /// # Ok::<(), wgpu_ragged::Error>(())
    /// ```
    pub fn emit_with_offsets<U: Element>(self, body: Snippet) -> Result<(GpuVec<U>, GpuVec<u32>)> {
        self.record_with_offsets(body, None, None)
    }

    /// [`emit_with_offsets`](Self::emit_with_offsets) into `values` and `offsets`.
    pub fn emit_with_offsets_into<U: Element>(
        self,
        values: &GpuVec<U>,
        offsets: &GpuVec<u32>,
        body: Snippet,
    ) -> Result<()> {
        self.record_with_offsets(body, Some(values), Some(offsets)).map(drop)
    }

    pub(super) fn emission(self, name: &'static str, work: Work, body: Part, hooks: Part) -> Result<Operation<'r, 'a>> {
        let parts = [
            shader_file!("common/counting.wgsl"),
            shader_file!("monoids/saturating_sum.wgsl"),
            shader_file!("ops/emit.wgsl"),
            Part::EmitList,
            hooks,
            Part::library("fn $emit(value: Output) { accept(value); }"),
            body,
        ];
        self.with(parts).tallying("emit").operation::<u32>(name, work)
    }

    fn record_values<U: Element>(self, body: Snippet, output: Option<&GpuVec<U>>) -> Result<GpuVec<U>> {
        self.emission("emit", Work::Emit, Part::body(body), shader_file!("ops/emit_values.wgsl"))?
            .record_into(Room::Unknown, output)
    }

    fn record_with_offsets<U: Element>(
        self,
        body: Snippet,
        values: Option<&GpuVec<U>>,
        offsets: Option<&GpuVec<u32>>,
    ) -> Result<(GpuVec<U>, GpuVec<u32>)> {
        let each = self.with([Part::library("const LAST_OFFSETS = 1u;"), ALL_OFFSETS]);
        let mut operation =
            each.emission("emit", Work::Emit, Part::body(body), shader_file!("ops/emit_offsets.wgsl"))?;
        let values = operation.output("output", Room::Unknown, values)?;
        let offsets = operation.output("offsets", Room::Exact(1), offsets)?;
        operation.record().map(|()| (values, offsets))
    }
}
