//! Stable radix sort.

use std::ops::Range;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};

use super::each::Each;
use super::operation::Room;
use crate::element;
use crate::element::Element;
use crate::error::Result;
use crate::exec::{Spare, Storage};
use crate::key::{Encoding, Key, Order};
use crate::plan::{Work, digit_bits};
use crate::recorder::Recorder;
use crate::vec::GpuVec;
use crate::wgsl::{Access, Part, Snippet, shader_file};

/// See `digit.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Digit {
    word: u32,
    shift: u32,
    mask: u32,
    flips: u32,
    flips_if_negative: u32,
}
element!(Digit { word, shift, mask, flips, flips_if_negative });

/// The digits of `bits`, least significant first. None spans two words, and there is at least one.
fn digits_of<K: Key>(order: &Order, bits: Range<u32>, digit_bits: u32) -> Vec<Digit> {
    let (mut digits, mut start) = (Vec::new(), bits.start);
    while start < bits.end || digits.is_empty() {
        let end = bits.end.min(start + digit_bits).min((start + 1).next_multiple_of(32));
        let [flips, flips_if_negative] = order.flips::<K>().map(|flips| flips.checked_shr(start).unwrap_or(0) as u32);
        let word = (start / 32) ^ u32::from(K::ENCODING == Encoding::Pair);
        digits.push(Digit { word, shift: start % 32, mask: (1 << (end - start)) - 1, flips, flips_if_negative });
        start = end;
    }
    digits
}

/// Keys, and the values that go with them.
pub(super) type Columns<K, V> = (GpuVec<K>, Option<GpuVec<V>>);

impl Recorder<'_> {
    /// The keys in order. See [`Key`] for the order of floats.
    ///
    /// ```
    /// # use wgpu_ragged::{Gpu, Order};
    /// # let gpu = pollster::block_on(Gpu::new())?;
    /// let keys = gpu.upload(&[3i32, -1, 4, 1])?;
    /// assert_eq!(gpu.read(&gpu.run(|rec| rec.sort(&keys, Order::descending()))?)?, [4, 3, 1, -1]);
    /// # Ok::<(), wgpu_ragged::Error>(())
    /// ```
    #[track_caller]
    pub fn sort<K: Key>(&mut self, keys: &GpuVec<K>, order: Order) -> Result<GpuVec<K>> {
        Ok(self.radix_sort::<K, u32>("sort", (keys.clone(), None), None, None, &order)?.0)
    }

    /// [`sort`](Self::sort) into `output`, which may be the keys' own vector.
    #[track_caller]
    pub fn sort_into<K: Key>(&mut self, output: &GpuVec<K>, keys: &GpuVec<K>, order: Order) -> Result<()> {
        self.radix_sort::<K, u32>("sort", (keys.clone(), None), Some((output.clone(), None)), None, &order).map(drop)
    }

    /// The keys in order, and a value for each moved with it. Equal keys keep their order.
    #[track_caller]
    pub fn sort_pairs<K: Key, V: Element>(
        &mut self,
        keys: &GpuVec<K>,
        values: &GpuVec<V>,
        order: Order,
    ) -> Result<(GpuVec<K>, GpuVec<V>)> {
        let (keys, values) = self.radix_sort("sort", (keys.clone(), Some(values.clone())), None, None, &order)?;
        Ok((keys, values.expect("values came in")))
    }

    /// [`sort_pairs`](Self::sort_pairs) into `outputs`, which may be the vectors of the keys and of the values.
    #[track_caller]
    pub fn sort_pairs_into<K: Key, V: Element>(
        &mut self,
        outputs: (&GpuVec<K>, &GpuVec<V>),
        keys: &GpuVec<K>,
        values: &GpuVec<V>,
        order: Order,
    ) -> Result<()> {
        let outputs = (outputs.0.clone(), Some(outputs.1.clone()));
        self.radix_sort("sort", (keys.clone(), Some(values.clone())), Some(outputs), None, &order).map(drop)
    }

    /// The passes go back and forth between the output and one spare copy, and end in the output.
    /// With `offsets`, they sort only the long rows, after the short ones have been put there. A short vector needs none.
    #[track_caller]
    pub(super) fn radix_sort<K: Key, V: Element>(
        &mut self,
        name: &'static str,
        input: Columns<K, V>,
        mut output: Option<Columns<K, V>>,
        offsets: Option<&GpuVec<u32>>,
        order: &Order,
    ) -> Result<Columns<K, V>> {
        let digit_bits = digit_bits(&self.gpu.context.capabilities);
        let mut digits = digits_of::<K>(order, order.checked_bits::<K>(name)?, digit_bits);
        let spare_values = input.1.as_ref().map(|values| self.spare(Spare::Values, values.capacity())).transpose()?;
        let spare = (self.spare(Spare::Keys, input.0.capacity())?, spare_values);
        if digits.len().is_multiple_of(2) && sharing(&spare, &input).next().is_some() {
            // From the spare copy, only an odd number of passes ends in the output. This one keeps the order.
            digits.extend(digits_of::<K>(order, 0..0, digit_bits));
        }
        let (is_odd, mut apart) = (digits.len() % 2 == 1, &input);
        let overlaps = output.as_ref().is_some_and(|output| sharing(output, &input).next().is_some());
        // A bad row shows only once others have moved, so a sort of rows that fails leaves nothing to keep.
        let reordered = storages(&input).filter(|_| offsets.is_none()).cloned().collect::<Vec<_>>();
        // Another sort may have left a larger spare.
        let merged = if overlaps { &spare.0 } else { &input.0 };
        let fits = offsets.is_none() && self.fits_merge_sort::<K>(merged.capacity(), input.1.is_some());
        let is_short = fits && !self.may_grow(&input.0.storage) && !(overlaps && self.may_grow(&spare.0.storage));
        if overlaps && (is_odd || fits || offsets.is_some()) {
            self.each(&input.0).step_of(name).map_into(&spare.0, Snippet::new("sort", "x"))?;
            if let Some((values, spare)) = input.1.as_ref().zip(spare.1.as_ref()) {
                self.each(values).step_of(name).map_into(spare, Snippet::new("sort", "x"))?;
            }
            apart = &spare;
        }
        if is_short {
            return self.merge_sort(name, apart, output.as_ref(), None, &reordered, order);
        } else if fits && self.is_warming {
            // Under `record` nothing grows.
            self.merge_sort(name, apart, output.as_ref(), None, &reordered, order)?;
        }
        let mut chunks = None;
        if let Some(offsets) = offsets {
            let (sorted, long_rows) = self.sort_short_rows(apart, output.as_ref(), offsets, order)?;
            (output, chunks) = (Some(sorted), Some(long_rows));
        }

        let mut from = if is_odd { apart.clone() } else { input };
        let mut targets = [output, Some(spare)];
        for (digit, passes_left) in digits.iter().zip((0..digits.len()).rev()) {
            let mut each = self.each(&from.0.cast::<K::Words>()).step_of(name).uniform("digit", *digit);
            each.draft.reordered = reordered.clone();
            let each = each.with(pass_files::<K>(from.1.is_some()));
            let each = match &chunks {
                Some(chunks) => {
                    each.bind("chunk_table".into(), chunks, Access::Hidden).with([shader_file!("sort/long_rows.wgsl")])
                }
                None => each.with([shader_file!("sort/one_row.wgsl")]),
            };
            from = record_sort(each, Work::Sort, from.1.as_ref(), targets[passes_left % 2].as_ref())?;
            targets[passes_left % 2] = Some(from.clone());
        }
        Ok(from)
    }
}

fn pass_files<K: Key>(has_values: bool) -> [Part; 2] {
    [
        if size_of::<K>() == 4 { shader_file!("sort/one_word.wgsl") } else { shader_file!("sort/two_words.wgsl") },
        if has_values { shader_file!("sort/with_values.wgsl") } else { shader_file!("sort/no_values.wgsl") },
    ]
}

/// Records a kernel that moves keys and their values. As bare words, all types of one size share it.
pub(super) fn record_sort<K: Key, V: Element>(
    keys: Each<K::Words>,
    work: Work,
    values: Option<&GpuVec<V>>,
    to: Option<&Columns<K, V>>,
) -> Result<Columns<K, V>> {
    let is_word = size_of::<V>() == 4;
    let each = keys.with([Part::library(match K::ENCODING {
        Encoding::Float => "const KEY_IS_FLOAT = true;",
        _ => "const KEY_IS_FLOAT = false;",
    })]);
    let each = match values {
        Some(values) if is_word => each
            .bind("paired".into(), &values.cast::<u32>(), Access::Paired)
            .with([shader_file!("sort/word_values.wgsl")]),
        Some(values) => each.bind("paired".into(), values, Access::Paired).with([shader_file!("sort/any_values.wgsl")]),
        None => each,
    };
    let mut operation = match work {
        Work::RowSort => each.operation::<[u32; 2]>("sort", work)?,
        _ => each.operation::<u32>("sort", work)?,
    };
    let keys = operation.output("output", Room::Moved, to.map(|to| to.0.cast::<K::Words>()).as_ref())?.cast();
    let given = to.and_then(|to| to.1.as_ref());
    let values = match values {
        Some(_) if is_word => {
            Some(operation.output("values", Room::Moved, given.map(GpuVec::cast::<u32>).as_ref())?.cast())
        }
        Some(_) => Some(operation.output("values", Room::Moved, given)?),
        None => None,
    };
    operation.record().map(|()| (keys, values))
}

fn storages<K, V>((keys, values): &Columns<K, V>) -> impl Iterator<Item = &Arc<Storage>> {
    [&keys.storage].into_iter().chain(values.as_ref().map(|values| &values.storage))
}

/// The pairs of a vector from each that share a buffer.
pub(super) fn sharing<'v, K, V>(
    first: &'v Columns<K, V>,
    second: &'v Columns<K, V>,
) -> impl Iterator<Item = (&'v Arc<Storage>, &'v Arc<Storage>)> {
    let pairs = storages(first).flat_map(|one| storages(second).map(move |other| (one, other)));
    pairs.filter(|(one, other)| one.shares_buffer(other))
}
