//! Gets the bytes of a buffer back from the GPU.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use futures_intrusive::channel::shared::{OneshotReceiver, oneshot_channel};
use futures_util::FutureExt;

use super::context::Context;
use super::late_errors::{LateErrors, Outstanding};
use super::spare::{Claim, Spares};
use crate::error::{Error, Result};

const ACTION: &str = "reading back";

type Mapping = OneshotReceiver<Result<(), wgpu::BufferAsyncError>>;

/// How to pass the time until the GPU is done.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Wait {
    #[cfg(not(target_family = "wasm"))]
    Block,
    Yield,
}

/// wgpu panics if the driver loses the device during a poll, and then finishes no mapping.
fn poll(device: &wgpu::Device, until: wgpu::PollType) -> Result<()> {
    match catch_unwind(AssertUnwindSafe(|| device.poll(until))) {
        Ok(outcome) => outcome.map(drop).map_err(|error| Error::device(ACTION, error)),
        Err(_) => Err(Error::device(ACTION, "the device was lost, or a callback panicked")),
    }
}

/// Submitted commands, and the buffers that they fill for the host.
pub(crate) struct Download {
    device: wgpu::Device,
    #[cfg_attr(target_family = "wasm", expect(dead_code, reason = "browsers poll by themselves"))]
    submission: Option<wgpu::SubmissionIndex>,
    buffers: Vec<wgpu::Buffer>,
    /// One for each buffer that is not yet known to be mapped.
    pending: Vec<Mapping>,
    failure: Option<Error>,
    /// A browser rejects a whole submission for one bad command, and says so later.
    earlier_calls: Outstanding,
    late_errors: Arc<LateErrors>,
    spares: Spares,
    /// Made on arrival, as a buffer whose mapping is still pending must not be reused.
    claims: Vec<Arc<Claim>>,
}

impl Download {
    pub fn buffer(context: &Context, bytes: u64) -> Result<wgpu::Buffer> {
        let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
        match context.spare_readbacks.take(bytes) {
            Some(spare) => context.catch(ACTION, || spare.unmap()).map(|()| spare),
            None => context.buffer("wgpu-ragged readback", bytes, usage),
        }
    }

    /// Submits `commands`, which copy into `buffers`.
    pub fn submit(context: &Context, commands: wgpu::CommandEncoder, buffers: Vec<wgpu::Buffer>) -> Result<Self> {
        let submission = context.catch("submitting", || context.queue.submit([commands.finish()]))?;
        #[cfg(feature = "wgpu-30")]
        let submission = Some(submission);
        let map = |buffer: &wgpu::Buffer| {
            let (sender, receiver) = oneshot_channel();
            // The receiver is gone if the caller lost interest.
            buffer.map_async(wgpu::MapMode::Read, .., move |outcome| drop(sender.send(outcome)));
            receiver
        };
        let pending = context.catch(ACTION, || buffers.iter().map(map).collect())?;
        Ok(Self::new(context, submission, buffers, pending))
    }

    /// For `commands` that someone else is to submit. Nothing may wait for it, as they may never be.
    pub fn on_submission(context: &Context, commands: &wgpu::CommandEncoder, buffer: wgpu::Buffer) -> Self {
        let (sender, receiver) = oneshot_channel();
        commands.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., move |outcome| drop(sender.send(outcome)));
        Self::new(context, None, vec![buffer], vec![receiver])
    }

    fn new(
        context: &Context,
        submission: Option<wgpu::SubmissionIndex>,
        buffers: Vec<wgpu::Buffer>,
        pending: Vec<Mapping>,
    ) -> Self {
        Self {
            device: context.device.clone(),
            submission,
            buffers,
            pending,
            failure: None,
            earlier_calls: context.late_errors.outstanding(),
            late_errors: context.late_errors.clone(),
            spares: context.spare_readbacks.clone(),
            claims: Vec::new(),
        }
    }

    async fn mapped(&mut self) -> Result<()> {
        self.earlier_calls.settle(&self.late_errors).await?;
        while let Some(receiver) = self.pending.last() {
            let outcome = receiver.receive().await;
            self.pending.pop();
            if outcome != Some(Ok(())) {
                self.failure =
                    Some(Error::device(ACTION, "the device was lost or destroyed, or the commands were dropped"));
            }
        }
        self.failure.clone().map_or(Ok(()), Err)?;
        if self.claims.is_empty() {
            self.claims.extend(self.buffers.iter().filter_map(|buffer| self.spares.claim(buffer)));
        }
        Ok(())
    }

    /// Whether the bytes have arrived. It never waits.
    pub fn has_arrived(&mut self) -> Result<bool> {
        poll(&self.device, wgpu::PollType::Poll)?;
        Ok(self.mapped().now_or_never().transpose()?.is_some())
    }

    /// Natively, wgpu finishes a mapping only inside a poll.
    #[cfg(not(target_family = "wasm"))]
    pub async fn arrival(&mut self, wait: Wait) -> Result<()> {
        let device = self.device.clone();
        let until = wgpu::PollType::Wait { submission_index: self.submission.clone(), timeout: None };
        if wait == Wait::Block {
            poll(&device, until)?;
            return self.mapped().await;
        }
        let (thread, (sender, polled)) =
            (std::thread::Builder::new().name("wgpu-ragged poll".into()), oneshot_channel());
        let poller = thread.spawn(move || drop(sender.send(poll(&device, until))));
        let poller = poller.map_err(|error| Error::device(ACTION, error))?;
        let outcome = polled.receive().await;
        // It is about to end. Left behind, it could hold the device while the process exits, which crashes drivers.
        drop(poller.join());
        outcome.transpose()?;
        self.mapped().await
    }

    #[cfg(target_family = "wasm")]
    pub async fn arrival(&mut self, _: Wait) -> Result<()> {
        self.mapped().await
    }

    /// The buffers, ready to be filled again, once they have arrived.
    pub fn into_buffers(self) -> Vec<wgpu::Buffer> {
        self.claims.iter().for_each(|claim| claim.share());
        self.buffers.iter().for_each(wgpu::Buffer::unmap);
        self.buffers
    }

    /// The first `count` values in one of the buffers, once they have arrived.
    pub fn values<T: bytemuck::Pod>(&self, buffer: usize, count: usize) -> Result<Vec<T>> {
        if count == 0 {
            return Ok(Vec::new());
        }
        let bytes = count * size_of::<T>();
        let view = self.buffers[buffer].get_mapped_range(..bytes.next_multiple_of(4) as u64);
        let bytes = &view.map_err(|error| Error::device(ACTION, error))?[..bytes];
        // The second way takes any alignment, but first fills the result with zeros.
        Ok(bytemuck::try_cast_slice(bytes).map_or_else(|_| bytemuck::pod_collect_to_vec(bytes), <[T]>::to_vec))
    }
}
