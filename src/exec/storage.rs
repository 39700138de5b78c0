//! The buffers behind a vector, whatever its element type.

use std::num::NonZeroU64;
use std::sync::Arc;

use parking_lot::Mutex;
use wgpu::BufferUsages;

use super::context::Context;
use super::spare::Claim;
use super::status::HOST_SERIAL;
use crate::error::{Error, Result, check_limit};
use crate::wgsl::records::Header;

const USAGE: BufferUsages = BufferUsages::STORAGE
    .union(BufferUsages::COPY_SRC)
    .union(BufferUsages::COPY_DST)
    .union(BufferUsages::VERTEX)
    .union(BufferUsages::INDEX)
    .union(BufferUsages::INDIRECT);

/// What a new buffer must hold.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Contents {
    Zeros,
    Any,
}

/// A buffer of elements.
#[derive(Clone, Debug)]
pub(crate) struct Block {
    pub buffer: wgpu::Buffer,
    pub capacity: u32,
    /// How much of the buffer kernels see.
    pub bound_bytes: u64,
    pub claim: Option<Arc<Claim>>,
}

impl Block {
    fn allocate(context: &Context, element_bytes: u32, capacity: u64, contents: Contents) -> Result<Self> {
        let capacity = check_fits(context, element_bytes, capacity)?;
        // A binding holds at least one element, and kernels read whole `vec4`s.
        let bound_bytes = (u64::from(capacity.max(1)) * u64::from(element_bytes)).max(1).next_multiple_of(16);
        context.workspaces.reclaim();
        let buffer = match context.spares.take(bound_bytes).filter(|_| contents == Contents::Any) {
            Some(spare) => spare,
            None => context.buffer("wgpu-ragged elements", bound_bytes, USAGE)?,
        };
        Ok(Self { claim: context.spares.claim(&buffer), buffer, capacity, bound_bytes })
    }

    pub fn binding(&self) -> wgpu::BufferBinding<'_> {
        wgpu::BufferBinding { buffer: &self.buffer, offset: 0, size: NonZeroU64::new(self.bound_bytes) }
    }

    pub fn require(&self, usage: BufferUsages, action: &'static str) -> Result<()> {
        let has_usage = self.buffer.usage().contains(usage);
        has_usage.then_some(()).ok_or(Error::MissingUsage { action, missing: usage })
    }
}

fn check_fits(context: &Context, element_bytes: u32, elements: u64) -> Result<u32> {
    if element_bytes == 0 {
        check_limit("items to expand", elements, context.max_elements(0).into(), "Split the counts")?;
    }
    let max_elements = context.max_elements(element_bytes);
    let fitting = u32::try_from(elements).ok().filter(|elements| *elements <= max_elements);
    fitting.ok_or(Error::BufferTooLarge { elements, element_bytes, max_elements })
}

#[derive(Debug)]
pub(crate) struct Storage {
    device: wgpu::Device,
    pub header: wgpu::Buffer,
    pub element_bytes: u32,
    /// Whether the library allocated the buffer, and so may replace it with a larger one.
    pub growable: bool,
    block: Mutex<Block>,
}

impl Storage {
    fn new(context: &Context, element_bytes: u32, block: Block, growable: bool) -> Result<Self> {
        let header = context.buffer("wgpu-ragged header", size_of::<Header>() as u64, USAGE | BufferUsages::UNIFORM)?;
        Ok(Self { device: context.device.clone(), header, element_bytes, growable, block: Mutex::new(block) })
    }

    /// Storage whose header says "not computed" until something writes it.
    pub fn allocate(context: &Context, element_bytes: u32, capacity: u64, contents: Contents) -> Result<Self> {
        Self::new(context, element_bytes, Block::allocate(context, element_bytes, capacity, contents)?, true)
    }

    pub fn wrap(context: &Context, element_bytes: u32, buffer: &wgpu::Buffer, len: u64) -> Result<Self> {
        let len = check_fits(context, element_bytes, len)?;
        let needed = (u64::from(len.max(1)) * u64::from(element_bytes)).next_multiple_of(4);
        if buffer.size() < needed {
            return Err(Error::BufferTooSmall { bytes: buffer.size(), needed });
        }
        let bound_bytes = (buffer.size() / 4 * 4).min(context.capabilities.binding_bytes);
        let capacity = (bound_bytes / u64::from(element_bytes)).min(context.max_elements(element_bytes).into()) as u32;
        let block = Block { buffer: buffer.clone(), capacity, bound_bytes, claim: None };
        block.require(BufferUsages::STORAGE, "wrapping")?;
        let storage = Self::new(context, element_bytes, block, false)?;
        storage.set_len(context, len);
        Ok(storage)
    }

    pub fn block(&self) -> Block {
        self.block.lock().clone()
    }

    pub fn capacity(&self) -> u32 {
        self.block.lock().capacity
    }

    pub fn check_device(&self, context: &Context) -> Result<()> {
        (self.device == context.device).then_some(()).ok_or(Error::WrongDevice)
    }

    /// Makes room for `capacity` elements, for a caller who is about to overwrite them all.
    pub fn make_room(&self, context: &Context, capacity: u64) -> Result<()> {
        let mut block = self.block.lock();
        if capacity <= block.capacity.into() {
            return Ok(());
        } else if !self.growable {
            let needed = capacity * u64::from(self.element_bytes);
            return Err(Error::BufferTooSmall { bytes: block.buffer.size(), needed });
        }
        *block = Block::allocate(context, self.element_bytes, capacity, Contents::Any)?;
        Ok(())
    }

    /// Makes room for `capacity` elements, and keeps those that it has. Call it between submissions.
    pub fn grow(&self, context: &Context, capacity: u64) -> Result<()> {
        let old = self.block();
        self.make_room(context, capacity)?;
        let new = self.block();
        if new.capacity == old.capacity {
            return Ok(());
        }
        let mut commands = context.command_encoder("wgpu-ragged growth");
        commands.copy_buffer_to_buffer(&old.buffer, 0, &new.buffer, 0, old.bound_bytes);
        let available = std::mem::offset_of!(Header, available) as u64;
        context.queue.write_buffer(&self.header, available, bytemuck::bytes_of(&new.capacity));
        context.catch("growing a vector", || context.queue.submit([commands.finish()])).map(|_| ())
    }

    pub fn set_len(&self, context: &Context, len: u32) {
        let header = Header { len, available: self.capacity(), serial: HOST_SERIAL, ..Header::default() };
        context.queue.write_buffer(&self.header, 0, bytemuck::bytes_of(&header));
    }

    /// Replaces the contents, ahead of the queue's next submission.
    pub fn write(&self, context: &Context, bytes: &[u8]) -> Result<()> {
        self.check_device(context)?;
        let len = bytes.len() as u64 / u64::from(self.element_bytes);
        self.make_room(context, len)?;
        let block = self.block();
        block.require(BufferUsages::COPY_DST, "writing")?;
        // Copies move whole words, and an odd number of `f16` ends in half of one.
        let (words, rest) = bytes.split_at(bytes.len() / 4 * 4);
        context.catch("uploading", || {
            context.queue.write_buffer(&block.buffer, 0, words);
            if let [low, high] = *rest {
                context.queue.write_buffer(&block.buffer, words.len() as u64, &[low, high, 0, 0]);
            }
        })?;
        self.set_len(context, len as u32);
        Ok(())
    }
}
