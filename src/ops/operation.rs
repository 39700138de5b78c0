//! The last step of every operation: size its outputs, and record it.

use std::panic::Location;
use std::sync::Arc;

use crate::element::Element;
use crate::element::layout::Type;
use crate::error::{Error, Result, Stage};
use crate::exec::{
    Call, Contents, Context, Effect, Guard, Handle, Items, Output, ScratchRequest, Spare, Storage, register_stage,
};
use crate::plan::{Extent, TeamJob, Work};
use crate::recorder::Recorder;
use crate::vec::GpuVec;
use crate::wgsl::{Kernel, Named, Origin, Port};

pub(super) const OVERWRITES_RANGES: &str =
    "write packed rows over the values of ranges. Give it another vector, or call `to_offsets` first";

/// What the builder has gathered.
pub(super) struct Draft {
    pub location: &'static Location<'static>,
    /// The operation that the user called, if this is one of its steps.
    pub step_of: Option<&'static str>,
    pub items: Items,
    /// The values of the ranges that the items come from.
    pub unpacked: Option<Arc<Storage>>,
    /// The inputs of the sort that this is a step of. As outputs they keep their lengths, even if it fails.
    pub reordered: Vec<Arc<Storage>>,
    pub kernel: Kernel,
    pub outputs: Vec<Output>,
    pub named: Vec<Arc<Storage>>,
    pub uniforms: Vec<u8>,
    pub handles: Vec<Handle>,
    pub team: TeamJob,
    pub scratch: ScratchRequest,
    pub guard: Option<Guard>,
    pub failing_with_it: Vec<Arc<Storage>>,
    pub capacity: Option<usize>,
    /// The builder's first mistake, which the operation returns.
    pub mistake: Option<Error>,
}

impl Draft {
    /// Puts the shapes of shared or scratch arrays after the user's uniforms.
    fn push_shapes(&mut self) {
        let elements = |extent| if let Extent::Elements(elements) = extent { elements } else { 0 };
        let shared = self.team.arrays.iter().map(|array| array.shape.map(elements));
        for shape in shared.chain(self.scratch.shapes.iter().copied()).collect::<Vec<_>>() {
            // What a `u32` cannot hold is refused later, unless the other dimension is zero.
            self.push_uniform(shape.map(|len| u32::try_from(len).unwrap_or(u32::MAX)));
        }
    }

    fn refusal(&self, work: Work) -> Option<&'static str> {
        let (kernel, runs_once) = (&self.kernel, matches!(work, Work::Map | Work::ForEach));
        if !kernel.scratch.is_empty() && (!runs_once || kernel.team.is_some()) {
            Some(
                "have scratch arrays, which are for the threads of `map` and `for_each`. Map to a vector first, or for a team use `shared`",
            )
        } else if !runs_once && kernel.has_arenas() {
            Some("allocate, as it may run its WGSL twice for an item. Use `map`, `for_each` or `append`")
        } else {
            None
        }
    }

    pub fn push_uniform<U: Element>(&mut self, value: U) {
        let (alignment, size) = U::TYPE.uniform_layout();
        let start = self.uniforms.len().next_multiple_of(alignment);
        self.uniforms.resize(start, 0);
        self.uniforms.extend_from_slice(bytemuck::bytes_of(&value));
        self.uniforms.resize(start + size, 0);
    }
}

/// The offsets and the values to write rows to.
pub(super) type Target<'v, T> = Option<(&'v GpuVec<u32>, &'v GpuVec<T>)>;

/// How much room a new output needs.
#[derive(Clone, Copy)]
pub(super) enum Room {
    One,
    /// One for each item, and this many more.
    Exact(u32),
    /// One for each item, written to any place.
    Moved,
    /// As many offsets as there are if each item starts a row, written to any place.
    Offsets,
    /// One for each row that the items lie in.
    Rows,
    AtMostItems,
    Unknown,
}

/// An operation, ready to take its outputs.
pub(super) struct Operation<'r, 'a> {
    recorder: &'r mut Recorder<'a>,
    draft: Draft,
    work: Work,
    stage: Stage,
    stage_number: u32,
    /// Whether a capacity that it goes by may depend on earlier jobs.
    is_guessed: bool,
}

impl<'r, 'a> Operation<'r, 'a> {
    pub fn new(recorder: &'r mut Recorder<'a>, mut draft: Draft, name: &'static str, work: Work) -> Result<Self> {
        draft.mistake.take().map_or(Ok(()), Err)?;
        let has_side_outputs = draft.kernel.named.iter().any(|named| named.access.writes());
        let work = if work == Work::Map && has_side_outputs { Work::ForEach } else { work };
        let stage = Stage { operation: draft.step_of.unwrap_or(name), location: draft.location };
        draft.refusal(work).map_or(Ok(()), |what| Err(Error::Unsupported { stage, what }))?;
        draft.push_shapes();
        let is_guessed =
            draft.items.storage().into_iter().chain(&draft.named).any(|vector| recorder.is_guessed(vector));
        for around in &recorder.loops {
            draft.kernel.named.push(Named::around());
            draft.named.push(around.state.clone());
        }
        Ok(Self { recorder, draft, work, stage, stage_number: register_stage(stage), is_guessed })
    }

    fn context(&self) -> &Context {
        &self.recorder.gpu.context
    }

    fn first_capacity(&mut self, room: Room, element_bytes: usize) -> usize {
        let items = self.draft.items.capacity();
        let most = self.context().max_elements(element_bytes as u32);
        let guess = match (room, self.draft.capacity) {
            (Room::One, _) => 1,
            // A range is known to be too long now, and a vector only when its length is.
            (Room::Exact(extra), _) if self.draft.kernel.origin == Origin::Range => return (items + extra) as usize,
            (Room::Exact(extra), _) => items + extra,
            (Room::Moved, _) => items,
            (Room::Offsets, _) => items + 1,
            (Room::Rows, _) => self.draft.named[0].capacity().saturating_sub(1),
            (_, Some(capacity)) => return capacity,
            (Room::AtMostItems, None) => items,
            (Room::Unknown, None) => {
                self.is_guessed = true;
                let grown = self.context().grown_capacities.lock().get(&(self.stage_number, items)).copied();
                grown.unwrap_or(items.max(256))
            }
        };
        guess.min(most) as usize
    }

    /// Adds the output that the WGSL calls `name`: `given`, or else a new vector.
    pub fn output<U: Element>(
        &mut self,
        name: &'static str,
        room: Room,
        given: Option<&GpuVec<U>>,
    ) -> Result<GpuVec<U>> {
        let (vector, follows_items) = match given {
            Some(vector) => (vector.clone(), None),
            None => {
                let follows_items = match room {
                    Room::Exact(extra) => Some(extra),
                    Room::Moved => Some(0),
                    Room::Offsets => Some(1),
                    Room::AtMostItems if self.draft.capacity.is_none() => Some(0),
                    _ => None,
                };
                let capacity = self.first_capacity(room, size_of::<U>()) as u64;
                let allocate = |element_bytes| {
                    let mut storage = Storage::allocate(self.context(), element_bytes, capacity, Contents::Any)?;
                    storage.is_guessed = self.is_guessed;
                    storage.starts_full =
                        matches!(room, Room::Exact(_) | Room::Moved) && !self.draft.items.may_be_short();
                    Ok(storage)
                };
                (GpuVec::new(self.context(), allocate)?, follows_items)
            }
        };
        self.add_output(name, U::TYPE, room, &vector.storage, follows_items).map(|()| vector)
    }

    /// [`output`](Self::output) for a vector that exists, of a type that is known only at run time.
    pub fn add_output(
        &mut self,
        name: &'static str,
        ty: &'static Type,
        room: Room,
        storage: &Arc<Storage>,
        follows_items: Option<u32>,
    ) -> Result<()> {
        let is_output = |other: &Arc<Storage>| Arc::ptr_eq(other, storage);
        if self.draft.unpacked.as_ref().is_some_and(is_output) {
            return Err(Error::Unsupported { stage: self.stage, what: OVERWRITES_RANGES });
        }
        let is_source = self.draft.items.storage().is_some_and(is_output);
        // To a browser, a task read from a writable buffer would differ between a team's lanes.
        if is_source && matches!(room, Room::Exact(0)) && self.draft.kernel.team.is_none() {
            self.draft.kernel.origin = Origin::InPlace;
        }
        self.draft.kernel.outputs.push(Port { name, ty, by_runs: matches!(room, Room::Exact(_)) });
        let is_in_place = self.draft.kernel.origin == Origin::InPlace || self.draft.reordered.iter().any(is_output);
        let effect = if is_in_place { Effect::KeepsLen } else { Effect::SetsLen };
        self.recorder.note_output(storage, self.is_guessed);
        self.draft.outputs.push(Output { effect, storage: storage.clone(), follows_items });
        Ok(())
    }

    /// Adds an output that is only a length, and so takes no memory.
    pub fn count_output(&mut self) -> Result<Arc<Storage>> {
        let capacity = self.first_capacity(Room::Unknown, 0);
        let storage = self.recorder.spare_storage(Spare::Count, 0, capacity)?;
        self.add_output("counted", u32::TYPE, Room::Unknown, &storage, None).map(|()| storage)
    }

    /// Adds an output of which only the header changes.
    pub fn header_output<U: Element>(&mut self, vector: &GpuVec<U>, effect: Effect) {
        self.draft.kernel.outputs.push(Port { name: "output", ty: U::TYPE, by_runs: false });
        self.draft.outputs.push(Output { effect, storage: vector.storage.clone(), follows_items: None });
    }

    pub fn record(self) -> Result<()> {
        self.record_and_go_on().map(drop)
    }

    /// Gives the recorder back, for an operation of several steps.
    pub fn record_and_go_on(self) -> Result<&'r mut Recorder<'a>> {
        let Self { recorder, draft, work, stage, stage_number, is_guessed } = self;
        let Draft { items, kernel, outputs, named, uniforms, handles, team, scratch, guard, failing_with_it, .. } =
            draft;
        let (kernel, backups) = (Arc::new(kernel), Vec::new());
        let mut call = Call {
            stage,
            stage_number,
            work,
            kernel,
            items,
            has_guessed_size: is_guessed,
            outputs,
            named,
            uniforms,
            handles,
            team,
            scratch,
            guard,
            failing_with_it,
            backups,
        };
        if let Some(journal) = &mut recorder.journal {
            call.backups = journal.copies.backups(&recorder.gpu.context, &call)?;
        }
        recorder.push(Arc::new(call)).map(|()| recorder)
    }

    /// Records an operation whose only output is called `output`.
    pub fn record_into<U: Element>(mut self, room: Room, given: Option<&GpuVec<U>>) -> Result<GpuVec<U>> {
        let output = self.output("output", room, given)?;
        self.record().map(|()| output)
    }
}
