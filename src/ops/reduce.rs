//! Reductions. Each gives a vector of one element, which later operations can take as an input.

use super::each::Each;
use super::operation::Room;
use super::scan::FLAT_FOLD;
use crate::element::{Element, Indexed, Number};
use crate::error::Result;
use crate::monoid::Monoid;
use crate::plan::Work;
use crate::recorder::Recorder;
use crate::vec::GpuVec;
use crate::wgsl::operators::Extreme;
use crate::wgsl::shader_file;

impl<T: Element> Each<'_, '_, T> {
    /// The combination of all items, in order. With no items it is the identity.
    pub fn reduce(self, monoid: Monoid<T>) -> Result<GpuVec<T>> {
        self.with(monoid.over_items()).record_reduce("reduce", None)
    }

    /// [`reduce`](Self::reduce) into `output`.
    pub fn reduce_into(self, output: &GpuVec<T>, monoid: Monoid<T>) -> Result<()> {
        self.with(monoid.over_items()).record_reduce("reduce", Some(output)).map(drop)
    }

    fn record_reduce<A: Element>(self, name: &'static str, output: Option<&GpuVec<A>>) -> Result<GpuVec<A>> {
        let each = self.with(FLAT_FOLD).with([shader_file!("ops/reduce.wgsl")]);
        each.operation::<A>(name, Work::Reduce)?.record_into(Room::One, output)
    }
}

impl<T: Number> Each<'_, '_, T>
where
    Indexed<T>: Element,
{
    /// The smallest item, and the first index that holds it. NaN is skipped.
    ///
    /// ```
    /// # use wgpu_ragged::Gpu;
    /// # let gpu = pollster::block_on(Gpu::new())?;
    /// let values = gpu.upload(&[f32::NAN, 2.0, -1.0, -1.0])?;
    /// let smallest = gpu.read(&gpu.run(|rec| rec.each(&values).argmin())?)?[0];
    /// assert_eq!((smallest.value, smallest.index), (-1.0, 2));
    /// # Ok::<(), wgpu_ragged::Error>(())
    /// ```
    pub fn argmin(self) -> Result<GpuVec<Indexed<T>>> {
        self.seeking(Extreme::Smallest).record_reduce("argmin", None)
    }

    /// [`argmin`](Self::argmin) into `output`.
    pub fn argmin_into(self, output: &GpuVec<Indexed<T>>) -> Result<()> {
        self.seeking(Extreme::Smallest).record_reduce("argmin", Some(output)).map(drop)
    }

    /// The largest item, and the first index that holds it. NaN is skipped.
    pub fn argmax(self) -> Result<GpuVec<Indexed<T>>> {
        self.seeking(Extreme::Largest).record_reduce("argmax", None)
    }

    /// [`argmax`](Self::argmax) into `output`.
    pub fn argmax_into(self, output: &GpuVec<Indexed<T>>) -> Result<()> {
        self.seeking(Extreme::Largest).record_reduce("argmax", Some(output)).map(drop)
    }

    fn seeking(self, end: Extreme) -> Self {
        self.with(end.position(T::TYPE.components()))
    }
}

impl Recorder<'_> {
    /// Short for `each(items).reduce(monoid)`.
    #[track_caller]
    pub fn reduce<T: Element>(&mut self, items: &GpuVec<T>, monoid: Monoid<T>) -> Result<GpuVec<T>> {
        self.each(items).reduce(monoid)
    }
}
