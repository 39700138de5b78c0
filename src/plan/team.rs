//! What a launch of teams asks for, and what it will use.

use std::borrow::Cow;
use std::fmt;

/// One dimension of a shared array. A `usize` or [`Lanes`] converts to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    /// So many elements.
    Elements(usize),
    /// One element for each lane.
    Lanes,
}

/// As a dimension of a shared array: as many as the team has lanes.
#[derive(Clone, Copy, Debug)]
pub struct Lanes;

impl From<usize> for Extent {
    fn from(elements: usize) -> Self {
        Self::Elements(elements)
    }
}

impl From<Lanes> for Extent {
    fn from(_: Lanes) -> Self {
        Self::Lanes
    }
}

#[derive(Clone, Debug)]
pub(crate) struct ArrayJob {
    pub name: Cow<'static, str>,
    /// The distance between two elements.
    pub element_bytes: u32,
    pub shape: [Extent; 2],
    /// Whether its length is visible to the user's code, and so cannot be rounded.
    pub is_exact: bool,
}

/// What a team's calls pass between lanes, for one operator and type.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Exchange {
    /// The size of the type, unless it is only broadcast.
    pub scanned_bytes: Option<u32>,
    pub words: Option<u32>,
}

/// What the user asks of a launch.
#[derive(Clone, Debug, Default)]
pub(crate) struct TeamJob {
    pub arrays: Vec<ArrayJob>,
    pub lanes: Option<u32>,
    pub forbids_storage: bool,
}

/// Where a shared or a scratch array lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Memory {
    /// A `var<private>`, for scratch alone.
    Private,
    /// A `var<workgroup>`.
    Workgroup,
    /// A share of a storage buffer, which is slower.
    Storage,
}

/// A shared array in a plan.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct SharedArray {
    /// Its name in WGSL.
    pub name: Cow<'static, str>,
    /// The elements that the body sees.
    pub len: u32,
    /// The elements that the pipeline has room for.
    pub reserved: u32,
    /// The distance between two elements.
    pub element_bytes: u32,
    /// Where it lives.
    pub memory: Memory,
}

/// The memory that a launch of teams uses.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct TeamPlan {
    /// The shared arrays, in the order in which they were named.
    pub arrays: Vec<SharedArray>,
    /// The workgroups. Each takes several tasks in turn if there are more of those.
    pub teams: u32,
    /// The bytes of workgroup memory for each team, with what its team-wide calls need.
    pub workgroup_bytes: u32,
    /// The bytes of storage for all teams together.
    pub storage_bytes: u64,
    /// The parts that each team's storage is cut into.
    pub(crate) chunks: u32,
}

impl TeamPlan {
    /// Without what reaches a kernel as parameters.
    pub(super) fn compiled_part(&self) -> Self {
        let arrays = self.arrays.iter().map(|array| SharedArray { len: 0, ..array.clone() }).collect();
        Self { arrays, teams: 0, storage_bytes: 0, ..*self }
    }
}

impl fmt::Display for TeamPlan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} bytes of workgroup memory each", self.workgroup_bytes)?;
        let moved: Vec<_> =
            self.arrays.iter().filter(|array| array.memory == Memory::Storage).map(|array| &*array.name).collect();
        if !moved.is_empty() {
            write!(f, ", and {} of storage in all for `{}`", self.storage_bytes, moved.join("`, `"))?;
        }
        Ok(())
    }
}
