//! `Gpu::tune` on a sound device. The library's own tests give it a broken one.

use wgpu_ragged::Monoid;
use wgpu_ragged::plan::Work;

use crate::support::*;

#[gpu_test]
async fn every_variant_passes_and_the_winners_are_used() {
    let gpu = gpu().await;
    let report = gpu.tune().await.unwrap();
    assert_eq!(report.trials.iter().filter(|trial| trial.passed()).count(), 4 * forces(&gpu).len(), "{report}");

    let items = words(100_000);
    let input = gpu.upload(&items).unwrap();
    let (sums, kept, values, plans) = run(&gpu, |rec| {
        let (sums, kept) = (rec.scan(&input, Monoid::sum())?, rec.filter(&input, IS_ODD)?);
        Ok((sums, kept, rec.each(&input).emit::<u32>(EMIT_FEW)?, rec.plans().to_vec()))
    })
    .await;
    for (work, (_, plan)) in [Work::Scan, Work::Select, Work::Emit].into_iter().zip(plans) {
        let winner = report.winner(work).unwrap();
        assert_eq!(plan.step.zip(plan.carry), Some((winner.step, winner.carry)), "{report}");
    }
    assert_same(&read(&gpu, &sums).await, &scanned(&items, u32::wrapping_add), "scan");
    assert_same(&read(&gpu, &kept).await, &odd(&items), "filter");
    assert_same(&read(&gpu, &values).await, &emitted(&items).0, "emit");
}
