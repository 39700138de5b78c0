//! Recording operations into a command encoder.

use std::collections::HashSet;
use std::sync::Arc;

use crate::backup::Copies;
use crate::element::Element;
use crate::error::{Result, Stage};
use crate::exec::{Call, Contents, Encoder, Spare, Storage};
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
    /// Whether the calls are gathered to be compiled, for `run` and for `record`.
    pub(crate) is_warming: bool,
    /// Vectors that an operation uses between its own steps, and that the next may use again.
    spares: Vec<(Spare, Arc<Storage>)>,
    /// The addresses of those that were last written from a vector with a guessed capacity.
    guessed_spares: HashSet<usize>,
    /// The loops whose bodies are being recorded, outermost first.
    pub(crate) loops: Vec<Loop>,
}

pub(crate) struct Loop {
    /// See `steer.wgsl`.
    pub state: Arc<Storage>,
    /// The calls of a round.
    pub calls: Vec<Arc<Call>>,
}

#[derive(Default)]
pub(crate) struct Journal {
    /// Each with its serial, and those of the copies that back it up.
    pub calls: Vec<(Arc<Call>, Vec<u32>)>,
    pub copies: Copies,
    /// The addresses of the vectors that the calls write.
    written: HashSet<usize>,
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
        Recorder::new(self, Some(encoder), false)
    }
}

impl<'a> Recorder<'a> {
    /// Without `commands` it only plans. A `watched` one keeps a journal.
    pub(crate) fn new(gpu: &'a Gpu, commands: Option<&'a mut wgpu::CommandEncoder>, watched: bool) -> Self {
        let encoder = commands.map(|commands| Encoder::new(&gpu.context, commands, watched));
        let journal = watched.then(Journal::default);
        Self {
            gpu,
            encoder,
            journal,
            plans: Vec::new(),
            is_warming: false,
            guessed_spares: HashSet::new(),
            spares: Vec::new(),
            loops: Vec::new(),
        }
    }

    /// Each operation recorded so far, with the plan chosen for it.
    pub fn plans(&self) -> &[(Stage, Plan)] {
        &self.plans
    }

    /// A spare vector of about this capacity, as what is computed from it gets its size.
    pub(crate) fn spare<T: Element>(&mut self, role: Spare, capacity: usize) -> Result<GpuVec<T>> {
        self.spare_storage(role, size_of::<T>() as u32, capacity).map(GpuVec::from_storage)
    }

    pub(crate) fn spare_storage(&mut self, role: Spare, element_bytes: u32, capacity: usize) -> Result<Arc<Storage>> {
        // A bare count takes no memory, so a larger one would save none.
        let most = if element_bytes == 0 { capacity } else { capacity.saturating_mul(2) };
        let suits = |(used_as, spare): &&(Spare, Arc<Storage>)| {
            (*used_as, spare.element_bytes) == (role, element_bytes)
                && (capacity..=most).contains(&(spare.capacity() as usize))
        };
        if let Some((_, spare)) = self.spares.iter().find(suits) {
            return Ok(spare.clone());
        }
        let context = &self.gpu.context;
        let make = || Storage::allocate(context, element_bytes, capacity as u64, Contents::Any).map(Arc::new);
        // `Gpu::run` may grow its own, or go on with them in a later submission.
        let spare = match self.journal {
            Some(_) => make()?,
            None => context.working_vectors.get_or_make(role, (element_bytes as usize, capacity), make)?,
        };
        self.spares.push((role, spare.clone()));
        Ok(spare)
    }

    pub(crate) fn is_spare(&self, storage: &Arc<Storage>) -> bool {
        self.spares.iter().any(|(_, spare)| Arc::ptr_eq(spare, storage))
    }

    pub(crate) fn is_guessed(&self, storage: &Storage) -> bool {
        storage.is_guessed || self.guessed_spares.contains(&storage.address())
    }

    /// A spare vector is sized by its inputs, and so passes their guess on.
    pub(crate) fn note_output(&mut self, storage: &Arc<Storage>, is_guessed: bool) {
        self.guessed_spares.remove(&storage.address());
        self.guessed_spares.extend((is_guessed && self.is_spare(storage)).then(|| storage.address()));
    }

    /// Whether `Gpu::run` may yet give the vector more room, and record the next call again.
    pub(crate) fn may_grow(&self, storage: &Storage) -> bool {
        let is_written = |journal: &Journal| journal.written.contains(&storage.address());
        self.journal.as_ref().is_some_and(|journal| !self.loops.is_empty() || is_written(journal))
    }

    pub(crate) fn push(&mut self, call: Arc<Call>) -> Result<()> {
        let mut serials = Vec::new();
        let mut record = |step: &Call| match &mut self.encoder {
            Some(encoder) => encoder.encode(step, &self.gpu.force).map(|(plan, serial)| {
                serials.extend(self.journal.is_some().then_some(serial));
                plan
            }),
            None => step.plan(&self.gpu.context, &self.gpu.force).map(|planned| planned.plan),
        };
        call.backups.iter().try_for_each(|backup| record(&backup.save).map(drop))?;
        let plan = record(&call)?;
        call.backups.iter().try_for_each(|backup| record(&backup.restore).map(drop))?;
        self.plans.push((call.stage, plan));
        self.loops.iter_mut().for_each(|around| around.calls.push(call.clone()));
        if let Some(journal) = &mut self.journal {
            journal.written.extend(call.settlements().map(|(storage, ..)| storage.address()));
            journal.calls.push((call, serials));
        }
        Ok(())
    }
}
