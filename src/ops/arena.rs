//! Allocating from an arena, and giving its memory back.

use std::borrow::Cow;

use super::each::Each;
use crate::arena::{Arena, Mark};
use crate::element::Element;
use crate::error::Result;
use crate::exec::Effect;
use crate::plan::Work;
use crate::recorder::Recorder;
use crate::vec::GpuVec;
use crate::wgsl::{Access, Part, Snippet, shader_file};

impl<T: Element, By> Each<'_, '_, T, By> {
    /// Lets the snippets of `map` and `for_each` allocate: `name_alloc(n)` gives the index of `n` fresh elements,
    /// and `name_append(value)` adds one. `name[j]` reads any element, and writes those that this call allocated.
    pub fn arena<U: Element>(self, name: impl Into<Cow<'static, str>>, arena: &Arena<U>) -> Self {
        self.bind(name.into(), arena, Access::Arena)
    }
}

impl<T: Element> Each<'_, '_, T> {
    /// Adds every value that `body` passes to `emit(value)` to the arena, in no particular order.
    ///
    /// It is much faster than `name_append`, as thousands of items make one request. The body runs to count
    /// and again to write, as for [`emit`](Self::emit).
    ///
    /// ```
    /// # use wgpu_ragged::{Gpu, wgsl};
    /// # let gpu = pollster::block_on(Gpu::new())?;
    /// let found = gpu.arena::<u32>(0)?;
    /// gpu.run(|rec| {
    ///     rec.range(1000).append(&found, wgsl!("if x % 100u == 0u { emit(x); }"))?;
    ///     rec.range(2).append(&found, wgsl!("emit(7u);"))
    /// })?;
    /// assert_eq!(gpu.read_len(&found)?, 12);
    /// # Ok::<(), wgpu_ragged::Error>(())
    /// ```
    pub fn append<U: Element>(self, arena: &Arena<U>, body: Snippet) -> Result<()> {
        let each = self.bind("appended".into(), arena, Access::Append);
        each.emission("append", Work::Append, Part::body(body), shader_file!("ops/emit_values.wgsl"))?.record()
    }
}

impl Recorder<'_> {
    /// Frees everything in the arena, and forgets a failure that it holds.
    #[track_caller]
    pub fn reset<T: Element>(&mut self, arena: &Arena<T>) -> Result<()> {
        self.range(1).amend("reset", arena, Effect::Shortens)
    }

    /// Notes, on the GPU, how much of the arena is in use now.
    #[track_caller]
    pub fn mark<T: Element>(&mut self, arena: &Arena<T>) -> Result<Mark<T>> {
        Ok(Mark { arena: arena.clone(), len: self.record_mark(arena, None)? })
    }

    /// Moves a mark to what its arena has in use now. If the arena holds a failure, so does the mark.
    #[track_caller]
    pub fn mark_into<T: Element>(&mut self, mark: &Mark<T>) -> Result<()> {
        self.record_mark(&mark.arena, Some(&mark.len)).map(drop)
    }

    #[track_caller]
    fn record_mark<T: Element>(&mut self, arena: &Arena<T>, len: Option<&GpuVec<u32>>) -> Result<GpuVec<u32>> {
        self.range(1).step_of("mark").input("arena", arena).record_map(Snippet::new("mark", "arena_len()"), len)
    }

    /// Frees what was allocated after the mark, and forgets a failure that has come since.
    #[track_caller]
    pub fn rewind<T: Element>(&mut self, mark: &Mark<T>) -> Result<()> {
        self.each(&mark.len).amend("rewind", &mark.arena, Effect::Shortens)
    }
}
