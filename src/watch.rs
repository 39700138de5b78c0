//! Follows a vector's length, or its failure, from a frame loop.

use std::collections::VecDeque;
use std::sync::Arc;

use crate::element::Element;
use crate::error::{Error, Result};
use crate::exec::{Download, Storage, checked_len};
use crate::gpu::Gpu;
use crate::vec::GpuVec;
use crate::wgsl::records::Header;

const HEADER_BYTES: u64 = size_of::<Header>() as u64;
const IN_FLIGHT: usize = 4;

/// Reports on a vector a frame or two late, without waiting or allocating. See [`Gpu::watch`].
pub struct Watch {
    gpu: Gpu,
    storage: Arc<Storage>,
    idle: Vec<wgpu::Buffer>,
    /// Each with the capacity that the vector had then. The oldest comes first.
    pending: VecDeque<(Download, u32)>,
}

impl Gpu {
    /// Starts to watch a vector or an arena.
    pub fn watch<T: Element>(&self, vector: &GpuVec<T>) -> Result<Watch> {
        vector.storage.check_device(&self.context)?;
        let idle = (0..IN_FLIGHT).map(|_| Download::buffer(&self.context, HEADER_BYTES)).collect::<Result<_>>()?;
        Ok(Watch { gpu: self.clone(), storage: vector.storage.clone(), idle, pending: VecDeque::new() })
    }
}

impl Watch {
    /// Call this after each frame's submission. It gives the newest length that has arrived since the last call, or
    /// the earliest failure. While four reports are on their way, further frames get none.
    pub fn poll(&mut self) -> Result<Option<usize>> {
        let report = self.take_reports();
        if self.pending.len() < IN_FLIGHT {
            let buffer = self.idle.pop().map_or_else(|| Download::buffer(&self.gpu.context, HEADER_BYTES), Ok)?;
            let _turn = self.storage.host_turn.lock();
            let mut commands = self.gpu.context.command_encoder("wgpu-ragged watch");
            commands.copy_buffer_to_buffer(&self.storage.header, 0, &buffer, 0, HEADER_BYTES);
            self.pending
                .push_back((Download::submit(&self.gpu.context, commands, vec![buffer])?, self.storage.capacity()));
        }
        report
    }

    fn take_reports(&mut self) -> Result<Option<usize>> {
        let mut len = None;
        while let Some((mut download, capacity)) = self.pending.pop_front() {
            if !download.has_arrived()? {
                self.pending.push_front((download, capacity));
                break;
            }
            let header = download.values::<Header>(0, 1)?[0];
            self.idle.extend(download.into_buffers());
            match checked_len(&header, capacity) {
                Err(Error::NotComputed) => {}
                outcome => len = Some(outcome?),
            }
        }
        Ok(len)
    }
}
