use std::assert_matches;

use wgpu_ragged::plan::{Force, Step};
use wgpu_ragged::{Error, GpuVec, Monoid, wgsl};

use super::*;

fn places(rows: &[Vec<u32>], first: usize) -> Vec<Vec<[u32; 4]>> {
    let mut index = first as u32..;
    let of_row = |(values, row): (&Vec<u32>, u32)| {
        values.iter().zip(0..).map(|(&x, rank)| [x, index.next().unwrap(), row, rank]).collect()
    };
    rows.iter().zip(0..).map(of_row).collect()
}

#[gpu_test]
async fn each_item_knows_its_index_row_and_rank() {
    let gpu = gpu().await;
    let others = [("mixed", mixed_lengths(256)), ("none", vec![]), ("one empty", vec![0])];
    for (name, lengths) in skewed_lengths(many(&gpu) / 2).into_iter().chain(others) {
        let rows = cut(&lengths, words);
        let (ragged, visits) = (sliced(&gpu, &rows), gpu.zeros::<u32>(rows.len() + 1).unwrap());
        let found = compute_rows(&gpu, |rec| {
            rec.in_rows(&ragged).atomic("visits", &visits).for_each(wgsl!("atomicAdd(&visits[row], 1u);"))?;
            rec.in_rows(&ragged).map::<[u32; 4]>(wgsl!("vec4(x, i, row, rank)"))
        });
        assert_same(&found.await, &places(&rows, BEFORE), name);
        let expected: Vec<u32> = lengths.iter().map(|len| *len as u32).chain([0]).collect();
        assert_same(&read(&gpu, &visits).await, &expected, name);
    }
}

#[gpu_test]
async fn filter_and_emit_keep_rows_apart_with_each_carry() {
    let gpu = gpu().await;
    let body = wgsl!("for (var k = 0u; k < (x + row) % 3u; k++) { emit(rank + k); }");
    for force in each_part_once(&gpu) {
        let gpu = gpu.forcing(force);
        for lengths in [mixed_lengths(256), vec![], vec![0, 0]] {
            let rows = cut(&lengths, |len| words(len).iter().map(|word| word / 2).collect());
            let (ragged, places) = (sliced(&gpu, &rows), places(&rows, 0));
            let kept: Vec<Vec<u32>> = rows.iter().map(|row| odd(row)).collect();
            assert_same(&compute_rows(&gpu, |rec| rec.in_rows(&ragged).filter(IS_ODD)).await, &kept, force);

            let emits = |&[x, _, row, rank]: &[u32; 4]| rank..rank + (x + row) % 3;
            let emitted: Vec<Vec<u32>> = places.iter().map(|row| row.iter().flat_map(emits).collect()).collect();
            let found = compute_rows(&gpu, |rec| rec.in_rows(&ragged).capacity(1).emit_rows::<u32>(body.clone())).await;
            assert_same(&found, &emitted, force);
        }
    }
}

#[gpu_test]
async fn an_emit_in_no_rows_takes_no_offset_from_an_earlier_one() {
    let gpu = gpu().await;
    let [some, none] = [&[0, 2, 4][..], &[2]].map(|offsets| gpu.upload_ragged(offsets, &[1u32, 2, 3, 4]).unwrap());
    let (offsets, values) = (gpu.with_capacity(3).unwrap(), gpu.with_capacity::<u32>(8).unwrap());
    submit(&gpu, |rec| {
        let mut twice = |rows| rec.in_rows(rows).emit_rows_into(&offsets, &values, wgsl!("emit(x); emit(x);"));
        twice(&some).and_then(|_| twice(&none))
    });
    assert_eq!(read(&gpu, &offsets).await, [0]);
}

#[gpu_test]
async fn a_filter_keeps_rows_apart_however_many_flags_share_a_word() {
    let gpu = gpu().await;
    let rows = cut(&mixed_lengths(256), words);
    let (ragged, kept) = (sliced(&gpu, &rows), Vec::from_iter(rows.iter().map(|row| odd(row))));
    // SwiftShader runs out of memory compiling the shape that a GPU gets.
    for rounds in [if gpu.capabilities().software { 8 } else { 32 }, 3] {
        let shape = Force { step: Some(Step::Blelloch), rounds: Some(rounds), grain: Some(1), ..Force::default() };
        let found = compute_rows(&gpu.forcing(shape), |rec| rec.in_rows(&ragged).filter(IS_ODD)).await;
        assert_same(&found, &kept, rounds);
    }
}

#[gpu_test]
async fn expand_needs_no_memory_and_grows_with_its_counts() {
    let gpu = gpu().await;
    let counts: Vec<u32> = mixed_lengths(200).iter().map(|len| *len as u32).collect();
    let (input, heap) = (gpu.upload(&counts).unwrap(), gpu.arena::<u32>(0).unwrap());
    let lasts = wgsl!("if rank + 1u == counts[row] { emit(row); }");
    let (found, sums) = run(&gpu, |rec| {
        rec.each(&input).expand()?.input("counts", &input).append(&heap, lasts.clone())?;
        let sums = rec.each(&input).expand()?.mapped::<u32>(wgsl!("rank")).reduce(Monoid::sum())?;
        Ok((rec.each(&input).expand()?.input("counts", &input).emit::<u32>(lasts)?, sums))
    })
    .await;
    let expected: Vec<u32> = (0..counts.len() as u32).filter(|&row| counts[row as usize] > 0).collect();
    assert_eq!((read(&gpu, &found).await, read(&gpu, &heap).await.len()), (expected.clone(), expected.len()));
    assert_eq!(read(&gpu, &sums).await, counts.iter().map(|&count| (0..count).sum()).collect::<Vec<u32>>());

    let cramped = submit(&gpu, |rec| rec.each(&input).capacity(9).expand()?.map::<u32>(wgsl!("rank")));
    let (error, total) = (gpu.read_rows_async(&cramped).await.unwrap_err(), counts.iter().sum::<u32>() as usize);
    assert_matches!(error, Error::OutputFull { needed, capacity: 9, .. } if needed == total);
}

#[gpu_test]
async fn whole_rows_are_taken_or_filtered() {
    let gpu = gpu().await;
    let rows = cut(&mixed_lengths(100), words);
    let ragged = sliced(&gpu, &rows);
    let indices: Vec<u32> = words(900).iter().map(|word| word % 20).collect();
    let (wanted, past) = (gpu.upload(&indices).unwrap(), gpu.upload(&[0, rows.len() as u32]).unwrap());
    let expected: Vec<_> = indices.iter().map(|&row| rows[row as usize].clone()).collect();
    assert_same(&compute_rows(&gpu, |rec| rec.take_rows(&ragged, &wanted)).await, &expected, "taken");
    let error = failure(&gpu, |rec| rec.take_rows(&ragged, &past)).await;
    assert_matches!(error, Error::BadIndex { position: 1, .. });

    let expected: Vec<_> = rows.iter().step_by(2).filter(|row| row.len() > 2).cloned().collect();
    let found = compute_rows(&gpu, |rec| rec.filter_rows(&ragged, wgsl!("x > 2u && i % 2u == 0u"))).await;
    assert_same(&found, &expected, "filtered");
}

#[gpu_test]
async fn work_in_place_leaves_values_outside_the_rows_alone() {
    let gpu = gpu().await;
    let ragged = sliced(&gpu, &[vec![1; 5], vec![1; 6]]);
    submit(&gpu, |rec| {
        rec.in_rows(&ragged).map_into(ragged.values(), wgsl!("x + row"))?;
        rec.in_rows(&ragged).scan_into(ragged.values(), wgpu_ragged::Monoid::sum())
    });
    let expected = sliced(&gpu, &[vec![1, 2, 3, 4, 5], vec![2, 4, 6, 8, 10, 12]]);
    assert_eq!(read(&gpu, ragged.values()).await, read(&gpu, expected.values()).await);
}

#[gpu_test]
async fn a_filter_that_is_skipped_for_a_retry_disturbs_no_earlier_call() {
    let gpu = gpu().await;
    let rows = vec![vec![1, 2, 3], vec![], vec![4, 5]];
    let lists = gpu.upload_rows(&rows).unwrap();
    let (offsets, values) = (gpu.with_capacity(1).unwrap(), gpu.with_capacity::<u32>(9).unwrap());
    let (same, odd) = run(&gpu, |rec| {
        let same = rec.in_rows(&lists).emit_rows_into(&offsets, &values, wgsl!("emit(x);"))?;
        Ok((same, rec.in_rows(&lists).filter(IS_ODD)?))
    })
    .await;
    assert_eq!(gpu.read_rows_async(&same).await.unwrap(), rows);
    assert_eq!(gpu.read_rows_async(&odd).await.unwrap(), [vec![1, 3], vec![], vec![5]]);
}

#[gpu_test]
async fn threads_in_rows_have_scratch_of_their_own_size() {
    let gpu = gpu().await;
    let rows = cut(&[3, 0, 700, 1], words);
    let ragged = sliced(&gpu, &rows);
    let count = wgsl!("for (var k = 0u; k < own_len(); k++) { own[k] += k + 1u; } x + own_at(own_len() - 1u)");
    let each = async |ragged: &Ragged<u32>, output: &GpuVec<u32>| {
        compute_rows(&gpu, |rec| {
            rec.in_rows(ragged).scratch::<u32>("own", wgsl!("row + rank")).map_into(output, count.clone())
        })
        .await
    };
    let grown = |(row, values): (u32, &Vec<u32>)| (row..).zip(values).map(|(more, x)| x.wrapping_add(more)).collect();
    let expected: Vec<Vec<u32>> = (0..).zip(&rows).map(grown).collect();
    let loose = run(&gpu, |rec| rec.to_ranges(&ragged)).await;
    assert_same(&each(&loose, &gpu.with_capacity(0).unwrap()).await, &expected, "ranges");
    assert_same(&each(&ragged, ragged.values()).await, &expected, "in place");
    assert_eq!(read(&gpu, ragged.values()).await[..BEFORE], [POISON; BEFORE]);
}
