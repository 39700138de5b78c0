//! The planner and the pipeline cache.

use wgpu_ragged::plan::{Capabilities, Carry, Force, Job, MAX_LEN, Plan, Ranking, Step, Work};
use wgpu_ragged::{Error, Monoid, Snippet, wgsl};

use crate::support::*;

const DESKTOP: Capabilities = Capabilities {
    subgroup_widths: Some((32, 32)),
    trusted: true,
    starts_in_order: true,
    software: false,
    caps_loops: false,
    max_lanes: 1024,
    subgroup_barriers: true,
    workgroup_variables: u32::MAX,
    workgroup_bytes: 48 << 10,
    binding_bytes: 1 << 31,
};
const SCANS: [Work; 4] = [Work::Scan, Work::Reduce, Work::Select, Work::Emit];

fn plan(device: &Capabilities, job: &Job, force: &Force) -> wgpu_ragged::Result<Plan> {
    wgpu_ragged::plan::plan(device, &Ranking::untested(device), job, force)
}

fn job(work: Work, items: u32) -> Job {
    Job {
        work,
        items,
        rows: 0,
        may_be_short: false,
        ignores_size: false,
        item_bytes: 4,
        output_bytes: 4,
        acc_bytes: 4,
        acc_words: Some(1),
        code_size: 40,
        in_place: false,
        has_other_vectors: false,
        joins_requests: false,
        is_single_row: false,
        in_long_rows: false,
    }
}

/// The lengths after which some operation's plan changes.
pub fn thresholds(device: &Capabilities) -> Vec<u32> {
    let plans = |items| SCANS.map(|work| plan(device, &job(work, items), &Force::default()).unwrap());
    let thresholds: Vec<u32> =
        (0..25).map(|power| 1 << power).filter(|&items| plans(items) != plans(items + 1)).collect();
    assert!(thresholds.last().is_some_and(|last| plans(last + 1) == plans(1 << 26)), "a threshold is no power of two");
    thresholds
}

#[test]
fn the_fast_path_is_chosen_only_where_it_is_trusted() {
    let choice =
        |device, job| plan(&device, &job, &Force::default()).map(|plan| (plan.step.unwrap(), plan.carry.unwrap()));
    let large = job(Work::Scan, 1 << 24);
    assert_eq!(choice(DESKTOP, large), Ok((Step::Subgroups, Carry::LookBack)));
    assert_eq!(choice(DESKTOP, job(Work::Scan, 100)), Ok((Step::Subgroups, Carry::OneWorkgroup)));
    assert_eq!(choice(DESKTOP, Job { in_place: true, ..large }), Ok((Step::Subgroups, Carry::ReduceThenScan)));
    assert_eq!(choice(DESKTOP, Job { acc_words: None, ..large }), Ok((Step::Blelloch, Carry::ReduceThenScan)));
    assert_eq!(choice(Capabilities { subgroup_widths: None, ..DESKTOP }, large), Ok((Step::Blelloch, Carry::LookBack)));
    assert_eq!(choice(Capabilities { trusted: false, ..DESKTOP }, large), Ok((Step::Blelloch, Carry::ReduceThenScan)));
}

#[test]
fn the_best_ranked_variant_that_fits_is_chosen() {
    let ranked = [(Step::Blelloch, Carry::LookBack), (Step::Subgroups, Carry::ReduceThenScan)];
    let ranking = Ranking::new(ranked.map(|(step, carry)| (Work::Scan, step, carry)));
    let choice = |job| {
        wgpu_ragged::plan::plan(&DESKTOP, &ranking, &job, &Force::default())
            .map(|plan| (plan.step.unwrap(), plan.carry.unwrap()))
    };
    assert_eq!(choice(job(Work::Scan, 1 << 24)), Ok(ranked[0]));
    assert_eq!(choice(job(Work::Scan, 1)), Ok(ranked[0]), "one workgroup is not ranked");
    assert_eq!(choice(Job { in_place: true, ..job(Work::Scan, 1 << 24) }), Ok(ranked[1]));
    assert_mentions(&choice(job(Work::Emit, 1 << 24)).unwrap_err(), &["every variant failed"]);
}

#[test]
fn a_vector_with_much_room_starts_few_workgroups() {
    let reduce = Job { may_be_short: true, ..job(Work::Reduce, 1 << 27) };
    let carries = [1, 2].map(|words| plan(&DESKTOP, &Job { acc_words: Some(words), ..reduce }, &Force::default()));
    assert_eq!(carries.map(|plan| plan.unwrap().carry), [Some(Carry::LookBack), Some(Carry::ReduceThenScan)]);
    for work in [Work::Scan, Work::Select, Work::Emit, Work::Append] {
        let full = job(work, 1 << 27);
        let [when_full, otherwise] =
            [false, true].map(|may_be_short| plan(&DESKTOP, &Job { may_be_short, ..full }, &Force::default()).unwrap());
        assert_eq!(when_full.workgroups(full.items), full.items / when_full.tile_items());
        assert!(otherwise.workgroups(full.items) < 4096, "{otherwise:?}");
        assert_eq!(otherwise.scratch_bytes(&full), when_full.scratch_bytes(&full));
    }
}

#[test]
fn no_workgroup_outlasts_old_mesas_loops() {
    let capped = Capabilities { caps_loops: true, trusted: false, ..DESKTOP };
    let longest = Job { code_size: 100_000, ..job(Work::Reduce, MAX_LEN) };
    let chosen = plan(&capped, &longest, &Force::default()).unwrap();
    assert!(MAX_LEN / chosen.tile_items() / chosen.workgroups(MAX_LEN) <= 1024);
    assert_mentions(
        &plan(&capped, &longest, &Force::variant(Step::Blelloch, Carry::OneWorkgroup)).unwrap_err(),
        &["Mesa"],
    );
}

#[test]
fn every_job_has_a_plan_within_the_limits() {
    let low = Capabilities { max_lanes: 128, workgroup_bytes: 16_352, binding_bytes: 128 << 20, ..DESKTOP };
    let widths = [None, Some((4, 4)), Some((8, 32)), Some((4, 128))];
    for device in widths.map(|subgroup_widths| Capabilities { subgroup_widths, ..low }) {
        for work in SCANS.into_iter().chain([Work::Map, Work::ForEach]) {
            for (bytes, items, code_size) in [(2, 0, 0), (64, 5_000, 40), (1024, 1 << 17, 40), (4, MAX_LEN, 100_000)] {
                let acc_bytes = if matches!(work, Work::Scan | Work::Reduce) { bytes } else { 4 };
                let acc_words = Some(u32::div_ceil(acc_bytes, 4));
                let job =
                    Job { item_bytes: bytes, output_bytes: bytes, acc_bytes, acc_words, code_size, ..job(work, items) };
                let plan = plan(&device, &job, &Force::default()).unwrap();
                assert!(plan.lanes <= 128 && plan.scratch_bytes(&job) < device.binding_bytes, "{plan:?}");
            }
        }
    }
}

#[test]
fn scratch_stays_under_four_percent_of_a_large_input() {
    for device in [DESKTOP, Capabilities { trusted: false, ..DESKTOP }] {
        for (work, code_size) in SCANS.into_iter().flat_map(|work| [(work, 40), (work, 100_000)]) {
            let job = Job { code_size, ..job(work, 1 << 24) };
            assert!(plan(&device, &job, &Force::default()).unwrap().scratch_bytes(&job) < (4 << 24) / 25);
        }
    }
}

#[test]
fn impossible_forces_are_refused() {
    let large = job(Work::Emit, 1 << 24);
    let none = Force::default();
    for (device, job, force) in [
        (Capabilities { subgroup_widths: None, ..DESKTOP }, large, Force { step: Some(Step::Subgroups), ..none }),
        (DESKTOP, Job { in_place: true, ..large }, Force { carry: Some(Carry::LookBack), ..none }),
        (DESKTOP, Job { acc_words: Some(17), ..large }, Force { carry: Some(Carry::LookBack), ..none }),
        (DESKTOP, large, Force { lanes: Some(0), ..none }),
        (DESKTOP, large, Force { lanes: Some(96), ..none }),
        (DESKTOP, large, Force { lanes: Some(16), step: Some(Step::Subgroups), ..none }),
        (DESKTOP, large, Force { grain: Some(0), ..none }),
        (DESKTOP, large, Force { rounds: Some(u32::MAX), ..none }),
        (DESKTOP, large, Force { window: Some(u32::MAX), ..none }),
        (DESKTOP, large, Force { max_chunks: Some(0), ..none }),
        (DESKTOP, large, Force { polls: Some(0), ..none }),
    ] {
        assert!(matches!(plan(&device, &job, &force), Err(Error::Plan { .. })), "{force:?}");
    }
}

#[gpu_test]
async fn the_forced_plan_is_the_one_recorded_and_printed() {
    let force = Force {
        lanes: Some(64),
        rounds: Some(3),
        grain: Some(2),
        ..Force::variant(Step::Blelloch, Carry::ReduceThenScan)
    };
    let gpu = gpu().await.forcing(force);
    let (sum, (stage, plan)) =
        run(&gpu, |rec| Ok((rec.range(1_000).reduce(Monoid::sum())?, rec.plans()[0].clone()))).await;
    assert_eq!(
        (stage.operation, plan.to_string().as_str()),
        ("reduce", "reduce-then-scan, Blelloch, 64 lanes x 6 items")
    );
    assert_eq!(read(&gpu, &sum).await, [499_500]);
}

#[gpu_test]
async fn new_lengths_and_uniform_values_compile_nothing() {
    let gpu = gpu().await;
    for (len, bound) in [(10_000, 5u32), (10_001, 6), (77_777, 0), (300_000, 1_000)] {
        let input = gpu.upload(&(0..len).collect::<Vec<u32>>()).unwrap();
        let kept = compute(&gpu, |rec| rec.each(&input).uniform("bound", bound).filter(wgsl!("x < bound"))).await;
        assert_eq!((kept.len() as u32, gpu.stats().kernels_compiled), (bound, 1));
    }
}

#[gpu_test]
async fn the_cache_is_bounded_and_keeps_what_is_in_use() {
    let gpu = gpu().await;
    let output = gpu.with_capacity::<u32>(1).unwrap();
    let constant = |value: u32| Snippet::new("constant", format!("{value}u"));
    for value in 1..=260 {
        record(&gpu, |rec| {
            [0, value].into_iter().try_for_each(|value| rec.range(1).map_into(&output, constant(value)))
        });
    }
    assert_eq!((gpu.stats().kernels_compiled, gpu.stats().kernels_cached), (261, 256));
    submit(&gpu, |rec| rec.range(1).map_into(&output, constant(1)));
    assert_eq!((read(&gpu, &output).await, gpu.stats().kernels_compiled), (vec![1], 262));
}
