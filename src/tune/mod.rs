//! Checks and times every variant on the user's own device.

mod exercise;
mod report;

use std::time::Duration;

use web_time::Instant;

use crate::error::Result;
use crate::gpu::Gpu;
use crate::plan::{Carry, Force, Ranking, SCANNING_WORK, Step, VARIANTS};
use exercise::Exercise;
pub use report::{Outcome, Report, Trial};

/// Long enough that the wait for the GPU is a small part.
const BATCH: Duration = Duration::from_millis(3);
const MAX_CALLS: u32 = 32;
/// Variants take turns, so that a clock that is still rising favours none.
const HEATS: usize = 3;

impl Gpu {
    /// Checks every variant against known answers on this device, times those that pass, and has the planner use
    /// the fastest from now on. A variant that fails is never chosen.
    ///
    /// This is how to get the fast path on Metal, DX12, mobile GPUs and the web. It takes about a second on a
    /// desktop GPU, and 150 MB of its memory. It holds for every clone of this `Gpu`.
    pub async fn tune(&self) -> Result<Report> {
        let exercise = Exercise::new(&self.forcing(Force::default())).await?;
        let has_subgroups = self.capabilities().subgroup_widths.is_some();
        let variants = VARIANTS.into_iter().rev().filter(|(step, _)| has_subgroups || *step != Step::Subgroups);
        let mut trials: Vec<Trial> = SCANNING_WORK
            .into_iter()
            .flat_map(|work| {
                variants.clone().map(move |(step, carry)| Trial { work, step, carry, outcome: Outcome::Right })
            })
            .collect();

        exercise.compile(self, &trials);
        for trial in &mut trials {
            if let Err(reason) = exercise.check(self, trial).await {
                trial.outcome = Outcome::Failed(reason);
            }
        }
        for _ in 0..if self.capabilities().software { 1 } else { HEATS } {
            // One workgroup is only for inputs too small to time.
            for trial in trials.iter_mut().filter(|trial| trial.passed() && trial.carry != Carry::OneWorkgroup) {
                trial.outcome = match self.time(&exercise, trial).await {
                    Ok(time) => Outcome::Timed(trial.time().map_or(time, |earlier| earlier.min(time))),
                    Err(error) => Outcome::Failed(error.to_string()),
                };
            }
        }

        *self.context.ranking.lock() = rank(&trials);
        Ok(Report {
            device: self.to_string(),
            capabilities: self.capabilities(),
            timed_items: exercise.timed_items(),
            trials,
        })
    }

    /// The time of one call, from a batch of as many as the last heat suggests.
    async fn time(&self, exercise: &Exercise, trial: &Trial) -> Result<Duration> {
        let calls = trial.time().map_or(1, |time| (BATCH.div_duration_f64(time) as u32).clamp(1, MAX_CALLS));
        let gpu = self.forcing(trial.force());
        let start = gpu.run_async(|rec| {
            (0..calls).try_for_each(|_| exercise.record_timed(rec, trial.work))?;
            Ok(Instant::now())
        });
        Ok(start.await?.elapsed() / calls)
    }
}

fn rank(trials: &[Trial]) -> Ranking {
    let mut passed: Vec<&Trial> = trials.iter().filter(|trial| trial.passed()).collect();
    // One workgroup is not timed. It goes by how its step did with the other carries.
    let best_of_step = |trial: &Trial| {
        trials.iter().filter(|other| (other.work, other.step) == (trial.work, trial.step)).filter_map(Trial::time).min()
    };
    passed.sort_by_key(|trial| (trial.time().is_none(), trial.time().or(best_of_step(trial)).unwrap_or(Duration::MAX)));
    Ranking::new(passed.into_iter().map(|trial| (trial.work, trial.step, trial.carry)))
}

#[cfg(all(test, not(target_family = "wasm")))]
mod tests {
    use super::*;
    use crate::Monoid;

    #[pollster::test]
    async fn a_broken_variant_is_found_and_never_chosen() {
        let gpu = Gpu::new().await.unwrap();
        // A look-back that loses the high half of each entry. Counts below 2^16 still come out right.
        let broken = ("words[w] = low | (high << 16u);", "words[w] = low;");
        gpu.context.pipelines.sabotage.set(broken).unwrap();
        let sums = async |gpu: &Gpu| {
            let (sums, plan) = gpu
                .run_async(|rec| Ok((rec.range(90_000).scan(Monoid::sum())?, rec.plans()[0].1.clone())))
                .await
                .unwrap();
            (gpu.read(&sums).unwrap()[89_999] == 4_049_955_000, plan.carry)
        };
        assert_eq!(
            sums(&gpu.forcing(Force::variant(Step::Blelloch, Carry::LookBack))).await,
            (false, Some(Carry::LookBack))
        );

        let report = gpu.tune().await.unwrap();
        assert!(report.trials.iter().all(|trial| trial.passed() == (trial.carry != Carry::LookBack)), "{report}");
        assert!(report.to_string().contains("FAILED"));
        for work in SCANNING_WORK {
            assert!(gpu.ranking().variants(work).all(|(_, carry)| carry != Carry::LookBack));
        }
        assert_eq!(sums(&gpu).await, (true, Some(Carry::ReduceThenScan)));
    }
}
