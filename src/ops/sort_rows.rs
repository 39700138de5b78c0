//! Stable sort within rows: a merge sort for those that fit in workgroup memory, and the radix sort for the others.

use std::sync::Arc;

use super::operation::{OVERWRITES_RANGES, Room};
use super::sort::{Columns, sharing};
use crate::element::Element;
use crate::error::{Error, Result, Stage};
use crate::exec::Spare;
use crate::key::{Key, Order};
use crate::plan::{SORT_CHUNK_KEYS, SORT_CHUNKS, Work, whole_chunks};
use crate::ragged::{Ragged, Rows};
use crate::recorder::Recorder;
use crate::vec::GpuVec;
use crate::wgsl::shader_file;

/// See `list_chunks.wgsl`.
type ChunkTable = GpuVec<[u32; 4]>;

impl Recorder<'_> {
    /// The same rows, each with its keys in order.
    ///
    /// ```
    /// # use wgpu_ragged::{Gpu, Order};
    /// # let gpu = pollster::block_on(Gpu::new())?;
    /// let lists = gpu.upload_rows(&[vec![3i32, -1, 2], vec![], vec![1, 0]])?;
    /// let sorted = gpu.run(|rec| rec.sort_rows(&lists, Order::ascending()))?;
    /// assert_eq!(gpu.read_rows(&sorted)?, [vec![-1, 2, 3], vec![], vec![0, 1]]);
    /// # Ok::<(), wgpu_ragged::Error>(())
    /// ```
    #[track_caller]
    pub fn sort_rows<K: Key>(&mut self, keys: &Ragged<K>, order: Order) -> Result<Ragged<K>> {
        Ok(self.sort_in_rows::<K, u32>(keys, None, None, &order)?.0)
    }

    /// [`sort_rows`](Self::sort_rows) into `output`, which may be the keys' own vector.
    #[track_caller]
    pub fn sort_rows_into<K: Key>(&mut self, output: &GpuVec<K>, keys: &Ragged<K>, order: Order) -> Result<Ragged<K>> {
        Ok(self.sort_in_rows::<K, u32>(keys, None, Some((output.clone(), None)), &order)?.0)
    }

    /// [`sort_rows`](Self::sort_rows), with a second column that moves with the keys. Equal keys keep their order.
    #[track_caller]
    pub fn sort_row_pairs<K: Key, V: Element>(
        &mut self,
        keys: &Ragged<K>,
        values: &GpuVec<V>,
        order: Order,
    ) -> Result<(Ragged<K>, Ragged<V>)> {
        let (keys, values) = self.sort_in_rows(keys, Some(values), None, &order)?;
        let values = keys.with_values(&values.expect("values came in"));
        Ok((keys, values))
    }

    /// [`sort_row_pairs`](Self::sort_row_pairs) into `outputs`, which may be the vectors of the keys and of the values.
    #[track_caller]
    pub fn sort_row_pairs_into<K: Key, V: Element>(
        &mut self,
        outputs: (&GpuVec<K>, &GpuVec<V>),
        keys: &Ragged<K>,
        values: &GpuVec<V>,
        order: Order,
    ) -> Result<(Ragged<K>, Ragged<V>)> {
        let columns = (outputs.0.clone(), Some(outputs.1.clone()));
        let (keys, _) = self.sort_in_rows(keys, Some(values), Some(columns), &order)?;
        let values = keys.with_values(outputs.1);
        Ok((keys, values))
    }

    #[track_caller]
    fn sort_in_rows<K: Key, V: Element>(
        &mut self,
        keys: &Ragged<K>,
        values: Option<&GpuVec<V>>,
        output: Option<Columns<K, V>>,
        order: &Order,
    ) -> Result<(Ragged<K>, Option<GpuVec<V>>)> {
        let (columns, stage) = ((keys.values().clone(), values.cloned()), Stage::here("sort"));
        for (written, read) in output.iter().flat_map(|output| sharing(output, &columns)) {
            if matches!(keys.rows(), Rows::Ranges(_)) {
                return Err(Error::Unsupported { stage, what: OVERWRITES_RANGES });
            } else if !Arc::ptr_eq(written, read) {
                // Short rows would land on long ones that are yet to be read.
                return Err(Error::Aliased { stage, first: "items".into(), second: "output".into() });
            }
        }
        // Ranges are packed into the sort's own spare copy.
        let values = match values {
            Some(values) => Some(self.packed(&keys.with_values(values), Spare::Values)?.1),
            None => None,
        };
        let (offsets, packed) = self.packed(keys, Spare::Keys)?;
        let offsets = self.lasting(offsets, stage.location)?;
        let (keys, values) = self.radix_sort("sort", (packed, values), output, Some(&offsets), order)?;
        Ok((Ragged::from_offsets(&offsets, &keys), values))
    }

    /// Returns the output, which still lacks the long rows, and the chunks of those.
    #[track_caller]
    pub(super) fn sort_short_rows<K: Key, V: Element>(
        &mut self,
        input: &Columns<K, V>,
        output: Option<&Columns<K, V>>,
        offsets: &GpuVec<u32>,
        order: &Order,
    ) -> Result<(Columns<K, V>, ChunkTable)> {
        let output = self.merge_sort("sort", input, output, Some(offsets), &[], order)?;
        let longest = self.plans.last().expect("a call was just recorded").1.tile_items();
        let keys = input.0.capacity() as u32;
        let chunks = self.spare(Spare::Chunks, (keys / longest + whole_chunks(keys)) as usize)?;
        // From the output, so that the radix passes inherit a bad row.
        let mut sorted = self.each(&output.0.cast::<K::Words>()).within(offsets);
        let probes =
            sorted.probing(output.0.storage.clone(), move |keys| keys.div_ceil(longest)).uniform("longest", longest);
        let probes = probes.uniform("most_chunks", SORT_CHUNKS).uniform("fewest_keys", SORT_CHUNK_KEYS);
        let (body, hooks) = (shader_file!("sort/list_chunks.wgsl"), shader_file!("ops/emit_values.wgsl"));
        probes.emission("sort", Work::Emit, body, hooks)?.record_into(Room::Unknown, Some(&chunks))?;
        Ok((output, chunks))
    }
}
