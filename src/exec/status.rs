//! Turns the status in a header into an error that names the call that failed.

use std::collections::HashMap;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU32, Ordering};

use parking_lot::Mutex;

use crate::error::{Error, Result, Stage};
use crate::wgsl::records::{self, Header};

/// Call sites by the number that headers carry. There are only as many as the program's text has.
static STAGES: LazyLock<Mutex<HashMap<Stage, u32, lru::DefaultHasher>>> = LazyLock::new(Mutex::default);

const LOOP_CAP: &str = "Mesa's llvmpipe (lavapipe) before version 25 ends a thread's loops after 65,535 turns in all, \
                        and this call needed more. Use a newer Mesa, or a GPU";

pub(crate) fn register_stage(stage: Stage) -> u32 {
    let mut stages = STAGES.lock();
    let next = stages.len() as u32;
    *stages.entry(stage).or_insert(next)
}

/// The serial of a header that the host wrote. Calls have higher ones.
pub(super) const HOST_SERIAL: u32 = 1;

pub(super) fn next_serial() -> u32 {
    static CALLS: AtomicU32 = AtomicU32::new(0);
    HOST_SERIAL + 1 + CALLS.fetch_add(1, Ordering::Relaxed) % (u32::MAX - HOST_SERIAL)
}

/// The length in a header, if it is about a buffer of this capacity.
pub(crate) fn checked_len(header: &Header, capacity: u32) -> Result<usize> {
    check_header(header)?;
    (header.available == capacity && header.len <= capacity).then_some(header.len as usize).ok_or(Error::Replaced)
}

/// The failure in a header, if there is one. The twin of `status_of` in `header.wgsl`.
pub(crate) fn check_header(header: &Header) -> Result<()> {
    let fault = if header.fault_serial == header.serial { header.fault } else { records::OK };
    let status = header.status.max(fault);
    if header.serial == 0 || status == records::NOT_COMPUTED {
        return Err(Error::NotComputed);
    } else if status == records::OK {
        return Ok(());
    }
    let stage = STAGES.lock().iter().find_map(|(stage, number)| (*number == header.stage).then_some(*stage));
    let (needed, available) = (header.needed as usize, header.available as usize);
    Err(match (status, stage) {
        (records::REPLACED, _) => Error::Replaced,
        (records::OUTPUT_FULL, Some(stage)) => Error::OutputFull { stage, needed, capacity: available },
        (records::ARENA_FULL, Some(stage)) => Error::ArenaFull { stage, needed, capacity: available },
        (records::SCRATCH_FULL, Some(stage)) => {
            Error::ScratchFull { stage, needed_bytes: 4 * needed as u64, bytes: 4 * available as u64 }
        }
        (records::RANGE_TOO_LONG, Some(stage)) => Error::Unsupported {
            stage,
            what: "run a `team_for` over nearly 2^32 indices. Did its end wrap below zero?",
        },
        (records::TOO_MANY_TURNS, Some(stage)) => Error::Unsupported {
            stage,
            what: "allocate, and take over 2^20 turns in the loop of a helper that both the whole team and single lanes or an operator call. \
                   Give each its own helper",
        },
        (records::BAD_INDEX, Some(stage)) => Error::BadIndex { stage, position: header.culprit as usize },
        (records::PAST_BINDING, Some(stage)) => Error::PastBinding { stage },
        (records::STRAY_WRITE, Some(stage)) => Error::StrayWrite { stage },
        (records::BAD_ROW, stage) => Error::BadRow { stage, row: header.culprit as usize },
        (records::SUBGROUPS_PARTED, Some(stage)) => Error::Driver {
            stage,
            fault: "its subgroups stay apart after a branch. Create the device without SUBGROUP",
        },
        (records::TOTAL_PAST_U32, Some(stage)) => Error::TotalPastU32 { stage },
        (records::LENGTHS_DIFFER, Some(stage)) => Error::LengthsDiffer { stage, items: needed, paired: available },
        (records::RUNS_DISAGREE, Some(stage)) => Error::RunsDisagree { stage },
        (records::SUBGROUPS_NOT_FULL, Some(stage)) => {
            Error::Driver { stage, fault: "its subgroups are partly filled. Call `Gpu::tune` first" }
        }
        (records::ENTRIES_LOST, Some(stage)) => {
            Error::Driver { stage, fault: "it loses atomic updates. Call `Gpu::tune` first" }
        }
        (records::LOOPS_CUT_SHORT, Some(stage)) => Error::Driver { stage, fault: LOOP_CAP },
        _ => Error::device("reading a vector's length", format!("it returned the impossible {header:?}")),
    })
}
