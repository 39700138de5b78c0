//! Copies vectors and their lengths to the host in one submission, so that they belong together.

use super::context::Context;
use super::download::{Download, Wait};
use super::status::checked_len;
use super::storage::Storage;
use crate::error::Result;
use crate::wgsl::records::Header;

/// Fetched along with the length, so that a short vector takes one round trip.
const FIRST_FETCH_BYTES: u32 = 256 << 10;

pub(crate) struct Snapshot {
    download: Download,
    /// For each vector, its capacity and which buffer has its header. The next has its elements, if any were copied.
    vectors: Vec<(u32, usize)>,
}

impl Snapshot {
    /// Copies each vector's header, and up to that many of its elements.
    pub fn start(context: &Context, wanted: &[(&Storage, usize)]) -> Result<Self> {
        // In one order for all threads, so that none waits for another in a circle.
        let mut in_order = Vec::from_iter(wanted.iter().map(|(storage, _)| storage));
        in_order.sort_by_key(|storage| storage.address());
        let _turns = Vec::from_iter(in_order.into_iter().map(|storage| storage.host_turn.lock()));

        let mut commands = context.command_encoder("wgpu-ragged readback");
        let (mut vectors, mut buffers) = (Vec::new(), Vec::new());
        for &(storage, count) in wanted {
            storage.check_device(context)?;
            let block = storage.block();
            let element_bytes = count.min(block.capacity as usize) as u64 * u64::from(storage.element_bytes);
            let mut copies = vec![(&storage.header, 0, size_of::<Header>() as u64)];
            if element_bytes > 0 {
                block.require(wgpu::BufferUsages::COPY_SRC, "reading")?;
                copies.push((&block.buffer, block.offset(), element_bytes.next_multiple_of(4)));
            }
            vectors.push((block.capacity, buffers.len()));
            for (source, offset, bytes) in copies {
                commands.copy_buffer_to_buffer(
                    source,
                    offset,
                    buffers.push_mut(Download::buffer(context, bytes)?),
                    0,
                    bytes,
                );
            }
        }
        Ok(Self { download: Download::submit(context, commands, buffers)?, vectors })
    }

    async fn arrived(context: &Context, wanted: &[(&Storage, usize)], wait: Wait) -> Result<Self> {
        let mut snapshot = Self::start(context, wanted)?;
        snapshot.download.arrival(wait).await.map(|()| snapshot)
    }

    pub async fn of_header(context: &Context, storage: &Storage, wait: Wait) -> Result<Self> {
        Self::arrived(context, &[(storage, 0)], wait).await
    }

    /// All elements of the vectors, or the first failure that they hold.
    pub async fn of_whole<const N: usize>(context: &Context, vectors: [&Storage; N], wait: Wait) -> Result<Self> {
        let mut wanted = vectors.map(|storage| (storage, (FIRST_FETCH_BYTES / storage.element_bytes) as usize));
        loop {
            let (snapshot, mut is_whole) = (Self::arrived(context, &wanted, wait).await?, true);
            for (vector, (_, count)) in wanted.iter_mut().enumerate() {
                let len = snapshot.len(vector)?;
                is_whole &= len <= *count;
                *count = len.max(*count);
            }
            if is_whole {
                return Ok(snapshot);
            }
        }
    }

    pub fn has_arrived(&mut self) -> Result<bool> {
        self.download.has_arrived()
    }

    pub fn header(&self, vector: usize) -> Result<Header> {
        Ok(self.download.values(self.vectors[vector].1, 1)?[0])
    }

    pub fn len(&self, vector: usize) -> Result<usize> {
        checked_len(&self.header(vector)?, self.vectors[vector].0)
    }

    pub fn elements<T: bytemuck::Pod>(&self, vector: usize) -> Result<Vec<T>> {
        self.download.values(self.vectors[vector].1 + 1, self.len(vector)?)
    }
}
