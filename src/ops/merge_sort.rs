//! The merge sort in workgroup memory, for short rows and for short vectors.

use std::sync::Arc;

use super::sort::{Columns, record_sort};
use crate::element::Element;
use crate::error::Result;
use crate::exec::Storage;
use crate::key::{Encoding, Key, Order, mask_of};
use crate::plan::{Work, longest_merge_sort};
use crate::recorder::Recorder;
use crate::vec::GpuVec;
use crate::wgsl::{Part, shader_file};

/// A number with as many bits as a key has, in the order of that key's words.
fn as_words<K: Key>(bits: u64) -> K::Words {
    let bits = if K::ENCODING == Encoding::Pair { bits.rotate_left(32) } else { bits };
    bytemuck::pod_read_unaligned(&bits.to_le_bytes()[..size_of::<K>()])
}

impl Recorder<'_> {
    /// Whether one workgroup can sort as many keys as there is `room` for.
    pub(super) fn fits_merge_sort<K: Key>(&self, room: usize, has_values: bool) -> bool {
        let (context, entry_bytes) = (&self.gpu.context, size_of::<K>() as u32 * (1 + u32::from(has_values)));
        let longest = longest_merge_sort(&context.capabilities, &context.ranking.lock(), &self.gpu.force, entry_bytes);
        longest.is_some_and(|longest| room <= longest as usize)
    }

    /// Sorts the rows that fit in a tile. Without `offsets`, all keys are one row.
    #[track_caller]
    pub(super) fn merge_sort<K: Key, V: Element>(
        &mut self,
        name: &'static str,
        input: &Columns<K, V>,
        output: Option<&Columns<K, V>>,
        offsets: Option<&GpuVec<u32>>,
        reordered: &[Arc<Storage>],
        order: &Order,
    ) -> Result<Columns<K, V>> {
        let (bits, [flips, flips_if_negative]) = (order.checked_bits::<K>(name)?, order.flips::<K>());
        let mask = mask_of(&bits);
        let parts = [
            Part::library(match (size_of::<K>(), K::ENCODING) {
                (4, _) => "const KEY_WORDS = 1u; const MAJOR_WORD = 0u;",
                (_, Encoding::Pair) => "const KEY_WORDS = 2u; const MAJOR_WORD = 0u;",
                _ => "const KEY_WORDS = 2u; const MAJOR_WORD = 1u;",
            }),
            Part::library(match bits.len() < 8 * size_of::<K>() {
                true => "const IGNORES_BITS = true;",
                false => "const IGNORES_BITS = false;",
            }),
            if input.1.is_some() {
                shader_file!("sort/pair_entries.wgsl")
            } else {
                shader_file!("sort/key_entries.wgsl")
            },
        ];
        let mut each = self.each(&input.0.cast::<K::Words>()).step_of(name);
        each.draft.reordered = reordered.to_vec();
        let each = match offsets {
            Some(offsets) => each.within(offsets).recast(),
            None => each.with([shader_file!("sort/single_row.wgsl")]),
        };
        let each = each.with(parts).uniform("mask", as_words::<K>(mask)).uniform("flips", as_words::<K>(flips));
        let each = each.uniform("flips_if_negative", as_words::<K>(flips_if_negative));
        record_sort(each, Work::RowSort, input.1.as_ref(), output)
    }
}
