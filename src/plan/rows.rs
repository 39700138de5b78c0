//! The plans for the kernels that walk the path through a ragged vector's items and rows.

use super::choose::{check_shape, fitted_shape, require, workgroup_bytes};
use super::tuning::{self, Shape};
use super::{Capabilities, Force, Job, Plan, Ranking, Routine, Step, Work};
use crate::error::Result;

pub(super) fn plan_rows(device: &Capabilities, ranking: &Ranking, job: &Job, force: &Force) -> Result<Plan> {
    let words = job.acc_words.filter(|words| *words <= tuning::MAX_WORDS);
    let step = force.step.or(ranking.variants(Work::Reduce).next().map(|(step, _)| step));
    let can_shuffle = step == Some(Step::Subgroups) && words.is_some();
    let widths = device.subgroup_widths.filter(|(_, widest)| can_shuffle && *widest <= device.max_lanes);
    let step = Some(if widths.is_some() { Step::Subgroups } else { Step::Blelloch });
    let (crew_widths, sorts) = (widths.unwrap_or((1, 1)), job.work == Work::RowSort);
    let mean_len = job.items.saturating_sub(job.rows) / job.rows.max(1);
    let with_shape = |Shape { lanes, rounds, grain }| {
        let tile = lanes.saturating_mul(rounds).saturating_mul(grain);
        Plan {
            step,
            rounds,
            grain,
            // A merge looks one past the end, and a reduce has a spare slot for each lane.
            window: tile.saturating_add(if sorts { 1 } else { lanes }),
            routine: Some(if sorts { Routine::RowSort } else { Routine::RowReduce }),
            row_turns: if sorts { 0 } else { tuning::row_turns(mean_len).min(rounds.saturating_mul(grain)) },
            crew_widths,
            words: widths.and(words).unwrap_or(0),
            ..Plan::plain(lanes)
        }
    };

    let mut shape = if sorts { sort_shape(device) } else { fitted_shape(device, job, step, None) };
    shape.lanes = shape.lanes.max(crew_widths.1);
    let room = device.workgroup_bytes.min(tuning::ROW_WORKGROUP_BYTES).into();
    while workgroup_bytes(&with_shape(shape), job) > room {
        match shape {
            Shape { rounds: 5.., .. } if sorts => shape.rounds -= 2,
            Shape { rounds: 2.., .. } if !sorts => shape.rounds /= 2,
            Shape { lanes, .. } if lanes > crew_widths.1.max(2) => shape.lanes /= 2,
            _ => break,
        }
    }
    let (lanes, rounds) = (force.lanes.unwrap_or(shape.lanes), force.rounds.unwrap_or(shape.rounds));
    let mut plan = with_shape(match sorts {
        true => Shape { lanes, rounds: rounds | 1, grain: 1 },
        false => Shape { lanes, rounds, grain: force.grain.unwrap_or(shape.grain) },
    });
    let usual_chunks = tuning::row_chunks(job.work, workgroup_bytes(&plan, job));
    plan.max_chunks = force.max_chunks.unwrap_or(usual_chunks).min(u16::MAX.into());
    check_shape(device, job, &plan)?;
    require(lanes > 1 && (sorts || rounds.is_power_of_two()), "rows need two lanes, and a power of two of rounds")?;
    let fits = !job.is_single_row || job.items - job.rows <= plan.tile_items();
    require(fits, "the keys grew while their sort was under way")?;
    Ok(plan)
}

/// The keys that one workgroup can sort, if each takes so many bytes with what travels for its value.
pub(crate) fn longest_merge_sort(
    device: &Capabilities,
    ranking: &Ranking,
    force: &Force,
    entry_bytes: u32,
) -> Option<u32> {
    let job = Job {
        work: Work::RowSort,
        items: 0,
        rows: 0,
        may_be_short: false,
        ignores_size: false,
        item_bytes: entry_bytes,
        output_bytes: entry_bytes,
        acc_bytes: 8,
        acc_words: Some(2),
        code_size: 0,
        in_place: false,
        has_other_vectors: false,
        joins_requests: false,
        is_single_row: true,
        in_long_rows: false,
    };
    plan_rows(device, ranking, &job, force).ok().map(|plan| plan.tile_items())
}

/// The same at every size, as it decides which rows are left to the radix sort.
fn sort_shape(device: &Capabilities) -> Shape {
    let shape = tuning::ROW_SORT_SHAPES[usize::from(device.software)];
    Shape { lanes: shape.lanes.min(1 << device.max_lanes.max(1).ilog2()), ..shape }
}
