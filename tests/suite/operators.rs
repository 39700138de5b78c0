//! The built-in operators at the edges of their types.

use wgpu_ragged::{Monoid, Ragged, wgsl};

use crate::support::*;

#[gpu_test]
async fn sums_use_all_32_bits_and_wrap() {
    let gpu = gpu().await;
    let items = words(40_000);
    let input = gpu.upload(&items).unwrap();
    for force in each_part_once(&gpu) {
        let sums = compute(&gpu.forcing(force), |rec| rec.scan(&input, Monoid::sum())).await;
        assert_same(&sums, &scanned(&items, u32::wrapping_add), force);
    }
}

#[gpu_test]
async fn min_and_max_do_not_start_from_zero() {
    let gpu = gpu().await;
    let positive: Vec<i32> = words(20_000).iter().map(|word| (word >> 1) as i32 | 1).collect();
    let negative: Vec<i32> = positive.iter().map(|x| -x).collect();
    let (above, below) = (gpu.upload(&positive).unwrap(), gpu.upload(&negative).unwrap());
    for force in each_part_once(&gpu) {
        let gpu = gpu.forcing(force);
        assert_same(&compute(&gpu, |rec| rec.scan(&above, Monoid::min())).await, &scanned(&positive, i32::min), force);
        assert_same(&compute(&gpu, |rec| rec.scan(&below, Monoid::max())).await, &scanned(&negative, i32::max), force);
    }
}

#[gpu_test]
async fn no_items_reduce_to_the_identity() {
    let gpu = gpu().await;
    let (floats, words, ints) =
        (gpu.zeros::<f32>(0).unwrap(), gpu.zeros::<u32>(0).unwrap(), gpu.zeros::<i32>(0).unwrap());
    assert_eq!(compute(&gpu, |rec| rec.reduce(&floats, Monoid::sum())).await, [0.0]);
    assert_eq!(compute(&gpu, |rec| rec.reduce(&floats, Monoid::min())).await, [f32::INFINITY]);
    assert_eq!(compute(&gpu, |rec| rec.reduce(&floats, Monoid::max())).await, [f32::NEG_INFINITY]);
    assert_eq!(compute(&gpu, |rec| rec.reduce(&words, Monoid::min())).await, [u32::MAX]);
    assert_eq!(compute(&gpu, |rec| rec.reduce(&ints, Monoid::max())).await, [i32::MIN]);
    assert_eq!(compute(&gpu, |rec| rec.each(&floats).argmin()).await[0].index, u32::MAX);
}

#[gpu_test]
async fn argmin_and_argmax_take_the_first_of_a_tie() {
    let gpu = gpu().await;
    let mut items: Vec<u32> = words(30_000).iter().map(|word| 10 + word % 100).collect();
    for index in [9_000, 9_001, 9_500, 29_000] {
        (items[index], items[index + 2]) = (3, 500);
    }
    let (input, all_worst) = (gpu.upload(&items).unwrap(), gpu.upload(&[u32::MAX; 9_000]).unwrap());
    for force in each_part_once(&gpu) {
        let gpu = gpu.forcing(force);
        let smallest = compute(&gpu, |rec| rec.each(&input).argmin()).await[0];
        let largest = compute(&gpu, |rec| rec.each(&input).argmax()).await[0];
        assert_eq!((smallest.value, smallest.index, largest.value, largest.index), (3, 9_000, 500, 9_002), "{force:?}");
        assert_eq!(compute(&gpu, |rec| rec.each(&all_worst).argmin()).await[0].index, 0, "{force:?}");
    }
}

#[gpu_test]
async fn nan_is_skipped_and_the_first_zero_wins() {
    let gpu = gpu().await;
    let mut items = vec![f32::NAN; 10_000];
    (items[3_000], items[5_000], items[5_001], items[9_000]) = (2.0, -0.0, 0.0, 0.0);
    let expected = [vec![f32::INFINITY; 3_000], vec![2.0; 2_000], vec![-0.0; 5_000]].concat();
    let (input, only_nan) = (gpu.upload(&items).unwrap(), gpu.upload(&[f32::NAN; 5]).unwrap());
    let bits = |floats: &[f32]| floats.iter().map(|x| x.to_bits()).collect::<Vec<_>>();
    for force in each_part_once(&gpu) {
        let gpu = gpu.forcing(force);
        assert_same(&bits(&compute(&gpu, |rec| rec.scan(&input, Monoid::min())).await), &bits(&expected), force);
        let smallest = compute(&gpu, |rec| rec.each(&input).argmin()).await[0];
        assert_eq!((smallest.value.to_bits(), smallest.index), ((-0.0f32).to_bits(), 5_000), "{force:?}");
    }
    let rows = Ragged::from_offsets(&gpu.upload(&[0, 2, 10_000]).unwrap(), &input);
    let in_rows = run(&gpu, |rec| rec.in_rows(&rows).scan(Monoid::min())).await;
    assert_same(&bits(&read(&gpu, in_rows.values()).await), &bits(&expected), "in rows");
    assert_eq!(compute(&gpu, |rec| rec.each(&input).argmax()).await[0].index, 3_000);
    assert_eq!(compute(&gpu, |rec| rec.each(&only_nan).argmax()).await[0].index, u32::MAX);
    assert!(compute(&gpu, |rec| rec.reduce(&input, Monoid::sum())).await[0].is_nan());
}

#[gpu_test]
async fn halves_can_be_packed_without_a_feature() {
    let gpu = gpu_with_limits(Default::default()).await;
    let packed = compute(&gpu, |rec| rec.range(2).map::<u32>(wgsl!("pack2x16float(vec2(f32(x), 2.0))"))).await;
    assert_eq!(packed, [0x4000_0000, 0x4000_3c00]);
}

#[gpu_test]
async fn an_operator_sees_uniforms_and_helpers() {
    let gpu = gpu().await;
    let sums = compute(&gpu, |rec| {
        let items = rec
            .range(9_000)
            .uniform("modulus", 9_001u32)
            .helpers(wgsl!("fn wrap(n: u32) -> u32 { return n % modulus; }"));
        items.scan(Monoid::new(wgsl!("0u"), wgsl!("wrap(a + b)")))
    });
    assert_same(&sums.await, &scanned(&(0..9_000).collect::<Vec<u32>>(), |a, b| (a + b) % 9_001), "modular sum");
}
