//! Record, submit and wait in one call, growing outputs that turn out too small.

use std::collections::VecDeque;
use std::sync::Arc;

use crate::error::{Error, Result};
use crate::exec::{Call, Download, Storage, Wait, check_header};
use crate::gpu::Gpu;
use crate::plan::check_arena_bytes;
use crate::recorder::Recorder;
use crate::wgsl::records::Gate;

const FEWEST_RETRIED_CALLS: usize = 16;

impl Gpu {
    /// Records what `work` asks for, runs it, and waits until it is done.
    ///
    /// The GPU stops at the first operation that fails. If that one only lacked room, its output, arena or
    /// scratch grows and the work goes on from there, so that nothing is applied twice. Any other failure is returned.
    ///
    /// ```
    /// # use wgpu_ragged::{Gpu, wgsl};
    /// # let gpu = pollster::block_on(Gpu::new())?;
    /// let many = gpu.run(|rec| rec.range(2).emit::<u32>(wgsl!("for (var k = 0u; k < 50000u; k++) { emit(k); }")))?;
    /// assert_eq!(gpu.read(&many)?.len(), 100_000);
    /// # Ok::<(), wgpu_ragged::Error>(())
    /// ```
    #[cfg(not(target_family = "wasm"))]
    pub fn run<R>(&self, work: impl FnOnce(&mut Recorder<'_>) -> Result<R>) -> Result<R> {
        pollster::block_on(self.run_to_end(Wait::Block, work))
    }

    /// `run` for async code and for the web.
    pub async fn run_async<R>(&self, work: impl FnOnce(&mut Recorder<'_>) -> Result<R>) -> Result<R> {
        self.run_to_end(Wait::Yield, work).await
    }

    async fn run_to_end<R>(&self, wait: Wait, work: impl FnOnce(&mut Recorder<'_>) -> Result<R>) -> Result<R> {
        let (result, mut attempt) = self.submit_watched(work)?;
        let mut remaining = VecDeque::new();
        loop {
            attempt.gate.arrival(wait).await?;
            let gate = attempt.gate.values::<Gate>(0, 1)?[0];
            let failed = attempt.calls.iter().position(|(_, serials)| serials.contains(&gate.closed_by));
            let done = failed.unwrap_or(attempt.calls.len());
            if failed.is_some() {
                self.recover(&attempt.calls[done].0, &gate)?;
                attempt.calls.drain(done..).rev().for_each(|(call, _)| remaining.push_front(call));
                // The rest of this round still reads vectors that the next one would replace.
                let mut in_loops = remaining.iter().filter(|call| call.loops().next().is_some());
                in_loops.try_for_each(|call| call.follow_items(&self.context, Storage::grow))?;
            } else if remaining.is_empty() {
                return Ok(result);
            }
            // Not all of them, or many outputs that must grow would take quadratic time.
            let mut batch = remaining.drain(..remaining.len().min(FEWEST_RETRIED_CALLS.max(2 * done)));
            ((), attempt) = self.submit_watched(|recorder| batch.try_for_each(|call| recorder.push(call)))?;
        }
    }

    fn submit_watched<R>(&self, work: impl FnOnce(&mut Recorder<'_>) -> Result<R>) -> Result<(R, Attempt)> {
        let mut commands = self.context.command_encoder("wgpu-ragged run");
        let mut recorder = Recorder::new(self, Some(&mut commands), true);
        let result = work(&mut recorder)?;
        let gate = Download::buffer(&self.context, size_of::<Gate>() as u64)?;
        recorder.encoder.iter_mut().try_for_each(|encoder| encoder.take_gate(&gate))?;
        let calls = recorder.journal.take().unwrap_or_default().calls;
        drop(recorder);
        Ok((result, Attempt { calls, gate: Download::submit(&self.context, commands, vec![gate])? }))
    }

    /// Grows what `call` found too small, or returns the failure if that would not help.
    fn recover(&self, call: &Call, gate: &Gate) -> Result<()> {
        let context = &self.context;
        let failure = check_header(&gate.failure).err();
        let failure = failure.unwrap_or_else(|| Error::device("running", "it stopped without a cause"));
        let is_own = gate.failure.serial == gate.closed_by;
        let full = gate.failure.full as usize;
        let output = call.outputs.get(full).map(|output| &*output.storage).filter(|output| output.growable);
        // Some slack, so that the next call with a little more output is not run twice as well. Not past a binding.
        let with_slack = |needed: usize, storage: &Storage, at_least: u64| {
            let (needed, bound) = (needed as u64, context.bound_elements(storage.element_bytes));
            let most = if needed <= bound.into() { bound } else { storage.max_elements };
            (needed + needed / 8).max(at_least).min(most.into()).max(needed)
        };
        match (&failure, output, call.arenas().nth(full)) {
            _ if !is_own => return Err(failure),
            (&Error::OutputFull { needed, capacity, .. }, Some(output), _) => {
                // In a loop the need may grow with each round.
                let at_least = call.loops().next().map_or(0, |_| 2 * capacity as u64);
                let enlarge = if call.names(output) { Storage::grow } else { Storage::make_room };
                enlarge(output, context, with_slack(needed, output, at_least))?;
                context.grown_capacities.lock().put((call.stage_number, call.items.capacity()), output.capacity());
            }
            // Doubling, as an arena fills over many calls, and a thread that is refused may stop asking.
            (&Error::ArenaFull { needed, capacity, .. }, _, Some(arena)) => {
                arena.grow(context, with_slack(needed, arena, 2 * capacity as u64))?;
            }
            (&Error::ScratchFull { needed_bytes, .. }, ..) => {
                let most = check_arena_bytes(&context.capabilities, needed_bytes)?;
                context.grown_scratch.lock().put(call.stage_number, most.min(2 * needed_bytes));
            }
            _ => return Err(failure),
        }
        Ok(())
    }
}

/// Submitted calls, and the gate that will tell whether they all ran.
struct Attempt {
    calls: Vec<(Arc<Call>, Vec<u32>)>,
    gate: Download,
}

#[cfg(all(test, not(target_family = "wasm")))]
mod tests {
    use crate::{Error, Gpu, Order, Result, wgsl};

    /// Grows an output and an arena, backs up a named output, and uses working vectors.
    fn job(gpu: &Gpu) -> Result<Vec<u32>> {
        let (items, heap, visits) = (gpu.upload(&[300u32, 1])?, gpu.arena::<u32>(1)?, gpu.zeros::<u32>(1)?);
        let sorted = gpu.run(|rec| {
            let many = rec.each(&items).emit::<u32>(wgsl!("for (var k = 0u; k < x; k++) { emit(k); }"))?;
            let each = rec.each(&many).arena("heap", &heap).atomic("visits", &visits);
            each.for_each(wgsl!("atomicAdd(&visits[0], 1u); if x < 2u { heap_append(x); }"))?;
            rec.sort(&heap, Order::ascending().bits(0..1))
        })?;
        Ok([gpu.read(&sorted)?, gpu.read(&visits)?].concat())
    }

    #[pollster::test]
    async fn any_allocation_can_fail_and_the_next_job_is_right() {
        let gpu = Gpu::new().await.unwrap();
        for buffers in 0.. {
            gpu.free_spare_memory();
            gpu.context.grown_capacities.lock().clear();
            let refused = gpu.stats().buffers_created + buffers;
            *gpu.context.refused_buffer.lock() = Some(refused);
            let outcome = job(&gpu);
            if gpu.stats().buffers_created <= refused {
                return assert!(outcome.is_ok() && buffers > 20, "{outcome:?} with {buffers} buffers");
            }
            std::assert_matches!(outcome, Err(Error::Device { action: "allocating a buffer", .. }));
            assert_eq!(job(&gpu), Ok(vec![0, 0, 1, 301]), "after buffer {buffers}");
        }
    }
}
