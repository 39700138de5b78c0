//! One call of a kernel, as data, so that `Gpu::run` can record it again after growing an output.

use std::sync::Arc;

use super::bound::Bound;
use super::context::Context;
use super::roles::{Role, check_apart, named_roles};
use super::storage::Storage;
use super::workspace::PAGE_BYTES;
use crate::error::{Result, Stage, check_limit};
use crate::plan::{self, Carry, Force, Job, Launch, Plan, ScratchJob, TeamJob, Window, Work};
use crate::wgsl::records::{MAX_ARENAS, Params, PerArena, SATURATED};
use crate::wgsl::{Access, Binding, Kernel, Origin, Survey, Variant};

/// From a capacity to a number of items. It may hold other vectors, which in a browser stay on their thread.
pub(crate) trait Sizing: Fn(u32) -> u32 + wgpu::WasmNotSendSync + 'static {}

impl<F: Fn(u32) -> u32 + wgpu::WasmNotSendSync + 'static> Sizing for F {}

#[derive(Clone)]
pub(crate) enum Items {
    Range(u32),
    Vector(Arc<Storage>),
    /// As many as the function makes of a vector's capacity, which may grow.
    SizedBy(Arc<Storage>, Arc<dyn Sizing>),
}

impl Items {
    pub fn capacity(&self) -> u32 {
        match self {
            Self::Range(len) => *len,
            Self::Vector(storage) => storage.capacity(),
            Self::SizedBy(storage, count) => count(storage.capacity()),
        }
    }

    /// The most that a kernel sees through one binding. It refuses a longer vector, whatever the capacity.
    pub fn reach(&self) -> u32 {
        self.storage().map_or(u32::MAX, |storage| storage.block().reach).min(self.capacity())
    }

    /// Whether there may be far fewer than the capacity.
    pub fn may_be_short(&self) -> bool {
        matches!(self, Self::Vector(storage) | Self::SizedBy(storage, _) if !storage.starts_full)
    }

    pub fn storage(&self) -> Option<&Arc<Storage>> {
        match self {
            Self::Range(_) | Self::SizedBy(..) => None,
            Self::Vector(storage) => Some(storage),
        }
    }
}

/// What a call does to a vector's length.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Effect {
    KeepsLen,
    SetsLen,
    Shortens,
    ForgetsOverflow,
    /// The vector is the call's arena of this number.
    Extends(u32),
}

/// What the user has said of the threads' scratch.
#[derive(Default)]
pub(crate) struct ScratchRequest {
    /// Each array's rows and columns, where the host knows them.
    pub shapes: Vec<[usize; 2]>,
    pub least_bytes: u64,
}

pub(crate) struct Output {
    pub effect: Effect,
    pub storage: Arc<Storage>,
    /// For an output sized by the items: how many elements it needs beyond one for each.
    pub follows_items: Option<u32>,
}

pub(crate) enum Handle {
    Texture(wgpu::TextureView),
    Sampler(wgpu::Sampler),
}

/// How a call is to run on the buffers that its vectors have now.
pub(crate) struct Planned {
    pub plan: Plan,
    pub scratch_bytes: u64,
    pub bound: Bound,
    pub windows: Vec<Window>,
    /// For each arena, the most that the call can report that it needs.
    pub most_needed: PerArena,
    suits_immediates: bool,
}

/// A check of the first named vector's capacity, which `Gpu::run` may grow after a call was made.
pub(crate) type Guard = Box<dyn Fn(u32) -> Result<()> + Send + Sync>;

pub(crate) struct Backup {
    pub save: Call,
    pub restore: Call,
}

pub(crate) struct Call {
    pub stage: Stage,
    pub stage_number: u32,
    pub work: Work,
    pub kernel: Arc<Kernel>,
    pub items: Items,
    /// Whether the items' capacity may depend on earlier jobs.
    pub has_guessed_size: bool,
    /// In the order of the kernel's outputs.
    pub outputs: Vec<Output>,
    /// In the order of the kernel's named vectors.
    pub named: Vec<Arc<Storage>>,
    pub uniforms: Vec<u8>,
    /// In the order of the kernel's handles.
    pub handles: Vec<Handle>,
    /// Counts only if the kernel is for teams.
    pub team: TeamJob,
    pub scratch: ScratchRequest,
    pub guard: Option<Guard>,
    /// Vectors that it does not bind, but that are to get its failure.
    pub failing_with_it: Vec<Arc<Storage>>,
    /// Under `Gpu::run`, what undoes the call.
    pub backups: Vec<Backup>,
}

impl Call {
    /// Checks the call, and plans it.
    pub fn plan(&self, context: &Context, force: &Force) -> Result<Planned> {
        context.late_errors.check()?;
        self.check_vectors(context)?;
        self.guard.iter().try_for_each(|guard| guard(self.named[0].capacity()))?;
        self.follow_items(context, Storage::make_room)?;
        check_limit(
            "bytes of uniforms",
            self.uniforms.len() as u64,
            (PAGE_BYTES - size_of::<Params>()) as u64,
            "Pass large values with `input`",
        )?;
        check_limit(
            "named vectors",
            self.named.len() as u64,
            Binding::MAX_NAMED as u64,
            "Merge some of them into a struct",
        )?;
        check_limit("arenas", self.arenas().count() as u64, MAX_ARENAS.into(), "Merge some of them")?;

        let survey = context.pipelines.survey(context, &self.kernel)?;
        let (device, ranking, job) = (&context.capabilities, &context.ranking.lock(), self.job(&survey));
        let bound = Bound::of(self);
        let force = &bound.window_job.as_ref().map_or(*force, |job| job.restrict(force));
        let mut plan = match self.kernel.team {
            Some(_) => {
                let (exchanges, Job { items: tasks, may_be_short, .. }) = (&survey.exchanges, job);
                Launch { device, ranking, force, job: &self.team, exchanges, tasks, may_be_short }.plan()?
            }
            None if !self.kernel.scratch.is_empty() => self.scratch_job(context, &survey).plan(device, force)?,
            None => plan::plan(device, ranking, &job, force)?,
        };
        let windows = match &bound.window_job {
            Some(job) => job.cut(&mut plan)?,
            None => vec![Window::whole(job.items)],
        };
        let has_cells_for_each_window = plan.carry == Some(Carry::ReduceThenScan);
        let copies =
            if has_cells_for_each_window { windows.iter().filter(|window| !window.is_repeat).count() } else { 1 };
        let scratch_bytes = plan.scratch_bytes(&job) * copies as u64;
        let mut most_needed = [SATURATED; _];
        for (most, arena) in most_needed.iter_mut().zip(self.arenas()).filter(|_| survey.reads_arenas) {
            *most = arena.next_guess().unwrap_or(SATURATED);
        }
        Ok(Planned { plan, scratch_bytes, bound, windows, most_needed, suits_immediates: survey.suits_immediates })
    }

    /// `watched` says whether it is to run under `Gpu::run`.
    pub fn variant(
        &self,
        context: &Context,
        Planned { plan, bound, suits_immediates, .. }: &Planned,
        watched: bool,
    ) -> Variant {
        let sets_only_outputs =
            !self.outputs.is_empty() && self.settlements().all(|(_, _, effect)| effect == Effect::SetsLen);
        let has_spare_bindings = context.has_storage_buffers(self.kernel.storage_buffers() + self.outputs.len());
        let reads_such_a_header = self.outputs.iter().any(|output| self.names(&output.storage));
        Variant {
            plan: plan.compiled_part(),
            padded: bound.is_padded(),
            binds_headers: sets_only_outputs && has_spare_bindings && !reads_such_a_header && !watched,
            watched,
            sight: bound.sight(self),
            immediate_bytes: if *suits_immediates {
                context.immediate_bytes(size_of::<Params>() + self.uniforms.len())
            } else {
                0
            },
        }
    }

    fn scratch_job(&self, context: &Context, survey: &Survey) -> ScratchJob {
        let words = |([rows, columns], words): (&[usize; 2], &u32)| {
            (*rows as u64).saturating_mul(*columns as u64).max(1).saturating_mul((*words).into())
        };
        let words = self.scratch.shapes.iter().zip(&survey.scratch_words).map(words).fold(0, u64::saturating_add);
        let grown =
            context.grown_scratch.lock().get(&self.stage_number).copied().filter(|_| self.kernel.sorts_by_size());
        ScratchJob {
            items: self.items.reach(),
            words: (!self.kernel.sorts_by_size()).then_some(words),
            least_arena_bytes: self.scratch.least_bytes.max(grown.unwrap_or(0)),
        }
    }

    fn walked_rows(&self) -> u32 {
        match (self.work, &self.kernel.segments) {
            (Work::RowReduce | Work::RowSort, Some(_)) => self.named[0].capacity(),
            (Work::RowSort, None) => 1,
            _ => 0,
        }
    }

    /// What is shared out among workgroups: the items, and for a walk through rows those too.
    fn steps(&self) -> u32 {
        self.items.capacity().saturating_add(self.walked_rows())
    }

    fn job(&self, survey: &Survey) -> Job {
        let kernel = &self.kernel;
        let holds_totals = matches!(self.work, Work::Scan | Work::RowReduce);
        let held =
            [kernel.source.bytes(), kernel.item().bytes()].into_iter().chain(holds_totals.then(|| kernel.acc.bytes()));
        let waits_long = kernel.segments.as_ref().is_some_and(|segments| segments.waits_long);
        // A sort stages a word for each value beside its key.
        let staged = if matches!(self.work, Work::Sort | Work::RowSort) { kernel.outputs.len() as u32 } else { 1 };
        Job {
            work: self.work,
            items: self.steps(),
            rows: self.walked_rows(),
            may_be_short: self.items.may_be_short(),
            ignores_size: self.has_guessed_size
                && (holds_totals || self.work == Work::Reduce)
                && kernel.acc.has_floats(),
            item_bytes: held.max().unwrap_or(0) as u32,
            output_bytes: kernel.output().map_or(0, |ty| staged * ty.stride() as u32),
            acc_bytes: kernel.scanned_bytes() as u32,
            acc_words: survey.acc_words,
            code_size: if waits_long { usize::MAX } else { survey.code_size },
            in_place: kernel.origin == Origin::InPlace,
            has_other_vectors: kernel.outputs.len() > 1
                || kernel.named.iter().any(|named| named.access.binds_elements()),
            is_single_row: self.work == Work::RowSort && kernel.segments.is_none(),
            joins_requests: survey.joins_requests,
            in_long_rows: self.work == Work::Sort && kernel.named.iter().any(|named| named.access == Access::Hidden),
        }
    }

    fn roles(&self) -> impl Iterator<Item = Role<'_>> + Clone {
        let source = self.items.storage().filter(|_| self.kernel.origin == Origin::Vector);
        let outputs = self.outputs.iter().zip(&self.kernel.outputs);
        (source.into_iter().map(|storage| Role { name: "items", storage, writes: false }))
            .chain(outputs.map(|(output, port)| Role { name: port.name, storage: &output.storage, writes: true }))
            .chain(named_roles(&self.kernel, &self.named))
    }

    fn check_vectors(&self, context: &Context) -> Result<()> {
        self.named.iter().try_for_each(|storage| storage.check_device(context))?;
        self.roles().try_for_each(|role| role.storage.check_device(context))?;
        check_apart(self.stage, self.roles())
    }

    /// Lets the outputs that are sized by the items keep up with items that have grown.
    pub fn follow_items(&self, context: &Context, grow: fn(&Storage, &Context, u64) -> Result<()>) -> Result<()> {
        for Output { storage, follows_items, .. } in &self.outputs {
            if let Some(extra) = follows_items {
                let capacity = (self.items.capacity() + extra).min(storage.max_elements);
                grow(storage, context, capacity.into())?;
            }
        }
        Ok(())
    }

    /// The states of the loops around it, outermost first.
    pub fn loops(&self) -> impl Iterator<Item = &Arc<Storage>> {
        let named = self.named.iter().zip(&self.kernel.named);
        named.filter(|(_, named)| named.access == Access::Loop).map(|(storage, _)| storage)
    }

    /// The arenas that it allocates from.
    pub fn arenas(&self) -> impl Iterator<Item = &Storage> {
        let named = self.named.iter().zip(&self.kernel.named);
        named.filter(|(_, named)| named.access.allocates()).map(|(storage, _)| &**storage)
    }

    /// For an output, this means that the call reads its length: anything more is refused as an alias.
    pub fn names(&self, vector: &Storage) -> bool {
        self.named.iter().any(|named| std::ptr::eq(&**named, vector))
    }

    pub fn writes(&self, vector: &Storage) -> bool {
        self.settlements().any(|(written, ..)| std::ptr::eq(written, vector))
    }

    /// The vectors whose headers depend on this call, and the slot to take the outcome for each from.
    pub fn settlements(&self) -> impl Iterator<Item = (&Storage, u32, Effect)> {
        let named = self.named.iter().zip(&self.kernel.named);
        let side_outputs = named.filter(|(_, named)| named.access.writes() && !named.access.allocates());
        (self.outputs.iter().zip(0..).map(|(output, slot)| (&*output.storage, slot, output.effect)))
            .chain(side_outputs.map(|(storage, _)| (&**storage, 0, Effect::KeepsLen)))
            .chain(self.failing_with_it.iter().map(|storage| (&**storage, 0, Effect::KeepsLen)))
            .chain(self.arenas().zip(0..).map(|(storage, arena)| (storage, 0, Effect::Extends(arena))))
    }
}
