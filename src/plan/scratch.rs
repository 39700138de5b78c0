//! Where threads keep their scratch arrays, and how many run at a time.

use std::fmt;

use super::{Capabilities, Force, Memory, Plan, tuning};
use crate::error::{Result, check_limit};

/// The size classes, which must be no more than a workgroup has lanes.
pub(crate) const CLASSES: u32 = 128;
/// The most workgroups for each memory, where sizes are sorted.
pub(crate) const GROUPS: u32 = 4096;
/// Room in a binding for what comes before the arena: the head, and six words for each workgroup in each memory.
const TABLE_BYTES: u64 = 4096 + 3 * 24 * GROUPS as u64;

/// How threads get their scratch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct ScratchPlan {
    /// The memory of all threads if the host knows the sizes. Otherwise the GPU sorts the items by size.
    pub memory: Option<Memory>,
    /// The largest scratch, in 32-bit words, that is kept in private memory.
    pub most_in_private: u32,
    /// The largest that is kept in a slice of workgroup memory.
    pub most_in_pool: u32,
    /// The words of workgroup memory that a workgroup's threads divide.
    pub pool_words: u32,
    /// The words of storage that all larger ones take turns in.
    pub arena_words: u32,
    /// If the host knows the sizes: the threads with scratch in a workgroup, and the words of each.
    pub(crate) stretches: (u32, u32),
}

impl ScratchPlan {
    pub(crate) fn uses(self, memory: Memory) -> bool {
        self.memory.is_none_or(|only| only == memory)
    }

    /// Without what reaches a kernel as parameters.
    pub(super) fn compiled_part(self) -> Self {
        Self { most_in_pool: 0, arena_words: 0, stretches: (0, 0), ..self }
    }

    pub(super) fn bytes(self) -> u64 {
        4 * u64::from(self.arena_words) + if self.memory.is_none() { TABLE_BYTES } else { 0 }
    }
}

/// What the planner knows of a call with scratch.
pub(crate) struct ScratchJob {
    /// The most items that there can be.
    pub items: u32,
    /// The words that each needs, if the host knows.
    pub words: Option<u64>,
    /// The arena that the user asked for, or that this line of code needed before.
    pub least_arena_bytes: u64,
}

/// Refuses an arena that a binding cannot hold, and returns the most that it can.
pub(crate) fn check_arena_bytes(device: &Capabilities, bytes: u64) -> Result<u64> {
    let advice = "Create the device with a larger max_storage_buffer_binding_size";
    check_limit("bytes in a binding for scratch", TABLE_BYTES + 4, device.binding_bytes, advice)?;
    let most = device.binding_bytes.min(1 << 31) - TABLE_BYTES;
    let advice = "Make the largest arrays smaller, or create the device with a larger max_storage_buffer_binding_size";
    check_limit("bytes of scratch for its largest items", bytes, most, advice).map(|()| most)
}

impl ScratchJob {
    pub fn plan(&self, device: &Capabilities, force: &Force) -> Result<Plan> {
        let advice = "Create the device with a larger max_compute_invocations_per_workgroup";
        check_limit("lanes in a workgroup", CLASSES.into(), device.max_lanes.into(), advice)?;
        let lanes =
            if device.software || device.max_lanes < tuning::SCRATCH_LANES { CLASSES } else { tuning::SCRATCH_LANES };
        let words = self.words.map(|words| words.max(1).checked_next_multiple_of(4).unwrap_or(u64::MAX));
        let least = self.least_arena_bytes.max(words.map_or(0, |words| words.saturating_mul(4)));
        let most = check_arena_bytes(device, least)?;
        let usual =
            (u64::from(self.items) * tuning::ARENA_BYTES_PER_ITEM).clamp(tuning::ARENA_BYTES.0, tuning::ARENA_BYTES.1);
        let pool_words = force.pool_words.unwrap_or(tuning::POOL_WORDS).clamp(4, device.workgroup_bytes / 4);
        let most_in_private = match words {
            _ if device.software => tuning::MOST_IN_PRIVATE_ON_CPU,
            Some(_) => tuning::MOST_IN_PRIVATE,
            // It would not make up for its dispatch.
            None => 0,
        };
        let mut scratch = ScratchPlan {
            memory: None,
            most_in_private: force.most_in_private.unwrap_or(most_in_private).min(tuning::MAX_PRIVATE_WORDS),
            most_in_pool: force.most_in_pool.unwrap_or(tuning::MOST_IN_POOL).min(pool_words),
            pool_words,
            arena_words: (usual.min(most).max(least) / 4) as u32,
            stretches: (0, 0),
        };
        let groups = match words {
            Some(words) => self.place_all(&mut scratch, words as u32, lanes),
            None => {
                let advice = "Split the items, or create the device with a larger max_storage_buffer_binding_size";
                check_limit(
                    "bytes to sort its items by size",
                    4 * u64::from(self.items),
                    device.binding_bytes,
                    advice,
                )?;
                // Each class needs one.
                self.items.min(force.max_chunks.map_or(GROUPS, |most| most.clamp(CLASSES, GROUPS)))
            }
        };
        let rounds = if device.software { tuning::SOFTWARE_ITEMS } else { tuning::SORTING_ROUNDS };
        Ok(Plan { rounds, max_chunks: groups.max(1), scratch: Some(scratch), ..Plan::plain(lanes) })
    }

    /// Picks one memory for threads of `words` each, and returns the number of workgroups.
    fn place_all(&self, scratch: &mut ScratchPlan, words: u32, lanes: u32) -> u32 {
        let (memory, width, most_groups) = if words <= scratch.most_in_private {
            (Memory::Private, lanes, u16::MAX.into())
        } else if words <= scratch.most_in_pool {
            (Memory::Workgroup, lanes.min(scratch.pool_words / words), u16::MAX.into())
        } else {
            let stretches = (scratch.arena_words / words).min(self.items).clamp(1, tuning::ARENA_THREADS);
            let width = lanes.min(stretches.div_ceil(tuning::THIN_GROUPS).next_power_of_two());
            (Memory::Storage, width, stretches / width)
        };
        let groups = self.items.div_ceil(width).clamp(1, most_groups);
        scratch.arena_words = if memory == Memory::Storage { groups * width * words } else { 0 };
        (scratch.memory, scratch.stretches) = (Some(memory), (width, words));
        groups
    }
}

impl fmt::Display for ScratchPlan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let arena = 4 * u64::from(self.arena_words);
        match self.memory {
            Some(Memory::Private) => f.write_str("scratch in private memory"),
            Some(Memory::Workgroup) => f.write_str("scratch in workgroup memory"),
            Some(Memory::Storage) => write!(f, "scratch in an arena of {arena} bytes"),
            None => write!(
                f,
                "scratch sorted by size: up to {} words in private memory, up to {} in workgroup memory, and the rest in an arena of {arena} bytes",
                self.most_in_private, self.most_in_pool
            ),
        }
    }
}
