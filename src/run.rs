//! Record, submit and wait in one call, growing outputs that turn out too small.

use crate::error::{Error, Result};
use crate::exec::{Call, Download, Wait, check_header};
use crate::gpu::Gpu;
use crate::recorder::Recorder;
use crate::wgsl::records::Gate;

impl Gpu {
    /// Records what `work` asks for, runs it, and waits until it is done.
    ///
    /// The GPU stops at the first operation that fails. If that one only lacked room, its output grows
    /// and the work goes on from there, so nothing that has run is run again. Any other failure is returned.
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
        loop {
            attempt.gate.arrival(wait).await?;
            let gate = attempt.gate.values::<Gate>(0, 1)?[0];
            let Some(failed) = attempt.calls.iter().position(|(_, serial)| *serial == gate.closed_by) else {
                return Ok(result);
            };
            self.recover(&attempt.calls[failed].0, &gate)?;
            let mut remaining = attempt.calls.into_iter().skip(failed);
            ((), attempt) = self.submit_watched(|recorder| remaining.try_for_each(|(call, _)| recorder.push(call)))?;
        }
    }

    fn submit_watched<R>(&self, work: impl FnOnce(&mut Recorder<'_>) -> Result<R>) -> Result<(R, Attempt)> {
        let mut commands = self.context.command_encoder("wgpu-ragged run");
        let mut recorder = Recorder::new(self, &mut commands, true);
        let result = work(&mut recorder)?;
        let gate = Download::buffer(&self.context, size_of::<Gate>() as u64)?;
        recorder.encoder.iter_mut().try_for_each(|encoder| encoder.take_gate(&gate))?;
        let calls = recorder.journal.take().unwrap_or_default();
        drop(recorder);
        Ok((result, Attempt { calls, gate: Download::submit(&self.context, commands, vec![gate])? }))
    }

    /// Grows the output that `call` found too small, or returns the failure if that would not help.
    fn recover(&self, call: &Call, gate: &Gate) -> Result<()> {
        let failure = check_header(&gate.failure).err();
        let is_own = gate.failure.serial == gate.closed_by;
        let output = call.outputs.get(gate.slot as usize).filter(|output| is_own && output.storage.growable);
        let (Some(Error::OutputFull { needed, .. }), Some(output)) = (&failure, output) else {
            return Err(failure.unwrap_or_else(|| Error::device("running", "it stopped without a cause")));
        };
        // Some slack, so that the next call with a little more output is not run twice as well.
        let (needed, most) = (*needed as u64, self.context.max_elements(output.storage.element_bytes));
        output.storage.make_room(&self.context, (needed + needed / 8).min(most.into()).max(needed))?;
        let site = (call.stage_number, call.items.capacity());
        self.context.grown_capacities.lock().put(site, output.storage.capacity());
        Ok(())
    }
}

/// Submitted calls, and the gate that will tell whether they all ran.
struct Attempt {
    calls: Vec<(Call, u32)>,
    gate: Download,
}
