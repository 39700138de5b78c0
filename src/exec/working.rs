//! The vectors that operations use between their own steps, kept so that a warm frame creates none.
//!
//! Recordings may share them while pending: an operation writes them before it reads them, within one encoder.

use std::sync::Arc;

use parking_lot::Mutex;

use super::storage::Storage;
use crate::error::Result;

const MOST_KEPT: usize = 512;
/// A new vector pushes out the longest unused, until the rest take at most this or four times its size.
const ALWAYS_KEPT_BYTES: u64 = 256 << 20;

/// The spare vectors that one operation may need at the same time.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Spare {
    Keys,
    Values,
    Chunks,
    Hints,
    Heads,
    Places,
    Count,
    Ranges,
    Indices,
    Sorted,
    Runs,
    PackedOffsets,
    Packed,
}

/// The longest unused comes first.
#[derive(Default)]
pub(crate) struct WorkingVectors(Mutex<Vec<(Spare, Arc<Storage>)>>);

fn total_bytes(kept: &[(Spare, Arc<Storage>)]) -> u64 {
    kept.iter().map(|(_, storage)| storage.block().bytes()).sum()
}

impl WorkingVectors {
    pub fn get_or_make(
        &self,
        role: Spare,
        (element_bytes, capacity): (usize, usize),
        make: impl FnOnce() -> Result<Arc<Storage>>,
    ) -> Result<Arc<Storage>> {
        let mut kept = self.0.lock();
        let suits = |(used_as, storage): &(Spare, Arc<Storage>)| {
            (*used_as, storage.element_bytes as usize, storage.capacity() as usize) == (role, element_bytes, capacity)
        };
        let storage = match kept.iter().position(suits) {
            Some(position) => kept.remove(position).1,
            None => {
                let room = ALWAYS_KEPT_BYTES.max((4 * element_bytes as u64).saturating_mul(capacity as u64));
                while kept.len() >= MOST_KEPT || total_bytes(&kept) > room {
                    kept.remove(0);
                }
                make()?
            }
        };
        kept.push((role, storage.clone()));
        Ok(storage)
    }

    pub fn bytes(&self) -> u64 {
        total_bytes(&self.0.lock())
    }

    pub fn clear(&self) {
        self.0.lock().clear();
    }
}
