//! Map and for-each, which run their snippets exactly once for each item.

use super::each::Each;
use super::operation::Room;
use crate::element::Element;
use crate::error::Result;
use crate::plan::Work;
use crate::vec::GpuVec;
use crate::wgsl::{Part, Snippet, shader_file};

impl<T: Element> Each<'_, '_, T> {
    /// One value for each item.
    ///
    /// ```
    /// # use wgpu_ragged::{Gpu, wgsl};
    /// # let gpu = pollster::block_on(Gpu::new())?;
    /// let halves = gpu.run(|rec| rec.range(3).uniform("scale", 0.5f32).map::<f32>(wgsl!("scale * f32(x)")))?;
    /// assert_eq!(gpu.read(&halves)?, [0.0, 0.5, 1.0]);
    /// # Ok::<(), wgpu_ragged::Error>(())
    /// ```
    pub fn map<U: Element>(self, map: Snippet) -> Result<GpuVec<U>> {
        self.record_map(map, None)
    }

    /// [`map`](Self::map) into `output`, which may be the items' own vector.
    pub fn map_into<U: Element>(self, output: &GpuVec<U>, map: Snippet) -> Result<()> {
        self.record_map(map, Some(output)).map(drop)
    }

    /// Runs `body` for each item, for what it does to the named outputs.
    ///
    /// ```
    /// # use wgpu_ragged::{Gpu, wgsl};
    /// # let gpu = pollster::block_on(Gpu::new())?;
    /// let bins = gpu.zeros::<u32>(3)?;
    /// gpu.run(|rec| rec.range(10).atomic("bins", &bins).for_each(wgsl!("atomicAdd(&bins[x % 3u], 1u);")))?;
    /// assert_eq!(gpu.read(&bins)?, [4, 3, 3]);
    /// # Ok::<(), wgpu_ragged::Error>(())
    /// ```
    pub fn for_each(self, body: Snippet) -> Result<()> {
        if !self.draft.kernel.scratch.is_empty() {
            return self.performing("for_each", body, false)?.record();
        }
        self.visiting("for_each", Part::body(body))
    }

    pub(super) fn visiting(self, name: &'static str, body: Part) -> Result<()> {
        self.with([shader_file!("ops/for_each.wgsl"), body]).operation::<u32>(name, Work::ForEach)?.record()
    }

    pub(super) fn record_map<U: Element>(self, map: Snippet, output: Option<&GpuVec<U>>) -> Result<GpuVec<U>> {
        if !self.draft.kernel.scratch.is_empty() {
            return self.performing("map", map, true)?.record_into(Room::Exact(0), output);
        }
        let each = self.mapped::<U>(map).with([shader_file!("ops/map.wgsl")]);
        each.operation::<u32>("map", Work::Map)?.record_into(Room::Exact(0), output)
    }
}
