//! A recording's scratch. Large buffers are only lent to it, or in time every workspace would hold one.

use parking_lot::Mutex;
use wgpu::BufferUsages;

use super::bind_groups::Private;
use super::context::Context;
use crate::error::Result;
use crate::wgsl::records::HEAD_WORDS;

pub(super) const LITTLE_BYTES: u64 = 1 << 20;
pub(super) const MOST_LARGE: usize = 16;

/// Large buffers for one use, which no recording has now.
#[derive(Default)]
pub(super) struct Shelf(Mutex<Vec<Private>>);

impl Shelf {
    /// The smallest that has `bytes`. Failing that the largest, for the caller to replace.
    fn take(&self, bytes: u64) -> Option<Private> {
        let mut kept = self.0.lock();
        kept.sort_by_key(|private| private.buffer.size());
        let position = kept.partition_point(|private| private.buffer.size() < bytes).min(kept.len().checked_sub(1)?);
        Some(kept.remove(position))
    }

    pub fn bytes(&self) -> u64 {
        self.0.lock().iter().map(|private| private.buffer.size()).sum()
    }

    pub fn clear(&self) {
        self.0.lock().clear();
    }
}

#[derive(Default)]
pub(super) struct Scratch {
    own: Option<Private>,
    lent: Option<Private>,
}

impl Scratch {
    /// A buffer with room for a head and `cell_bytes`. Without a `shelf`, it stays with the workspace at any size.
    pub fn buffer(&mut self, context: &Context, shelf: Option<&Shelf>, cell_bytes: u64) -> Result<wgpu::Buffer> {
        let most = context.capabilities.binding_bytes;
        let size = (u64::from(HEAD_WORDS) * 4 + cell_bytes.max(4096)).min(most);
        let suffices = |kept: &&Private| kept.buffer.size() >= size;
        let shelf = shelf.filter(|_| size > LITTLE_BYTES || self.lent.is_some());
        let kept = if shelf.is_some() { &mut self.lent } else { &mut self.own };
        if kept.as_ref().filter(suffices).is_none() {
            *kept = shelf.and_then(|shelf| shelf.take(size));
        }
        if let Some(kept) = kept.as_ref().filter(suffices) {
            return Ok(kept.buffer.clone());
        }
        // In steps of up to a quarter, so that sizes that creep up seldom need a new buffer.
        let size = size.next_multiple_of(1 << (size.ilog2() - 2)).min(most);
        let buffer = context.buffer("wgpu-ragged scratch", size, BufferUsages::STORAGE | BufferUsages::COPY_DST)?;
        Ok(kept.insert(context.bind_groups.private(buffer)).buffer.clone())
    }

    /// Call this once the recording has run.
    pub fn give_back(&mut self, shelf: &Shelf) {
        let mut kept = shelf.0.lock();
        let has_room = kept.len() < MOST_LARGE;
        kept.extend(self.lent.take().filter(|_| has_room));
    }

    pub fn bytes(&self) -> u64 {
        self.own.iter().chain(&self.lent).map(|private| private.buffer.size()).sum()
    }
}
