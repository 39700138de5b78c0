//! Each operation in each variant, at the sizes where its tiles begin and end.

use wgpu_ragged::plan::{Carry, Force, Step};
use wgpu_ragged::{Gpu, Monoid, wgsl};

use crate::support::*;

/// Scan, reduce, filter, partition and emit over `len` items, in buffers with `slack` poisoned elements to spare.
pub async fn check_all(gpu: &Gpu, len: usize, slack: usize, label: impl std::fmt::Debug) {
    let items = affine_words(len);
    let input = poisoned(gpu, &items, len + slack);
    let (values, offsets) = emitted(&items);
    let sums = scanned(&items, compose_affine);
    let shifted: Vec<u32> = [AFFINE_IDENTITY].into_iter().chain(sums.iter().copied()).collect();
    let expected: [(&str, Vec<u32>); 10] = [
        ("scan", sums),
        ("exclusive scan", shifted[..len].to_vec()),
        ("reduce", vec![shifted[len]]),
        ("filter", odd(&items)),
        ("filter by flags", items.iter().copied().filter(|x| x % 5 != 0).collect()),
        ("kept", odd(&items)),
        ("rejected", items.iter().copied().filter(|x| x & 1 == 0).collect()),
        ("emit", values.clone()),
        ("emit with offsets", values),
        ("offsets", offsets),
    ];
    let outputs = expected.each_ref().map(|(_, values)| poisoned(gpu, &[], values.len() + slack));
    let flags = poisoned(gpu, &items.iter().map(|x| x % 5).collect::<Vec<_>>(), len + slack);
    submit(gpu, |rec| {
        rec.each(&input).scan_into(&outputs[0], affine())?;
        rec.each(&input).exclusive_scan_into(&outputs[1], affine())?;
        rec.each(&input).reduce_into(&outputs[2], affine())?;
        rec.each(&input).filter_into(&outputs[3], IS_ODD)?;
        rec.each(&input).filter_by_flags_into(&outputs[4], &flags)?;
        rec.each(&input).partition_into(&outputs[5], &outputs[6], IS_ODD)?;
        rec.each(&input).emit_into(&outputs[7], EMIT_FEW)?;
        rec.each(&input).emit_with_offsets_into(&outputs[8], &outputs[9], EMIT_FEW)
    });
    for ((name, expected), output) in expected.iter().zip(&outputs) {
        assert_holds(gpu, output, expected, (name, len, &label)).await;
    }
}

fn around(sizes: impl IntoIterator<Item = u32>) -> Vec<usize> {
    sizes.into_iter().flat_map(|size| [size + 1, size, size - 1]).map(|size| size as usize).collect()
}

async fn check_variants(carry: Carry) {
    let gpu = gpu().await;
    let lanes = few_lanes(&gpu);
    for variant in forces(&gpu).into_iter().filter(|force| force.carry == Some(carry)) {
        // Hooks do not know the carry, so one carry is enough for a second shape.
        for (rounds, grain) in [(2, 4), (3, 1)].into_iter().take(if carry == Carry::LookBack { 2 } else { 1 }) {
            let force = Force {
                lanes: Some(lanes),
                rounds: Some(rounds),
                grain: Some(grain),
                max_chunks: Some(lanes + 5),
                ..variant
            };
            let tile = lanes * rounds * grain;
            // Largest first, so that small runs meet the scratch of large ones.
            for len in around([tile * lanes * 2, tile * (lanes + 5), tile * lanes, tile * 2, tile, 4, 1]) {
                check_all(&gpu.forcing(force), len, 5, force).await;
            }
        }
    }
}

#[gpu_test]
async fn one_workgroup_at_every_tile_boundary() {
    check_variants(Carry::OneWorkgroup).await;
}

#[gpu_test]
async fn reduce_then_scan_at_every_tile_boundary() {
    check_variants(Carry::ReduceThenScan).await;
}

#[gpu_test]
async fn look_back_at_every_tile_boundary() {
    check_variants(Carry::LookBack).await;
}

#[gpu_test]
async fn default_plans_at_every_threshold() {
    let gpu = gpu().await;
    let thresholds = crate::dispatcher::thresholds(&gpu.capabilities());
    for len in [4_194_305].into_iter().chain(around(thresholds.into_iter().rev().chain([1]))) {
        check_all(&gpu, len, 0, "default").await;
    }
}

#[gpu_test]
async fn the_widest_tiles() {
    let gpu = gpu().await;
    let step = if gpu.capabilities().subgroup_widths.is_some() { Step::Subgroups } else { Step::Blelloch };
    // The shapes that a GPU gets by default, and a CPU does not.
    let lanes = Some(gpu.capabilities().max_lanes.min(256));
    let shaped = |rounds, grain| {
        gpu.forcing(Force { lanes, rounds: Some(rounds), grain: Some(grain), ..Force::variant(step, Carry::LookBack) })
    };
    let items = affine_words(100_003);
    let input = gpu.upload(&items).unwrap();
    assert_same(
        &compute(&shaped(8, 4), |rec| rec.scan(&input, affine())).await,
        &scanned(&items, compose_affine),
        "scan",
    );
    assert_same(&compute(&shaped(32, 1), |rec| rec.filter(&input, IS_ODD)).await, &odd(&items), "filter");
    assert_same(&compute(&shaped(4, 4), |rec| rec.each(&input).emit(EMIT_FEW)).await, &emitted(&items).0, "emit");
}

#[gpu_test]
async fn a_length_far_below_the_capacity() {
    let gpu = gpu().await;
    for force in forces(&gpu) {
        let gpu = gpu.forcing(force);
        for len in [0, 777] {
            let input = poisoned(&gpu, &words(len), 200_000);
            let sums = compute(&gpu, |rec| rec.scan(&input, Monoid::sum())).await;
            assert_same(&sums, &scanned(&words(len), u32::wrapping_add), force);
        }
    }
}

#[gpu_test]
async fn only_a_vector_that_may_be_far_from_full_shares_its_workgroups() {
    let gpu = gpu().await;
    let room = (1 << 24) + 1;
    let (full, roomy) = (gpu.zeros::<u32>(room).unwrap(), gpu.with_capacity(room).unwrap());
    gpu.write(&roomy, &words(777)).unwrap();
    let shares = |items, first_keeps_some: bool| {
        let plans = gpu.plan(|rec| {
            let items = if first_keeps_some { rec.filter(items, IS_ODD) } else { rec.each(items).map(wgsl!("x")) }?;
            rec.each(&items).emit::<u32>(EMIT_FEW)
        });
        let plan = &plans.unwrap()[1].1;
        plan.carry == Some(Carry::LookBack) && plan.workgroups(room as u32) < room as u32 / plan.tile_items()
    };
    let can_share = gpu.capabilities().trusted && !gpu.capabilities().caps_loops;
    assert_eq!([shares(&full, false), shares(&full, true), shares(&roomy, false)], [false, can_share, can_share]);
    assert_same(&compute(&gpu, |rec| rec.each(&roomy).emit(EMIT_FEW)).await, &emitted(&words(777)).0, "emit");
}

#[gpu_test]
async fn scans_and_maps_work_in_place() {
    let gpu = gpu().await;
    let in_place = forces(&gpu).into_iter().filter(|force| force.carry != Some(Carry::LookBack));
    for force in in_place.chain([Force::default()]) {
        let gpu = gpu.forcing(force);
        for len in [70_001, 2049, 1, 0] {
            let items = affine_words(len);
            let (inclusive, exclusive) = (poisoned(&gpu, &items, len + 5), poisoned(&gpu, &items, len + 5));
            submit(&gpu, |rec| {
                rec.each(&inclusive).scan_into(&inclusive, affine())?;
                rec.each(&exclusive).exclusive_scan_into(&exclusive, Monoid::sum())?;
                rec.each(&exclusive).map_into(&exclusive, wgsl!("x ^ i"))
            });
            assert_holds(&gpu, &inclusive, &scanned(&items, compose_affine), force).await;
            let starts = [0].into_iter().chain(scanned(&items, u32::wrapping_add)).take(len);
            assert_holds(&gpu, &exclusive, &starts.zip(0..).map(|(x, i)| x ^ i).collect::<Vec<_>>(), force).await;
        }
    }
}

#[gpu_test]
async fn map_and_for_each_visit_every_item_once() {
    let gpu = gpu().await;
    for len in [1_100_001, 1025, 256, 3, 0] {
        let items = words(len);
        let (input, output) = (poisoned(&gpu, &items, len + 5), poisoned(&gpu, &[], len + 5));
        let visits = gpu.zeros::<u32>(len + 9).unwrap();
        submit(&gpu, |rec| {
            rec.each(&input).map_into(&output, wgsl!("x / 3u + i"))?;
            rec.each(&input).atomic("visits", &visits).for_each(wgsl!("atomicAdd(&visits[i], x);"))
        });
        assert_holds(&gpu, &output, &items.iter().zip(0..).map(|(x, i)| x / 3 + i).collect::<Vec<_>>(), len).await;
        assert_same(&read(&gpu, &visits).await, &[items, vec![0; 9]].concat(), len);
    }
}

#[gpu_test]
async fn emit_gives_the_offsets_of_the_counts() {
    let gpu = gpu().await;
    let counts = gpu.upload(&[0u32, 0, 0, 4, 5, 0, 0, 2, 3, 4, 3]).unwrap();
    let body = wgsl!("for (var k = 0u; k < x; k++) { emit(10u * i + k); }");
    let (values, offsets) = run(&gpu, |rec| rec.each(&counts).emit_with_offsets::<u32>(body)).await;
    assert_eq!(read(&gpu, &offsets).await, [0, 0, 0, 0, 4, 9, 9, 9, 11, 14, 18, 21]);
    assert_eq!(
        read(&gpu, &values).await,
        [30, 31, 32, 33, 40, 41, 42, 43, 44, 70, 71, 80, 81, 82, 90, 91, 92, 93, 100, 101, 102]
    );
}

#[gpu_test]
async fn emit_mixes_empty_short_and_huge_items() {
    let gpu = gpu().await;
    let mut random = fastrand::Rng::with_seed(1);
    let lengths = [0, 1, 2, 5, 6, 7, 31, 32, 33, 191, 192, 193, 255, 256, 257, 2049];
    let mut counts: Vec<u32> =
        (0..5_000).map(|_| if random.u8(..) < 9 { lengths[random.usize(..16)] } else { random.u32(..2) }).collect();
    counts[2_999] = 10_000;
    let expected: Vec<[u32; 2]> =
        counts.iter().zip(0..).flat_map(|(&count, i)| (0..count).map(move |k| [i, k])).collect();
    let input = gpu.upload(&counts).unwrap();
    let windows = [0, 1, 300].map(|window| Force { window: Some(window), ..Force::default() });
    for force in forces(&gpu).into_iter().chain(windows) {
        // A `while` loop is not known to end, so this also runs with wgpu's loop bounding.
        let body = wgsl!("var k = 0u; while k != x { emit(vec2(i, k)); k++; }");
        assert_same(&compute(&gpu.forcing(force), |rec| rec.each(&input).emit(body)).await, &expected, force);
    }
}

#[gpu_test]
async fn emit_counts_loops_that_it_skips_like_those_that_it_runs() {
    let gpu = gpu().await;
    let body = wgsl!(
        "let n = i32(x % 9u) - 4;
        emit(n);
        for (var k = -2; k < n; k++) { var v = k; v *= 3; emit(v); if k > 0 { emit(1); } else { emit(2); } }
        for (var k = 0; k < n; k++) { for (var j = k; j < 2; j++) { emit(j); } }"
    );
    let mut expected = Vec::new();
    for n in (0..6_000).map(|x| x % 9 - 4) {
        expected.push(n);
        expected.extend((-2..n).flat_map(|k| [3 * k, if k > 0 { 1 } else { 2 }]));
        expected.extend((0..n).flat_map(|k| k..2));
    }
    assert_same(&compute(&gpu, |rec| rec.range(6_000).emit::<i32>(body)).await, &expected, "values");
}

#[gpu_test]
async fn filters_keep_none_and_all() {
    let gpu = gpu().await;
    for force in forces(&gpu) {
        for bound in [0u32, 1, 49_999, 50_000] {
            let kept = compute(&gpu.forcing(force), |rec| {
                rec.range(50_000).uniform("bound", bound).filter(wgsl!("x < bound"))
            })
            .await;
            assert_same(&kept, &(0..bound).collect::<Vec<_>>(), force);
        }
    }
}

#[gpu_test]
async fn maps_fuse_into_every_operation_over_a_range() {
    let gpu = gpu().await;
    let mapped: Vec<i32> = (0..30_001).map(|x| (x * 7 % 100 - 50) * 2 + x % 2).collect();
    let results = run(&gpu, |rec| {
        macro_rules! items {
            () => {
                rec.range(30_001)
                    .mapped::<f32>(wgsl!("f32(x * 7u % 100u) - 50.0"))
                    .mapped::<i32>(wgsl!("i32(x) * 2 + i32(i % 2u)"))
            };
        }
        let (positive, others) = items!().partition(wgsl!("x > 0"))?;
        Ok([
            items!().map(wgsl!("-x"))?,
            items!().scan(Monoid::sum())?,
            items!().reduce(Monoid::min())?,
            items!().filter(wgsl!("x > 0"))?,
            items!().emit(wgsl!("if x > 0 { emit(x); }"))?,
            positive,
            others,
        ])
    })
    .await;
    let (positive, others): (Vec<i32>, Vec<i32>) = mapped.iter().partition(|x| **x > 0);
    let negated = mapped.iter().map(|x| -x).collect();
    let expected =
        [negated, scanned(&mapped, |a, b| a + b), vec![-100], positive.clone(), positive.clone(), positive, others];
    for (index, (result, expected)) in results.iter().zip(&expected).enumerate() {
        assert_same(&read(&gpu, result).await, expected, index);
    }
}

/// From tiles that fill a second window, through tiles that are listed or split, to those that are written without one.
#[gpu_test]
async fn emit_is_right_at_every_density() {
    let gpu = gpu().await;
    let body = wgsl!("for (var k = 0u; k < x; k++) { emit(i ^ (k << 20u)); }");
    for force in each_part_once(&gpu) {
        let gpu = gpu.forcing(force);
        for (below, one_long) in [(3, 0), (4, 0), (4, 300), (9, 0), (16, 0), (16, 15_000), (60, 0), (200, 0)] {
            let mut counts: Vec<u32> = words(5003).iter().map(|word| word % below).collect();
            counts[2500] = one_long;
            let rows = counts.iter().zip(0..).map(|(&count, i)| Vec::from_iter((0..count).map(|k| i ^ (k << 20))));
            let (rows, counts): (Vec<Vec<u32>>, _) = (rows.collect(), gpu.upload(&counts).unwrap());
            let found = run(&gpu, |rec| rec.each(&counts).emit_rows::<u32>(body.clone())).await;
            assert!(gpu.read_rows_async(&found).await.unwrap() == rows, "{force:?}, {below}, {one_long}");
        }
    }
}

#[gpu_test]
async fn a_few_values_for_each_item_are_right_however_often_their_list_fills() {
    let gpu = gpu().await;
    let body = wgsl!("for (var k = 0u; k < x; k++) { emit(f32(4u * i + k)); }");
    let repeated = |counts: &[u32]| counts.repeat(1667);
    let inputs = [
        repeated(&[1, 1, 1]),
        repeated(&[2, 1, 1]),
        repeated(&[0, 3, 0]),
        words(5003).iter().map(|word| word % 4).collect(),
    ];
    // The shape that a GPU gets, with a list of a few entries, and of most of a tile's.
    for (variant, window) in each_part_once(&gpu).into_iter().zip([2, 30, 400]) {
        let (lanes, window) = (Some(few_lanes(&gpu)), Some(window));
        let force = Force { lanes, rounds: Some(4), grain: Some(4), window, ..variant };
        for counts in &inputs {
            let expected =
                Vec::from_iter(counts.iter().zip(0..).flat_map(|(&x, i)| (0..x).map(move |k| (4 * i + k) as f32)));
            let counts = gpu.upload(counts).unwrap();
            let found = compute(&gpu.forcing(force), |rec| rec.each(&counts).emit(body.clone())).await;
            assert_same(&found, &expected, force);
        }
    }
}
