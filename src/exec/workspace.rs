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
use super::spare::Claim;
use super::storage::Storage;
use crate::error::Result;
use crate::wgsl::records::{Gate, HEAD_WORDS};

/// The size of a parameter page, and so the most that one call's parameters and uniforms can take.
pub(super) const PAGE_BYTES: usize = 16 << 10;
const MAX_IDLE_WORKSPACES: usize = 256;
const MAX_LARGE_IDLE_WORKSPACES: usize = 16;
const LITTLE_SCRATCH_BYTES: u64 = 1 << 20;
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
    plain_scratch: Option<Private>,
    /// The look-back's own scratch, in which any other data could pass for an entry.
    tagged_scratch: Option<Private>,
    /// For the items of threads with scratch, sorted by size.
    order: Option<Private>,
    epoch: u32,
    /// The states of this recording's loops, and those of earlier ones. They hold grids that are written as parameters are.
    loop_states: Vec<Arc<Storage>>,
    idle_loop_states: Vec<Arc<Storage>>,
}

fn scratch(context: &Context, kept: &mut Option<Private>, cell_bytes: u64) -> Result<wgpu::Buffer> {
    let most = context.capabilities.binding_bytes;
    let size = (u64::from(HEAD_WORDS) * 4 + cell_bytes.max(4096)).min(most);
    if let Some(kept) = kept.as_ref().filter(|kept| kept.buffer.size() >= size) {
        return Ok(kept.buffer.clone());
    }
    // In steps of up to a quarter, so that sizes that creep up seldom need a new buffer.
    let size = size.next_multiple_of(1 << (size.ilog2() - 2)).min(most);
    let buffer = context.buffer("wgpu-ragged scratch", size, BufferUsages::STORAGE | BufferUsages::COPY_DST)?;
    Ok(kept.insert(context.bind_groups.private(buffer)).buffer.clone())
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
            plain_scratch: None,
            tagged_scratch: None,
            order: None,
            epoch: 0,
            loop_states: Vec::new(),
            idle_loop_states: Vec::new(),
        })
    }

    /// A slot that will hold both `parts` when the recording runs.
    pub fn parameter(&mut self, context: &Context, parts: [&[u8]; 2]) -> Result<Slot> {
        let alignment = context.limits.min_uniform_buffer_offset_alignment as usize;
        let mut start = self.parameters.len().next_multiple_of(alignment);
        // A WGSL struct ends at a multiple of its alignment, which is at most that of `vec4<f64>`.
        let size = (parts[0].len() + parts[1].len()).next_multiple_of(32);
        if start % PAGE_BYTES + size > PAGE_BYTES {
            start = start.next_multiple_of(PAGE_BYTES);
        }
        if start / PAGE_BYTES == self.pages.len() {
            let usage = BufferUsages::UNIFORM | BufferUsages::COPY_DST;
            let page = context.buffer("wgpu-ragged parameters", PAGE_BYTES as u64, usage)?;
            self.pages.push(context.bind_groups.private(page));
        }
        self.parameters.resize(start, 0);
        parts.iter().for_each(|part| self.parameters.extend_from_slice(part));
        self.parameters.resize(start + size, 0);
        let buffer = self.pages[start / PAGE_BYTES].buffer.clone();
        Ok(Slot { buffer, offset: (start % PAGE_BYTES) as u64, bytes: size as u64 })
    }

    pub fn plain_scratch(&mut self, context: &Context, cell_bytes: u64) -> Result<wgpu::Buffer> {
        scratch(context, &mut self.plain_scratch, cell_bytes)
    }

    pub fn tagged_scratch(&mut self, context: &Context, cell_bytes: u64) -> Result<wgpu::Buffer> {
        scratch(context, &mut self.tagged_scratch, cell_bytes)
    }

    pub fn order(&mut self, context: &Context, items: u32) -> Result<wgpu::Buffer> {
        scratch(context, &mut self.order, 4 * u64::from(items))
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
        self.scratch_bytes() > LITTLE_SCRATCH_BYTES
    }

    fn scratch_bytes(&self) -> u64 {
        self.plain_scratch.iter().chain(&self.tagged_scratch).chain(&self.order).map(|kept| kept.buffer.size()).sum()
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
}

impl Pool {
    /// Takes back the workspaces of recordings that have run or were dropped.
    pub fn reclaim(&self) {
        let mut idle = self.idle.lock();
        for mut lent in self.lent.lock().extract_if(.., |lent| Arc::strong_count(&lent.ran) == 1) {
            lent.workspace.claims.clear();
            lent.workspace.idle_loop_states.append(&mut lent.workspace.loop_states);
            let is_wanted = !lent.workspace.is_large()
                || idle.iter().filter(|other| other.is_large()).count() < MAX_LARGE_IDLE_WORKSPACES;
            // A recording that never ran may have held a clear that its workspace counts on.
            if lent.ran.load(Ordering::Acquire) && idle.len() < MAX_IDLE_WORKSPACES && is_wanted {
                idle.push(lent.workspace);
            }
        }
    }

    pub fn clear(&self) {
        self.reclaim();
        self.idle.lock().clear();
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
        idle + self.lent.lock().iter().map(|lent| lent.workspace.scratch_bytes()).sum::<u64>()
    }
}

/// A pending recording may outlive its `Gpu`, and use vectors of another `Gpu`, which must not reuse their buffers.
impl Drop for Pool {
    fn drop(&mut self) {
        self.lent.get_mut().iter().flat_map(|lent| &lent.workspace.claims).for_each(|claim| claim.share());
    }
}
