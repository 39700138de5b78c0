//! Operations on the items of a ragged vector, whose work is shared out evenly however long the rows are.

mod fold;
mod prepare;
mod visit;

use std::panic::Location;

use super::each::{ByThread, Each, InRows};
use crate::element::Element;
use crate::error::Result;
use crate::exec::{Items, Spare};
use crate::ragged::{Ragged, Rows};
use crate::recorder::Recorder;
use crate::vec::GpuVec;
use crate::wgsl::{Origin, Segments, Snippet};

const PACKING: &str = "the packing of ranges";

impl<'a> Recorder<'a> {
    /// Starts an operation over the values of all rows. In its snippets `x` is a value, `i` its index among the
    /// values, `row` its row, and `rank` its place in that row.
    ///
    /// Rows that are ranges are packed first, and results have the packed rows.
    ///
    /// ```
    /// # use wgpu_ragged::{Gpu, Monoid, wgsl};
    /// # let gpu = pollster::block_on(Gpu::new())?;
    /// let lists = gpu.upload_rows(&[vec![1.0f32, 3.0], vec![], vec![5.0]])?;
    /// let shares = gpu.run(|rec| {
    ///     let sums = rec.in_rows(&lists).reduce(Monoid::sum())?;
    ///     rec.in_rows(&lists).input("sums", &sums).map::<f32>(wgsl!("x / sums[row]"))
    /// })?;
    /// assert_eq!(gpu.read_rows(&shares)?, [vec![0.25, 0.75], vec![], vec![1.0]]);
    /// # Ok::<(), wgpu_ragged::Error>(())
    /// ```
    #[track_caller]
    pub fn in_rows<'r, T: Element>(&'r mut self, ragged: &Ragged<T>) -> Each<'r, 'a, T, InRows> {
        let (offsets, values, packing) = match self.packed(ragged, Spare::Packed) {
            Ok((offsets, values)) => (offsets, values, Ok(())),
            // The operation returns the error before it looks at them.
            Err(error) => (GpuVec::from_storage(ragged.values().storage.clone()), ragged.values().clone(), Err(error)),
        };
        let mut each = Each::new(self, Items::Vector(values.storage), Origin::Vector).within(&offsets);
        each.note(packing);
        if let Rows::Ranges(_) = ragged.rows() {
            each.draft.unpacked = Some(ragged.values().storage.clone());
            each.segments().ranges = Some(each.draft.bind_rows(ragged.rows()));
        }
        each
    }

    /// The offsets and the values. Ranges are packed into spare vectors, which no result may hold.
    #[track_caller]
    pub(super) fn packed<T: Element>(&mut self, ragged: &Ragged<T>, role: Spare) -> Result<(GpuVec<u32>, GpuVec<T>)> {
        let ranges = match ragged.rows() {
            Rows::Offsets(offsets) => return Ok((offsets.clone(), ragged.values().clone())),
            Rows::Ranges(ranges) => ranges,
        };
        let offsets = self.spare(Spare::PackedOffsets, ranges.capacity() + 1)?;
        let values = self.spare(role, ragged.values().capacity())?;
        self.pack(PACKING, ragged, Some((&offsets, &values))).map(|_| (offsets, values))
    }

    /// Offsets that a result may hold: these, or a copy if they are spare.
    pub(super) fn lasting(
        &mut self,
        offsets: GpuVec<u32>,
        location: &'static Location<'static>,
    ) -> Result<GpuVec<u32>> {
        if !self.is_spare(&offsets.storage) {
            return Ok(offsets);
        }
        let mut each = self.each(&offsets).step_of(PACKING);
        each.draft.location = location;
        each.map(Snippet::new("to_offsets", "x"))
    }
}

impl<'r, 'a, T: Element> Each<'r, 'a, T, ByThread> {
    /// Nothing may have been named yet.
    pub(super) fn within(mut self, offsets: &GpuVec<u32>) -> Each<'r, 'a, T, InRows> {
        self.draft.bind_rows(&Rows::Offsets(offsets.clone()));
        self.draft.kernel.segments = Some(Segments::default());
        self.recast()
    }
}

impl<T> Each<'_, '_, T, InRows> {
    fn segments(&mut self) -> &mut Segments {
        self.draft.kernel.segments.get_or_insert_default()
    }

    fn offsets(&self) -> GpuVec<u32> {
        GpuVec::from_storage(self.draft.named[0].clone())
    }

    /// Offsets for a result in the same rows.
    fn lasting_offsets(&mut self) -> Result<GpuVec<u32>> {
        self.draft.mistake.take().map_or(Ok(()), Err)?;
        self.recorder.lasting(self.offsets(), self.draft.location)
    }
}
