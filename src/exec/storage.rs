//! The buffers behind a vector, whatever its element type.

use std::num::NonZeroU64;
use std::ops::Range;
use std::sync::Arc;

use parking_lot::{Mutex, ReentrantMutex};
use wgpu::BufferUsages;

use super::bind_groups::Private;
use super::context::Context;
use super::spare::Claim;
use super::status::HOST_SERIAL;
use crate::error::{Error, Result, check_limit};
use crate::wgsl::records::Header;

const USAGE: BufferUsages = BufferUsages::STORAGE.union(BufferUsages::COPY_SRC).union(BufferUsages::COPY_DST);
/// Not for headers, as wgpu makes two bind groups for each indirect buffer.
const DRAWING: BufferUsages = BufferUsages::VERTEX.union(BufferUsages::INDEX).union(BufferUsages::INDIRECT);

/// What a new buffer must hold.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Contents {
    Zeros,
    Any,
}

/// A buffer of elements, or a range of the caller's.
#[derive(Clone)]
pub(crate) struct Block {
    pub buffer: wgpu::Buffer,
    pub capacity: u32,
    element_bytes: u32,
    /// The bytes that kernels may see. They start where a binding can, `skipped` elements before the first.
    bytes: Range<u64>,
    pub skipped: u32,
    /// Whether the buffer holds other elements of the caller's, which no index may reach.
    pub is_inner: bool,
    /// The most elements that one binding shows.
    pub reach: u32,
    pub claim: Option<Arc<Claim>>,
    pub private: Option<Arc<Private>>,
}

impl Block {
    fn allocate(context: &Context, element_bytes: u32, capacity: u32, contents: Contents) -> Result<Self> {
        // A binding holds at least one element, and kernels read whole `vec4`s.
        let bytes = (u64::from(capacity.max(1)) * u64::from(element_bytes)).max(1).next_multiple_of(16);
        context.workspaces.reclaim();
        let buffer = match context.spares.take(bytes).filter(|_| contents == Contents::Any) {
            Some(spare) => spare,
            None => context.buffer("wgpu-ragged elements", bytes, USAGE | DRAWING)?,
        };
        let (claim, reach) = (context.spares.claim(&buffer), context.bound_elements(element_bytes));
        let private = Some(Arc::new(context.bind_groups.private(buffer.clone())));
        Ok(Self {
            buffer,
            capacity,
            element_bytes,
            bytes: 0..bytes,
            skipped: 0,
            is_inner: false,
            reach,
            claim,
            private,
        })
    }

    fn wrap(context: &Context, element_bytes: u32, buffer: &wgpu::Buffer, elements: Range<u64>) -> Result<Self> {
        let (size, alignment) = (u64::from(element_bytes), context.limits.min_storage_buffer_offset_alignment);
        let end = elements.end.max(elements.start.saturating_add(1)).saturating_mul(size).div_ceil(4).saturating_mul(4);
        if buffer.size() < end {
            return Err(Error::BufferTooSmall { bytes: buffer.size(), needed: end });
        }
        let capacity = check_fits(element_bytes, elements.end - elements.start, context.max_elements(element_bytes))?;
        let skipped = elements.start % u64::from((alignment >> element_bytes.trailing_zeros()).max(1));
        let (bytes, skipped) = ((elements.start - skipped) * size..end, skipped as u32);
        let reach = context.bound_elements(element_bytes).saturating_sub(skipped);
        let is_inner = elements.start > 0 || end + size <= buffer.size() / 4 * 4;
        let buffer = buffer.clone();
        let block =
            Self { buffer, capacity, element_bytes, bytes, skipped, is_inner, reach, claim: None, private: None };
        block.require(BufferUsages::STORAGE, "wrapping").map(|()| block)
    }

    /// Where the first element lies in the buffer.
    pub fn offset(&self) -> u64 {
        self.bytes.start + u64::from(self.skipped * self.element_bytes)
    }

    pub fn bytes(&self) -> u64 {
        self.bytes.end - self.bytes.start
    }

    /// Whether its runs of four words are whole `vec4`s of the binding.
    pub fn is_padded(&self) -> bool {
        self.bytes().is_multiple_of(16) && self.skipped.is_multiple_of(4)
    }

    pub fn is_oversized(&self) -> bool {
        self.capacity > self.reach
    }

    /// Shows the elements from `first` on, which is a multiple of any alignment, as far as a binding can.
    pub fn binding(&self, context: &Context, first: u32) -> wgpu::BufferBinding<'_> {
        let offset = self.bytes.start + u64::from(first) * u64::from(self.element_bytes);
        let size = NonZeroU64::new((self.bytes.end - offset).min(context.capabilities.binding_bytes));
        wgpu::BufferBinding { buffer: &self.buffer, offset, size }
    }

    pub fn require(&self, usage: BufferUsages, action: &'static str) -> Result<()> {
        let has_usage = self.buffer.usage().contains(usage);
        has_usage.ok_or(Error::MissingUsage { action, missing: usage })
    }
}

fn check_fits(element_bytes: u32, elements: u64, max_elements: u32) -> Result<u32> {
    if element_bytes == 0 {
        check_limit("items to expand", elements, max_elements.into(), "Split the counts")?;
    }
    let fitting = u32::try_from(elements).ok().filter(|elements| *elements <= max_elements);
    fitting.ok_or(Error::BufferTooLarge { elements, element_bytes, max_elements })
}

pub(crate) struct Storage {
    device: wgpu::Device,
    pub header: wgpu::Buffer,
    pub element_bytes: u32,
    /// Whether the library allocated the buffer, and so may replace it with a larger one.
    pub growable: bool,
    /// The most that it can grow to.
    pub max_elements: u32,
    /// Whether its capacity may come from what a line of code needed in an earlier job.
    pub is_guessed: bool,
    /// Whether it was made for as many elements as it has room for. Only the plan depends on it.
    pub starts_full: bool,
    block: Mutex<Block>,
    /// Held while the host grows, writes or copies it, each of which takes several steps.
    pub host_turn: ReentrantMutex<()>,
}

impl Storage {
    fn new(context: &Context, block: Block, growable: bool, max_elements: u32) -> Result<Self> {
        let header = context.buffer("wgpu-ragged header", size_of::<Header>() as u64, USAGE | BufferUsages::UNIFORM)?;
        let (device, element_bytes) = (context.device.clone(), block.element_bytes);
        let (block, host_turn) = (Mutex::new(block), ReentrantMutex::new(()));
        let (is_guessed, starts_full) = (false, false);
        Ok(Self { device, header, element_bytes, growable, max_elements, is_guessed, starts_full, block, host_turn })
    }

    /// Storage whose header says "not computed" until something writes it.
    pub fn allocate(context: &Context, element_bytes: u32, capacity: u64, contents: Contents) -> Result<Self> {
        Self::allocate_up_to(context, element_bytes, capacity, contents, context.max_elements(element_bytes))
    }

    pub fn allocate_up_to(
        context: &Context,
        element_bytes: u32,
        capacity: u64,
        contents: Contents,
        max_elements: u32,
    ) -> Result<Self> {
        let capacity = check_fits(element_bytes, capacity, max_elements)?;
        Self::new(context, Block::allocate(context, element_bytes, capacity, contents)?, true, max_elements)
    }

    /// The first `len` of the `elements` are valid.
    pub fn wrap(
        context: &Context,
        element_bytes: u32,
        buffer: &wgpu::Buffer,
        elements: Range<u64>,
        len: u64,
    ) -> Result<Self> {
        let block = Block::wrap(context, element_bytes, buffer, elements)?;
        let starts_full = len == u64::from(block.capacity);
        let storage = Self { starts_full, ..Self::new(context, block, false, context.max_elements(element_bytes))? };
        storage.set_len(context, len as u32);
        Ok(storage)
    }

    /// Tells it from any other that is alive.
    pub fn address(&self) -> usize {
        std::ptr::from_ref(self).addr()
    }

    pub fn block(&self) -> Block {
        self.block.lock().clone()
    }

    pub fn shares_buffer(&self, other: &Self) -> bool {
        let buffer = self.block.lock().buffer.clone();
        buffer == other.block.lock().buffer
    }

    /// The buffer, for the app.
    pub fn share(&self) -> wgpu::Buffer {
        let mut block = self.block.lock();
        block.claim.iter().for_each(|claim| claim.share());
        block.private = None;
        block.buffer.clone()
    }

    pub fn capacity(&self) -> u32 {
        self.block.lock().capacity
    }

    pub fn check_device(&self, context: &Context) -> Result<()> {
        (self.device == context.device).ok_or(Error::WrongDevice)
    }

    /// Makes room for `capacity` elements, for a caller who is about to overwrite them all.
    pub fn make_room(&self, context: &Context, capacity: u64) -> Result<()> {
        self.enlarge(context, capacity, |_, _| Ok(()))
    }

    /// Moves to a new block if `capacity` elements need one, once `fill` has succeeded with the old and the new.
    pub(super) fn enlarge(
        &self,
        context: &Context,
        capacity: u64,
        fill: impl FnOnce(&Block, &Block) -> Result<()>,
    ) -> Result<()> {
        let _turn = self.host_turn.lock();
        if capacity <= self.capacity().into() {
            return Ok(());
        } else if !self.growable {
            let [bytes, needed] =
                [self.capacity().into(), capacity].map(|elements| elements * u64::from(self.element_bytes));
            return Err(Error::BufferTooSmall { bytes, needed });
        }
        let capacity = check_fits(self.element_bytes, capacity, self.max_elements)?;
        let new = Block::allocate(context, self.element_bytes, capacity, Contents::Any)?;
        fill(&self.block(), &new)?;
        *self.block.lock() = new;
        Ok(())
    }

    pub fn set_len(&self, context: &Context, len: u32) {
        let capacity = self.capacity();
        let header = Header { len, available: capacity, capacity, serial: HOST_SERIAL, ..Header::default() };
        context.write_own(&self.header, 0, bytemuck::bytes_of(&header));
    }

    /// Replaces the contents, ahead of the queue's next submission.
    pub fn write(&self, context: &Context, bytes: &[u8]) -> Result<()> {
        self.check_device(context)?;
        let (_turn, len) = (self.host_turn.lock(), bytes.len() as u64 / u64::from(self.element_bytes));
        self.make_room(context, len)?;
        let block = self.block();
        block.require(BufferUsages::COPY_DST, "writing")?;
        // Copies move whole words, and an odd number of `f16` ends in half of one.
        let (words, rest) = bytes.split_at(bytes.len() / 4 * 4);
        context.catch("uploading", || {
            context.queue.write_buffer(&block.buffer, block.offset(), words);
            if let [low, high] = *rest {
                context.queue.write_buffer(&block.buffer, block.offset() + words.len() as u64, &[low, high, 0, 0]);
            }
        })?;
        self.set_len(context, len as u32);
        Ok(())
    }
}
