//! Finding keys, and moving values by index.

use super::each::Each;
use crate::element::Element;
use crate::error::Result;
use crate::key::{Encoding, Key};
use crate::recorder::Recorder;
use crate::vec::GpuVec;
use crate::wgsl;
use crate::wgsl::{Access, Part, shader_file};

impl Recorder<'_> {
    /// For each query, how many of the ascending keys in `sorted` come before it.
    #[track_caller]
    pub fn lower_bound<K: Key>(&mut self, sorted: &GpuVec<K>, queries: &GpuVec<K>) -> Result<GpuVec<u32>> {
        self.each(&queries.cast::<K::Words>()).step_of("lower_bound").search(sorted, false, None)
    }

    /// [`lower_bound`](Self::lower_bound) into `output`.
    #[track_caller]
    pub fn lower_bound_into<K: Key>(
        &mut self,
        output: &GpuVec<u32>,
        sorted: &GpuVec<K>,
        queries: &GpuVec<K>,
    ) -> Result<()> {
        self.each(&queries.cast::<K::Words>()).step_of("lower_bound").search(sorted, false, Some(output)).map(drop)
    }

    /// For each query, how many of the ascending keys in `sorted` come before it or equal it.
    #[track_caller]
    pub fn upper_bound<K: Key>(&mut self, sorted: &GpuVec<K>, queries: &GpuVec<K>) -> Result<GpuVec<u32>> {
        self.each(&queries.cast::<K::Words>()).step_of("upper_bound").search(sorted, true, None)
    }

    /// [`upper_bound`](Self::upper_bound) into `output`.
    #[track_caller]
    pub fn upper_bound_into<K: Key>(
        &mut self,
        output: &GpuVec<u32>,
        sorted: &GpuVec<K>,
        queries: &GpuVec<K>,
    ) -> Result<()> {
        self.each(&queries.cast::<K::Words>()).step_of("upper_bound").search(sorted, true, Some(output)).map(drop)
    }

    /// `values[index]` for each of the indices. One that is past the end is an error.
    #[track_caller]
    pub fn gather<T: Element>(&mut self, values: &GpuVec<T>, indices: &GpuVec<u32>) -> Result<GpuVec<T>> {
        self.record_gather(values, indices, None)
    }

    /// [`gather`](Self::gather) into `output`.
    #[track_caller]
    pub fn gather_into<T: Element>(
        &mut self,
        output: &GpuVec<T>,
        values: &GpuVec<T>,
        indices: &GpuVec<u32>,
    ) -> Result<()> {
        self.record_gather(values, indices, Some(output)).map(drop)
    }

    /// Sets `output[indices[i]]` to `values[i]`, and leaves the rest. An index past the end is an error.
    ///
    /// The indices should differ: where two are the same, the element is one of their values or a mix of both.
    #[track_caller]
    pub fn scatter<T: Element>(&mut self, output: &GpuVec<T>, values: &GpuVec<T>, indices: &GpuVec<u32>) -> Result<()> {
        let each = self
            .each(indices)
            .step_of("scatter")
            .bind("paired".into(), values, Access::Paired)
            .output("output", output);
        let paired = Part::library("fn $value_at(index: u32) -> Paired { return paired_at(index); }");
        let body = wgsl!("if is_inside(x, output_len(), i) { output_set(x, value_at(i)); }");
        each.with([shader_file!("ops/indices.wgsl"), paired]).for_each(body)
    }

    #[track_caller]
    fn record_gather<T: Element>(
        &mut self,
        values: &GpuVec<T>,
        indices: &GpuVec<u32>,
        output: Option<&GpuVec<T>>,
    ) -> Result<GpuVec<T>> {
        let each =
            self.each(indices).step_of("gather").input("values", values).with([shader_file!("ops/indices.wgsl")]);
        each.record_map(wgsl!("is_inside(x, values_len(), i); values_at(x)"), output)
    }
}

impl<T: Element> Each<'_, '_, T> {
    /// The items are the words of the queries.
    pub(super) fn search<K: Key<Words = T>>(
        mut self,
        sorted: &GpuVec<K>,
        counts_equal: bool,
        output: Option<&GpuVec<u32>>,
    ) -> Result<GpuVec<u32>> {
        // Constants, so that drivers drop what the type of key does not need.
        let flips = Part::library(match K::ENCODING {
            Encoding::Unsigned | Encoding::Pair => "const $flips = vec4(0u);",
            Encoding::Signed => "const $flips = vec4(0u, 0x80000000u, 0u, 0x80000000u);",
            Encoding::Float => "const $flips = vec4(0u, 0x80000000u, ~0u, ~0u);",
        });
        let counts_equal =
            Part::library(if counts_equal { "const $counts_equal = true;" } else { "const $counts_equal = false;" });
        self.draft.kernel.prologue = Some(shader_file!("ops/search.wgsl"));
        self.with_keys(sorted).with([flips, counts_equal]).record_map(wgsl!("keys_before(x)"), output)
    }
}
