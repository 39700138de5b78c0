//! Rows that are ranges. Their items are counted as if packed, and then read where they lie, or from a packed copy.

use std::panic::Location;
use std::sync::Arc;

use crate::element::Element;
use crate::error::Result;
use crate::exec::{Items, Spare, Storage};
use crate::ops::each::{Each, InRows};
use crate::ops::operation::Room;
use crate::plan::Work;
use crate::ragged::{Ragged, Rows};
use crate::recorder::Recorder;
use crate::vec::GpuVec;
use crate::wgsl::{Access, Named, Origin, Snippet, shader_file};

const PACKING: &str = "the packing of ranges";

impl Recorder<'_> {
    /// The packed offsets and the number of items, both in spare vectors.
    #[track_caller]
    pub(super) fn count_ranges<T: Element>(&mut self, ragged: &Ragged<T>, rows: usize) -> Result<(GpuVec<u32>, Items)> {
        let offsets = self.spare(Spare::PackedOffsets, rows + 1)?;
        let lengths = self.rows(ragged).step_of(PACKING).capacity(ragged.values().capacity());
        Ok((offsets.clone(), lengths.expand_into(&offsets)?.draft.items))
    }

    /// The offsets and the values. Ranges are packed into spare vectors, which no result may hold.
    #[track_caller]
    pub(in crate::ops) fn packed<T: Element>(
        &mut self,
        ragged: &Ragged<T>,
        role: Spare,
    ) -> Result<(GpuVec<u32>, GpuVec<T>)> {
        let mut each = self.in_rows(ragged);
        each.pack_ranges(role).map(|()| (each.offsets(), GpuVec::from_storage(each.source())))
    }

    /// Offsets that a result may hold: these, or a copy if they are spare.
    pub(in crate::ops) fn lasting(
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

impl<T: Element> Each<'_, '_, T, InRows> {
    /// Follows `within`, for items that `count_ranges` counted.
    pub(super) fn bind_ranges(&mut self, ranges: &Rows, values: &Arc<Storage>) {
        self.draft.bind_rows(ranges);
        self.draft.unpacked = Some(values.clone());
        self.segments().from_ranges = true;
    }

    /// Lets the kernel read the items where they lie.
    pub(super) fn through_ranges(mut self) -> Self {
        if let Some(values) = self.draft.unpacked.clone() {
            let (name, ty) = ("values_of_ranges".into(), self.draft.kernel.source);
            self.draft.add_named(Named { name, ty, access: Access::Hidden, rows: None, height: None }, &values);
        }
        self
    }

    /// Gives the kernel a packed copy to read, which leaves its snippets free to write to the values.
    pub(super) fn pack_ranges(&mut self, role: Spare) -> Result<()> {
        self.draft.mistake.take().map_or(Ok(()), Err)?;
        let Some(values) = self.draft.unpacked.clone() else { return Ok(()) };
        let (offsets, ty) = (self.offsets(), self.draft.kernel.source);
        let packed = self.recorder.spare_storage(role, values.element_bytes, values.capacity() as usize)?;
        let counted = std::mem::replace(&mut self.draft.items, Items::Vector(packed.clone()));
        self.draft.kernel.origin = Origin::Vector;

        let mut copy = Each::<u32>::new(self.recorder, counted, Origin::Ranges).within(&offsets);
        (copy.draft.location, copy.draft.kernel.source) = (self.draft.location, ty);
        copy.bind_ranges(&Rows::Ranges(GpuVec::from_storage(self.draft.named[1].clone())), &values);
        let copy = copy.step_of(PACKING).through_ranges().locating(PACKING, None, false)?;
        let mut operation = copy.with([shader_file!("ops/map.wgsl")]).operation::<u32>(PACKING, Work::Map)?;
        operation.add_output("output", ty, Room::Exact(0), &packed, None)?;
        operation.record()
    }
}
