//! The planner: a pure function from a device's capabilities and a job's sizes to a kernel variant.
//!
//! [`Recorder::plans`](crate::Recorder::plans) shows what it chose, and
//! [`Gpu::forcing`](crate::Gpu::forcing) overrules it.

mod buckets;
mod capabilities;
mod choose;
mod choose_team;
mod ranking;
mod rows;
mod scratch;
mod sort;
mod team;
mod tuning;
mod windows;

use std::fmt;

pub use capabilities::Capabilities;
#[doc(hidden)]
pub use choose::plan;
pub(crate) use choose_team::Launch;
pub use ranking::Ranking;
pub(crate) use ranking::{SCANNING_WORK, VARIANTS};
pub(crate) use rows::longest_merge_sort;
pub use scratch::ScratchPlan;
pub(crate) use scratch::{CLASSES, GROUPS, ScratchJob, check_arena_bytes};
pub(crate) use sort::{BAND_LANES, digit_bits, whole_chunks};
pub(crate) use team::{ArrayJob, Exchange, TeamJob};
pub use team::{Extent, Lanes, Memory, SharedArray, TeamPlan};
pub(crate) use tuning::{
    ARENA_THREADS, HINT_SPACING, OCTET, SORT_CHUNK_KEYS, SORT_CHUNKS, THIN_GROUPS, UNSORTED_CLASSES,
};
pub(crate) use windows::{Span, Window, WindowJob};

/// The most items that a vector or a range can have. It leaves room to round up to a whole tile.
pub const MAX_LEN: u32 = u32::MAX - (1 << 17);

/// How a workgroup scans its own tile.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    /// A Blelloch scan in workgroup memory. It runs everywhere.
    Blelloch,
    /// Shuffles and ballots within subgroups.
    Subgroups,
}

/// How a tile learns the total of the tiles before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Carry {
    /// One workgroup takes every tile.
    OneWorkgroup,
    /// Two dispatches, which read the input twice. It runs everywhere.
    ReduceThenScan,
    /// One dispatch, in which tiles pass their totals on. It cannot work in place.
    LookBack,
    /// For `append` alone: one dispatch, in which each tile takes its room from an arena.
    Unordered,
}

/// The kind of kernel that an operation needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Work {
    /// A map whose only output is its result.
    Map,
    /// Independent items with side outputs.
    ForEach,
    /// Inclusive or exclusive scan.
    Scan,
    /// Reduce, argmin or argmax.
    Reduce,
    /// Filter or partition.
    Select,
    /// Variable output.
    Emit,
    /// Variable output in any order.
    Append,
    /// One pass of the radix sort.
    Sort,
    /// Reduce, argmin or argmax of each row.
    RowReduce,
    /// The sort of the rows that fit in workgroup memory.
    RowSort,
}

/// The kernels that have dispatches of their own in place of a carry.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Routine {
    RadixPass,
    RowReduce,
    RowSort,
}

/// What the planner knows of a call.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Job {
    /// The kind of kernel.
    pub work: Work,
    /// The most items that there can be. The real number may be known only to the GPU. A reduce or a sort of rows
    /// counts the rows too.
    pub items: u32,
    /// How many of those are rows.
    pub rows: u32,
    /// Whether the real number may be far smaller.
    pub may_be_short: bool,
    /// Whether to plan alike for any number of items, as floats must not round by a capacity that was only guessed.
    pub ignores_size: bool,
    /// The bytes that a lane holds for each item.
    pub item_bytes: u32,
    /// The bytes of an output element in workgroup memory.
    pub output_bytes: u32,
    /// The bytes of the scanned type in workgroup memory.
    pub acc_bytes: u32,
    /// The scanned type's size in 32-bit words, if the device can split it into words.
    pub acc_words: Option<u32>,
    /// The size of the user's WGSL, in tokens.
    pub code_size: usize,
    /// Whether the output is the input.
    pub in_place: bool,
    /// Whether it reads or writes more than the items and one output.
    pub has_other_vectors: bool,
    /// Whether a workgroup of independent items scans its requests to an arena.
    pub joins_requests: bool,
    /// Whether a merge sort has no radix passes after it, and so must take all items.
    pub is_single_row: bool,
    /// Whether a radix pass is within each long row.
    pub in_long_rows: bool,
}

impl Job {
    /// The number of items that the variant and its tiles are chosen for.
    fn size(&self) -> u32 {
        if self.ignores_size { tuning::LOOK_BACK_REDUCE_ITEMS } else { self.items }
    }
}

/// Choices to make in the planner's place. Those that are `None` stay with the planner.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Force {
    /// See [`Plan::step`].
    pub step: Option<Step>,
    /// See [`Plan::carry`].
    pub carry: Option<Carry>,
    /// See [`Plan::lanes`].
    pub lanes: Option<u32>,
    /// See [`Plan::rounds`].
    pub rounds: Option<u32>,
    /// See [`Plan::grain`].
    pub grain: Option<u32>,
    /// See [`Plan::window`].
    pub window: Option<u32>,
    /// See [`Plan::tickets`].
    pub tickets: Option<bool>,
    /// See [`Plan::max_chunks`].
    pub max_chunks: Option<u32>,
    /// See [`Plan::polls`].
    pub polls: Option<u32>,
    /// The most workgroup memory for a team's shared arrays. With zero, they all move to storage.
    pub shared_bytes: Option<u32>,
    /// See [`ScratchPlan::most_in_private`].
    pub most_in_private: Option<u32>,
    /// See [`ScratchPlan::most_in_pool`].
    pub most_in_pool: Option<u32>,
    /// See [`ScratchPlan::pool_words`].
    pub pool_words: Option<u32>,
    /// For testing a device: every so many tiles, one acts as if it had stalled in the look-back.
    pub stall_every: Option<u32>,
}

impl Force {
    /// Forces both parts of a scan.
    pub fn variant(step: Step, carry: Carry) -> Self {
        Self { step: Some(step), carry: Some(carry), ..Self::default() }
    }
}

/// A kernel variant. It holds no length, so all calls of one size class share a pipeline.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Plan {
    /// The workgroup's scan, or `None` where it has none.
    pub step: Option<Step>,
    /// The carry between tiles, or `None` where items are independent.
    pub carry: Option<Carry>,
    /// Threads in a workgroup: a power of two, unless a team was given another number.
    pub lanes: u32,
    /// Runs that each lane takes. `rounds * grain` is at most 32, or 64 in a radix pass.
    pub rounds: u32,
    /// Neighbouring items in a run: 1, 2 or 4.
    pub grain: u32,
    /// For emit, the values that pass through workgroup memory at a time. With none, lanes write directly.
    pub window: u32,
    /// For the look-back, whether workgroups draw their tiles from a counter instead of going by their number.
    pub tickets: bool,
    /// The most workgroups, where each takes several tiles or tasks in turn.
    pub max_chunks: u32,
    /// For the look-back, how often to ask for a tile's total before computing it.
    pub polls: u32,
    /// For teams, their number and their memory.
    pub team: Option<TeamPlan>,
    /// For threads with scratch arrays, where those live.
    pub scratch: Option<ScratchPlan>,
    /// A routine's `window` is its stage in workgroup memory.
    pub(crate) routine: Option<Routine>,
    /// Whether workgroups take several tiles in turn where they would otherwise have one each.
    pub(crate) strides: bool,
    /// For a reduce of rows, those that a lane reads ahead.
    pub(crate) row_turns: u32,
    pub(crate) stall_every: u32,
    /// The fewest and the most lanes in a crew.
    pub(crate) crew_widths: (u32, u32),
    /// The words of the scanned type, or zero if it is never split.
    pub(crate) words: u32,
}

impl Plan {
    /// The plainest plan for teams with this many arrays, which is enough to check their code.
    pub(crate) fn probe(arrays: usize) -> Self {
        let array = SharedArray { name: "".into(), len: 0, reserved: 1, element_bytes: 0, memory: Memory::Workgroup };
        let team = TeamPlan { arrays: vec![array; arrays], teams: 0, workgroup_bytes: 0, storage_bytes: 0, chunks: 0 };
        Self { team: Some(team), ..Self::plain(1) }
    }

    /// One independent item for each lane.
    fn plain(lanes: u32) -> Self {
        Self {
            step: None,
            carry: None,
            lanes,
            rounds: 1,
            grain: 1,
            window: 0,
            tickets: false,
            max_chunks: 0,
            polls: 0,
            team: None,
            scratch: None,
            routine: None,
            strides: false,
            row_turns: 0,
            stall_every: 0,
            crew_widths: (1, 1),
            words: 0,
        }
    }

    /// The shared arrays, if it is a plan for teams.
    pub fn arrays(&self) -> &[SharedArray] {
        self.team.as_ref().map_or(&[], |team| &team.arrays)
    }

    /// Whether a shared array is in storage.
    pub fn moves_arrays(&self) -> bool {
        self.arrays().iter().any(|array| array.memory == Memory::Storage)
    }

    pub(crate) fn has_independent_items(&self) -> bool {
        self.carry.is_none() && self.team.is_none() && self.scratch.is_none() && self.routine.is_none()
    }

    /// The items that one workgroup takes at a time.
    pub fn tile_items(&self) -> u32 {
        self.lanes * self.rounds * self.grain
    }

    /// At least one, which reports.
    fn tiles(&self, items: u32) -> u32 {
        items.div_ceil(self.tile_items()).max(1)
    }

    /// The workgroups that `items` need.
    pub fn workgroups(&self, items: u32) -> u32 {
        let tiles = self.tiles(items);
        match self.carry {
            Some(Carry::OneWorkgroup) => 1,
            Some(Carry::ReduceThenScan) => tiles.min(self.max_chunks),
            _ if self.routine.is_some() || self.strides => tiles.min(self.max_chunks),
            None if self.team.is_some() || self.scratch.is_some() => self.max_chunks,
            Some(Carry::LookBack | Carry::Unordered) | None => tiles,
        }
    }

    /// The workgroups for the dispatch at `position` among the kernel's.
    pub(crate) fn dispatch(&self, position: usize, work: Work, items: u32) -> u32 {
        match (self.scratch.is_some_and(|scratch| scratch.memory.is_none()), position) {
            (true, 0 | 2) => self.tiles(items).min(tuning::SORTING_GROUPS),
            (true, 1) => self.max_chunks.div_ceil(self.lanes),
            (false, 1) if work == Work::Sort => self.lanes,
            (false, 1) if work == Work::Reduce => 1,
            _ => self.workgroups(items),
        }
    }

    /// The bytes through which the job's tiles pass their totals, or that its teams or threads have in storage.
    #[doc(hidden)]
    pub fn scratch_bytes(&self, job: &Job) -> u64 {
        let each = match self.carry {
            Some(Carry::ReduceThenScan) => job.acc_bytes,
            Some(Carry::LookBack) => return u64::from(self.tiles(job.items)) * u64::from(4 * self.entry_cells()),
            None if job.in_long_rows => return self.count_bytes(2 * whole_chunks(job.items)),
            None if job.work == Work::Sort => return self.count_bytes(self.workgroups(job.items)),
            None if job.work == Work::RowReduce => 2 * job.acc_bytes,
            Some(Carry::OneWorkgroup | Carry::Unordered) | None => 0,
        };
        u64::from(self.workgroups(job.items)) * u64::from(each)
            + self.team.as_ref().map_or(0, |team| team.storage_bytes)
            + self.scratch.map_or(0, ScratchPlan::bytes)
    }

    /// For a radix pass: a count of each digit in each column, and their totals.
    fn count_bytes(&self, columns: u32) -> u64 {
        (u64::from(columns) + 1) * 4 * u64::from(self.lanes)
    }

    /// Where tiles are large enough to afford it, each one's entry has a 128-byte cache line to itself,
    /// so that polling one does not delay the next. Entries of two words were measured to do better with half.
    pub(crate) fn entry_cells(&self) -> u32 {
        let most = if self.words == 2 { 16 } else { 32 };
        (2 * self.words).max(self.tile_items() / 64).next_power_of_two().min(most)
    }

    /// The plan without the settings that reach a kernel as parameters.
    pub(crate) fn compiled_part(&self) -> Self {
        Self {
            max_chunks: 0,
            polls: 0,
            stall_every: 0,
            team: self.team.as_ref().map(TeamPlan::compiled_part),
            scratch: self.scratch.map(ScratchPlan::compiled_part),
            ..*self
        }
    }

    pub(crate) fn max_crews(&self) -> u32 {
        (self.lanes / self.crew_widths.0).next_power_of_two()
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Blelloch => "Blelloch",
            Self::Subgroups => "subgroups",
        })
    }
}

impl fmt::Display for Carry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::OneWorkgroup => "one workgroup",
            Self::ReduceThenScan => "reduce-then-scan",
            Self::LookBack => "single pass with look-back",
            Self::Unordered => "single pass in any order",
        })
    }
}

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(team) = &self.team {
            let step = self.step.map_or_default(|step| format!(" ({step})"));
            return write!(f, "{} teams of {} lanes{step}, {team}", team.teams, self.lanes);
        }
        if let Some(scratch) = self.scratch {
            return scratch.fmt(f);
        }
        match (self.carry, self.routine) {
            (Some(carry), _) => carry.fmt(f)?,
            (_, Some(Routine::RadixPass)) => f.write_str("radix pass")?,
            (_, Some(Routine::RowReduce)) => f.write_str("stretches of items and rows")?,
            (_, Some(Routine::RowSort)) => f.write_str("merge sort of short rows")?,
            (None, None) => f.write_str("independent items")?,
        }
        self.step.map_or(Ok(()), |step| write!(f, ", {step}"))?;
        write!(f, ", {} lanes x {} items", self.lanes, self.rounds * self.grain)
    }
}
