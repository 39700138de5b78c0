use wgpu_ragged::plan::Force;
use wgpu_ragged::{Monoid, Order, Ragged, Recorder, wgsl};

use super::*;

fn totals(rows: &[Vec<u32>]) -> Vec<u32> {
    rows.iter().map(|row| row.iter().copied().fold(AFFINE_IDENTITY, compose_affine)).collect()
}

fn prefixes(rows: &[Vec<u32>]) -> Vec<Vec<u32>> {
    rows.iter().map(|row| scanned(row, compose_affine)).collect()
}

#[gpu_test]
async fn reduce_keeps_order_around_each_tile() {
    for (gpu, step) in both_steps(&gpu().await) {
        for lengths in [mixed_lengths(4 * few_lanes(&gpu) as usize), vec![], vec![0], vec![1], vec![0; 999], vec![999]]
        {
            let rows = cut(&lengths, affine_words);
            let (ragged, output) = (sliced(&gpu, &rows), poisoned(&gpu, &[], rows.len() + 9));
            submit(&gpu, |rec| rec.in_rows(&ragged).reduce_into(&output, affine()));
            assert_holds(&gpu, &output, &totals(&rows), (step, lengths.len())).await;
        }
    }
}

#[gpu_test]
async fn scan_starts_anew_in_each_row_with_each_carry() {
    let gpu = gpu().await;
    for force in each_part_once(&gpu) {
        let gpu = gpu.forcing(Force { lanes: Some(few_lanes(&gpu)), ..force });
        for lengths in [mixed_lengths(256), vec![], vec![0, 0], vec![1]] {
            let rows = cut(&lengths, affine_words);
            let ragged = sliced(&gpu, &rows);
            assert_same(&compute_rows(&gpu, |rec| rec.scan_rows(&ragged, affine())).await, &prefixes(&rows), force);
        }
    }
    let rows = cut(&mixed_lengths(256), affine_words);
    let ragged = sliced(&gpu, &rows);
    let shifted = |row: &Vec<u32>| [&[AFFINE_IDENTITY], &row[..]].concat()[..row.len()].to_vec();
    let found = compute_rows(&gpu, |rec| rec.in_rows(&ragged).exclusive_scan_into(ragged.values(), affine())).await;
    assert_same(&found, &prefixes(&rows).iter().map(shifted).collect::<Vec<_>>(), "exclusive, in place");
}

#[gpu_test]
async fn a_scan_joins_rows_across_the_rounds_of_a_lane() {
    let gpu = gpu().await;
    let rows = cut(&[mixed_lengths(256), vec![3000, 1, 700]].concat(), affine_words);
    let ragged = sliced(&gpu, &rows);
    // SwiftShader's compiler stalls on the shapes that a GPU gets.
    let shapes = if gpu.capabilities().software { [(5, 1), (3, 2), (2, 4)] } else { [(32, 1), (3, 2), (8, 4)] };
    for (_, step) in both_steps(&gpu) {
        for (rounds, grain) in shapes {
            let (lanes, rounds, grain) = (Some(few_lanes(&gpu)), Some(rounds), Some(grain));
            let force = Force { step: Some(step), lanes, rounds, grain, ..Force::default() };
            let found = compute_rows(&gpu.forcing(force), |rec| rec.scan_rows(&ragged, affine())).await;
            assert_same(&found, &prefixes(&rows), force);
        }
    }
}

#[gpu_test]
async fn an_operator_joins_only_items_of_one_row() {
    let gpu = gpu().await;
    let rows = gpu.upload_rows(&[vec![1u32, 2], vec![3_000_000_000], vec![3_000_000_000]]).unwrap();
    let checked = Monoid::new(wgsl!("0u"), wgsl!("if a + b < a { overflow[0] = 1u; } a + b"));
    for (gpu, step) in both_steps(&gpu) {
        let overflow = gpu.zeros::<u32>(1).unwrap();
        run(&gpu, |rec| rec.in_rows(&rows).output("overflow", &overflow).scan(checked.clone())).await;
        run(&gpu, |rec| rec.in_rows(&rows).output("overflow", &overflow).reduce(checked.clone())).await;
        assert_eq!(read(&gpu, &overflow).await, [0], "{step}");
    }
}

#[gpu_test]
async fn skewed_rows_reduce_and_scan() {
    let gpu = gpu().await;
    for (name, lengths) in skewed_lengths(many(&gpu)) {
        let rows = cut(&lengths, affine_words);
        let ragged = gpu.upload_rows(&rows).unwrap();
        assert_same(&compute(&gpu, |rec| rec.reduce_rows(&ragged, affine())).await, &totals(&rows), name);
        assert_same(&compute_rows(&gpu, |rec| rec.scan_rows(&ragged, affine())).await, &prefixes(&rows), name);
    }
}

#[gpu_test]
async fn floats_repeat_and_a_fused_map_sees_its_row() {
    let gpu = gpu().await;
    let rows = cut(&mixed_lengths(700), |len| words(len).iter().map(|word| (word >> 8) as f32 / 1e6).collect());
    let ragged = gpu.upload_rows(&rows).unwrap();
    let weighted = |rec: &mut Recorder| {
        rec.in_rows(&ragged).mapped::<f32>(wgsl!("x * f32(row % 3u + rank % 2u)")).reduce(Monoid::sum())
    };
    let sums = compute(&gpu, weighted).await;
    for (row, (values, sum)) in rows.iter().zip(&sums).enumerate() {
        let exact: f64 = values.iter().enumerate().map(|(rank, x)| f64::from(*x) * (row % 3 + rank % 2) as f64).sum();
        assert!((f64::from(*sum) - exact).abs() <= 1e-5 * exact, "row {row}: {sum} for {exact}");
    }
    for _ in 0..3 {
        assert_same(&compute(&gpu, weighted).await, &sums, "another run");
    }
}

#[gpu_test]
async fn argmin_gives_the_first_rank_and_skips_nan() {
    let gpu = gpu().await;
    let number = |word: &u32| if word.is_multiple_of(5) { f32::NAN } else { (word % 90) as f32 - 9.0 };
    let rows = cut(&mixed_lengths(600), |len| words(len).iter().map(number).collect());
    let ragged = gpu.upload_rows(&rows).unwrap();
    let smallest = |row: &Vec<f32>| {
        let value = row.iter().copied().fold(f32::INFINITY, f32::min);
        (value, row.iter().position(|x| *x == value).map_or(u32::MAX, |rank| rank as u32))
    };
    let found: Vec<_> =
        compute(&gpu, |rec| rec.in_rows(&ragged).argmin()).await.iter().map(|at| (at.value, at.index)).collect();
    assert_same(&found, &rows.iter().map(smallest).collect::<Vec<_>>(), "argmin");
}

#[gpu_test]
async fn wide_elements_reduce_and_scan() {
    let gpu = gpu().await;
    let rows = cut(&mixed_lengths(64), |len| words(len).iter().map(|&word| [word, !word, word / 3]).collect());
    let ragged = gpu.upload_rows(&rows).unwrap();
    let larger = |a: [u32; 3], b: [u32; 3]| [0, 1, 2].map(|k| a[k].max(b[k]));
    let expected: Vec<_> = rows.iter().map(|row| scanned(row, larger)).collect();
    assert_same(&compute_rows(&gpu, |rec| rec.scan_rows(&ragged, Monoid::max())).await, &expected, "vec3");

    let last =
        Monoid::<[u32; 24]>::new(wgsl!("array<u32, 24>()"), wgsl!("var last = b; if b[23] == 0u { last = a; } last"));
    let widen = wgsl!("var wide: array<u32, 24>; wide[23] = x.x | 1u; wide");
    let found = compute(&gpu, |rec| rec.in_rows(&ragged).mapped(widen).reduce(last)).await;
    let expected: Vec<_> = rows.iter().map(|row| row.last().map_or(0, |x| x[0] | 1)).collect();
    assert_same(&found.iter().map(|wide| wide[23]).collect::<Vec<_>>(), &expected, "96 bytes");
}

#[gpu_test]
async fn rows_that_grow_or_overlap_are_followed() {
    let gpu = gpu().await;
    let (sums, prefixes) = run(&gpu, |rec| {
        let counts = rec.range(2).emit::<u32>(wgsl!("for (var k = 0u; k < 300u; k++) { emit(k); }"))?;
        let ones = rec.each(&counts).expand()?.map::<u32>(wgsl!("1u"))?;
        Ok((rec.reduce_rows(&ones, Monoid::sum())?, rec.scan_rows(&ones, Monoid::sum())?))
    })
    .await;
    let counts: Vec<u32> = (0..600).map(|row| row % 300).collect();
    assert_eq!(read(&gpu, &sums).await, counts);
    let expected: Vec<Vec<u32>> = counts.iter().map(|&count| (1..=count).collect()).collect();
    assert_same(&gpu.read_rows_async(&prefixes).await.unwrap(), &expected, "prefixes");

    let (ranges, values) = (gpu.upload(&[[2u32, 2], [9, 0], [0, 4], [1, 1]]).unwrap(), gpu.upload(&[1u32; 9]).unwrap());
    let loose = Ragged::from_ranges(&ranges, &values);
    assert_eq!(
        compute(&gpu, |rec| rec.in_rows(&loose).mapped::<u32>(wgsl!("x + i")).reduce(Monoid::sum())).await,
        [7, 0, 10, 2]
    );
}

#[gpu_test]
async fn ranges_are_folded_where_they_lie_and_can_be_updated_through_a_copy() {
    let gpu = gpu().await;
    let mut rows = cut(&mixed_lengths(256), affine_words);
    let sliced = sliced(&gpu, &rows);
    let mut ranges = compute(&gpu, |rec| rec.rows(&sliced).input("r", &sliced).map(wgsl!("vec2(r_start(i), x)"))).await;
    ranges.reverse();
    rows.reverse();
    let loose = Ragged::from_ranges(&gpu.upload(&ranges).unwrap(), sliced.values());
    let prefixes: Vec<_> = rows.iter().map(|row| scanned(row, compose_affine)).collect();
    let totals: Vec<_> = rows.iter().map(|row| row.iter().fold(0u32, |sum, x| sum.wrapping_add(*x))).collect();
    for (gpu, step) in both_steps(&gpu) {
        assert_same(&compute_rows(&gpu, |rec| rec.scan_rows(&loose, affine())).await, &prefixes, step);
        assert_same(&compute(&gpu, |rec| rec.reduce_rows(&loose, Monoid::sum())).await, &totals, step);
    }
    run(&gpu, |rec| rec.in_rows(&loose).output("values", loose.values()).for_each(wgsl!("values[i] = ~x;"))).await;
    rows.iter_mut().flatten().for_each(|x| *x = !*x);
    assert_same(&gpu.read_rows_async(&loose).await.unwrap(), &rows, "updated");
}

#[gpu_test]
async fn results_from_ranges_outlast_the_packing_of_other_ranges() {
    let gpu = gpu().await;
    let values = gpu.upload(&[5u32, 4, 3, 2, 1]).unwrap();
    let loose = |ranges: [[u32; 2]; 2]| Ragged::from_ranges(&gpu.upload(&ranges).unwrap(), &values);
    let (first, other) = (loose([[3, 2], [0, 3]]), loose([[4, 1], [1, 0]]));
    let results = |rec: &mut Recorder, ragged: &Ragged<u32>| {
        let (keys, paired) = rec.sort_row_pairs(ragged, &values, Order::ascending())?;
        Ok([keys, paired, rec.in_rows(ragged).map(wgsl!("x"))?, rec.scan_rows(ragged, Monoid::sum())?])
    };
    let both = |rec: &mut Recorder| Ok((results(rec, &first)?, results(rec, &other)?).0);
    let sorted = [vec![1, 2], vec![3, 4, 5]];
    let expected = [sorted.clone(), sorted, [vec![2, 1], vec![5, 4, 3]], [vec![2, 3], vec![5, 9, 12]]];
    for results in [submit(&gpu, both), run(&gpu, both).await] {
        for (result, expected) in results.iter().zip(&expected) {
            assert_eq!(gpu.read_rows_async(result).await.unwrap(), expected);
        }
    }
}
