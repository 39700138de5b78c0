//! `Ragged`: making it, using it in kernels, and bad rows.

use std::assert_matches;

use wgpu_ragged::{Error, Gpu, Monoid, Ragged, Rows, Snippet, wgsl};

use crate::support::*;

const ROW_SUM: Snippet = wgsl!("var sum = 0u; for (var j = 0u; j < rows_len(i); j++) { sum += rows[i][j]; } sum");

async fn rows<T: wgpu_ragged::Element>(gpu: &Gpu, ragged: &Ragged<T>) -> Vec<Vec<T>> {
    gpu.read_rows_async(ragged).await.unwrap()
}

fn sample() -> Vec<Vec<u32>> {
    [0, 0, 3, 1, 0, 5000, 2, 0].map(words).into()
}

#[gpu_test]
async fn both_shapes_hold_empty_rows_no_rows_and_gaps_and_convert() {
    let gpu = gpu().await;
    let values = gpu.upload(&[9u32, 1, 2, 3, 4, 9]).unwrap();
    let cases = [
        (gpu.upload_rows(&sample()).unwrap(), sample()),
        (gpu.upload_rows::<u32>(&[] as &[Vec<u32>]).unwrap(), vec![]),
        (gpu.upload_ragged(&[], &[1u32]).unwrap(), vec![]),
        (gpu.upload_rows(&[[0u32; 0]; 3]).unwrap(), vec![vec![]; 3]),
        (gpu.upload_ragged(&[1, 3, 3, 5], &[9u32, 1, 2, 3, 4, 9]).unwrap(), vec![vec![1, 2], vec![], vec![3, 4]]),
        (
            Ragged::from_ranges(&gpu.upload(&[[3, 2], [6, 0], [0, 6], [1, 1]]).unwrap(), &values),
            vec![vec![3, 4], vec![], vec![9, 1, 2, 3, 4, 9], vec![1]],
        ),
    ];
    for (number, (ragged, expected)) in cases.into_iter().enumerate() {
        let (ranges, packed, sums) = run(&gpu, |rec| {
            let ranges = rec.to_ranges(&ragged)?;
            Ok((
                ranges.clone(),
                rec.to_offsets(&ranges)?,
                rec.rows(&ragged).input("rows", &ragged).map::<u32>(ROW_SUM)?,
            ))
        })
        .await;
        for ragged in [&ragged, &ranges, &packed] {
            assert_same(&rows(&gpu, ragged).await, &expected, number);
        }
        assert_matches!((ranges.rows(), packed.rows()), (Rows::Ranges(_), Rows::Offsets(_)));
        assert_eq!(read(&gpu, packed.values()).await, expected.concat());
        let sum = |row: &Vec<u32>| row.iter().fold(0u32, |sum, value| sum.wrapping_add(*value));
        assert_eq!(read(&gpu, &sums).await, expected.iter().map(sum).collect::<Vec<_>>());
    }
}

#[gpu_test]
async fn lengths_on_the_gpu_give_rows_of_zeros_in_every_variant() {
    let gpu = gpu().await;
    for force in each_part_once(&gpu) {
        let gpu = gpu.forcing(force);
        for count in [0, 1, 1023, 1024, 4099] {
            let lens: Vec<u32> = words(count).iter().map(|word| word % 4).collect();
            let input = poisoned(&gpu, &lens, 5000);
            let ragged = run(&gpu, |rec| rec.each(&input).zeroed_rows::<[f32; 3]>()).await;
            assert_same(
                &rows(&gpu, &ragged).await,
                &lens.iter().map(|len| vec![[0.0; 3]; *len as usize]).collect::<Vec<_>>(),
                (force, count),
            );
        }
    }
    let error = failure(&gpu, |rec| rec.each(&gpu.upload(&[1u32 << 31; 2])?).zeroed_rows::<u32>()).await;
    assert_matches!(error, Error::TotalPastU32 { .. });
}

#[gpu_test]
async fn columns_share_rows_that_only_the_gpu_has_counted() {
    let gpu = gpu().await;
    let (lists, halves, longest) = run(&gpu, |rec| {
        let odd = rec.range(8).filter(IS_ODD)?;
        let lists = rec.each(&odd).emit_rows::<u32>(wgsl!("for (var k = 1u; k < x; k++) { emit(k); }"))?;
        let halves = lists.with_values(&rec.each(lists.values()).map::<[f32; 2]>(wgsl!("vec2(0.0, 1.0)"))?);
        let body = wgsl!(
            "team_for (j in 0..x + 9u, part in 0..2) { halves[i][j][part] += f32(lists[i][j] + lists_rows()) / 2.0; }
            team_single { halves[i + 99u][0] = vec2(9.0); }"
        );
        rec.rows(&lists).teams().input("lists", &lists).output("halves", &halves).for_each(body)?;
        Ok((lists.clone(), halves, rec.rows(&lists).reduce(Monoid::max())?))
    })
    .await;
    let expected: Vec<Vec<u32>> = [1, 3, 5, 7].map(|x| (1..x).collect()).into();
    assert_eq!(rows(&gpu, &lists).await, expected);
    let half =
        |row: &Vec<u32>| row.iter().map(|k| (k + 4) as f32 / 2.0).map(|half| [half, half + 1.0]).collect::<Vec<_>>();
    assert_eq!(rows(&gpu, &halves).await, expected.iter().map(half).collect::<Vec<_>>());
    assert_eq!(read(&gpu, &longest).await, [6]);
}

#[gpu_test]
async fn lanes_store_parts_of_one_value_and_always_compute_them() {
    let gpu = gpu().await;
    let points = gpu.upload_rows(&[vec![], vec![[0u32; 3]]]).unwrap();
    let body = wgsl!("points[i][0][lane()] = team_inclusive_sum(1u); team_single { points[i][0].z += 10; }");
    run(&gpu, |rec| rec.rows(&points).teams().lanes(3).output("points", &points).for_each(body)).await;
    assert_eq!(rows(&gpu, &points).await, [vec![], vec![[1, 2, 13]]]);
}

#[gpu_test]
async fn rows_can_be_seen_as_matrices() {
    let gpu = gpu().await;
    let matrices = gpu.upload_rows(&[vec![1u32, 2, 3, 4, 5, 6], vec![], vec![7, 8]]).unwrap();
    let transposed = run(&gpu, |rec| {
        let transposed = rec.rows(&matrices).zeroed_rows::<u32>()?;
        let threads =
            rec.rows(&matrices).input("m", &matrices.matrices(2)).output("t", &transposed.matrices(wgsl!("x / 2u")));
        threads.for_each(wgsl!("for (var r = 0u; r < m_height(i) + 1u; r++) { for (var c = 0u; c < m_width(i) + 1u; c++) { t[i][c][r] += m[i][r][c]; } }"))?;
        Ok(transposed)
    });
    assert_eq!(rows(&gpu, &transposed.await).await, [vec![1, 4, 2, 5, 3, 6], vec![], vec![7, 8]]);
}

#[gpu_test]
async fn any_operation_can_read_rows_and_store_to_them() {
    let gpu = gpu().await;
    let (lists, marks) = (gpu.upload_rows(&sample()).unwrap(), gpu.zeros::<u32>(5006).unwrap());
    let marks = lists.with_values(&marks);
    let firsts = compute(&gpu, |rec| {
        let threads = rec.rows(&lists).input("lists", &lists).output("marks", &marks);
        threads.emit::<u32>(wgsl!("marks[i][0] = i; if x > 0u { emit(lists[i][0]); }"))
    });
    assert_eq!(firsts.await, sample().iter().filter_map(|row| row.first().copied()).collect::<Vec<_>>());
    assert_eq!(rows(&gpu, &marks).await.iter().filter_map(|row| row.first()).collect::<Vec<_>>(), [&2, &3, &5, &6]);
    let error = failure(&gpu, |rec| rec.range(1).input("lists", &lists).for_each(wgsl!("lists[0][0] = 1u;"))).await;
    assert_eq!(underlined(&error), "lists");
}

#[gpu_test]
async fn values_that_failed_are_not_taken_for_bad_rows() {
    let gpu = gpu().await;
    let lists = gpu.upload_rows(&sample()).unwrap();
    let lens = submit(&gpu, |rec| {
        let failed = rec.range(9).capacity(2).emit::<u32>(wgsl!("emit(x);"))?;
        rec.rows(&lists.with_values(&failed)).map::<u32>(wgsl!("x"))
    });
    assert_matches!(gpu.read_async(&lens).await, Err(Error::OutputFull { needed: 9, .. }));
}

#[gpu_test]
async fn a_bad_row_is_named_wherever_it_comes_from() {
    let gpu = gpu().await;
    let values = gpu.upload(&[1u32; 9]).unwrap();
    let is_row = |error: Error, wanted| assert_matches!(error, Error::BadRow { row, .. } if row == wanted);
    let mut bad = Vec::new();
    for (offsets, row) in
        [(vec![0, 2, 1, 9], 1), (vec![0, 0, 4, 10], 2), (vec![u32::MAX, 3], 0), (vec![0, u32::MAX], 0)]
    {
        is_row(gpu.upload_ragged(&offsets, &[1u32; 9]).unwrap_err(), row);
        bad.push((Ragged::from_offsets(&gpu.upload(&offsets).unwrap(), &values), row));
    }
    bad.push((Ragged::from_ranges(&gpu.upload(&[[0, 9], [5, u32::MAX]]).unwrap(), &values), 1));
    for (ragged, row) in bad {
        is_row(gpu.read_rows_async(&ragged).await.unwrap_err(), row);
        is_row(failure(&gpu, |rec| rec.to_offsets(&ragged)).await, row);
        is_row(
            failure(&gpu, |rec| {
                rec.rows(&ragged)
                    .map::<u32>(wgsl!("var sum = 0u; for (var j = 0u; j < x; j++) { sum ^= sum * j + 1u; } sum"))
            })
            .await,
            row,
        );
        let sum = submit(&gpu, |rec| {
            let sums = rec.rows(&ragged).input("rows", &ragged).map::<u32>(ROW_SUM)?;
            rec.reduce(&sums, Monoid::sum())
        });
        let error = gpu.read_async(&sum).await.unwrap_err();
        assert_mentions(&error, &[&format!("row {row} "), "map at", "ragged.rs"]);
    }
}

#[gpu_test]
async fn a_bad_row_is_named_though_the_output_is_too_small_as_well() {
    let gpu = gpu().await;
    let ranges = Vec::from_iter((0..20_000).map(|row| [row, if row == 700 { 99_999 } else { 1 }]));
    let ragged = Ragged::from_ranges(&gpu.upload(&ranges).unwrap(), &gpu.zeros::<u32>(20_000).unwrap());
    let error = failure(&gpu, |rec| rec.rows(&ragged).capacity(3).emit::<u32>(wgsl!("emit(x);"))).await;
    assert_matches!(error, Error::BadRow { row: 700, .. });
}
