//! The choice of a plan.

use super::tuning::{self, Shape};
use super::{Capabilities, Carry, Force, Job, Plan, Ranking, Step, Work};
use crate::error::{Error, Result};

/// Filters keep one bit for each of a lane's items in a `u32`.
const MAX_ITEMS_PER_LANE: u32 = 32;
/// The tiles that one workgroup can walk within old Mesa's 65,535 loop turns.
const CAPPED_TILES: u32 = 1024;

/// Picks the best variant in `ranking` that can run the job. It fails only if none can, or if `force` asks
/// for what cannot be done.
pub fn plan(device: &Capabilities, ranking: &Ranking, job: &Job, force: &Force) -> Result<Plan> {
    if job.work == Work::Sort {
        return super::sort::plan_sort(device, ranking, job, force);
    } else if matches!(job.work, Work::RowReduce | Work::RowSort) {
        return super::rows::plan_rows(device, ranking, job, force);
    } else if matches!(job.work, Work::Map | Work::ForEach) {
        return plan_independent(device, ranking, job, force);
    }
    require(force.carry != Some(Carry::Unordered) || job.work == Work::Append, "only `append` can go without order")?;
    let (job, force) = match job.work {
        Work::Append => (&Job { work: Work::Emit, ..*job }, &Force { carry: Some(Carry::Unordered), ..*force }),
        _ => (job, force),
    };
    // A short reduce gains from being one dispatch, where the look-back is fast at all.
    let look_back_is_fast = ranking.variants(Work::Scan).next().is_some_and(|(_, carry)| carry == Carry::LookBack);
    // One with much room is taken for short if its items and totals are single words, as a long one then loses little.
    let has_single_words = job.item_bytes <= 4 && job.acc_words == Some(1);
    let is_short_reduce = job.work == Work::Reduce
        && (job.size() <= tuning::LOOK_BACK_REDUCE_ITEMS || (job.may_be_short && has_single_words));
    let mut variants: Vec<_> = ranking.variants(job.work).collect();
    variants.sort_by_key(|(_, carry)| match carry {
        _ if force.carry == Some(Carry::Unordered) => 0,
        Carry::OneWorkgroup if job.size() <= tuning::ONE_WORKGROUP_ITEMS => 0,
        Carry::LookBack if job.acc_words > Some(tuning::FAST_LOOK_BACK_WORDS) => 3,
        Carry::OneWorkgroup => 4,
        Carry::LookBack if is_short_reduce && look_back_is_fast => 1,
        _ => 2,
    });
    let forced = |(step, carry): (Step, Carry)| (force.step.unwrap_or(step), force.carry.unwrap_or(carry));
    let mut first_refusal = None;
    for (step, carry) in force.step.zip(force.carry).into_iter().chain(variants.into_iter().map(forced)) {
        match plan_variant(device, job, force, Some(step), Some(carry)) {
            Ok(plan) => return Ok(plan),
            Err(refusal) => first_refusal = first_refusal.or(Some(refusal)),
        }
    }
    Err(first_refusal
        .unwrap_or_else(|| Error::Plan { reason: "every variant failed `Gpu::tune` on this device".into() }))
}

fn plan_independent(device: &Capabilities, ranking: &Ranking, job: &Job, force: &Force) -> Result<Plan> {
    let with_step = |step| plan_variant(device, job, force, step, None);
    if !job.joins_requests {
        return with_step(None);
    }
    let mut steps = force.step.into_iter().chain(ranking.variants(Work::Scan).map(|(step, _)| step));
    steps.find_map(|step| with_step(Some(step)).ok()).map_or_else(|| with_step(Some(Step::Blelloch)), Ok)
}

fn plan_variant(
    device: &Capabilities,
    job: &Job,
    force: &Force,
    step: Option<Step>,
    carry: Option<Carry>,
) -> Result<Plan> {
    let most_words = if carry == Some(Carry::LookBack) { tuning::MAX_LOOK_BACK_WORDS } else { tuning::MAX_WORDS };
    let words = job.acc_words.filter(|words| *words <= most_words);
    let subgroup_widths = device.subgroup_widths.filter(|(_, widest)| *widest <= device.max_lanes);
    let uses_words = step == Some(Step::Subgroups) || carry == Some(Carry::LookBack);
    require(
        !uses_words || words.is_some(),
        "subgroups take at most 17 words and the look-back 16, and f64 only with SHADER_INT64",
    )?;
    require(step != Some(Step::Subgroups) || subgroup_widths.is_some(), "the device has no subgroups")?;
    require(carry != Some(Carry::LookBack) || !job.in_place, "the look-back cannot work in place")?;

    let Shape { lanes, rounds, grain } = fitted_shape(device, job, step, carry);
    let lanes = force.lanes.unwrap_or(lanes);
    let stages = job.work == Work::Emit && job.output_bytes <= tuning::MAX_STAGED_BYTES;
    let window = if stages { tuning::WINDOW_BYTES_PER_LANE.saturating_mul(lanes) / job.output_bytes.max(4) } else { 0 };
    let strides = strides(device, job, force, step, carry);
    let striding_groups = if carry.is_none() { tuning::STRIDING_GROUPS } else { tuning::ROOMY_GROUPS };
    let mut plan = Plan {
        step,
        carry,
        lanes,
        rounds: force.rounds.unwrap_or(rounds),
        grain: force.grain.unwrap_or(grain),
        window: force.window.unwrap_or(window),
        tickets: force.tickets.unwrap_or(!device.starts_in_order),
        max_chunks: force.max_chunks.unwrap_or(if strides { striding_groups } else { tuning::chunks(job) }),
        strides,
        row_turns: 0,
        polls: force.polls.unwrap_or(tuning::POLLS),
        routine: None,
        team: None,
        scratch: None,
        stall_every: force.stall_every.unwrap_or(0),
        crew_widths: subgroup_widths.filter(|_| step == Some(Step::Subgroups)).unwrap_or((1, 1)),
        words: words.filter(|_| uses_words).unwrap_or(0),
    };
    while force.lanes.is_none()
        && plan.lanes > plan.crew_widths.1
        && workgroup_bytes(&plan, job) > device.workgroup_bytes.into()
    {
        plan.lanes /= 2;
    }
    check_shape(device, job, &plan)?;
    if device.caps_loops {
        let tiles = plan.tiles(job.items);
        plan.max_chunks = plan.max_chunks.max(tiles.div_ceil(CAPPED_TILES));
        require(
            carry != Some(Carry::OneWorkgroup) || tiles <= CAPPED_TILES,
            "this version of Mesa would cut one workgroup's loop short",
        )?;
    }
    require(plan.scratch_bytes(job) <= device.binding_bytes / 2, "its scratch would not fit in a binding")?;
    Ok(plan)
}

/// Whether to start fewer workgroups than there may be tiles, where each tile could have its own.
fn strides(device: &Capabilities, job: &Job, force: &Force, step: Option<Step>, carry: Option<Carry>) -> bool {
    let is_forced = force.max_chunks.is_some();
    let is_wanted = match carry {
        None => is_forced || (device.trusted && job.items > tuning::SMALL_TILE_ITEMS),
        Some(Carry::LookBack | Carry::Unordered) => {
            let has_much_room = job.may_be_short && job.items > tuning::ROOMY_ITEMS;
            device.trusted && (is_forced || (has_much_room && tuning::turns_are_cheap(job, step, carry)))
        }
        Some(Carry::OneWorkgroup | Carry::ReduceThenScan) => false,
    };
    is_wanted && !device.caps_loops
}

pub(super) fn require(holds: bool, reason: &str) -> Result<()> {
    holds.ok_or_else(|| Error::Plan { reason: reason.into() })
}

/// The tuned shape, with fewer items for each lane where items or snippets are large.
pub(super) fn fitted_shape(device: &Capabilities, job: &Job, step: Option<Step>, carry: Option<Carry>) -> Shape {
    let is_large = |bytes: u32| u64::from(job.size()) * u64::from(bytes) > 4 * u64::from(tuning::SMALL_TILE_ITEMS);
    let wide = tuning::wide_shape(job, step).filter(|_| is_large(job.item_bytes));
    let tuned = wide.unwrap_or(tuning::shapes(job, step, carry)[usize::from(is_large(4))]);
    let widening = if wide.is_some() { 4 } else { job.item_bytes.max(4) };
    let by_registers = tuned.rounds * tuned.grain * 4 / widening;
    let by_code = u32::try_from(tuning::UNROLLED_TOKENS / job.code_size.max(1)).unwrap_or(u32::MAX);
    let by_device = if device.software { tuning::SOFTWARE_ITEMS } else { MAX_ITEMS_PER_LANE };
    let items = 1 << by_registers.min(by_code).min(by_device).max(1).ilog2();
    // A run is at most one 16-byte access.
    let grain = tuned.grain.min(items).min(1 << (16 / widening).max(1).ilog2());
    let lanes = if device.software {
        tuning::SOFTWARE_LANES
    } else if items < tuned.rounds * tuned.grain && job.work != Work::RowReduce {
        tuning::CUT_TILE_LANES
    } else {
        tuned.lanes
    };
    let lanes = lanes.max(device.subgroup_widths.map_or(1, |(_, widest)| widest));
    Shape { lanes: lanes.min(1 << device.max_lanes.max(1).ilog2()), rounds: items / grain, grain }
}

/// Each workgroup variable counts as a multiple of 16 bytes.
pub(super) fn workgroup_bytes(plan: &Plan, job: &Job) -> u64 {
    let array = |len: u64, bytes: u32| (len.max(1) * u64::from(bytes)).next_multiple_of(16);
    let totals = if plan.step.is_some() { array(plan.max_crews().into(), job.acc_bytes) } else { 0 };
    let has_window = job.work == Work::Emit || plan.routine.is_some();
    let window = if has_window { array(plan.window.into(), job.output_bytes) } else { 0 };
    let word_for_each_lane = if plan.routine.is_some() { array(plan.lanes.into(), 4) } else { 0 };
    let trades_bits = job.work == Work::Select && plan.step == Some(Step::Blelloch);
    let stretches = if trades_bits { array(plan.lanes.into(), 8) } else { 0 };
    let mailbox = 16;
    totals + window + word_for_each_lane + stretches + mailbox
}

pub(super) fn check_shape(device: &Capabilities, job: &Job, plan: &Plan) -> Result<()> {
    let (fewest, most) = (plan.crew_widths.1, device.max_lanes.min(1024));
    let lanes_fit = plan.lanes.is_power_of_two() && (fewest..=most).contains(&plan.lanes);
    require(lanes_fit, "lanes must be a power of two, from the widest subgroup to the device's limit")?;
    require(matches!(plan.grain, 1 | 2 | 4), "grain must be 1, 2 or 4")?;
    require((1..=MAX_ITEMS_PER_LANE / plan.grain).contains(&plan.rounds), "rounds times grain must be 1 to 32")?;
    require((1..=1 << 16).contains(&plan.max_chunks), "max_chunks must be 1 to 65536")?;
    require(plan.routine.is_some() || (1..=1 << 16).contains(&plan.polls), "polls must be 1 to 65536")?;
    require(
        workgroup_bytes(plan, job) <= device.workgroup_bytes.into(),
        "it needs more workgroup memory than the device has",
    )
}
