//! Prefix scans.

use super::each::Each;
use super::operation::Room;
use crate::element::Element;
use crate::error::Result;
use crate::monoid::Monoid;
use crate::plan::Work;
use crate::recorder::Recorder;
use crate::vec::GpuVec;
use crate::wgsl::{Part, shader_file};

pub(super) const FLAT_FOLD: [Part; 2] = [shader_file!("ops/fold.wgsl"), shader_file!("ops/fold_flat.wgsl")];
pub(super) const INCLUSIVE: Part = Part::library("const EXCLUSIVE = false;");
pub(super) const EXCLUSIVE: Part = Part::library("const EXCLUSIVE = true;");

impl<T: Element> Each<'_, '_, T> {
    /// For each item, the combination of all items up to and including it.
    pub fn scan(self, monoid: Monoid<T>) -> Result<GpuVec<T>> {
        self.record_scan(INCLUSIVE, monoid, None)
    }

    /// [`scan`](Self::scan) into `output`. If that is the items' own vector, the scan is in place.
    ///
    /// ```
    /// # use wgpu_ragged::{Gpu, Monoid};
    /// # let gpu = pollster::block_on(Gpu::new())?;
    /// let values = gpu.upload(&[3i32, -1, 4, 1])?;
    /// gpu.run(|rec| rec.each(&values).scan_into(&values, Monoid::max()))?;
    /// assert_eq!(gpu.read(&values)?, [3, 3, 4, 4]);
    /// # Ok::<(), wgpu_ragged::Error>(())
    /// ```
    pub fn scan_into(self, output: &GpuVec<T>, monoid: Monoid<T>) -> Result<()> {
        self.record_scan(INCLUSIVE, monoid, Some(output)).map(drop)
    }

    /// For each item, the combination of all items before it.
    ///
    /// ```
    /// # use wgpu_ragged::{Gpu, Monoid};
    /// # let gpu = pollster::block_on(Gpu::new())?;
    /// let lengths = gpu.upload(&[3u32, 0, 2])?;
    /// let starts = gpu.run(|rec| rec.each(&lengths).exclusive_scan(Monoid::sum()))?;
    /// assert_eq!(gpu.read(&starts)?, [0, 3, 3]);
    /// # Ok::<(), wgpu_ragged::Error>(())
    /// ```
    pub fn exclusive_scan(self, monoid: Monoid<T>) -> Result<GpuVec<T>> {
        self.record_scan(EXCLUSIVE, monoid, None)
    }

    /// [`exclusive_scan`](Self::exclusive_scan) into `output`, which may be the items' own vector.
    pub fn exclusive_scan_into(self, output: &GpuVec<T>, monoid: Monoid<T>) -> Result<()> {
        self.record_scan(EXCLUSIVE, monoid, Some(output)).map(drop)
    }

    fn record_scan(self, kind: Part, monoid: Monoid<T>, output: Option<&GpuVec<T>>) -> Result<GpuVec<T>> {
        let each = self.with(FLAT_FOLD).with([kind, shader_file!("ops/scan.wgsl")]).with(monoid.over_items());
        each.operation::<T>("scan", Work::Scan)?.record_into(Room::Exact(0), output)
    }
}

impl Recorder<'_> {
    /// Short for `each(items).scan(monoid)`.
    #[track_caller]
    pub fn scan<T: Element>(&mut self, items: &GpuVec<T>, monoid: Monoid<T>) -> Result<GpuVec<T>> {
        self.each(items).scan(monoid)
    }
}
