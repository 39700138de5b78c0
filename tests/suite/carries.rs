//! The look-back under stalls and reuse, and floats that must repeat.

use std::assert_matches;

use wgpu_ragged::plan::{Carry, Force};
use wgpu_ragged::{Error, Gpu, Monoid, wgsl};

use crate::operations::check_all;
use crate::support::*;

fn short_look_backs(gpu: &Gpu) -> impl Iterator<Item = Force> {
    let lanes = Some(few_lanes(gpu));
    let look_backs = forces(gpu).into_iter().filter(|force| force.carry == Some(Carry::LookBack));
    look_backs.map(move |force| Force { lanes, rounds: Some(2), grain: Some(4), ..force })
}

#[gpu_test]
async fn stalled_tiles_are_computed_by_those_who_wait() {
    let gpu = gpu().await;
    let lanes = few_lanes(&gpu);
    for force in short_look_backs(&gpu) {
        // Every tile, some tiles, and just those that close a block.
        for stall_every in [1, 3, lanes] {
            let force = Force { stall_every: Some(stall_every), polls: Some(2), ..force };
            check_all(&gpu.forcing(force), (8 * lanes * (2 * lanes + 2) + 1) as usize, 5, force).await;
        }
    }
}

#[gpu_test]
async fn tiles_may_start_in_any_order() {
    let gpu = gpu().await;
    let items = affine_words(50_001);
    let input = gpu.upload(&items).unwrap();
    for tickets in [false, true] {
        let force = Force { tickets: Some(tickets), polls: Some(2), ..short_look_backs(&gpu).last().unwrap() };
        let sums = compute(&gpu.forcing(force), |rec| rec.scan(&input, affine())).await;
        assert_same(&sums, &scanned(&items, compose_affine), force);
    }
}

#[gpu_test]
async fn a_few_workgroups_take_turns_with_all_tiles() {
    let gpu = gpu().await;
    let (force, tile) = (short_look_backs(&gpu).last().unwrap(), 8 * few_lanes(&gpu) as usize);
    // Each call finds the tickets as the one before left them.
    for (groups, tiles, stall_every) in [(1, 5, 0), (3, 4, 0), (3, 3, 0), (7, 70, 3), (3, 0, 0)] {
        let force = Force { max_chunks: Some(groups), stall_every: Some(stall_every), polls: Some(2), ..force };
        check_all(&gpu.forcing(force), tiles * tile, 10 * tile, force).await;
    }
}

#[gpu_test]
async fn floats_repeat_bit_for_bit_whoever_computes_a_tile() {
    let gpu = gpu().await;
    let floats: Vec<f32> =
        words(200_003).iter().map(|&word| (word as i32) as f32 / (1 << (word % 20)) as f32).collect();
    let input = gpu.upload(&floats).unwrap();
    let exact = scanned(&floats.iter().map(|&x| f64::from(x) * 0.3).collect::<Vec<_>>(), |a, b| a + b);
    let scale = floats.iter().map(|x| f64::from(x.abs())).sum::<f64>();
    let bits = async |force: Force| {
        let gpu = gpu.forcing(force);
        let sums = compute(&gpu, |rec| rec.each(&input).mapped::<f32>(wgsl!("x * 0.3")).scan(Monoid::sum())).await;
        assert!(
            sums.iter().zip(&exact).all(|(&sum, exact)| (f64::from(sum) - exact).abs() < 1e-7 * scale),
            "{force:?}"
        );
        let total = compute(&gpu, |rec| rec.reduce(&input, Monoid::sum())).await;
        sums.iter().chain(&total).map(|sum| sum.to_bits()).collect::<Vec<_>>()
    };
    for force in forces(&gpu) {
        let first = bits(force).await;
        for _ in 0..5 {
            assert_same(&bits(force).await, &first, force);
        }
    }
    for force in short_look_backs(&gpu) {
        let first = bits(force).await;
        for stall_every in [0, 5] {
            assert_same(&bits(Force { polls: Some(1), stall_every: Some(stall_every), ..force }).await, &first, force);
        }
    }
}

#[gpu_test]
async fn entries_from_before_the_epochs_wrapped_are_not_believed() {
    let gpu = gpu().await;
    let force = short_look_backs(&gpu).last().unwrap();
    // Owners publish nothing, so a tile that believed a stale entry would never learn better.
    let gpu = gpu.forcing(Force { stall_every: Some(1), polls: Some(1), ..force });
    let (stale, fresh, tiny) =
        (gpu.upload(&[7u32; 3000]).unwrap(), gpu.upload(&[1u32; 3000]).unwrap(), gpu.upload(&[1u32]).unwrap());
    let output = gpu.with_capacity::<u32>(3000).unwrap();
    let scan = |rec: &mut wgpu_ragged::Recorder, input| rec.each(input).scan_into(&output, Monoid::sum());
    submit(&gpu, |rec| scan(rec, &stale));
    // The workspace is free again after each read, so all calls share one. Its tags repeat after 65,535.
    for calls in std::iter::repeat_n(2048, 31).chain([2046]) {
        read(&gpu, &output).await;
        submit(&gpu, |rec| (0..calls).try_for_each(|_| scan(rec, &tiny)));
    }
    read(&gpu, &output).await;
    submit(&gpu, |rec| scan(rec, &fresh));
    assert_same(&read(&gpu, &output).await, &(1..=3000).collect::<Vec<_>>(), "after the wrap");
}

#[gpu_test]
async fn a_body_that_changes_its_mind_is_an_error() {
    let gpu = gpu().await;
    let counter = wgsl!("var<private> calls: u32;");
    for force in forces(&gpu) {
        // One item a lane, so each counts one value.
        let gpu = gpu.forcing(Force { lanes: Some(128), rounds: Some(1), grain: Some(1), ..force });
        for body in [
            wgsl!("calls++; for (var k = 0u; k < calls; k++) { emit(1u); }"),
            wgsl!("calls++; if calls == 1u { emit(1u); }"),
        ] {
            let output = poisoned(&gpu, &[], 200);
            submit(&gpu, |rec| rec.range(100).helpers(counter.clone()).emit_into(&output, body));
            let error = gpu.read_async(&output).await.unwrap_err();
            assert!(matches!(error, Error::RunsDisagree { .. }), "{force:?}: {error}");
            assert_eq!(whole_buffer(&gpu, &output).await[100..], [POISON; 100], "{force:?}");

            // The fault is not held against the vector's next contents.
            submit(&gpu, |rec| rec.range(3).map_into(&output, wgsl!("x")));
            assert_eq!(read(&gpu, &output).await, [0, 1, 2]);
        }
    }
}

#[gpu_test]
async fn changes_of_mind_that_cancel_out_do_not_give_wrong_offsets() {
    let gpu = gpu().await.forcing(Force { rounds: Some(1), grain: Some(2), ..Force::default() });
    // Two items share a lane: they give 1 and 2 values when counted, and then 2 and 1.
    let body = wgsl!("calls++; emit(0u); if calls == 2u || calls == 3u { emit(1u); }");
    let error =
        failure(&gpu, |rec| rec.range(2).helpers(wgsl!("var<private> calls: u32;")).emit_with_offsets::<u32>(body))
            .await;
    assert_matches!(error, Error::RunsDisagree { .. });
}

#[gpu_test]
async fn a_change_of_mind_in_a_tile_that_is_split_is_an_error() {
    let gpu = gpu().await;
    let lanes = few_lanes(&gpu);
    let gpu = gpu.forcing(Force { lanes: Some(lanes), rounds: Some(1), grain: Some(2), ..Force::default() });
    // A lane's first two calls are the first count. Later ones give more, fewer, or as many at other items.
    let body = wgsl!("calls++; for (var k = 0u; k < select(16u, later[i % 2u], calls > 2u); k++) { emit(1u); }");
    for later in [[17u32, 17], [15, 15], [15, 17]] {
        let (values, offsets) = (poisoned(&gpu, &[], 40 * lanes as usize), gpu.with_capacity(1000).unwrap());
        submit(&gpu, |rec| {
            let each = rec.range(2 * lanes as usize).helpers(wgsl!("var<private> calls: u32;")).uniform("later", later);
            each.emit_with_offsets_into(&values, &offsets, body.clone())
        });
        assert_matches!(gpu.read_async(&values).await, Err(Error::RunsDisagree { .. }), "{later:?}");
        assert!(whole_buffer(&gpu, &values).await[32 * lanes as usize..].iter().all(|word| *word == POISON));
    }
}

#[gpu_test]
async fn a_change_of_mind_in_a_tile_that_is_listed_is_an_error() {
    let gpu = gpu().await;
    let lanes = few_lanes(&gpu);
    let force = Force { lanes: Some(lanes), rounds: Some(1), grain: Some(2), window: Some(lanes), ..Force::default() };
    let gpu = gpu.forcing(force);
    let body =
        wgsl!("calls++; for (var k = 0u; k < select(2u - i % 2u, later[i % 2u], calls > 2u); k++) { emit(1u); }");
    for later in [[3u32, 1], [1, 1], [1, 2]] {
        let values = poisoned(&gpu, &[], 8 * lanes as usize);
        submit(&gpu, |rec| {
            let each = rec.range(2 * lanes as usize).helpers(wgsl!("var<private> calls: u32;"));
            each.uniform("later", later).emit_into(&values, body.clone())
        });
        assert_matches!(gpu.read_async(&values).await, Err(Error::RunsDisagree { .. }), "{later:?}");
        assert!(whole_buffer(&gpu, &values).await[3 * lanes as usize..].iter().all(|word| *word == POISON));
    }
}
