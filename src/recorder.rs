//! Recording operations into a command encoder.

use std::sync::Arc;

use crate::error::{Result, Stage};
use crate::exec::{Call, Copies, Encoder};
use crate::gpu::Gpu;
use crate::plan::Plan;

/// Records operations, which run in order. Start one with [`each`](Self::each), [`range`](Self::range) or
/// [`teams`](Self::teams).
///
/// It never submits, polls or blocks. Drop it before finishing its encoder.
pub struct Recorder<'a> {
    pub(crate) gpu: &'a Gpu,
    /// Without one, calls are only planned.
    pub(crate) encoder: Option<Encoder<'a>>,
    /// Unless they are for the caller's encoder, the calls so far.
    pub(crate) journal: Option<Journal>,
    pub(crate) plans: Vec<(Stage, Plan)>,
}

#[derive(Default)]
pub(crate) struct Journal {
    /// Each with its serial, and those of the copies that back it up.
    pub calls: Vec<(Arc<Call>, Vec<u32>)>,
    pub copies: Copies,
}

impl Gpu {
    /// Records into the caller's encoder. An output that turns out too small is an error when it is read.
    ///
    /// ```
    /// # use wgpu_ragged::{Gpu, Monoid};
    /// # let gpu = pollster::block_on(Gpu::new())?;
    /// let values = gpu.upload(&[1u32, 2, 3])?;
    /// let mut encoder = gpu.device().create_command_encoder(&Default::default());
    /// let sums = gpu.record(&mut encoder).scan(&values, Monoid::sum())?;
    /// gpu.queue().submit([encoder.finish()]);
    /// assert_eq!(gpu.read(&sums)?, [1, 3, 6]);
    /// # Ok::<(), wgpu_ragged::Error>(())
    /// ```
    pub fn record<'a>(&'a self, encoder: &'a mut wgpu::CommandEncoder) -> Recorder<'a> {
        Recorder::new(self, encoder, false)
    }
}

impl<'a> Recorder<'a> {
    pub(crate) fn new(gpu: &'a Gpu, commands: &'a mut wgpu::CommandEncoder, watched: bool) -> Self {
        let encoder = Some(Encoder::new(&gpu.context, commands, watched));
        Self { gpu, encoder, journal: watched.then(Journal::default), plans: Vec::new() }
    }

    /// Each operation recorded so far, with the plan chosen for it.
    pub fn plans(&self) -> &[(Stage, Plan)] {
        &self.plans
    }

    pub(crate) fn push(&mut self, call: Arc<Call>) -> Result<()> {
        let mut serials = Vec::new();
        let mut record = |step: &Call| match &mut self.encoder {
            Some(encoder) => encoder.encode(step, &self.gpu.force).map(|(plan, serial)| {
                serials.extend(self.journal.is_some().then_some(serial));
                plan
            }),
            None => step.plan(&self.gpu.context, &self.gpu.force).map(|(plan, _)| plan),
        };
        call.backups.iter().try_for_each(|backup| record(&backup.save).map(drop))?;
        let plan = record(&call)?;
        self.plans.push((call.stage, plan));
        if let Some(journal) = &mut self.journal {
            journal.calls.push((call, serials));
        }
        Ok(())
    }
}
