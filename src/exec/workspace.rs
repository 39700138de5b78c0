//! The parameter pages and scratch that one recording borrows until the GPU is done with it.
//!
//! `Queue::write_buffer` runs ahead of the whole next submission, and encoders may be submitted in any
//! order or never. So no two recordings that are still pending share a workspace.

use std::num::NonZeroU64;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;
use wgpu::BufferUsages;

use super::bind_groups::Private;
use super::context::Context;
use super::loop_grids::new_loop_state;
use super::scratch::{LITTLE_BYTES, MOST_LARGE, Scratch, Shelf};
use super::spare::Claim;
use super::storage::Storage;
use crate::error::Result;
use crate::wgsl::records::Gate;

/// The size of a parameter page, and so the most that one call's parameters and uniforms can take.
pub(super) const PAGE_BYTES: usize = 16 << 10;
/// A WGSL struct ends at a multiple of its alignment, which is at most that of `vec4<f64>`.
pub(super) const PARAMETER_ALIGNMENT: usize = 32;
const MAX_IDLE_WORKSPACES: usize = 256;
const LAST_EPOCH: u32 = 0xffff;

/// A range of a parameter page.
pub(super) struct Slot {
    buffer: wgpu::Buffer,
    offset: u64,
    bytes: u64,
}

impl Slot {
    pub fn binding(&self) -> wgpu::BindingResource<'_> {
        let size = NonZeroU64::new(self.bytes);
        wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer: &self.buffer, offset: self.offset, size })
    }
}

pub(super) struct Workspace {
    pub gate: wgpu::Buffer,
    /// Keeps the recording's buffers from being reused before it has run.
    pub claims: Vec<Arc<Claim>>,
    pages: Vec<Private>,
    /// What the pages are to hold, end to end.
    parameters: Vec<u8>,
    plain_scratch: Scratch,
    /// The look-back's own scratch, in which any other data could pass for an entry.
    tagged_scratch: Scratch,
    /// For the items of threads with scratch, sorted by size.
    order: Scratch,
    epoch: u32,
    /// The states of this recording's loops, and those of earlier ones. They hold grids that are written as parameters are.
    loop_states: Vec<Arc<Storage>>,
    idle_loop_states: Vec<Arc<Storage>>,
}

impl Workspace {
    fn new(context: &Context) -> Result<Self> {
        let usage = BufferUsages::UNIFORM | BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        let gate = context.buffer("wgpu-ragged gate", size_of::<Gate>() as u64, usage)?;
        Ok(Self {
            gate,
            claims: Vec::new(),
            pages: Vec::new(),
            parameters: Vec::new(),
            plain_scratch: Scratch::default(),
            tagged_scratch: Scratch::default(),
            order: Scratch::default(),
            epoch: 0,
            loop_states: Vec::new(),
            idle_loop_states: Vec::new(),
        })
    }

    /// A slot that will hold `bytes` when the recording runs.
    pub fn parameter(&mut self, context: &Context, bytes: &[u8]) -> Result<Slot> {
        let alignment = context.limits.min_uniform_buffer_offset_alignment as usize;
        let (mut start, size) = (self.parameters.len().next_multiple_of(alignment), bytes.len());
        if start % PAGE_BYTES + size > PAGE_BYTES {
            start = start.next_multiple_of(PAGE_BYTES);
        }
        if start / PAGE_BYTES == self.pages.len() {
            let usage = BufferUsages::UNIFORM | BufferUsages::COPY_DST;
            let page = context.buffer("wgpu-ragged parameters", PAGE_BYTES as u64, usage)?;
            self.pages.push(context.bind_groups.private(page));
        }
        self.parameters.resize(start, 0);
        self.parameters.extend_from_slice(bytes);
        let buffer = self.pages[start / PAGE_BYTES].buffer.clone();
        Ok(Slot { buffer, offset: (start % PAGE_BYTES) as u64, bytes: size as u64 })
    }

    pub fn plain_scratch(&mut self, context: &Context, cell_bytes: u64) -> Result<wgpu::Buffer> {
        self.plain_scratch.buffer(context, Some(&context.workspaces.plain_scratch), cell_bytes)
    }

    pub fn tagged_scratch(&mut self, context: &Context, cell_bytes: u64) -> Result<wgpu::Buffer> {
        self.tagged_scratch.buffer(context, None, cell_bytes)
    }

    pub fn order(&mut self, context: &Context, items: u32) -> Result<wgpu::Buffer> {
        self.order.buffer(context, Some(&context.workspaces.orders), 4 * u64::from(items))
    }

    pub fn loop_state(&mut self, context: &Context) -> Result<Arc<Storage>> {
        let state = self.idle_loop_states.pop().map_or_else(|| new_loop_state(context), Ok)?;
        Ok(self.loop_states.push_mut(state).clone())
    }

    /// The tag for the next look-back, and whether tags have run out, so that the scratch must be cleared first.
    pub fn next_epoch(&mut self) -> (u32, bool) {
        let wraps = self.epoch == LAST_EPOCH;
        self.epoch = self.epoch % LAST_EPOCH + 1;
        (self.epoch, wraps)
    }

    fn is_large(&self) -> bool {
        self.scratch_bytes() > LITTLE_BYTES
    }

    fn scratch_bytes(&self) -> u64 {
        let scratch = [&self.plain_scratch, &self.tagged_scratch, &self.order].map(Scratch::bytes);
        scratch.iter().sum::<u64>() + (self.pages.len() * PAGE_BYTES) as u64
    }
}

struct Lent {
    workspace: Workspace,
    /// Shared with the encoder's callback, which sets it. The callback is dropped when it has run,
    /// or with an encoder that was never submitted.
    ran: Arc<AtomicBool>,
}

#[derive(Default)]
pub(crate) struct Pool {
    lent: Mutex<Vec<Lent>>,
    idle: Mutex<Vec<Workspace>>,
    plain_scratch: Shelf,
    orders: Shelf,
}

impl Pool {
    /// Takes back the workspaces of recordings that have run or were dropped.
    pub fn reclaim(&self) {
        let mut idle = self.idle.lock();
        for Lent { mut workspace, ran } in self.lent.lock().extract_if(.., |lent| Arc::strong_count(&lent.ran) == 1) {
            // A recording that never ran may have held a clear that its workspace counts on.
            if !ran.load(Ordering::Acquire) {
                continue;
            }
            workspace.claims.clear();
            workspace.idle_loop_states.append(&mut workspace.loop_states);
            workspace.plain_scratch.give_back(&self.plain_scratch);
            workspace.order.give_back(&self.orders);
            let is_wanted = !workspace.is_large() || idle.iter().filter(|other| other.is_large()).count() < MOST_LARGE;
            if is_wanted && idle.len() < MAX_IDLE_WORKSPACES {
                idle.push(workspace);
            }
        }
    }

    pub fn clear(&self) {
        self.reclaim();
        self.idle.lock().clear();
        self.plain_scratch.clear();
        self.orders.clear();
    }

    pub(super) fn borrow(&self, context: &Context) -> Result<Workspace> {
        self.reclaim();
        let idle = self.idle.lock().pop();
        idle.map_or_else(|| Workspace::new(context), Ok)
    }

    /// Uploads the workspace's parameters, and takes it back once `encoder` has run.
    pub(super) fn release_after(&self, context: &Context, mut workspace: Workspace, encoder: &wgpu::CommandEncoder) {
        for (page, bytes) in workspace.pages.iter().zip(workspace.parameters.chunks(PAGE_BYTES)) {
            context.write_own(&page.buffer, 0, bytes);
        }
        workspace.parameters.clear();
        // The user may have kept a loop's `round`, and `Gpu::run` may go on with it.
        workspace.loop_states.retain(|state| Arc::strong_count(state) == 1);
        let ran = Arc::new(AtomicBool::new(false));
        let signal = ran.clone();
        encoder.on_submitted_work_done(move || signal.store(true, Ordering::Release));
        self.lent.lock().push(Lent { workspace, ran });
    }

    pub fn scratch_bytes(&self) -> u64 {
        let idle: u64 = self.idle.lock().iter().map(Workspace::scratch_bytes).sum();
        let shelved = self.plain_scratch.bytes() + self.orders.bytes();
        idle + shelved + self.lent.lock().iter().map(|lent| lent.workspace.scratch_bytes()).sum::<u64>()
    }
}

/// A pending recording may outlive its `Gpu`, and use vectors of another `Gpu`, which must not reuse their buffers.
impl Drop for Pool {
    fn drop(&mut self) {
        self.lent.get_mut().iter().flat_map(|lent| &lent.workspace.claims).for_each(|claim| claim.share());
    }
}
