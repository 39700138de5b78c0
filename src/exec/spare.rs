//! Buffers whose vectors or readbacks are gone, kept for the next of about their size.
//!
//! Getting a gigabyte from the driver, and having wgpu clear it, takes far longer than scanning it.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

/// Smaller buffers come cheaply out of wgpu's own allocator.
const LARGE_BYTES: u64 = 1 << 20;
const MOST_LARGE_BUFFERS: usize = 16;
/// A readback takes two, and those of several frames may arrive together.
const MOST_BUFFERS: usize = 64;

type Shelf = Mutex<VecDeque<wgpu::Buffer>>;

#[derive(Clone, Default)]
pub(crate) struct Spares {
    /// Oldest first.
    shelf: Arc<Shelf>,
    smallest_bytes: u64,
}

/// A claim on a buffer, held by its vector and by each recording that may still use it.
pub(crate) struct Claim {
    buffer: wgpu::Buffer,
    shelf: Weak<Shelf>,
    is_shared: AtomicBool,
}

impl Spares {
    pub fn only_large() -> Self {
        Self { smallest_bytes: LARGE_BYTES, ..Self::default() }
    }

    /// A spare buffer that is at most a quarter too large. Failing that, a large request frees as many bytes,
    /// so that spares never raise the peak.
    pub fn take(&self, bytes: u64) -> Option<wgpu::Buffer> {
        if bytes < self.smallest_bytes {
            return None;
        }
        let mut shelf = self.shelf.lock();
        if let Some(position) = shelf.iter().rposition(|buffer| (bytes..=bytes + bytes / 4).contains(&buffer.size())) {
            return shelf.remove(position);
        }
        let mut freed = 0;
        while freed < bytes && bytes >= LARGE_BYTES {
            freed += shelf.pop_front()?.size();
        }
        None
    }

    pub fn claim(&self, buffer: &wgpu::Buffer) -> Option<Arc<Claim>> {
        let claim = || Claim { buffer: buffer.clone(), shelf: Arc::downgrade(&self.shelf), is_shared: false.into() };
        (buffer.size() >= self.smallest_bytes).then(|| Arc::new(claim()))
    }

    pub fn bytes(&self) -> u64 {
        self.shelf.lock().iter().map(wgpu::Buffer::size).sum()
    }

    pub fn clear(&self) {
        self.shelf.lock().clear();
    }
}

impl Claim {
    /// Someone else has a handle to the buffer, so it can never be reused.
    pub fn share(&self) {
        self.is_shared.store(true, Ordering::Relaxed);
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        if let Some(shelf) = self.shelf.upgrade().filter(|_| !*self.is_shared.get_mut()) {
            let mut shelf = shelf.lock();
            shelf.push_back(self.buffer.clone());
            let is_large = |buffer: &&wgpu::Buffer| buffer.size() >= LARGE_BYTES;
            while shelf.len() > MOST_BUFFERS || shelf.iter().filter(is_large).count() > MOST_LARGE_BUFFERS {
                shelf.pop_front();
            }
        }
    }
}
