//! The planner: a pure function from a device's capabilities and a job's sizes to a kernel variant.
//!
//! [`Recorder::plans`](crate::Recorder::plans) shows what it chose, and
//! [`Gpu::forcing`](crate::Gpu::forcing) overrules it.

mod capabilities;
mod choose;
mod ranking;
mod tuning;

use std::fmt;

pub use capabilities::Capabilities;
pub use choose::plan;
pub use ranking::Ranking;
pub(crate) use ranking::{SCANNING_WORK, VARIANTS};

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
}

/// What the planner knows of a call.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Job {
    /// The kind of kernel.
    pub work: Work,
    /// The most items that there can be. The real number may be known only to the GPU.
    pub items: u32,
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
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Plan {
    /// The workgroup's scan, or `None` where items are independent.
    pub step: Option<Step>,
    /// The carry between tiles, or `None` where items are independent.
    pub carry: Option<Carry>,
    /// Threads in a workgroup: a power of two.
    pub lanes: u32,
    /// Runs that each lane takes. `rounds * grain` is at most 32.
    pub rounds: u32,
    /// Neighbouring items in a run: 1, 2 or 4.
    pub grain: u32,
    /// For emit, the values that pass through workgroup memory at a time. With none, lanes write directly.
    pub window: u32,
    /// For the look-back, whether workgroups draw their tiles from a counter instead of going by their number.
    pub tickets: bool,
    /// For reduce-then-scan, the most workgroups.
    pub max_chunks: u32,
    /// For the look-back, how often to ask for a tile's total before computing it.
    pub polls: u32,
    pub(crate) stall_every: u32,
    /// The fewest and the most lanes in a crew.
    pub(crate) crew_widths: (u32, u32),
    /// The words of the scanned type, or zero if it is never split.
    pub(crate) words: u32,
}

impl Plan {
    /// The items that one workgroup takes at a time.
    pub fn tile_items(&self) -> u32 {
        self.lanes * self.rounds * self.grain
    }

    /// The workgroups that `items` need.
    pub fn workgroups(&self, items: u32) -> u32 {
        let tiles = items.div_ceil(self.tile_items()).max(1);
        match self.carry {
            Some(Carry::OneWorkgroup) => 1,
            Some(Carry::ReduceThenScan) => tiles.min(self.max_chunks),
            Some(Carry::LookBack) | None => tiles,
        }
    }

    /// The bytes through which the job's tiles pass their totals.
    pub fn scratch_bytes(&self, job: &Job) -> u64 {
        let each = match self.carry {
            Some(Carry::ReduceThenScan) => job.acc_bytes,
            Some(Carry::LookBack) => 4 * self.entry_cells(),
            Some(Carry::OneWorkgroup) | None => 0,
        };
        u64::from(self.workgroups(job.items)) * u64::from(each)
    }

    /// Where tiles are large enough to afford it, each one's entry has a 128-byte cache line to itself,
    /// so that polling one does not delay the next.
    pub(crate) fn entry_cells(&self) -> u32 {
        (2 * self.words).max(self.tile_items() / 64).next_power_of_two().min(32)
    }

    /// The plan without the settings that reach a kernel as parameters.
    pub(crate) fn compiled_part(self) -> Self {
        Self { max_chunks: 0, polls: 0, stall_every: 0, ..self }
    }

    pub(crate) fn max_crews(&self) -> u32 {
        self.lanes / self.crew_widths.0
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
        })
    }
}

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.carry.zip(self.step) {
            Some((carry, step)) => write!(f, "{carry}, {step}")?,
            None => f.write_str("independent items")?,
        }
        write!(f, ", {} lanes x {} items", self.lanes, self.rounds * self.grain)
    }
}
