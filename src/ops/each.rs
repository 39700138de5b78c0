//! The builder that every operation starts from.

use std::borrow::Cow;
use std::marker::PhantomData;
use std::panic::Location;

use super::operation::{Draft, Operation};
use crate::element::Element;
use crate::element::layout;
use crate::error::{Result, check_limit};
use crate::exec::Items;
use crate::plan::{MAX_LEN, TeamJob, Work};
use crate::recorder::Recorder;
use crate::vec::GpuVec;
use crate::wgsl::{Kernel, Origin, Part, Snippet, shader_file};

/// Items of type `T`, and what their snippets can see. End it with an operation.
///
/// In a snippet, `x` is the item and `i` is its index.
#[must_use = "nothing is recorded until an operation is called"]
pub struct Each<'r, 'a, T, By = ByThread> {
    pub(super) recorder: &'r mut Recorder<'a>,
    pub(super) draft: Draft,
    item: PhantomData<fn() -> (T, By)>,
}

/// Marks an [`Each`] whose items have one thread each.
pub enum ByThread {}

/// Marks an [`Each`] whose items have one team each.
pub enum ByTeam {}

/// Marks an [`Each`] whose items lie in rows. Its snippets also see `row`, and `rank`, the item's place in that row.
pub enum InRows {}

impl<'a> Recorder<'a> {
    /// Starts an operation over a vector's elements.
    #[track_caller]
    pub fn each<'r, T: Element>(&'r mut self, items: &GpuVec<T>) -> Each<'r, 'a, T> {
        Each::new(self, Items::Vector(items.storage.clone()), Origin::Vector)
    }

    /// Starts an operation over the numbers `0..len`, which take no memory.
    #[track_caller]
    pub fn range<'r>(&'r mut self, len: usize) -> Each<'r, 'a, u32> {
        let fits = check_limit("items", len as u64, MAX_LEN.into(), "Split the range");
        let mut each: Each<u32> =
            Each::new(self, Items::Range(if fits.is_ok() { len as u32 } else { 0 }), Origin::Range);
        each.note(fits);
        each
    }
}

impl<'r, 'a, T: Element, By> Each<'r, 'a, T, By> {
    #[track_caller]
    pub(super) fn new(recorder: &'r mut Recorder<'a>, items: Items, origin: Origin) -> Self {
        let kernel = Kernel::over(origin, T::TYPE);
        let draft = Draft {
            location: Location::caller(),
            step_of: None,
            items,
            unpacked: None,
            reordered: Vec::new(),
            kernel,
            outputs: Vec::new(),
            named: Vec::new(),
            uniforms: Vec::new(),
            handles: Vec::new(),
            team: TeamJob::default(),
            scratch: Default::default(),
            guard: None,
            failing_with_it: Vec::new(),
            capacity: None,
            mistake: None,
        };
        Self { recorder, draft, item: PhantomData }
    }

    /// Makes errors name the operation that the user called.
    pub(super) fn step_of(mut self, operation: &'static str) -> Self {
        self.draft.step_of = Some(operation);
        self
    }

    /// Sets the room that a new output of `filter`, `partition`, `emit` or `zeroed_rows` starts with, or the most items
    /// that `expand` is ready for.
    ///
    /// Without it there is room for one value for each item, and where items can yield more, for at least 256.
    pub fn capacity(mut self, capacity: usize) -> Self {
        self.draft.capacity = Some(capacity);
        self
    }

    /// Gives snippets a value under `name`. A new value compiles nothing.
    pub fn uniform<U: Element>(mut self, name: impl Into<Cow<'static, str>>, value: U) -> Self {
        self.check::<U>();
        self.draft.kernel.uniforms.push((name.into(), U::TYPE));
        self.draft.push_uniform(value);
        self
    }

    /// Adds functions, structs and constants for the snippets to use.
    pub fn helpers(self, declarations: Snippet) -> Self {
        self.with([Part::Helpers(declarations)])
    }

    /// Replaces each item by `map` of it, inside the operation's own kernel, with no vector in between.
    ///
    /// ```
    /// # use wgpu_ragged::{Gpu, Monoid, wgsl};
    /// # let gpu = pollster::block_on(Gpu::new())?;
    /// let squares = gpu.run(|rec| rec.range(4).mapped::<f32>(wgsl!("f32(x * x)")).reduce(Monoid::sum()))?;
    /// assert_eq!(gpu.read(&squares)?, [14.0]);
    /// # Ok::<(), wgpu_ragged::Error>(())
    /// ```
    pub fn mapped<U: Element>(mut self, map: Snippet) -> Each<'r, 'a, U, By> {
        self.check::<U>();
        self.draft.kernel.maps.push((map, U::TYPE));
        self.recast()
    }
}

impl<'r, 'a, T, By> Each<'r, 'a, T, By> {
    pub(super) fn recast<U, To>(self) -> Each<'r, 'a, U, To> {
        Each { recorder: self.recorder, draft: self.draft, item: PhantomData }
    }

    pub(super) fn note(&mut self, outcome: Result<()>) {
        self.draft.mistake = self.draft.mistake.take().or(outcome.err());
    }

    pub(super) fn check<U: Element>(&mut self) {
        self.note(layout::checked::<U>(self.recorder.gpu.context.target.features).map(drop));
    }

    pub(super) fn with(mut self, parts: impl IntoIterator<Item = Part>) -> Self {
        self.draft.kernel.parts.extend(parts);
        self
    }

    pub(super) fn tallying(mut self, function: &'static str) -> Self {
        self.draft.kernel.tallied = Some(function);
        self
    }

    /// An operation for teams, or for threads with scratch, that keeps what `body` gives if it `has_result`.
    pub(super) fn performing(self, name: &'static str, body: Snippet, has_result: bool) -> Result<Operation<'r, 'a>> {
        let (hooks, signature) = match has_result {
            true => (shader_file!("ops/perform_map.wgsl"), "fn body($x: Item, $i: u32) -> Output"),
            false => (shader_file!("ops/perform_each.wgsl"), "fn body($x: Item, $i: u32)"),
        };
        // Sorting by size scans four counts at a time.
        self.with([hooks, Part::Function { signature, body }]).operation::<[u32; 4]>(name, Work::ForEach)
    }

    /// Names the operation, and the type that it scans.
    pub(super) fn operation<A: Element>(mut self, name: &'static str, work: Work) -> Result<Operation<'r, 'a>> {
        self.draft.kernel.acc = A::TYPE;
        Operation::new(self.recorder, self.draft, name, work)
    }
}
