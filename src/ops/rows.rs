//! Making a `Ragged` on the GPU, and going over its rows.

use std::sync::Arc;

use super::each::{Each, InRows};
use super::operation::{Operation, Room, Target};
use super::scan::FLAT_FOLD;
use crate::element::Element;
use crate::error::{Result, Stage};
use crate::exec::{Items, Role, Spare, check_apart};
use crate::plan::Work;
use crate::ragged::{Ragged, Rows};
use crate::recorder::Recorder;
use crate::vec::GpuVec;
use crate::wgsl;
use crate::wgsl::{Access, Origin, Part, Snippet, shader_file};

impl<'a> Recorder<'a> {
    /// Starts an operation over the rows, in which `x` is a row's length and `i` its index.
    ///
    /// To reach the values, name the `Ragged` as an input or an output too.
    #[track_caller]
    pub fn rows<'r, T: Element>(&'r mut self, ragged: &Ragged<T>) -> Each<'r, 'a, u32> {
        let items = match ragged.rows() {
            Rows::Offsets(offsets) => Items::SizedBy(offsets.storage.clone(), Arc::new(|len| len.saturating_sub(1))),
            Rows::Ranges(ranges) => Items::SizedBy(ranges.storage.clone(), Arc::new(|len| len)),
        };
        let mut each: Each<u32> = Each::new(self, items, Origin::Rows);
        each.draft.bind_rows(ragged.rows());
        each.bind("values".into(), ragged.values(), Access::Length)
    }

    /// The same rows as a start and a length each. The values are shared.
    #[track_caller]
    pub fn to_ranges<T: Element>(&mut self, ragged: &Ragged<T>) -> Result<Ragged<T>> {
        self.record_ranges(ragged, None)
    }

    /// [`to_ranges`](Self::to_ranges), with the rows in `ranges`.
    #[track_caller]
    pub fn to_ranges_into<T: Element>(&mut self, ranges: &GpuVec<[u32; 2]>, ragged: &Ragged<T>) -> Result<Ragged<T>> {
        self.record_ranges(ragged, Some(ranges))
    }

    #[track_caller]
    fn record_ranges<T: Element>(
        &mut self,
        ragged: &Ragged<T>,
        ranges: Option<&GpuVec<[u32; 2]>>,
    ) -> Result<Ragged<T>> {
        let range = Snippet::new("to_ranges", "vec2(rows_start(i), x)");
        let ranges = self.rows(ragged).step_of("to_ranges").input("rows", ragged).record_map(range, ranges)?;
        Ok(Ragged::from_ranges(&ranges, ragged.values()))
    }

    /// The same rows as offsets from zero, into a packed copy of the values.
    #[track_caller]
    pub fn to_offsets<T: Element>(&mut self, ragged: &Ragged<T>) -> Result<Ragged<T>> {
        self.pack("to_offsets", ragged, None)
    }

    /// [`to_offsets`](Self::to_offsets) into `offsets` and `values`.
    #[track_caller]
    pub fn to_offsets_into<T: Element>(
        &mut self,
        offsets: &GpuVec<u32>,
        values: &GpuVec<T>,
        ragged: &Ragged<T>,
    ) -> Result<Ragged<T>> {
        self.pack("to_offsets", ragged, Some((offsets, values)))
    }

    #[track_caller]
    fn pack<T: Element>(&mut self, name: &'static str, ragged: &Ragged<T>, target: Target<T>) -> Result<Ragged<T>> {
        if let Some((offsets, values)) = target {
            let roles = [
                offsets.written_as("offsets"),
                values.written_as("values"),
                ragged.values().read_as("source values"),
                Role { name: "source rows", storage: ragged.rows().storage(), writes: false },
            ];
            check_apart(Stage::here(name), roles.into_iter())?;
        }
        let (offsets, values) = target.unzip();
        let room = values.unwrap_or(ragged.values()).capacity();
        let items = self.rows(ragged).step_of(name).capacity(room).expanded(offsets)?.input("ragged", ragged);
        let value = Snippet::new("to_offsets", "ragged[row][rank]");
        match values {
            Some(values) => items.map_into(values, value),
            None => items.map(value),
        }
    }

    /// A packed copy of the rows with these indices, which may come in any order and repeat. One that is past the
    /// last row is an error.
    ///
    /// ```
    /// # use wgpu_ragged::Gpu;
    /// # let gpu = pollster::block_on(Gpu::new())?;
    /// let (lists, wanted) = (gpu.upload_rows(&[vec![1u32, 2], vec![], vec![3]])?, gpu.upload(&[2u32, 0, 2])?);
    /// let taken = gpu.run(|rec| rec.take_rows(&lists, &wanted))?;
    /// assert_eq!(gpu.read_rows(&taken)?, [vec![3], vec![1, 2], vec![3]]);
    /// # Ok::<(), wgpu_ragged::Error>(())
    /// ```
    #[track_caller]
    pub fn take_rows<T: Element>(&mut self, ragged: &Ragged<T>, indices: &GpuVec<u32>) -> Result<Ragged<T>> {
        self.pack_chosen("take_rows", ragged, indices, None)
    }

    /// [`take_rows`](Self::take_rows) into `offsets` and `values`, which can have room for rows that repeat.
    #[track_caller]
    pub fn take_rows_into<T: Element>(
        &mut self,
        offsets: &GpuVec<u32>,
        values: &GpuVec<T>,
        ragged: &Ragged<T>,
        indices: &GpuVec<u32>,
    ) -> Result<Ragged<T>> {
        self.pack_chosen("take_rows", ragged, indices, Some((offsets, values)))
    }

    #[track_caller]
    fn pack_chosen<T: Element>(
        &mut self,
        name: &'static str,
        ragged: &Ragged<T>,
        indices: &GpuVec<u32>,
        target: Target<T>,
    ) -> Result<Ragged<T>> {
        let ranges = self.spare(Spare::Ranges, indices.capacity())?;
        let each = self.each(indices).step_of(name).input("rows", ragged).with([shader_file!("ops/indices.wgsl")]);
        each.map_into(&ranges, wgsl!("is_inside(x, rows_rows(), i); vec2(rows_start(x), rows_len(x))"))?;
        self.pack(name, &Ragged::from_ranges(&ranges, ragged.values()), target)
    }

    /// A packed copy of the rows for which `predicate` is true. In it, `x` is a row's length and `i` its index.
    ///
    /// For a test that needs more, give [`take_rows`](Self::take_rows) the result of a `filter` of indices.
    #[track_caller]
    pub fn filter_rows<T: Element>(&mut self, ragged: &Ragged<T>, predicate: Snippet) -> Result<Ragged<T>> {
        self.pack_wanted(ragged, predicate, None)
    }

    /// [`filter_rows`](Self::filter_rows) into `offsets` and `values`.
    #[track_caller]
    pub fn filter_rows_into<T: Element>(
        &mut self,
        offsets: &GpuVec<u32>,
        values: &GpuVec<T>,
        ragged: &Ragged<T>,
        predicate: Snippet,
    ) -> Result<Ragged<T>> {
        self.pack_wanted(ragged, predicate, Some((offsets, values)))
    }

    #[track_caller]
    fn pack_wanted<T: Element>(
        &mut self,
        ragged: &Ragged<T>,
        predicate: Snippet,
        target: Target<T>,
    ) -> Result<Ragged<T>> {
        let most_rows = self.rows(ragged).draft.items.capacity() as usize;
        let indices = self.spare::<u32>(Spare::Indices, most_rows)?;
        let flagged = self
            .rows(ragged)
            .with([Part::Function { signature: "fn is_wanted($x: u32, $i: u32) -> bool", body: predicate }]);
        let body = Part::library("fn body(len: u32, row: u32) { if is_wanted(len, row) { accept(row); } }");
        let hooks = shader_file!("ops/emit_values.wgsl");
        flagged.emission("filter_rows", Work::Emit, body, hooks)?.record_into(Room::AtMostItems, Some(&indices))?;
        self.pack_chosen("filter_rows", ragged, &indices, target)
    }
}

impl<'r, 'a> Each<'r, 'a, u32> {
    /// A row of zeros for each item, as long as the item says.
    ///
    /// ```
    /// # use wgpu_ragged::{Gpu, wgsl};
    /// # let gpu = pollster::block_on(Gpu::new())?;
    /// let triangle = gpu.run(|rec| {
    ///     let rows = rec.range(3).zeroed_rows::<u32>()?;
    ///     rec.rows(&rows).output("rows", &rows).for_each(wgsl!("rows[i][0] = 7u;"))?;
    ///     Ok(rows)
    /// })?;
    /// assert_eq!(gpu.read_rows(&triangle)?, [vec![], vec![7], vec![7, 0]]);
    /// # Ok::<(), wgpu_ragged::Error>(())
    /// ```
    #[track_caller]
    pub fn zeroed_rows<U: Element>(self) -> Result<Ragged<U>> {
        self.record_zeroed_rows(None)
    }

    /// [`zeroed_rows`](Self::zeroed_rows) into `offsets` and `values`.
    #[track_caller]
    pub fn zeroed_rows_into<U: Element>(self, offsets: &GpuVec<u32>, values: &GpuVec<U>) -> Result<Ragged<U>> {
        self.record_zeroed_rows(Some((offsets, values)))
    }

    #[track_caller]
    fn record_zeroed_rows<U: Element>(self, target: Target<U>) -> Result<Ragged<U>> {
        let (offsets, values) = target.unzip();
        let (mut operation, offsets) = self.offsets_from_lengths("zeroed_rows", offsets)?;
        let values = operation.output("values", Room::Unknown, values)?;
        let zero = Snippet::new("zeroed_rows", format!("{}()", U::TYPE));
        operation.record_and_go_on()?.each(&values).map_into(&values, zero)?;
        Ok(Ragged::from_offsets(&offsets, &values))
    }

    /// Starts a new operation, with a row for each item of this one, of as many items as that says.
    ///
    /// They take no memory, and `x` and `i` count them. What was named so far is not passed on.
    ///
    /// ```
    /// # use wgpu_ragged::{Gpu, wgsl};
    /// # let gpu = pollster::block_on(Gpu::new())?;
    /// let counts = gpu.upload(&[2u32, 0, 1])?;
    /// let places = gpu.run(|rec| rec.each(&counts).expand()?.map::<u32>(wgsl!("10u * row + rank")))?;
    /// assert_eq!(gpu.read_rows(&places)?, [vec![0, 1], vec![], vec![20]]);
    /// # Ok::<(), wgpu_ragged::Error>(())
    /// ```
    pub fn expand(self) -> Result<Each<'r, 'a, u32, InRows>> {
        self.expanded(None)
    }

    /// [`expand`](Self::expand), with the rows in `offsets`.
    pub fn expand_into(self, offsets: &GpuVec<u32>) -> Result<Each<'r, 'a, u32, InRows>> {
        self.expanded(Some(offsets))
    }

    fn expanded(self, offsets: Option<&GpuVec<u32>>) -> Result<Each<'r, 'a, u32, InRows>> {
        let (location, step_of) = (self.draft.location, self.draft.step_of);
        let (mut operation, offsets) = self.offsets_from_lengths("expand", offsets)?;
        let count = operation.count_output()?;
        let mut each = Each::new(operation.record_and_go_on()?, Items::Vector(count), Origin::Count).within(&offsets);
        (each.draft.location, each.draft.step_of) = (location, step_of);
        Ok(each)
    }

    /// An operation whose second output is to get the total as its length.
    fn offsets_from_lengths(
        self,
        name: &'static str,
        offsets: Option<&GpuVec<u32>>,
    ) -> Result<(Operation<'r, 'a>, GpuVec<u32>)> {
        let parts = [
            shader_file!("monoids/saturating_sum.wgsl"),
            shader_file!("monoids/plain_operand.wgsl"),
            shader_file!("ops/offsets.wgsl"),
        ];
        let mut operation = self.with(FLAT_FOLD).with(parts).operation::<u32>(name, Work::Scan)?;
        let offsets = operation.output("output", Room::Exact(1), offsets)?;
        Ok((operation, offsets))
    }
}

impl<T: Element> Each<'_, '_, T> {
    /// [`emit`](Self::emit), with a row for each item.
    pub fn emit_rows<U: Element>(self, body: Snippet) -> Result<Ragged<U>> {
        self.step_of("emit_rows")
            .emit_with_offsets(body)
            .map(|(values, offsets)| Ragged::from_offsets(&offsets, &values))
    }

    /// [`emit_rows`](Self::emit_rows) into `offsets` and `values`.
    pub fn emit_rows_into<U: Element>(
        self,
        offsets: &GpuVec<u32>,
        values: &GpuVec<U>,
        body: Snippet,
    ) -> Result<Ragged<U>> {
        self.step_of("emit_rows")
            .emit_with_offsets_into(values, offsets, body)
            .map(|()| Ragged::from_offsets(offsets, values))
    }
}
