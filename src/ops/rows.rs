//! Making a `Ragged` on the GPU, and going over its rows.

use super::each::Each;
use super::operation::Room;
use crate::element::Element;
use crate::error::Result;
use crate::exec::Items;
use crate::include_wgsl;
use crate::plan::Work;
use crate::ragged::{Ragged, Rows};
use crate::recorder::Recorder;
use crate::wgsl::{Access, Origin, Snippet, shader_file};

impl<'a> Recorder<'a> {
    /// Starts an operation over the rows, in which `x` is a row's length and `i` its index.
    ///
    /// To reach the values, name the `Ragged` as an input or an output too.
    #[track_caller]
    pub fn rows<'r, T: Element>(&'r mut self, ragged: &Ragged<T>) -> Each<'r, 'a, u32> {
        let items = match ragged.rows() {
            Rows::Offsets(offsets) => Items::Rows(offsets.storage.clone(), 1),
            Rows::Ranges(ranges) => Items::Rows(ranges.storage.clone(), 0),
        };
        let mut each = Each::new(self, items, Origin::Rows);
        each.draft.bind_rows(ragged.rows());
        each.bind("values".into(), ragged.values(), Access::Length)
    }

    /// The same rows as a start and a length each. The values are shared.
    #[track_caller]
    pub fn to_ranges<T: Element>(&mut self, ragged: &Ragged<T>) -> Result<Ragged<T>> {
        let ranges =
            self.rows(ragged).input("rows", ragged).map(Snippet::new("to_ranges", "vec2(rows_start(i), x)"))?;
        Ok(Ragged::from_ranges(&ranges, ragged.values()))
    }

    /// The same rows as offsets from zero, into a packed copy of the values.
    #[track_caller]
    pub fn to_offsets<T: Element>(&mut self, ragged: &Ragged<T>) -> Result<Ragged<T>> {
        let packed = self.rows(ragged).capacity(ragged.values().capacity()).unfilled_rows::<T>("to_offsets")?.1;
        let Rows::Offsets(offsets) = packed.rows() else { unreachable!("lengths give offsets") };
        let each = self.each(packed.values()).input("offsets", offsets).input("loose", ragged);
        each.map_into(packed.values(), include_wgsl!("../../shaders/snippets/packed_value.wgsl"))?;
        Ok(packed)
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
        let (recorder, ragged) = self.unfilled_rows::<U>("zeroed_rows")?;
        recorder
            .each(ragged.values())
            .map_into(ragged.values(), Snippet::new("zeroed_rows", format!("{}()", U::TYPE)))?;
        Ok(ragged)
    }

    fn unfilled_rows<U: Element>(self, name: &'static str) -> Result<(&'r mut Recorder<'a>, Ragged<U>)> {
        let parts = [
            shader_file!("monoids/saturating_sum.wgsl"),
            shader_file!("monoids/plain_operand.wgsl"),
            shader_file!("ops/fold.wgsl"),
            shader_file!("ops/offsets.wgsl"),
        ];
        let mut operation = self.with(parts).operation::<u32>(name, Work::Scan)?;
        let offsets = operation.output("output", Room::Exact(1), None)?;
        let values = operation.output("values", Room::Unknown, None)?;
        Ok((operation.record_and_go_on()?, Ragged::from_offsets(&offsets, &values)))
    }
}

impl<T: Element> Each<'_, '_, T> {
    /// [`emit`](Self::emit), with a row for each item.
    pub fn emit_rows<U: Element>(self, body: Snippet) -> Result<Ragged<U>> {
        self.emit_with_offsets(body).map(|(values, offsets)| Ragged::from_offsets(&offsets, &values))
    }
}
