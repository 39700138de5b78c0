//! Memory that kernels allocate from.

use std::ops::Deref;

use crate::element::Element;
use crate::error::Result;
use crate::exec::{Contents, Snapshot, Storage, Wait};
use crate::gpu::Gpu;
use crate::vec::GpuVec;

/// A vector that kernels allocate from, for sizes that they find as they run. Its length is what is in use.
///
/// Bind it with [`Each::arena`](crate::Each::arena) to allocate, or fill it with [`Each::append`](crate::Each::append).
/// As the [`GpuVec`] that it dereferences to, it is read or changed by later kernels, and by the host.
///
/// ```
/// # use wgpu_ragged::{Gpu, Ragged, wgsl};
/// # let gpu = pollster::block_on(Gpu::new())?;
/// let digits = gpu.arena::<u32>(0)?;
/// let numbers = gpu.upload(&[7u32, 2027, 0])?;
/// let body = wgsl!(
///     "var count = 0u;
///     for (var rest = x; rest > 0u; rest /= 10u) { count++; }
///     let start = digits_alloc(count);
///     var rest = x;
///     for (var k = 0u; k < count; k++) { digits[start + k] = rest % 10u; rest /= 10u; }
///     vec2(start, count)"
/// );
/// let ranges = gpu.run(|rec| rec.each(&numbers).arena("digits", &digits).map(body))?;
/// assert_eq!(gpu.read_rows(&Ragged::from_ranges(&ranges, &digits))?, [vec![7], vec![7, 2, 0, 2], vec![]]);
/// # Ok::<(), wgpu_ragged::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Arena<T>(GpuVec<T>);

/// How much of an arena was in use at some point. See [`Recorder::mark`](crate::Recorder::mark).
#[derive(Clone, Debug)]
pub struct Mark<T> {
    pub(crate) arena: Arena<T>,
    pub(crate) len: GpuVec<u32>,
}

impl<T> Deref for Arena<T> {
    type Target = GpuVec<T>;

    fn deref(&self) -> &GpuVec<T> {
        &self.0
    }
}

impl Gpu {
    /// An empty arena with room for `capacity` elements. `Gpu::run` grows it as needed, up to one binding.
    pub fn arena<T: Element>(&self, capacity: usize) -> Result<Arena<T>> {
        let context = &self.context;
        let vector = GpuVec::new(context, |bytes| {
            Storage::allocate_up_to(context, bytes, capacity as u64, Contents::Any, context.bound_elements(bytes))
        })?;
        vector.storage.set_len(context, 0);
        Ok(Arena(vector))
    }

    /// Waits for the submitted work, and returns the most elements that allocations have filled the arena to, or have lacked
    /// room for. [`write`](Self::write) starts it anew.
    #[cfg(not(target_family = "wasm"))]
    pub fn high_water<T: Element>(&self, arena: &Arena<T>) -> Result<usize> {
        pollster::block_on(self.high_water_to_end(arena, Wait::Block))
    }

    /// `high_water` for async code and for the web.
    pub async fn high_water_async<T: Element>(&self, arena: &Arena<T>) -> Result<usize> {
        self.high_water_to_end(arena, Wait::Yield).await
    }

    async fn high_water_to_end<T: Element>(&self, arena: &Arena<T>, wait: Wait) -> Result<usize> {
        Ok(Snapshot::of_header(&self.context, &arena.storage, wait).await?.header(0)?.high_water as usize)
    }
}
