//! From flat keys to rows.

use super::each::Each;
use super::operation::{Room, Target};
use crate::element::Element;
use crate::error::{Result, Stage, check_limit};
use crate::exec::{Spare, check_apart};
use crate::key::{Encoding, Key, Order};
use crate::ragged::Ragged;
use crate::recorder::Recorder;
use crate::vec::GpuVec;
use crate::wgsl::{Snippet, shader_file};
use crate::{include_wgsl, wgsl};

/// What [`Recorder::group_by_key`] gives.
#[derive(Clone, Debug)]
pub struct Groups<K> {
    /// Each key once, in order.
    pub keys: GpuVec<K>,
    /// For each key, a row of the indices that had it, in order. Its values are the permutation that sorts the input.
    pub indices: Ragged<u32>,
}

type GroupOutputs<'v, K> = (Option<&'v GpuVec<K>>, Option<&'v GpuVec<u32>>, Option<&'v GpuVec<u32>>);

impl<T: Element> Each<'_, '_, T> {
    /// Names `keys` as bare words, with the helpers of `keys.wgsl`.
    pub(super) fn with_keys<K: Key>(self, keys: &GpuVec<K>) -> Self {
        let words_of = match (size_of::<K>(), K::ENCODING) {
            (4, _) => wgsl!("fn words_of(key: u32) -> vec2<u32> { return vec2(0u, key); }"),
            (_, Encoding::Pair) => wgsl!("fn words_of(key: vec2<u32>) -> vec2<u32> { return key.yx; }"),
            _ => wgsl!("fn words_of(key: vec2<u32>) -> vec2<u32> { return key; }"),
        };
        self.input("keys", &keys.cast::<K::Words>())
            .helpers(words_of)
            .helpers(include_wgsl!("../../shaders/snippets/keys.wgsl"))
    }
}

impl<'a> Recorder<'a> {
    /// The distinct keys in order, and for each a row of the indices that had it.
    ///
    /// ```
    /// # use wgpu_ragged::{Gpu, Order};
    /// # let gpu = pollster::block_on(Gpu::new())?;
    /// let (cells, masses) = (gpu.upload(&[7u32, 2, 7])?, gpu.upload(&[0.5f32, 1.0, 2.0])?);
    /// let (groups, masses) = gpu.run(|rec| {
    ///     let groups = rec.group_by_key(&cells, Order::ascending())?;
    ///     let masses = groups.indices.with_values(&rec.gather(&masses, groups.indices.values())?);
    ///     Ok((groups, masses))
    /// })?;
    /// assert_eq!(gpu.read(&groups.keys)?, [2, 7]);
    /// assert_eq!(gpu.read_rows(&masses)?, [vec![1.0], vec![0.5, 2.0]]);
    /// # Ok::<(), wgpu_ragged::Error>(())
    /// ```
    ///
    /// With a range of bits in `order`, keys that agree in those are one group, which the first of them stands for.
    #[track_caller]
    pub fn group_by_key<K: Key>(&mut self, keys: &GpuVec<K>, order: Order) -> Result<Groups<K>> {
        self.record_groups(keys, order, (None, None, None))
    }

    /// [`group_by_key`](Self::group_by_key) into `outputs`: the distinct keys, the rows' offsets and the indices.
    #[track_caller]
    pub fn group_by_key_into<K: Key>(
        &mut self,
        outputs: (&GpuVec<K>, &GpuVec<u32>, &GpuVec<u32>),
        keys: &GpuVec<K>,
        order: Order,
    ) -> Result<Groups<K>> {
        let roles =
            [outputs.0.written_as("distinct keys"), outputs.1.written_as("offsets"), outputs.2.written_as("indices")];
        check_apart(Stage::here("group_by_key"), roles.into_iter())?;
        self.record_groups(keys, order, (Some(outputs.0), Some(outputs.1), Some(outputs.2)))
    }

    /// Exactly `rows` rows, each with the values whose key is its number, in their order. A larger key is an error.
    ///
    /// ```
    /// # use wgpu_ragged::Gpu;
    /// # let gpu = pollster::block_on(Gpu::new())?;
    /// let (cells, masses) = (gpu.upload(&[2u32, 0, 2])?, gpu.upload(&[0.5f32, 1.0, 2.0])?);
    /// let grid = gpu.run(|rec| rec.rows_by_key(&cells, &masses, 4))?;
    /// assert_eq!(gpu.read_rows(&grid)?, [vec![1.0], vec![], vec![0.5, 2.0], vec![]]);
    /// # Ok::<(), wgpu_ragged::Error>(())
    /// ```
    #[track_caller]
    pub fn rows_by_key<V: Element>(
        &mut self,
        keys: &GpuVec<u32>,
        values: &GpuVec<V>,
        rows: usize,
    ) -> Result<Ragged<V>> {
        self.record_rows_by_key(keys, values, rows, None)
    }

    /// [`rows_by_key`](Self::rows_by_key) into `offsets` and `output`, which may be the values' own vector.
    #[track_caller]
    pub fn rows_by_key_into<V: Element>(
        &mut self,
        offsets: &GpuVec<u32>,
        output: &GpuVec<V>,
        keys: &GpuVec<u32>,
        values: &GpuVec<V>,
        rows: usize,
    ) -> Result<Ragged<V>> {
        let roles = [offsets.written_as("offsets"), output.written_as("output")];
        check_apart(Stage::here("rows_by_key"), roles.into_iter())?;
        self.record_rows_by_key(keys, values, rows, Some((offsets, output)))
    }

    /// The keys as they are, with a row for each run of equal neighbours.
    #[track_caller]
    pub fn runs<K: Key>(&mut self, keys: &GpuVec<K>) -> Result<Ragged<K>> {
        self.record_runs(keys, None)
    }

    /// [`runs`](Self::runs), with the rows in `offsets`.
    #[track_caller]
    pub fn runs_into<K: Key>(&mut self, offsets: &GpuVec<u32>, keys: &GpuVec<K>) -> Result<Ragged<K>> {
        self.record_runs(keys, Some(offsets))
    }

    /// The first key of each run of equal neighbours. After a sort, that is each key once.
    #[track_caller]
    pub fn unique<K: Key>(&mut self, keys: &GpuVec<K>) -> Result<GpuVec<K>> {
        Ok(self.run_starts("unique", keys, None)?.record_filter(None)?.cast())
    }

    /// [`unique`](Self::unique) into `output`.
    #[track_caller]
    pub fn unique_into<K: Key>(&mut self, output: &GpuVec<K>, keys: &GpuVec<K>) -> Result<()> {
        self.run_starts("unique", keys, None)?.record_filter(Some(&output.cast())).map(drop)
    }

    /// The key and the length of each run of equal neighbours.
    #[track_caller]
    pub fn run_lengths<K: Key>(&mut self, keys: &GpuVec<K>) -> Result<(GpuVec<K>, GpuVec<u32>)> {
        self.record_run_lengths(keys, (None, None))
    }

    /// [`run_lengths`](Self::run_lengths) into `outputs`.
    #[track_caller]
    pub fn run_lengths_into<K: Key>(&mut self, outputs: (&GpuVec<K>, &GpuVec<u32>), keys: &GpuVec<K>) -> Result<()> {
        let roles = [outputs.0.written_as("first keys"), outputs.1.written_as("lengths")];
        check_apart(Stage::here("run_lengths"), roles.into_iter())?;
        self.record_run_lengths(keys, (Some(outputs.0), Some(outputs.1))).map(drop)
    }

    /// A filter that keeps the first key of each run of keys that are equal, or that `order` takes for equal.
    #[track_caller]
    fn run_starts<K: Key>(
        &mut self,
        name: &'static str,
        keys: &GpuVec<K>,
        order: Option<&Order>,
    ) -> Result<Each<'_, 'a, K::Words>> {
        let each = self.each(&keys.cast::<K::Words>()).step_of(name).with_keys(keys);
        Ok(match order.map(|order| order.in_words::<K>(name)).transpose()? {
            Some((mask, flips)) => each
                .uniform("mask", mask)
                .uniform("flips", flips)
                .testing(wgsl!("starts_group(words_of(x), i, mask, flips)")),
            None => each.testing(wgsl!("starts_run(words_of(x), i)")),
        })
    }

    /// The first key of each run, and the runs as rows, in one pass.
    #[track_caller]
    fn split_runs<K: Key>(
        &mut self,
        name: &'static str,
        keys: &GpuVec<K>,
        order: Option<&Order>,
        (firsts, offsets): (Option<&GpuVec<K>>, Option<&GpuVec<u32>>),
    ) -> Result<(GpuVec<K>, Ragged<K>)> {
        let mut operation = self.run_starts(name, keys, order)?.selection(name, shader_file!("ops/runs.wgsl"))?;
        let firsts = operation.output("output", Room::AtMostItems, firsts.map(GpuVec::cast::<K::Words>).as_ref())?;
        let offsets = operation.output("offsets", Room::Offsets, offsets)?;
        operation.record().map(|()| (firsts.cast(), Ragged::from_offsets(&offsets, keys)))
    }

    #[track_caller]
    fn record_runs<K: Key>(&mut self, keys: &GpuVec<K>, offsets: Option<&GpuVec<u32>>) -> Result<Ragged<K>> {
        let firsts = self.spare(Spare::Keys, keys.capacity())?;
        Ok(self.split_runs("runs", keys, None, (Some(&firsts), offsets))?.1)
    }

    #[track_caller]
    fn record_run_lengths<K: Key>(
        &mut self,
        keys: &GpuVec<K>,
        (firsts, lengths): (Option<&GpuVec<K>>, Option<&GpuVec<u32>>),
    ) -> Result<(GpuVec<K>, GpuVec<u32>)> {
        let most = self.gpu.context.max_elements(4) as usize;
        let offsets = self.spare(Spare::Runs, most.min(keys.capacity() + 1))?;
        let (firsts, runs) = self.split_runs("run_lengths", keys, None, (firsts, Some(&offsets)))?;
        Ok((firsts, self.rows(&runs).step_of("run_lengths").record_map(Snippet::new("run_lengths", "x"), lengths)?))
    }

    #[track_caller]
    fn record_rows_by_key<V: Element>(
        &mut self,
        keys: &GpuVec<u32>,
        values: &GpuVec<V>,
        rows: usize,
        target: Target<V>,
    ) -> Result<Ragged<V>> {
        check_limit("rows", rows as u64, u64::from(u32::MAX - 2), "Use `group_by_key` for keys that are far apart")?;
        let (offsets, output) = target.unzip();
        let (checked, sorted) =
            (self.spare(Spare::Indices, keys.capacity())?, self.spare(Spare::Sorted, keys.capacity())?);
        let each = self.each(keys).step_of("rows_by_key").uniform("rows", rows as u32);
        each.with([shader_file!("ops/indices.wgsl")]).map_into::<u32>(&checked, wgsl!("is_inside(x, rows, i); x"))?;
        let order = Order::ascending().bits(0..(rows.max(2) - 1).bit_width());
        let (input, output) = ((checked, Some(values.clone())), (sorted, output.cloned()));
        let (sorted, values) = self.radix_sort("rows_by_key", input, Some(output), None, &order)?;
        let offsets = self.range(rows + 1).step_of("rows_by_key").search(&sorted, false, offsets)?;
        Ok(Ragged::from_offsets(&offsets, &values.expect("values came in")))
    }

    #[track_caller]
    fn record_groups<K: Key>(
        &mut self,
        keys: &GpuVec<K>,
        order: Order,
        (distinct, offsets, indices): GroupOutputs<K>,
    ) -> Result<Groups<K>> {
        let (places, sorted) =
            (self.spare(Spare::Indices, keys.capacity())?, self.spare(Spare::Sorted, keys.capacity())?);
        self.each(&keys.cast::<K::Words>()).step_of("group_by_key").map_into::<u32>(&places, wgsl!("i"))?;
        let (input, output) = ((keys.clone(), Some(places)), (sorted, indices.cloned()));
        let (sorted, indices) = self.radix_sort("group_by_key", input, Some(output), None, &order)?;
        let (keys, runs) = self.split_runs("group_by_key", &sorted, Some(&order), (distinct, offsets))?;
        Ok(Groups { keys, indices: runs.with_values(&indices.expect("values came in")) })
    }
}
