//! The small passes that come before an operation in rows: they check the rows, and note where those lie.

use std::sync::Arc;

use crate::element::Element;
use crate::error::Result;
use crate::exec::{Items, Sizing, Spare, Storage};
use crate::ops::each::{Each, InRows};
use crate::ops::operation::Room;
use crate::plan::{HINT_SPACING, OCTET, Work};
use crate::vec::GpuVec;
use crate::wgsl;
use crate::wgsl::{Access, Origin, Part, Snippet, shader_file};

const CHECK: Part = shader_file!("in_rows/check.wgsl");

impl<'a, T: Element> Each<'_, 'a, T, InRows> {
    pub(super) fn source(&self) -> Arc<Storage> {
        self.draft.items.storage().expect("items in rows come from a vector").clone()
    }

    /// Starts a pass over a range whose length follows a vector's capacity. It can see the offsets, and how many
    /// items there are.
    fn pass(&mut self, sized_by: Arc<Storage>, len: impl Sizing) -> Each<'_, 'a, u32> {
        let (offsets, items) = (self.offsets(), GpuVec::<u32>::from_storage(self.source()));
        let mut pass: Each<u32> = Each::new(self.recorder, Items::SizedBy(sized_by, Arc::new(len)), Origin::Range);
        (pass.draft.location, pass.draft.step_of) = (self.draft.location, self.draft.step_of);
        pass.within(&offsets).bind("items".into(), &items, Access::Length).recast()
    }

    /// A [`pass`](Self::pass) that searches or checks the rows.
    pub(in crate::ops) fn probing(&mut self, sized_by: Arc<Storage>, len: impl Sizing) -> Each<'_, 'a, u32> {
        let mut pass = self.pass(sized_by, len);
        pass.draft.kernel.segments.get_or_insert_default().waits_long = true;
        pass
    }

    /// Lets snippets find their item's row, if they ask for it. `next` is one that is yet to be added.
    /// With `checks`, the rows are checked too.
    pub(super) fn locating(mut self, name: &'static str, next: Option<&Snippet>, checks: bool) -> Result<Self> {
        self.draft.mistake.take().map_or(Ok(()), Err)?;
        // Offsets that were made from lengths a moment ago are good.
        let checks = checks && self.draft.kernel.origin != Origin::Count && !self.segments().from_ranges;
        let locates = self.draft.kernel.locates(next);
        if !locates && !checks {
            return Ok(self);
        }
        let count = move |items: u32| if locates { items / HINT_SPACING + 2 } else { 0 };
        let hints = self.recorder.spare::<u32>(Spare::Hints, count(self.source().capacity()) as usize)?;
        let offsets = self.offsets().storage;
        let longer_job = move |items| count(items).max(if checks { offsets.capacity().div_ceil(OCTET) } else { 0 });
        let parts = [
            Part::library(if locates { "const LOCATES = true;" } else { "const LOCATES = false;" }),
            Part::library(if checks { "const CHECKS = true;" } else { "const CHECKS = false;" }),
            Part::library("fn note_starts(word: u32, bits: u32) {}"),
            CHECK,
            shader_file!("in_rows/hints.wgsl"),
        ];
        let pass = self.probing(self.source(), longer_job).with(parts);
        pass.operation::<u32>(name, Work::ForEach)?.record_into(Room::Moved, Some(&hints))?;
        let ranges = self.segments().from_ranges.then_some(shader_file!("in_rows/ranges.wgsl"));
        Ok(match locates {
            true => self
                .bind("hints".into(), &hints, Access::Hidden)
                .with([shader_file!("in_rows/locate.wgsl")])
                .with(ranges),
            false => self.bind("hints".into(), &hints, Access::Length),
        })
    }

    /// Checks the rows, and names `heads`, which has a bit for each offset.
    pub(super) fn with_heads(mut self, name: &'static str, access: Access) -> Result<Self> {
        let words = |items: u32| items / 32 + 1;
        let heads = self.recorder.spare::<u32>(Spare::Heads, words(self.source().capacity()) as usize)?;
        self.pass(self.source(), words).map_into(&heads, wgsl!("0u"))?;
        let note_starts = Part::library("fn note_starts(word: u32, bits: u32) { atomicOr(&noted[word], bits); }");
        let pass = self.probing(self.offsets().storage, |offsets| offsets.div_ceil(OCTET));
        let pass = pass.bind("noted".into(), &heads, Access::HiddenAtomic).with([note_starts, CHECK]);
        pass.visiting(name, Part::library("fn body(group: u32, index: u32) { check_octet(group); }"))?;
        Ok(self.bind("heads".into(), &heads, access))
    }
}
