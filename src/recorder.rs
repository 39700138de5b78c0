//! Recording operations into a command encoder.

use std::sync::Arc;

use crate::element::Element;
use crate::error::{Result, Stage};
use crate::exec::{Call, Copies, Encoder, Storage};
use crate::gpu::Gpu;
use crate::plan::Plan;
use crate::vec::GpuVec;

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
    /// Vectors that an operation uses between its own steps, and that the next may use again.
    pub(crate) spares: Vec<(usize, Arc<Storage>)>,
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
        Self { gpu, encoder, journal: watched.then(Journal::default), plans: Vec::new(), spares: Vec::new() }
    }

    /// Each operation recorded so far, with the plan chosen for it.
    pub fn plans(&self) -> &[(Stage, Plan)] {
        &self.plans
    }

    /// A spare vector about as large as `like`, as what is computed from it gets its size.
    /// Those that are needed at one time differ in their `role`.
    pub(crate) fn spare<T: Element>(&mut self, like: &GpuVec<T>, role: usize) -> Result<GpuVec<T>> {
        let suits = |(used_as, spare): &&(usize, Arc<Storage>)| {
            (*used_as, spare.element_bytes) == (role, like.storage.element_bytes)
                && (like.capacity()..=2 * like.capacity()).contains(&(spare.capacity() as usize))
        };
        if let Some((_, spare)) = self.spares.iter().find(suits) {
            return Ok(GpuVec::from_storage(spare.clone()));
        }
        let spare = GpuVec::uncomputed(&self.gpu.context, like.capacity())?;
        self.spares.push((role, spare.storage.clone()));
        Ok(spare)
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
