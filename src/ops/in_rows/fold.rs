//! Reduce and scan of each row.

use crate::element::{Element, Indexed, Number};
use crate::error::Result;
use crate::monoid::Monoid;
use crate::ops::each::{Each, InRows};
use crate::ops::operation::Room;
use crate::ops::scan::{EXCLUSIVE, INCLUSIVE};
use crate::plan::{Step, Work};
use crate::ragged::Ragged;
use crate::recorder::Recorder;
use crate::vec::GpuVec;
use crate::wgsl::operators::Extreme;
use crate::wgsl::{Access, Part, shader_file};

const TOTAL: Part = shader_file!("in_rows/plain_result.wgsl");

impl<T: Element> Each<'_, '_, T, InRows> {
    /// For each row, the combination of its items, in order. An empty row gives the identity.
    pub fn reduce(self, monoid: Monoid<T>) -> Result<GpuVec<T>> {
        self.reduce_rows("reduce", monoid.over_items().collect(), TOTAL, None)
    }

    /// [`reduce`](Self::reduce) into `output`.
    pub fn reduce_into(self, output: &GpuVec<T>, monoid: Monoid<T>) -> Result<()> {
        self.reduce_rows("reduce", monoid.over_items().collect(), TOTAL, Some(output)).map(drop)
    }

    /// For each item, the combination of its row's items up to and including it.
    pub fn scan(self, monoid: Monoid<T>) -> Result<Ragged<T>> {
        self.scan_rows(INCLUSIVE, monoid, None)
    }

    /// [`scan`](Self::scan) into `values`, which may be the items' own vector.
    pub fn scan_into(self, values: &GpuVec<T>, monoid: Monoid<T>) -> Result<Ragged<T>> {
        self.scan_rows(INCLUSIVE, monoid, Some(values))
    }

    /// For each item, the combination of its row's items before it.
    pub fn exclusive_scan(self, monoid: Monoid<T>) -> Result<Ragged<T>> {
        self.scan_rows(EXCLUSIVE, monoid, None)
    }

    /// [`exclusive_scan`](Self::exclusive_scan) into `values`, which may be the items' own vector.
    pub fn exclusive_scan_into(self, values: &GpuVec<T>, monoid: Monoid<T>) -> Result<Ragged<T>> {
        self.scan_rows(EXCLUSIVE, monoid, Some(values))
    }

    fn reduce_rows<A: Element>(
        mut self,
        name: &'static str,
        operator: Vec<Part>,
        result: Part,
        output: Option<&GpuVec<A>>,
    ) -> Result<GpuVec<A>> {
        self.segments().operator = operator;
        let each = self.through_ranges().locating(name, None, false)?.with([result]);
        each.operation::<A>(name, Work::RowReduce)?.record_into(Room::Rows, output)
    }

    fn scan_rows(mut self, kind: Part, monoid: Monoid<T>, output: Option<&GpuVec<T>>) -> Result<Ragged<T>> {
        let offsets = self.lasting_offsets()?;
        self.segments().operator = monoid.over_items().collect();
        self.segments().visits_outside = true;
        let parts = [
            kind,
            shader_file!("ops/fold.wgsl"),
            shader_file!("ops/scan.wgsl"),
            shader_file!("ops/scan_rows.wgsl"),
            Part::ForStep(Step::Subgroups, Box::new(shader_file!("ops/scan_rows_in_subgroup.wgsl"))),
            Part::ForStep(Step::Blelloch, Box::new(shader_file!("ops/scan_rows_in_lane.wgsl"))),
        ];
        let each = self.through_ranges().locating("scan", None, false)?.with_heads("scan", Access::Hidden)?.with(parts);
        let values = each.operation::<T>("scan", Work::Scan)?.record_into(Room::Exact(0), output)?;
        Ok(Ragged::from_offsets(&offsets, &values))
    }
}

impl<T: Number> Each<'_, '_, T, InRows>
where
    Indexed<T>: Element,
{
    /// For each row, its smallest item and the first rank that holds it. NaN is skipped.
    pub fn argmin(self) -> Result<GpuVec<Indexed<T>>> {
        self.seek_in_rows("argmin", Extreme::Smallest, None)
    }

    /// [`argmin`](Self::argmin) into `output`.
    pub fn argmin_into(self, output: &GpuVec<Indexed<T>>) -> Result<()> {
        self.seek_in_rows("argmin", Extreme::Smallest, Some(output)).map(drop)
    }

    /// For each row, its largest item and the first rank that holds it. NaN is skipped.
    pub fn argmax(self) -> Result<GpuVec<Indexed<T>>> {
        self.seek_in_rows("argmax", Extreme::Largest, None)
    }

    /// [`argmax`](Self::argmax) into `output`.
    pub fn argmax_into(self, output: &GpuVec<Indexed<T>>) -> Result<()> {
        self.seek_in_rows("argmax", Extreme::Largest, Some(output)).map(drop)
    }

    fn seek_in_rows(
        self,
        name: &'static str,
        end: Extreme,
        output: Option<&GpuVec<Indexed<T>>>,
    ) -> Result<GpuVec<Indexed<T>>> {
        self.reduce_rows(name, end.position(T::TYPE.components()), shader_file!("in_rows/ranked_result.wgsl"), output)
    }
}

impl Recorder<'_> {
    /// Short for `in_rows(ragged).reduce(monoid)`.
    #[track_caller]
    pub fn reduce_rows<T: Element>(&mut self, ragged: &Ragged<T>, monoid: Monoid<T>) -> Result<GpuVec<T>> {
        self.in_rows(ragged).reduce(monoid)
    }

    /// Short for `in_rows(ragged).scan(monoid)`.
    #[track_caller]
    pub fn scan_rows<T: Element>(&mut self, ragged: &Ragged<T>, monoid: Monoid<T>) -> Result<Ragged<T>> {
        self.in_rows(ragged).scan(monoid)
    }
}
