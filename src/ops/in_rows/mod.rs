//! Operations on the items of a ragged vector, whose work is shared out evenly however long the rows are.

mod fold;
mod prepare;
mod ranges;
mod visit;

use super::each::{ByThread, Each, InRows};
use crate::element::Element;
use crate::error::Result;
use crate::exec::Items;
use crate::ragged::{Ragged, Rows};
use crate::recorder::Recorder;
use crate::vec::GpuVec;
use crate::wgsl::{Origin, Segments};

impl<'a> Recorder<'a> {
    /// Starts an operation over the values of all rows. In its snippets `x` is a value, `i` its index among the
    /// values, `row` its row, and `rank` its place in that row.
    ///
    /// Where the rows are ranges, results have packed rows.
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
        let values = &ragged.values().storage;
        let (origin, rows) = match ragged.rows() {
            Rows::Offsets(offsets) => (Origin::Vector, Ok((offsets.clone(), Items::Vector(values.clone())))),
            Rows::Ranges(ranges) => (Origin::Ranges, self.count_ranges(ragged, ranges.capacity())),
        };
        // The operation returns the error before it looks at the stand-ins.
        let stand_ins = || (GpuVec::from_storage(values.clone()), Items::Vector(values.clone()));
        let (offsets, items) = rows.clone().unwrap_or_else(|_| stand_ins());
        let mut each = Each::new(self, items, origin).within(&offsets);
        each.note(rows.map(drop));
        if origin == Origin::Ranges {
            each.bind_ranges(ragged.rows(), values);
        }
        each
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
