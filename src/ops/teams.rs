//! One workgroup for each task, with arrays that its lanes share.

use std::borrow::Cow;
use std::marker::PhantomData;

use super::each::{ByTeam, Each};
use super::operation::Room;
use crate::element::Element;
use crate::error::Result;
use crate::monoid::Monoid;
use crate::plan::{ArrayJob, Extent};
use crate::recorder::Recorder;
use crate::vec::GpuVec;
use crate::wgsl::{CustomOperator, Shared, Snippet, Team};

/// Tasks of type `T`, each for a team of lanes. End it with `map` or `for_each`.
///
/// Every lane runs the body, in which `x` is the task and `i` is its index. `docs/teams.md`
/// has all that a body can use.
///
/// ```
/// # use wgpu_ragged::{Gpu, wgsl};
/// # let gpu = pollster::block_on(Gpu::new())?;
/// let n = 1000;
/// let body = wgsl!(
///     "team_for (j in 0..u_len()) { u[j] = (i + 1u) * j; }
///     var steps = 0u;
///     team_for (j in 1..u_len()) { steps += u[j] - u[j - 1u]; }
///     team_sum(steps)"
/// );
/// let sums = gpu.run(|rec| rec.teams(3).shared::<u32>("u", n).map::<u32>(body))?;
/// assert_eq!(gpu.read(&sums)?, [999, 1998, 2997]);
/// # Ok::<(), wgpu_ragged::Error>(())
/// ```
pub type Teams<'r, 'a, T> = Each<'r, 'a, T, ByTeam>;

/// As the element type of a shared array: `atomic<u32>` or `atomic<i32>`.
pub struct Atomic<T>(PhantomData<T>);

/// What a shared array can hold: any [`Element`], or an [`Atomic`].
pub trait SharedElement {
    /// The element, or what the atomic holds.
    type Value: Element;
    #[doc(hidden)]
    const IS_ATOMIC: bool;
}

impl<T: Element> SharedElement for T {
    type Value = T;
    const IS_ATOMIC: bool = false;
}

impl SharedElement for Atomic<u32> {
    type Value = u32;
    const IS_ATOMIC: bool = true;
}

impl SharedElement for Atomic<i32> {
    type Value = i32;
    const IS_ATOMIC: bool = true;
}

impl<'a> Recorder<'a> {
    /// Starts an operation with one team for each of the numbers `0..tasks`. It is short for `range(tasks).teams()`.
    #[track_caller]
    pub fn teams<'r>(&'r mut self, tasks: usize) -> Teams<'r, 'a, u32> {
        self.range(tasks).teams()
    }
}

impl<'r, 'a, T: Element> Each<'r, 'a, T> {
    /// Gives each item a team of lanes instead of one thread. Over a vector, their number stays on the GPU.
    pub fn teams(self) -> Teams<'r, 'a, T> {
        let mut teams: Teams<T> = self.recast();
        teams.team();
        teams
    }
}

impl<'r, 'a, T: Element> Teams<'r, 'a, T> {
    /// An array that the team's lanes share, all zero at the start of each task: `name[j]`, `name_len()`, and
    /// `name_at(j)` and `name_set(j, value)`, which are guarded. `len` is a `usize` or [`Lanes`](crate::Lanes).
    pub fn shared<U: SharedElement>(self, name: impl Into<Cow<'static, str>>, len: impl Into<Extent>) -> Self {
        self.add_array::<U>(name.into(), 1, [Extent::Elements(1), len.into()])
    }

    /// A [`shared`](Self::shared) array of rows: `name[row][column]`, `name_rows()` and `name_columns()`.
    pub fn shared_2d<U: SharedElement>(
        self,
        name: impl Into<Cow<'static, str>>,
        rows: impl Into<Extent>,
        columns: impl Into<Extent>,
    ) -> Self {
        self.add_array::<U>(name.into(), 2, [rows.into(), columns.into()])
    }

    /// Fixes the number of lanes, which the library otherwise picks. Any number up to the device's limit works.
    pub fn lanes(mut self, lanes: u32) -> Self {
        self.draft.team.lanes = Some(lanes);
        self
    }

    /// Makes it an error if the shared arrays do not fit in workgroup memory, instead of moving some to storage.
    pub fn forbid_storage(mut self) -> Self {
        self.draft.team.forbids_storage = true;
        self
    }

    /// Lets the body reduce and scan with `monoid`: `team_NAME(v)`, `team_inclusive_NAME(v)` and
    /// `team_exclusive_NAME(v)`.
    pub fn operator<U: Element>(mut self, name: impl Into<Cow<'static, str>>, monoid: Monoid<U>) -> Self {
        self.check::<U>();
        self.team().operators.push(CustomOperator { name: name.into(), ty: U::TYPE, parts: monoid.operator });
        self
    }

    /// Runs `body` for each task, for what it does to the named outputs.
    pub fn for_each(self, body: Snippet) -> Result<()> {
        self.performing("teams", body, false)?.record()
    }

    /// One value for each task: what `body` gives in lane 0.
    pub fn map<U: Element>(self, body: Snippet) -> Result<GpuVec<U>> {
        self.record_map(body, None)
    }

    /// [`map`](Self::map) into `output`.
    pub fn map_into<U: Element>(self, output: &GpuVec<U>, body: Snippet) -> Result<()> {
        self.record_map(body, Some(output)).map(drop)
    }

    fn team(&mut self) -> &mut Team {
        self.draft.kernel.team.get_or_insert_default()
    }

    fn add_array<U: SharedElement>(mut self, name: Cow<'static, str>, dimensions: usize, shape: [Extent; 2]) -> Self {
        self.check::<U::Value>();
        let (ty, per_lane) = (U::Value::TYPE, shape.map(|extent| extent == Extent::Lanes));
        self.team().arrays.push(Shared { name: name.clone(), ty, is_atomic: U::IS_ATOMIC, dimensions, per_lane });
        self.draft.team.arrays.push(ArrayJob { name, element_bytes: ty.stride() as u32, shape, is_exact: false });
        self
    }

    fn record_map<U: Element>(self, body: Snippet, output: Option<&GpuVec<U>>) -> Result<GpuVec<U>> {
        self.performing("teams", body, true)?.record_into(Room::Exact(0), output)
    }
}
