//! The plan for one pass of the radix sort.

use super::{Capabilities, Force, Job, Plan, Ranking, Routine, Step, Work, tuning};
use crate::error::{Error, Result};

/// Bands of this many lanes rank their keys together, in a word that holds a bit for each below a count.
pub(crate) const BAND_LANES: u32 = 16;

const MAX_ROUNDS: u32 = 64;

/// A workgroup has one lane for each value of a digit.
pub(crate) fn digit_bits(device: &Capabilities) -> u32 {
    // The counts for 8 bits take just over 16 KiB.
    let has_room = device.workgroup_bytes >= 20 << 10;
    device.max_lanes.max(1).ilog2().min(if has_room { 8 } else { 7 })
}

/// The most whole chunks into which the long rows among so many keys are cut.
pub(crate) fn whole_chunks(keys: u32) -> u32 {
    tuning::SORT_CHUNKS.min(keys / tuning::SORT_CHUNK_KEYS)
}

pub(super) fn plan_sort(device: &Capabilities, ranking: &Ranking, job: &Job, force: &Force) -> Result<Plan> {
    let lanes = 1 << digit_bits(device);
    if lanes < BAND_LANES {
        return Err(Error::Plan { reason: "a sort needs workgroups of 16 lanes".into() });
    }
    let holds_bands =
        |&(narrowest, widest): &(u32, u32)| device.subgroup_barriers && narrowest >= BAND_LANES && widest <= lanes;
    let step = force.step.or(ranking.variants(Work::Scan).next().map(|(step, _)| step));
    let (step, crew_widths) = match (step, device.subgroup_widths.filter(holds_bands)) {
        (Some(Step::Subgroups), Some(widths)) if device.trusted => (Step::Subgroups, widths),
        _ => (Step::Blelloch, (1, 1)),
    };
    // Neighbouring tiles write parts of the same memory sectors. Only at the same time do those meet in the cache,
    // so each tile has a workgroup of its own where the counts allow.
    let has_tile_each = device.trusted && !job.in_long_rows;
    let is_large = job.items > tuning::SMALL_SORT_ITEMS;
    let has_values = job.output_bytes > job.item_bytes;
    let usual = if device.software {
        tuning::SOFTWARE_ITEMS
    } else if is_large && has_values && has_tile_each {
        tuning::PAIR_SORT_ROUNDS[usize::from(job.items > tuning::MEDIUM_SORT_ITEMS && job.item_bytes == 4)]
    } else {
        tuning::SORT_ROUNDS[usize::from(is_large)]
    };
    let most_chunks = (device.binding_bytes / 2 / u64::from(4 * lanes)).clamp(1, u16::MAX.into()) as u32;
    let chunks = if has_tile_each { most_chunks } else { tuning::SORT_CHUNKS };
    let rounds = force
        .rounds
        .unwrap_or(usual)
        .clamp(1, (device.workgroup_bytes / 4 / lanes).saturating_sub(3).clamp(1, MAX_ROUNDS));
    let plan = Plan {
        step: Some(step),
        rounds,
        window: lanes * rounds.max(lanes / BAND_LANES),
        max_chunks: force.max_chunks.unwrap_or(chunks).clamp(1, most_chunks),
        routine: Some(Routine::RadixPass),
        crew_widths,
        words: (step == Step::Subgroups).into(),
        ..Plan::plain(lanes)
    };
    Ok(Plan { strides: job.in_long_rows || plan.tiles(job.items) > plan.max_chunks, ..plan })
}
