//! Loops that stop on the GPU.

use std::assert_matches;

use wgpu_ragged::{Error, GpuVec, Monoid, Order, Recorder, Result, Snippet, wgsl};

use crate::support::*;

/// Lowers the one value by one, and gives it unless it has reached zero.
fn count_down(rec: &mut Recorder, left: &GpuVec<u32>) -> Result<GpuVec<u32>> {
    rec.each(left).map_into(left, wgsl!("x - 1u"))?;
    rec.filter(left, wgsl!("x > 0u"))
}

#[gpu_test]
async fn a_loop_stops_when_its_vector_is_empty_or_its_rounds_are_spent() {
    let gpu = gpu().await;
    for (start, most_rounds, expected) in [(3u32, 9, 3), (1, 9, 1), (9, 9, 9), (9, 4, 4), (9, 0, 0)] {
        for is_recorded in [false, true] {
            let (left, seen) = (gpu.upload(&[start]).unwrap(), gpu.zeros::<u32>(9).unwrap());
            let work = |rec: &mut Recorder| {
                rec.repeat_until_empty(most_rounds, |rec, round| {
                    rec.each(round).output("seen", &seen).for_each(wgsl!("seen[x] += 1u;"))?;
                    count_down(rec, &left)
                })
            };
            let rounds = if is_recorded { submit(&gpu, work) } else { run(&gpu, work).await };
            assert_eq!((read(&gpu, &rounds).await, read(&gpu, &left).await), (vec![expected], vec![start - expected]));
            assert_eq!(read(&gpu, &seen).await, (0..9).map(|round| u32::from(round < expected)).collect::<Vec<_>>());
        }
    }
}

#[gpu_test]
async fn every_kind_of_kernel_rests_after_the_stop_and_outputs_grow_before_it() {
    let gpu = gpu().await;
    let (left, doubled, heap) =
        (gpu.upload(&[10u32]).unwrap(), gpu.upload(&[1u32]).unwrap(), gpu.arena::<u32>(0).unwrap());
    let (calls, mut sums) = (gpu.zeros::<u32>(2).unwrap(), None);
    run(&gpu, |rec| {
        rec.repeat_until_empty(13, |rec, _| {
            let rows = rec.each(&doubled).emit_rows::<u32>(wgsl!("emit(x + 1u); emit(x);"))?;
            rec.sort_into(&doubled, rows.values(), Order::ascending().bits(0..4))?;
            sums = Some(rec.reduce_rows(&rows, Monoid::sum())?);
            let threads = rec.range(1).scratch::<u32>("a", wgsl!("3u")).arena("heap", &heap).output("calls", &calls);
            threads.for_each(wgsl!("heap_append(a[0]); calls[0] += 1u;"))?;
            rec.teams(1).output("calls", &calls).for_each(wgsl!("team_single { calls[1] += 1u; }"))?;
            count_down(rec, &left)
        })
    })
    .await;
    let mut expected: Vec<u32> = (0..1024u32).map(|bits| 1 + bits.count_ones()).collect();
    expected.sort();
    assert_same(&read(&gpu, &doubled).await, &expected, "doubled");
    assert_eq!(read(&gpu, &sums.unwrap()).await.iter().sum::<u32>(), expected.iter().sum::<u32>());
    assert_eq!((read(&gpu, &calls).await, read(&gpu, &heap).await.len()), (vec![10, 10], 10));
}

#[gpu_test]
async fn a_kept_round_is_not_used_by_later_loops() {
    let gpu = gpu_with_limits(Default::default()).await;
    let count = |start: u32| {
        let (left, mut kept) = (gpu.upload(&[start]).unwrap(), None);
        submit(&gpu, |rec| {
            rec.repeat_until_empty(3, |rec, round| {
                kept = Some(round.clone());
                count_down(rec, &left)
            })
        });
        kept.unwrap()
    };
    let kept = count(9);
    let before = read(&gpu, &kept).await;
    read(&gpu, &count(1)).await;
    assert_eq!((read(&gpu, &kept).await, before), (vec![3], vec![3]));
}

#[gpu_test]
async fn loops_nest_around_dispatches_that_are_large_enough_to_be_indirect() {
    let gpu = gpu().await;
    let [outer, inner, visits] = [2u32, 0, 0].map(|start| gpu.upload(&[start]).unwrap());
    let last = wgsl!("if x == 4999999u { visits[0] += 1u; }");
    let rounds = submit(&gpu, |rec| {
        rec.repeat_until_empty(4, |rec, round| {
            rec.each(round).map_into(&inner, wgsl!("1u + 8u * x"))?;
            rec.repeat_until_empty(2, |rec, _| {
                rec.range(5_000_000).output("visits", &visits).for_each(last)?;
                count_down(rec, &inner)
            })?;
            count_down(rec, &outer)
        })
    });
    assert_eq!((read(&gpu, &rounds).await, read(&gpu, &visits).await), (vec![2], vec![1 + 2]));
}

#[gpu_test]
async fn a_failure_ends_a_loop_and_too_many_rounds_are_refused() {
    let gpu = gpu().await;
    const GROWING: Snippet = wgsl!("for (var k = 0u; k <= x; k++) { emit(k); }");
    let rounds =
        submit(&gpu, |rec| rec.repeat_until_empty(9, |rec, round| rec.each(round).capacity(3).emit::<u32>(GROWING)));
    let error = gpu.read_async(&rounds).await.unwrap_err();
    assert_matches!(error, Error::OutputFull { needed: 4, capacity: 3, .. });

    // Here the failure does not reach the returned vector, and a later round would succeed.
    for failing in [0, 3, 6] {
        let (left, small) = (gpu.upload(&[3u32]).unwrap(), gpu.with_capacity::<u32>(3).unwrap());
        let rounds = submit(&gpu, |rec| {
            rec.repeat_until_empty(9, |rec, _| {
                for number in 0..7 {
                    let output = if number == failing { small.clone() } else { gpu.with_capacity(4)? };
                    rec.each(&left).emit_into(&output, GROWING)?;
                }
                count_down(rec, &left)
            })
        });
        let error = gpu.read_async(&rounds).await.unwrap_err();
        assert_matches!(error, Error::OutputFull { needed: 4, capacity: 3, .. });
    }

    let left = gpu.upload(&[1u32]).unwrap();
    let error = failure(&gpu, |rec| rec.repeat_until_empty(usize::MAX, |rec, _| count_down(rec, &left))).await;
    assert_mentions(&error, &["operations in all rounds"]);
}

#[gpu_test]
async fn a_loop_that_a_failure_cuts_short_passes_it_to_all_that_it_writes() {
    let gpu = gpu().await;
    let (values, left) = (gpu.upload(&[400u32, 300, 200]).unwrap(), gpu.with_capacity(2).unwrap());
    let points = gpu.upload(&[[0.0f32; 3]]).unwrap();
    submit(&gpu, |rec| {
        rec.repeat_until_empty(9, |rec, _| {
            rec.each(&values).map_into(&values, wgsl!("x / 2u"))?;
            rec.repeat_until_empty(2, |rec, _| {
                rec.each(&points).map_into(&points, wgsl!("x + 1.0")).map(|()| points.clone())
            })?;
            rec.each(&values).filter_into(&left, wgsl!("x > 9u")).map(|()| left.clone())
        })
    });
    assert_matches!(gpu.read_async(&values).await, Err(Error::OutputFull { needed: 3, .. }));
    assert_matches!(gpu.read_async(&points).await, Err(Error::OutputFull { needed: 3, .. }));
    submit(&gpu, |rec| rec.forget_overflow(&values));
    assert_eq!(read(&gpu, &values).await, [200, 150, 100]);

    let forgetful = |rec: &mut Recorder, _: &GpuVec<u32>| rec.forget_overflow(&values).map(|()| left.clone());
    let error = failure(&gpu, |rec| rec.repeat_until_empty(9, forgetful)).await;
    assert_mentions(&error, &["forget_overflow", "loops.rs", "after the loop"]);
}
