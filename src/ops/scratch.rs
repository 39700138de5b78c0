//! Arrays of its own size for each thread.

use std::borrow::Cow;

use super::each::Each;
use crate::element::Element;
use crate::size::Size;
use crate::wgsl::Scratch;

impl<T: Element, By> Each<'_, '_, T, By> {
    /// Gives each thread of a `map` or `for_each` an array of its own, all zero at the start: `name[j]`,
    /// `name_len()`, and `name_at(j)` and `name_set(j, value)`, which are guarded.
    ///
    /// ```
    /// # use wgpu_ragged::{Gpu, wgsl};
    /// # let gpu = pollster::block_on(Gpu::new())?;
    /// let limits = gpu.upload(&[10u32, 100, 10_000])?;
    /// let sieve = wgsl!(
    ///     "var primes = 0u;
    ///     for (var n = 2u; n < x; n++) {
    ///         if struck[n] == 0u {
    ///             primes++;
    ///             for (var multiple = n * n; multiple < x; multiple += n) { struck[multiple] = 1u; }
    ///         }
    ///     }
    ///     primes"
    /// );
    /// let primes = gpu.run(|rec| rec.each(&limits).scratch::<u32>("struck", wgsl!("x")).map::<u32>(sieve))?;
    /// assert_eq!(gpu.read(&primes)?, [4, 25, 1229]);
    /// # Ok::<(), wgpu_ragged::Error>(())
    /// ```
    pub fn scratch<U: Element>(self, name: impl Into<Cow<'static, str>>, len: impl Into<Size>) -> Self {
        self.add_scratch::<U>(name.into(), 1, [Size::Fixed(1), len.into()])
    }

    /// A [`scratch`](Self::scratch) array of rows: `name[row][column]`, `name_rows()` and `name_columns()`.
    pub fn scratch_2d<U: Element>(
        self,
        name: impl Into<Cow<'static, str>>,
        rows: impl Into<Size>,
        columns: impl Into<Size>,
    ) -> Self {
        self.add_scratch::<U>(name.into(), 2, [rows.into(), columns.into()])
    }

    /// Sets the least size of the storage in which large scratch arrays take turns.
    ///
    /// `Gpu::run` grows it as needed. Under `record` it must hold the largest items: [`Error::ScratchFull`](crate::Error::ScratchFull) says how much that is.
    pub fn scratch_bytes(mut self, bytes: usize) -> Self {
        self.draft.scratch.least_bytes = bytes as u64;
        self
    }

    fn add_scratch<U: Element>(mut self, name: Cow<'static, str>, dimensions: usize, shape: [Size; 2]) -> Self {
        self.check::<U>();
        self.draft.scratch.shapes.push(shape.each_ref().map(|size| if let Size::Fixed(len) = size { *len } else { 0 }));
        let sizes = shape.map(|size| if let Size::OfItem(snippet) = size { Some(snippet) } else { None });
        self.draft.kernel.scratch.push(Scratch { name, ty: U::TYPE, dimensions, sizes });
        self
    }
}
