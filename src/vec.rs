//! Vectors on the GPU, and the ways to make one.

use std::fmt;
use std::marker::PhantomData;
use std::ops::Range;
use std::sync::Arc;

use crate::element::{Element, layout};
use crate::error::{Error, Result};
use crate::exec::{Contents, Context, Role, Storage};
use crate::gpu::Gpu;

/// Elements on the GPU, with a length that is on the GPU too. The host knows only the capacity.
///
/// A clone is another handle to the same vector. If the operation that wrote it failed, the vector
/// holds that error instead of a length, and passes it on to everything computed from it.
#[derive(Clone)]
pub struct GpuVec<T> {
    pub(crate) storage: Arc<Storage>,
    element: PhantomData<fn() -> T>,
}

impl<T: Element> GpuVec<T> {
    pub(crate) fn new(context: &Context, storage: impl FnOnce(u32) -> Result<Storage>) -> Result<Self> {
        let element_bytes = layout::checked::<T>(context.target.features)?.bytes() as u32;
        Ok(Self { storage: Arc::new(storage(element_bytes)?), element: PhantomData })
    }

    fn to_be_filled(context: &Context, len: usize, contents: Contents) -> Result<Self> {
        Self::new(context, |element_bytes| {
            let mut storage = Storage::allocate(context, element_bytes, len as u64, contents)?;
            storage.starts_full = true;
            Ok(storage)
        })
    }

    /// The same vector, as elements of another type of the same size.
    pub(crate) fn cast<U>(&self) -> GpuVec<U> {
        debug_assert_eq!(size_of::<T>(), size_of::<U>());
        GpuVec { storage: self.storage.clone(), element: PhantomData }
    }

    pub(crate) fn from_storage(storage: Arc<Storage>) -> Self {
        Self { storage, element: PhantomData }
    }

    pub(crate) fn read_as(&self, name: &'static str) -> Role<'_> {
        Role { name, storage: &self.storage, writes: false }
    }

    pub(crate) fn written_as(&self, name: &'static str) -> Role<'_> {
        Role { writes: true, ..self.read_as(name) }
    }

    /// The most elements that it has room for now.
    pub fn capacity(&self) -> usize {
        self.storage.capacity() as usize
    }

    /// The buffer that holds the elements now. A vector that grows gets a new one.
    pub fn buffer(&self) -> wgpu::Buffer {
        self.storage.share()
    }
}

impl<T> fmt::Debug for GpuVec<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "GpuVec<{}>(capacity {})", std::any::type_name::<T>(), self.storage.capacity())
    }
}

impl Gpu {
    /// Copies `values` into a new vector.
    pub fn upload<T: Element>(&self, values: &[T]) -> Result<GpuVec<T>> {
        let vector = GpuVec::to_be_filled(&self.context, values.len(), Contents::Any)?;
        self.write(&vector, values)?;
        Ok(vector)
    }

    /// An empty vector with room for `capacity` elements, for the `_into` forms to fill.
    pub fn with_capacity<T: Element>(&self, capacity: usize) -> Result<GpuVec<T>> {
        let allocate = |element_bytes| Storage::allocate(&self.context, element_bytes, capacity as u64, Contents::Any);
        let vector = GpuVec::new(&self.context, allocate)?;
        vector.storage.set_len(&self.context, 0);
        Ok(vector)
    }

    /// A vector of `len` zeros.
    pub fn zeros<T: Element>(&self, len: usize) -> Result<GpuVec<T>> {
        let vector = GpuVec::to_be_filled(&self.context, len, Contents::Zeros)?;
        vector.storage.set_len(&self.context, vector.storage.capacity());
        Ok(vector)
    }

    /// Uses a buffer of the caller's, whose first `len` elements are valid, without a copy.
    ///
    /// It needs `STORAGE` usage, `COPY_SRC` to be read and `COPY_DST` to be written. It never grows.
    pub fn wrap<T: Element>(&self, buffer: &wgpu::Buffer, len: usize) -> Result<GpuVec<T>> {
        GpuVec::new(&self.context, |element_bytes| {
            let room =
                (buffer.size() / 4 * 4 / u64::from(element_bytes)).min(self.context.max_elements(element_bytes).into());
            Storage::wrap(&self.context, element_bytes, buffer, 0..room.max(len as u64), len as u64)
        })
    }

    /// Like [`wrap`](Self::wrap), for the elements in a range of the buffer, which are all valid. Nothing outside it is
    /// written. It can start at any element, but one of `f16` starts and ends on a multiple of four bytes.
    ///
    /// ```
    /// # use wgpu_ragged::{Gpu, Monoid};
    /// # let gpu = pollster::block_on(Gpu::new())?;
    /// let whole = gpu.upload(&[1u32; 6])?;
    /// let middle = gpu.wrap_range::<u32>(&whole.buffer(), 1..4)?;
    /// gpu.run(|rec| rec.each(&middle).scan_into(&middle, Monoid::sum()))?;
    /// assert_eq!(gpu.read(&whole)?, [1, 1, 2, 3, 1, 1]);
    /// # Ok::<(), wgpu_ragged::Error>(())
    /// ```
    pub fn wrap_range<T: Element>(&self, buffer: &wgpu::Buffer, elements: Range<usize>) -> Result<GpuVec<T>> {
        let splits_word = |bound: usize| !bound.wrapping_mul(size_of::<T>()).is_multiple_of(4);
        if elements.start > elements.end {
            return Err(Error::BadRange { elements, reason: "it ends before it starts" });
        } else if splits_word(elements.start) || splits_word(elements.end) {
            return Err(Error::BadRange { elements, reason: "it must start and end on a multiple of four bytes" });
        } else if elements.is_empty() {
            // A binding cannot be empty, and the caller's neighbouring element is not ours to show.
            let own = self.with_capacity::<T>(0)?.buffer();
            return GpuVec::new(&self.context, |element_bytes| {
                Storage::wrap(&self.context, element_bytes, &own, 0..0, 0)
            });
        }
        let (range, len) = (elements.start as u64..elements.end as u64, elements.len() as u64);
        GpuVec::new(&self.context, |element_bytes| Storage::wrap(&self.context, element_bytes, buffer, range, len))
    }

    /// Gives a vector or an arena room for at least `capacity` elements, and keeps those that it has.
    ///
    /// Call it between frames: if the vector has to grow, commands that use it and are not yet submitted fail with
    /// [`Error::Replaced`](crate::Error::Replaced).
    pub fn reserve<T: Element>(&self, vector: &GpuVec<T>, capacity: usize) -> Result<()> {
        vector.storage.check_device(&self.context)?;
        self.before_holding(vector, capacity);
        vector.storage.grow(&self.context, capacity as u64)
    }

    /// Replaces a vector's elements and length, and grows it if they need more room.
    ///
    /// Like `wgpu::Queue::write_buffer`, this takes effect before all commands that are not yet submitted.
    /// If the vector has to grow, those of them that use it fail with [`Error::Replaced`](crate::Error::Replaced).
    pub fn write<T: Element>(&self, vector: &GpuVec<T>, values: &[T]) -> Result<()> {
        self.before_holding(vector, values.len());
        vector.storage.write(&self.context, bytemuck::cast_slice(values))
    }

    /// Working vectors are kept by capacity, so each growth would leave a set of them behind.
    fn before_holding<T: Element>(&self, vector: &GpuVec<T>, elements: usize) {
        if elements > vector.capacity() {
            self.context.working_vectors.clear();
        }
    }
}
