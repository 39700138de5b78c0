//! The choice of a team's lanes, and of where its arrays live.

use super::buckets::{self, Chunked, GRANULE, Need, total_bytes};
use super::team::{ArrayJob, Exchange, Extent, Memory, SharedArray, TeamJob, TeamPlan};
use super::{Capabilities, Force, Plan, Ranking, Step, Work, tuning};
use crate::error::{Error, Result, check_limit};

/// Room in a binding for the head of the scratch.
const HEAD_BYTES: u64 = 4096;
/// The most storage for one team. WGSL's types end at 2 GiB.
const MAX_TEAM_BYTES: u64 = 1 << 30;
/// One row of a dispatch holds this many on every device.
const MAX_TEAMS: u32 = 65_535;

/// A launch of teams on a device.
pub(crate) struct Launch<'a> {
    pub device: &'a Capabilities,
    pub ranking: &'a Ranking,
    pub force: &'a Force,
    pub job: &'a TeamJob,
    pub exchanges: &'a [Exchange],
    /// The most tasks that there can be.
    pub tasks: u32,
    /// Whether there may be far fewer.
    pub may_be_short: bool,
}

impl ArrayJob {
    fn need(&self, lanes: u32) -> Need {
        let [rows, columns] = self.shape.map(|extent| match extent {
            Extent::Elements(elements) => elements as u64,
            Extent::Lanes => lanes.into(),
        });
        Need { len: rows.saturating_mul(columns), stride: self.element_bytes.into() }
    }
}

impl Launch<'_> {
    pub fn plan(&self) -> Result<Plan> {
        if let Some(lanes) = self.job.lanes.or(self.force.lanes) {
            if lanes == 0 {
                return Err(Error::Plan { reason: "a team needs at least one lane".into() });
            }
            let advice = "Leave the lanes to the library, or create the device with higher limits";
            check_limit("lanes in a team", lanes.into(), self.device.max_lanes.into(), advice)?;
            return self.with_lanes(lanes);
        }
        let plans: Vec<_> = self.lane_counts().map(|lanes| self.with_lanes(lanes)).collect();
        // Staying in workgroup memory comes first. Among equals, the fewest lanes waste the least.
        let merit = |plan: &&Plan| (!plan.moves_arrays(), self.busy_lanes(plan));
        plans.iter().flatten().rev().max_by_key(merit).cloned().map_or_else(|| plans[0].clone(), Ok)
    }

    /// Of those that do not grow with the lanes. It is the only hint at how long the body's loops are.
    fn longest_array(&self) -> Option<u64> {
        let fixed = self.job.arrays.iter().filter(|array| !array.shape.contains(&Extent::Lanes));
        fixed.map(|array| array.need(0).len).max()
    }

    /// The powers of two that are worth a look, fewest first.
    fn lane_counts(&self) -> impl Iterator<Item = u32> {
        let fewest = self.device.subgroup_widths.map_or(0, |(_, widest)| widest).max(tuning::FEWEST_TEAM_LANES);
        let longest = self.longest_array().unwrap_or(u64::MAX);
        let wanted =
            if self.device.software { tuning::SOFTWARE_LANES.into() } else { longest.max(tuning::HINTLESS_LANES) };
        let most = wanted.max(fewest.into()).min(self.device.max_lanes.clamp(1, 1024).into()).ilog2();
        (fewest.ilog2().min(most)..=most).map(|power| 1 << power)
    }

    /// The lanes that a large GPU runs at once, up to as many as keep it busy.
    fn busy_lanes(&self, plan: &Plan) -> u64 {
        let bytes = plan.team.as_ref().map_or(0, |team| team.workgroup_bytes);
        // Few and large teams keep their storage in the cache, and a CPU has no multiprocessors to fill.
        if plan.moves_arrays() || self.device.software {
            return plan.lanes.into();
        }
        let resident = (tuning::WORKGROUP_POOL_BYTES.max(self.device.workgroup_bytes) / bytes.max(1))
            .min(tuning::MAX_RESIDENT_TEAMS);
        let teams = self.tasks.clamp(1, resident * tuning::MULTIPROCESSORS);
        let enough = if self.longest_array().is_some() { tuning::BUSY_LANES_WITH_ARRAYS } else { tuning::BUSY_LANES };
        (u64::from(teams) * u64::from(plan.lanes)).min((enough * tuning::MULTIPROCESSORS).into())
    }

    fn step(&self, lanes: u32) -> Result<Option<Step>> {
        let mut scanned = self.exchanges.iter().filter(|exchange| exchange.scanned_bytes.is_some()).peekable();
        if scanned.peek().is_none() {
            return Ok(None);
        }
        let shuffles = self.device.subgroup_widths.is_some_and(|(_, widest)| lanes.is_multiple_of(widest))
            && scanned.all(|exchange| exchange.words.is_some_and(|words| words <= tuning::MAX_WORDS));
        let mut steps = self.ranking.variants(Work::Scan).map(|(step, _)| self.force.step.unwrap_or(step));
        let reason = "no workgroup step that passed `Gpu::tune`, or that was forced, suits this team's lanes and types";
        let step = steps.find(|step| shuffles || *step == Step::Blelloch);
        step.map(Some).ok_or_else(|| Error::Plan { reason: reason.into() })
    }

    fn with_lanes(&self, lanes: u32) -> Result<Plan> {
        let step = self.step(lanes)?;
        let crew_widths = self.device.subgroup_widths.filter(|_| step == Some(Step::Subgroups)).unwrap_or((1, 1));
        let mut plan = Plan { step, crew_widths, ..Plan::plain(lanes) };
        let scans = self.exchanges.iter().filter_map(|exchange| exchange.scanned_bytes);
        let crews: Vec<_> = scans.map(|bytes| Need { len: plan.max_crews().into(), stride: bytes.into() }).collect();
        let mailbox = if self.exchanges.is_empty() { 0 } else { GRANULE };
        let team = self.place(lanes, total_bytes(&crews) + mailbox, crews.len() + 1)?;
        plan.max_chunks = team.teams;
        plan.team = Some(team);
        Ok(plan)
    }

    /// Moves the largest arrays to storage until the others fit beside the library's own bytes and variables.
    fn memories(&self, needs: &[Need], own_bytes: u64, own_variables: usize) -> Result<Vec<Memory>> {
        let limit = u64::from(self.device.workgroup_bytes);
        let room = limit.saturating_sub(own_bytes).min(self.force.shared_bytes.map_or(u64::MAX, u64::from));
        let slots = (self.device.workgroup_variables as usize).saturating_sub(own_variables);
        let mut by_size: Vec<usize> = (0..needs.len()).collect();
        by_size.sort_by_key(|&array| needs[array].bytes());
        let (mut memories, mut used) = (vec![Memory::Storage; needs.len()], 0u64);
        for &array in by_size.iter().take(slots) {
            used = used.saturating_add(needs[array].bytes());
            if used <= room {
                memories[array] = Memory::Workgroup;
            }
        }
        if own_bytes <= limit && !(self.job.forbids_storage && memories.contains(&Memory::Storage)) {
            return Ok(memories);
        }
        let advice = "Merge arrays of one type into a 2-D array";
        check_limit(
            "workgroup variables",
            (needs.len() + own_variables) as u64,
            self.device.workgroup_variables.into(),
            advice,
        )?;
        let arrays = self.job.arrays.iter().zip(needs).map(|(array, need)| (array.name.to_string(), need.bytes()));
        Err(Error::WorkgroupMemory {
            arrays: arrays.chain((own_bytes > 0).then(|| ("team-wide calls".into(), own_bytes))).collect(),
            total: total_bytes(needs).saturating_add(own_bytes),
            limit: limit.min(room + own_bytes),
        })
    }

    fn place(&self, lanes: u32, own_bytes: u64, own_variables: usize) -> Result<TeamPlan> {
        let needs: Vec<Need> = self.job.arrays.iter().map(|array| array.need(lanes)).collect();
        let memories = self.memories(&needs, own_bytes, own_variables)?;
        let group = |memory: Memory, is_exact: bool| -> Vec<Need> {
            let belongs = |array: &usize| memories[*array] == memory && self.job.arrays[*array].is_exact == is_exact;
            (0..needs.len()).filter(belongs).map(|array| needs[array]).collect()
        };

        let storage_room = self.device.binding_bytes.saturating_sub(HEAD_BYTES).min(MAX_TEAM_BYTES);
        let Chunked { needs: moved, chunks, bytes: team_bytes } =
            buckets::for_storage(&group(Memory::Storage, false), storage_room);
        let advice = "Make them smaller, or create the device with a larger max_storage_buffer_binding_size";
        check_limit("bytes for one team's arrays", team_bytes, storage_room, advice)?;
        let in_flight = (tuning::TEAM_STORAGE_BYTES.min(storage_room).checked_div(team_bytes))
            .map_or(MAX_TEAMS, |fitting| fitting.clamp(1, tuning::TEAMS_WITH_STORAGE.into()) as u32);
        let has_much_room = self.may_be_short && self.tasks > tuning::ROOMY_TASKS;
        let spares_idle_teams = has_much_room && self.device.trusted && !self.device.caps_loops;
        let most = if spares_idle_teams { tuning::STRIDING_GROUPS } else { MAX_TEAMS };
        let teams = self.tasks.min(in_flight).min(self.force.max_chunks.unwrap_or(most)).max(1);

        let fixed = own_bytes + total_bytes(&group(Memory::Workgroup, true));
        let limit = self.device.workgroup_bytes.into();
        // Few teams hardly have to share a multiprocessor, so coarse buckets cost them nothing.
        let is_bucket = |total: &u64| self.tasks > tuning::MULTIPROCESSORS || total.is_power_of_two();
        let totals: Vec<_> = tuning::WORKGROUP_TOTALS.into_iter().filter(is_bucket).collect();
        let kept = buckets::for_workgroup(&group(Memory::Workgroup, false), fixed, limit, &totals);
        let workgroup_bytes = (fixed + total_bytes(&kept)) as u32;

        let (mut moved, mut kept) = (moved.into_iter(), kept.into_iter());
        let arrays = self.job.arrays.iter().zip(&needs).zip(&memories).map(|((array, need), &memory)| {
            let rounded = match memory {
                Memory::Storage => moved.next(),
                _ if array.is_exact => None,
                _ => kept.next(),
            };
            let (len, reserved) = (need.len as u32, rounded.unwrap_or(*need).len.max(1) as u32);
            SharedArray { name: array.name.clone(), len, reserved, element_bytes: array.element_bytes, memory }
        });
        Ok(TeamPlan {
            arrays: arrays.collect(),
            teams,
            workgroup_bytes,
            storage_bytes: team_bytes * u64::from(teams),
            chunks: chunks as u32,
        })
    }
}
