use std::cmp::Reverse;
use std::fmt::Debug;

use wgpu_ragged::{Key, Order};

use super::*;

/// Sorts with each key's index as its value, and compares with a stable sort by `rank`.
async fn check<K: Key, R: Ord>(gpu: &Gpu, rows: &[Vec<K>], order: Order, rank: impl Fn(K) -> R, what: impl Debug) {
    let (keys, lengths) = (rows.concat(), rows.iter().map(Vec::len).collect::<Vec<_>>());
    let mut expected = cut(&lengths, |len| (0..len as u32).collect());
    let (ragged, indices) = (gpu.upload_rows(rows).unwrap(), gpu.upload(&expected.concat()).unwrap());
    expected.iter_mut().for_each(|row| row.sort_by_key(|&index| rank(keys[index as usize])));
    let (sorted, moved) = run(gpu, |rec| rec.sort_row_pairs(&ragged, &indices, order)).await;
    assert_same(&read(gpu, moved.values()).await, &expected.concat(), &what);
    let expected: Vec<K> = expected.concat().iter().map(|&index| keys[index as usize]).collect();
    assert_same::<u32>(bytemuck::cast_slice(&read(gpu, sorted.values()).await), bytemuck::cast_slice(&expected), &what);
}

fn longest_short_row(gpu: &Gpu) -> usize {
    let ragged = gpu.upload_rows(&[[0u32]]).unwrap();
    gpu.plan(|rec| rec.sort_row_pairs(&ragged, ragged.values(), Order::ascending())).unwrap()[0].1.tile_items() as usize
}

#[gpu_test]
async fn the_sort_is_stable_around_each_tile() {
    for (gpu, step) in both_steps(&gpu().await) {
        let every_length = (0..=longest_short_row(&gpu) + 1).collect();
        let around_chunks = vec![5631, 5633, 5633, 11_264, 3, 11_265, 5632, 20_000];
        for lengths in [mixed_lengths(longest_short_row(&gpu)), every_length, vec![], vec![0], vec![1], around_chunks] {
            let rows = cut(&lengths, |len| words(len).iter().map(|word| word | 0x7e7f_fffc).collect());
            check(&gpu, &rows, Order::ascending(), |key: u32| key, (step, lengths.len())).await;
        }
    }
}

#[gpu_test]
async fn rows_that_are_barely_long_outnumber_the_workgroups() {
    let gpu = gpu().await;
    for count in [2, 40] {
        let rows = cut(&vec![longest_short_row(&gpu) + 1; count], words);
        check(&gpu, &rows, Order::ascending(), |key: u32| key, count).await;
    }
}

#[gpu_test]
async fn skewed_rows_sort_in_place_and_leave_the_rest_alone() {
    let gpu = gpu().await;
    for ((name, lengths), end) in skewed_lengths(many(&gpu)).into_iter().zip([32, 17, 32, 32]) {
        let mut rows = cut(&lengths, words);
        let ragged = sliced(&gpu, &rows);
        submit(&gpu, |rec| rec.sort_rows_into(ragged.values(), &ragged, Order::ascending().bits(0..end)));
        rows.iter_mut().for_each(|row| row.sort_by_key(|key| key << (32 - end)));
        assert_holds(&gpu, ragged.values(), &read(&gpu, sliced(&gpu, &rows).values()).await, name).await;
    }
}

#[gpu_test]
async fn each_key_type_has_its_order() {
    let gpu = gpu().await;
    let lengths = [8, 0, 3, 200, longest_short_row(&gpu) + 1, 77];
    let odd_floats = [0.0, -0.0, f32::NAN, -f32::NAN, f32::INFINITY, f32::NEG_INFINITY, 0.0, -0.0];
    let floats =
        cut(&lengths, |len| odd_floats.into_iter().chain(words(len).into_iter().map(f32::from_bits)).collect());
    let by_total_cmp = |key: f32| key.to_bits() as i32 ^ (((key.to_bits() as i32) >> 31) as u32 >> 1) as i32;
    check(&gpu, &floats, Order::ascending(), by_total_cmp, "f32").await;
    check(&gpu, &floats, Order::descending(), |key| Reverse(by_total_cmp(key)), "f32 down").await;
    let signed = cut(&lengths, |len| bytemuck::cast_vec(words(len)));
    check(&gpu, &signed, Order::descending(), |key: i32| Reverse(key), "i32 down").await;
    let pairs = cut(&lengths, |len| words(len).iter().map(|word| [word & 0x8000_0003, word >> 24]).collect());
    check(&gpu, &pairs, Order::descending().bits(5..33), |[a, b]: [u32; 2]| Reverse((a & 1, b >> 5)), "pairs").await;
    let wide = cut(&lengths, |len| bytemuck::pod_collect_to_vec(&words(2 * len)));
    if gpu.device().features().contains(wgpu::Features::SHADER_INT64) {
        check(&gpu, &wide, Order::ascending(), |key: i64| key, "i64").await;
    } else {
        assert!(gpu.upload_rows(&wide).is_err());
    }
}

#[gpu_test]
async fn ranges_sort_with_wide_values() {
    let gpu = gpu().await;
    let (ranges, keys) = (gpu.upload(&[[2u32, 2], [0, 3]]).unwrap(), gpu.upload(&[5u32, 1, 4, 0]).unwrap());
    let points = gpu.upload(&[0.0f32, 1.0, 2.0, 3.0].map(|at| [at; 3])).unwrap();
    let moved = compute_rows(&gpu, |rec| {
        Ok(rec.sort_row_pairs(&Ragged::from_ranges(&ranges, &keys), &points, Order::ascending())?.1)
    });
    assert_eq!(moved.await, [vec![[3.0; 3], [2.0; 3]], vec![[1.0; 3], [2.0; 3], [0.0; 3]]]);
}

#[gpu_test]
async fn long_ranges_that_overlap_sort_in_an_odd_or_even_number_of_passes() {
    let gpu = gpu().await;
    let long = longest_short_row(&gpu) as u32 + 9;
    let (bounds, keys) = ([[7, long], [3, 5], [0, long + 7], [2, 0]], words(long as usize + 7));
    let loose = Ragged::from_ranges(&gpu.upload(&bounds).unwrap(), &gpu.upload(&keys).unwrap());
    let indices = gpu.upload(&Vec::from_iter(0..long + 7)).unwrap();
    for end in [3, 16, 32] {
        let mut expected = bounds.map(|[start, len]| Vec::from_iter(start..start + len));
        expected.iter_mut().for_each(|row| row.sort_by_key(|&index| Reverse(keys[index as usize] << (32 - end))));
        let order = Order::descending().bits(0..end);
        let moved = compute_rows(&gpu, |rec| Ok(rec.sort_row_pairs(&loose, &indices, order)?.1)).await;
        assert_eq!(moved, expected, "{end} bits");
    }
}
