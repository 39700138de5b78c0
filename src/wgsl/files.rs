//! The shader files that a plan picks.

use wgpu::Backend;

use super::compose::Target;
use super::kernel::{Part, shader_file};
use super::operators::SUM;
use super::team::Collective;
use crate::plan::{Carry, Plan, Routine, Step};

pub(super) const HEADER: Part = shader_file!("common/header.wgsl");
pub(super) const VISIT_RUNS: Part = shader_file!("device/visit_runs.wgsl");
const CHUNKS: Part = shader_file!("device/chunks.wgsl");
const SWEEP: Part = shader_file!("device/sweep.wgsl");

/// The workgroup's scan of one type. `subgroup_total` is the operator's own way to a subgroup's total.
fn step_files(step: Option<Step>, subgroup_total: Option<Part>) -> Vec<Part> {
    let scanned = shader_file!("workgroup/scanned.wgsl");
    match step {
        Some(Step::Subgroups) => {
            let total = subgroup_total.unwrap_or(shader_file!("workgroup/total_by_scan.wgsl"));
            vec![scanned, shader_file!("workgroup/subgroup.wgsl"), total]
        }
        _ => vec![scanned, shader_file!("workgroup/blelloch.wgsl")],
    }
}

fn routine_files(routine: Routine, step: Option<Step>) -> Vec<Part> {
    const PATH: Part = shader_file!("in_rows/path.wgsl");
    let band = match step {
        Some(Step::Subgroups) => shader_file!("sort/band_in_subgroup.wgsl"),
        _ => shader_file!("sort/band_in_workgroup.wgsl"),
    };
    let own = match routine {
        Routine::RadixPass => vec![SUM, shader_file!("sort/digit.wgsl"), shader_file!("sort/pass.wgsl"), band],
        Routine::RowReduce => vec![PATH, shader_file!("in_rows/reduce.wgsl")],
        Routine::RowSort => vec![PATH, shader_file!("sort/short_rows.wgsl")],
    };
    [step_files(step, None), vec![CHUNKS], own].concat()
}

pub(super) fn plan_files(plan: &Plan, target: Target) -> Vec<Part> {
    let mut files = vec![HEADER, shader_file!("common/call.wgsl")];
    files.extend(plan.scratch.map(|_| shader_file!("scratch/words.wgsl")));
    if plan.scratch.is_some_and(|scratch| scratch.memory.is_some()) {
        files.push(shader_file!("scratch/uniform.wgsl"));
        return files;
    }
    files.push(shader_file!("workgroup/crew.wgsl"));
    files.push(match plan.step {
        Some(Step::Subgroups) => shader_file!("workgroup/crew_subgroup.wgsl"),
        _ => shader_file!("workgroup/crew_single.wgsl"),
    });
    files.push(match plan.carry == Some(Carry::LookBack) || target.backend == Backend::Metal {
        true => shader_file!("workgroup/mailbox_atomic.wgsl"),
        false => shader_file!("workgroup/mailbox_plain.wgsl"),
    });
    if plan.carry.is_some() {
        files.extend(step_files(plan.step, None));
        files.push(shader_file!("workgroup/tile.wgsl"));
    }
    let by_strides = |many, one| if plan.strides { many } else { one };
    let tiles = by_strides(shader_file!("device/many_tiles.wgsl"), shader_file!("device/one_tile.wgsl"));
    let tickets = by_strides(shader_file!("device/many_tickets.wgsl"), shader_file!("device/one_ticket.wgsl"));
    match plan.carry {
        None if plan.has_independent_items() => {
            files.extend(plan.step.map_or_default(|step| step_files(Some(step), None)));
            // In this order, naga meets a mistake of the user's in the first copy of their code.
            files.extend([VISIT_RUNS, shader_file!("device/independent.wgsl"), tiles]);
        }
        None if let Some(routine) = plan.routine => files.extend(routine_files(routine, plan.step)),
        None if plan.scratch.is_some() => {
            files.extend(step_files(None, None));
            files.extend([
                shader_file!("monoids/saturating_sum.wgsl"),
                shader_file!("scratch/classes.wgsl"),
                shader_file!("scratch/assign.wgsl"),
                shader_file!("scratch/order.wgsl"),
                shader_file!("scratch/sorted.wgsl"),
            ]);
            let has_private = plan.scratch.is_some_and(|scratch| scratch.most_in_private > 0);
            files.extend(has_private.then_some(shader_file!("scratch/sorted_private.wgsl")));
        }
        Some(Carry::Unordered) => files.extend([shader_file!("device/unordered.wgsl"), tiles]),
        None => files.extend([shader_file!("team/tasks.wgsl"), shader_file!("team/loops.wgsl")]),
        Some(Carry::OneWorkgroup) => files.extend([SWEEP, shader_file!("device/one_workgroup.wgsl")]),
        Some(Carry::ReduceThenScan) => files.extend([SWEEP, CHUNKS, shader_file!("device/reduce_then_scan.wgsl")]),
        Some(Carry::LookBack) => files.extend([shader_file!("device/look_back.wgsl"), tickets]),
    }
    files
}

/// The files for a team's calls on one type.
pub(super) fn collective_files(plan: &Plan, target: Target, collective: &Collective, may_give_up: bool) -> Vec<Part> {
    let has_words = collective.acc.words(target.features).is_some();
    let mut files = Vec::from_iter(has_words.then_some(shader_file!("team/broadcast.wgsl")));
    if collective.scanned_bytes().is_some() {
        files.extend(step_files(plan.step, collective.subgroup_total().filter(|_| target.trusts_subgroups)));
        files.push(shader_file!("team/collective.wgsl"));
        files.push(match target.is_browser() || (may_give_up && has_words && collective.is_custom()) {
            true => shader_file!("team/agreed_by_broadcast.wgsl"),
            false => shader_file!("team/agreed_already.wgsl"),
        });
    }
    files
}

/// naga's HLSL fills in the subgroup built-ins of `Place` only if the entry point also takes one by itself.
pub(super) fn with_entry_parameters(file: &str, plan: &Plan) -> String {
    let extra = if plan.step == Some(Step::Subgroups) { "@builtin(num_subgroups) unused: u32, " } else { "" };
    let add_to_signature = |entry_point: &str| entry_point.replacen("(place:", &format!("({extra}place:"), 1);
    let mut pieces = file.split("@compute");
    pieces
        .next()
        .into_iter()
        .map(str::to_owned)
        .chain(pieces.map(add_to_signature))
        .collect::<Vec<_>>()
        .join("@compute")
}
