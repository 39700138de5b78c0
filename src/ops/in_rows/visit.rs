//! Map, for-each, filter and emit over items in rows. They are the flat kernels, whose snippets look their row up.

use std::panic::Location;

use crate::arena::Arena;
use crate::element::Element;
use crate::error::{Result, Stage};
use crate::exec::{Spare, check_apart, named_roles};
use crate::ops::each::{Each, InRows};
use crate::ops::emit::ALL_OFFSETS;
use crate::ops::operation::{Operation, Room, Target};
use crate::plan::Work;
use crate::ragged::Ragged;
use crate::vec::GpuVec;
use crate::wgsl::{Access, Part, Snippet, shader_file};
use crate::{include_wgsl, wgsl};

impl<'r, 'a, T: Element> Each<'r, 'a, T, InRows> {
    /// One value for each item, in the same rows.
    pub fn map<U: Element>(mut self, map: Snippet) -> Result<Ragged<U>> {
        let offsets = self.lasting_offsets()?;
        Ok(Ragged::from_offsets(&offsets, &self.flat("map", &map)?.map(map)?))
    }

    /// [`map`](Self::map) into `values`, which may be the items' own vector.
    pub fn map_into<U: Element>(mut self, values: &GpuVec<U>, map: Snippet) -> Result<Ragged<U>> {
        let offsets = self.lasting_offsets()?;
        self.flat("map", &map)?.map_into(values, map).map(|()| Ragged::from_offsets(&offsets, values))
    }

    /// Runs `body` once for each item, for what it does to the named outputs.
    pub fn for_each(self, body: Snippet) -> Result<()> {
        self.flat("for_each", &body)?.for_each(body)
    }

    /// Every value that `body` emits, packed in order, without rows.
    pub fn emit<U: Element>(self, body: Snippet) -> Result<GpuVec<U>> {
        self.flat("emit", &body)?.emit(body)
    }

    /// [`emit`](Self::emit) into `output`.
    pub fn emit_into<U: Element>(self, output: &GpuVec<U>, body: Snippet) -> Result<()> {
        self.flat("emit", &body)?.emit_into(output, body)
    }

    /// Adds every value that `body` emits to the arena, in no particular order.
    pub fn append<U: Element>(self, arena: &Arena<U>, body: Snippet) -> Result<()> {
        self.flat("append", &body)?.append(arena, body)
    }

    /// For each row, a row of the values that its items emit.
    pub fn emit_rows<U: Element>(self, body: Snippet) -> Result<Ragged<U>> {
        self.emit_in_rows(body, None)
    }

    /// [`emit_rows`](Self::emit_rows) into `offsets` and `values`.
    pub fn emit_rows_into<U: Element>(
        self,
        offsets: &GpuVec<u32>,
        values: &GpuVec<U>,
        body: Snippet,
    ) -> Result<Ragged<U>> {
        self.emit_in_rows(body, Some((offsets, values)))
    }

    /// For each row, a row of its items for which `predicate` is true.
    ///
    /// ```
    /// # use wgpu_ragged::{Gpu, wgsl};
    /// # let gpu = pollster::block_on(Gpu::new())?;
    /// let lists = gpu.upload_rows(&[vec![1u32, 0, 2], vec![0], vec![5, 2]])?;
    /// let larger = gpu.run(|rec| rec.in_rows(&lists).filter(wgsl!("x > row")))?;
    /// assert_eq!(gpu.read_rows(&larger)?, [vec![1, 2], vec![], vec![5]]);
    /// # Ok::<(), wgpu_ragged::Error>(())
    /// ```
    pub fn filter(self, predicate: Snippet) -> Result<Ragged<T>> {
        self.filter_in_rows(predicate, None)
    }

    /// [`filter`](Self::filter) into `offsets` and `values`.
    pub fn filter_into(self, offsets: &GpuVec<u32>, values: &GpuVec<T>, predicate: Snippet) -> Result<Ragged<T>> {
        self.filter_in_rows(predicate, Some((offsets, values)))
    }

    fn flat(self, name: &'static str, snippet: &Snippet) -> Result<Each<'r, 'a, T>> {
        self.packed(name, snippet, true).map(Each::recast)
    }

    fn packed(mut self, name: &'static str, snippet: &Snippet, checks: bool) -> Result<Self> {
        self.pack_ranges(Spare::Packed)?;
        self.segments().visits_outside = true;
        self.locating(name, Some(snippet), checks)
    }

    fn regrouping<U: Element>(&mut self, name: &'static str, target: Target<U>) -> Result<Regrouping> {
        if let Some((offsets, values)) = target {
            let named = named_roles(&self.draft.kernel, &self.draft.named).filter(|role| role.writes);
            let roles = [offsets.written_as("offsets"), values.written_as("values")].into_iter().chain(named);
            check_apart(Stage { operation: name, location: self.draft.location }, roles)?;
        }
        let places = self.recorder.spare(Spare::Places, self.draft.items.capacity() as usize + 1)?;
        Ok(Regrouping { name, offsets: self.offsets(), places, location: self.draft.location })
    }

    fn emit_in_rows<U: Element>(mut self, body: Snippet, target: Target<U>) -> Result<Ragged<U>> {
        let (regrouping, hooks) = (self.regrouping("emit_rows", target)?, shader_file!("ops/emit_offsets.wgsl"));
        let each = self.packed("emit_rows", &body, false)?;
        // The two outputs take a binding each. The heads only save time, so they do without if none is left.
        let has_spare_binding = each.recorder.gpu.context.has_storage_buffers(each.draft.kernel.storage_buffers() + 3);
        let (heads, wanted) = match has_spare_binding {
            true => (Access::Hidden, shader_file!("ops/emit_rows.wgsl")),
            false => (Access::Length, ALL_OFFSETS),
        };
        // Items that fill a binding leave no room for a last offset.
        let parts = [Part::library("const LAST_OFFSETS = 0u;"), wanted];
        let each: Each<T> = each.with_heads("emit_rows", heads)?.with(parts).recast();
        let mut operation = each.emission("emit_rows", Work::Emit, Part::body(body), hooks)?;
        let values = operation.output("output", Room::Unknown, target.map(|(_, values)| values))?;
        operation.output("offsets", Room::Exact(0), Some(&regrouping.places))?;
        regrouping.record(operation, wgsl!("select(values_len(), places_at(x), x < places_len())"), &values, target)
    }

    fn filter_in_rows(mut self, predicate: Snippet, target: Target<T>) -> Result<Ragged<T>> {
        let (regrouping, hooks) = (self.regrouping("filter", target)?, shader_file!("ops/filter_rows.wgsl"));
        let mut operation = self.flat("filter", &predicate)?.testing(predicate).selection("filter", hooks)?;
        let values = operation.output("output", Room::AtMostItems, target.map(|(_, values)| values))?;
        operation.output("places", Room::Moved, Some(&regrouping.places))?;
        regrouping.record(operation, include_wgsl!("../../../shaders/snippets/moved_offset.wgsl"), &values, target)
    }
}

/// Moves the items' offsets to the outputs, by the place of each item's first output.
struct Regrouping {
    name: &'static str,
    offsets: GpuVec<u32>,
    places: GpuVec<u32>,
    location: &'static Location<'static>,
}

impl Regrouping {
    fn record<U: Element>(
        self,
        operation: Operation,
        moved: Snippet,
        values: &GpuVec<U>,
        target: Target<U>,
    ) -> Result<Ragged<U>> {
        let mut each = operation
            .record_and_go_on()?
            .each(&self.offsets)
            .step_of(self.name)
            .input("places", &self.places)
            .input("values", values);
        each.draft.location = self.location;
        Ok(Ragged::from_offsets(&each.record_map(moved, target.map(|(offsets, _)| offsets))?, values))
    }
}
