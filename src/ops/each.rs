//! The builder that every operation starts from.

use std::borrow::Cow;
use std::marker::PhantomData;
use std::panic::Location;

use super::operation::{Draft, Operation};
use crate::element::Element;
use crate::element::layout::{self, Scalar, Type};
use crate::error::{Error, Result, check_limit};
use crate::exec::Items;
use crate::plan::{MAX_LEN, TeamJob, Work};
use crate::recorder::Recorder;
use crate::vec::GpuVec;
use crate::wgsl::{Access, Kernel, Named, Origin, Part, Snippet};

/// Items of type `T`, and what their snippets can see. End it with an operation.
///
/// In a snippet, `x` is the item and `i` is its index.
#[must_use = "nothing is recorded until an operation is called"]
pub struct Each<'r, 'a, T, By = ByThread> {
    recorder: &'r mut Recorder<'a>,
    pub(super) draft: Draft,
    item: PhantomData<fn() -> (T, By)>,
}

/// Marks an [`Each`] whose items have one thread each.
pub enum ByThread {}

/// Marks an [`Each`] whose items have one team each.
pub enum ByTeam {}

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
        let mut each = Each::new(self, Items::Range(if fits.is_ok() { len as u32 } else { 0 }), Origin::Range);
        each.note(fits);
        each
    }
}

impl<'r, 'a, T: Element> Each<'r, 'a, T> {
    #[track_caller]
    fn new(recorder: &'r mut Recorder<'a>, items: Items, origin: Origin) -> Self {
        let kernel = Kernel {
            origin,
            source: T::TYPE,
            maps: Vec::new(),
            acc: u32::TYPE,
            outputs: Vec::new(),
            named: Vec::new(),
            uniforms: Vec::new(),
            parts: Vec::new(),
            tallied: None,
            team: None,
        };
        let draft = Draft {
            location: Location::caller(),
            items,
            kernel,
            outputs: Vec::new(),
            named: Vec::new(),
            uniforms: Vec::new(),
            team: TeamJob::default(),
            capacity: None,
            mistake: None,
        };
        Self { recorder, draft, item: PhantomData }
    }

    /// Sets the room that a new output of `filter`, `partition` or `emit` starts with.
    ///
    /// Without it there is room for one value for each item.
    pub fn capacity(mut self, capacity: usize) -> Self {
        self.draft.capacity = Some(capacity);
        self
    }
}

impl<'r, 'a, T: Element, By> Each<'r, 'a, T, By> {
    /// Lets snippets read a vector: `name[j]`, `name_len()`, and `name_at(j)`, which is zero past the end.
    pub fn input<U: Element>(self, name: impl Into<Cow<'static, str>>, vector: &GpuVec<U>) -> Self {
        self.bind(name.into(), vector, Access::Read)
    }

    /// Lets snippets write to a vector, whose length stays as it is: `name[j] = value`, or
    /// `name_set(j, value)`, which does nothing past the end.
    ///
    /// `map` and `for_each` can read it as well. Other operations may run a snippet twice for an item,
    /// so they can only store.
    pub fn output<U: Element>(self, name: impl Into<Cow<'static, str>>, vector: &GpuVec<U>) -> Self {
        self.bind(name.into(), vector, Access::Write)
    }

    /// Lets the snippets of `map` and `for_each` update a vector of `u32` or `i32`: `atomicAdd(&name[j], 1u)`.
    pub fn atomic<U: Element>(mut self, name: impl Into<Cow<'static, str>>, vector: &GpuVec<U>) -> Self {
        if !matches!(U::TYPE, Type::Scalar(Scalar::U32 | Scalar::I32)) {
            self.note(Err(Error::Layout { element: U::TYPE.to_string(), reason: "atomics are u32 or i32".into() }));
        }
        self.bind(name.into(), vector, Access::Atomic)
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

    fn note(&mut self, outcome: Result<()>) {
        self.draft.mistake = self.draft.mistake.take().or(outcome.err());
    }

    pub(super) fn check<U: Element>(&mut self) {
        self.note(layout::checked::<U>(self.recorder.gpu.context.target.features).map(drop));
    }

    pub(super) fn bind<U: Element>(mut self, name: Cow<'static, str>, vector: &GpuVec<U>, access: Access) -> Self {
        self.draft.kernel.named.push(Named { name, ty: U::TYPE, access });
        self.draft.named.push(vector.storage.clone());
        self
    }

    pub(super) fn with(mut self, parts: impl IntoIterator<Item = Part>) -> Self {
        self.draft.kernel.parts.extend(parts);
        self
    }

    pub(super) fn tallying(mut self, function: &'static str) -> Self {
        self.draft.kernel.tallied = Some(function);
        self
    }

    /// Names the operation, and the type that it scans.
    pub(super) fn operation<A: Element>(mut self, name: &'static str, work: Work) -> Result<Operation<'r, 'a>> {
        self.draft.kernel.acc = A::TYPE;
        Operation::new(self.recorder, self.draft, name, work)
    }
}
