//! Reading a vector: by blocking, by polling or by awaiting.

use std::marker::PhantomData;

use crate::element::Element;
use crate::error::Result;
use crate::exec::{Snapshot, Wait};
use crate::gpu::Gpu;
use crate::vec::GpuVec;

/// A copy of a vector that is on its way to the host. See [`Gpu::start_read`].
#[must_use = "a readback does nothing but wait to be taken"]
pub struct Readback<T> {
    snapshot: Snapshot,
    element: PhantomData<fn() -> T>,
}

impl<T: Element> Readback<T> {
    /// The elements, if they have arrived. It never waits, so a frame loop can call it every frame.
    pub fn try_read(&mut self) -> Result<Option<Vec<T>>> {
        self.snapshot.has_arrived()?.then(|| self.snapshot.elements(0)).transpose()
    }
}

impl Gpu {
    /// Waits for the submitted work, and returns the vector's elements or the error that it carries.
    #[cfg(not(target_family = "wasm"))]
    pub fn read<T: Element>(&self, vector: &GpuVec<T>) -> Result<Vec<T>> {
        pollster::block_on(self.read_to_end(vector, Wait::Block))
    }

    /// `read` for async code and for the web.
    pub async fn read_async<T: Element>(&self, vector: &GpuVec<T>) -> Result<Vec<T>> {
        self.read_to_end(vector, Wait::Yield).await
    }

    /// Waits for the submitted work, and returns the vector's length or the error that it carries.
    #[cfg(not(target_family = "wasm"))]
    pub fn read_len<T: Element>(&self, vector: &GpuVec<T>) -> Result<usize> {
        pollster::block_on(Snapshot::of_header(&self.context, &vector.storage, Wait::Block))?.len(0)
    }

    /// `read_len` for async code and for the web.
    pub async fn read_len_async<T: Element>(&self, vector: &GpuVec<T>) -> Result<usize> {
        Snapshot::of_header(&self.context, &vector.storage, Wait::Yield).await?.len(0)
    }

    /// Starts to copy the vector as the work submitted so far leaves it. Later work may overwrite it freely.
    ///
    /// The length is not known yet, so the whole capacity is copied.
    pub fn start_read<T: Element>(&self, vector: &GpuVec<T>) -> Result<Readback<T>> {
        Ok(Readback {
            snapshot: Snapshot::start(&self.context, &[(&vector.storage, usize::MAX)])?,
            element: PhantomData,
        })
    }

    async fn read_to_end<T: Element>(&self, vector: &GpuVec<T>, wait: Wait) -> Result<Vec<T>> {
        Snapshot::of_whole(&self.context, [&vector.storage], wait).await?.elements(0)
    }
}
