//! The radix sort, and what is built on it.

use std::assert_matches;
use std::fmt::Debug;

use wgpu_ragged::plan::{Force, Step};
use wgpu_ragged::{Element, Error, Gpu, Key, Order};

use crate::support::*;

fn bits<T: Element>(values: &[T]) -> &[u32] {
    bytemuck::cast_slice(values)
}

/// Sorts with each key's index as its value, and compares with a stable sort by `rank`.
async fn check<K: Key, R: Ord>(gpu: &Gpu, keys: &[K], order: Order, rank: impl Fn(K) -> R, what: impl Debug) {
    let mut expected: Vec<u32> = (0..keys.len() as u32).collect();
    let (input, indices) = (gpu.upload(keys).unwrap(), gpu.upload(&expected).unwrap());
    expected.sort_by_key(|&index| rank(keys[index as usize]));
    let (sorted, moved) = run(gpu, |rec| rec.sort_pairs(&input, &indices, order)).await;
    assert_same(&read(gpu, &moved).await, &expected, &what);
    let expected: Vec<K> = expected.iter().map(|&index| keys[index as usize]).collect();
    assert_same(bits(&read(gpu, &sorted).await), bits(&expected), &what);
}

#[gpu_test]
async fn the_sort_is_stable_around_each_tile() {
    let gpu = gpu().await;
    for step in [Step::Blelloch, Step::Subgroups] {
        let gpu = gpu.forcing(Force { step: Some(step), max_chunks: Some(3), ..Force::default() });
        let plans = |len| {
            let keys = gpu.zeros::<u32>(len).unwrap();
            gpu.plan(|rec| rec.sort_pairs(&keys, &keys, Order::ascending())).unwrap()
        };
        let [short, tile] = [1, 9999].map(|len| plans(len)[0].1.tile_items() as usize);
        assert!(plans(short).len() == 1 && plans(short + 1).len() > 1, "only short vectors take one call");
        for len in [10 * tile + 5, 0, 1, short, short + 1, 2 * tile - 1, 2 * tile, 2 * tile + 1] {
            let keys: Vec<u32> = words(len).iter().map(|word| word & 0x83ff_01ff | 0xfe).collect();
            check(&gpu, &keys, Order::ascending(), |key| key, (step, len)).await;
        }
    }
}

#[gpu_test]
async fn many_keys_sort_whether_random_equal_or_sorted() {
    let gpu = gpu().await;
    let len = if gpu.capabilities().software { 300_001 } else { 9_000_001 };
    for (name, keys) in
        [("random", words(len)), ("equal", vec![u32::MAX; len]), ("falling", (0..len as u32).rev().collect())]
    {
        let input = gpu.upload(&keys).unwrap();
        let mut expected = keys;
        expected.sort_unstable();
        assert_same(&compute(&gpu, |rec| rec.sort(&input, Order::ascending())).await, &expected, name);
    }
    check(&gpu, &words(len), Order::ascending().bits(0..16), |key| key as u16, "with values").await;
    let long_keys: Vec<[u32; 2]> = words(len / 9).iter().map(|&word| [word << 28, word & 15]).collect();
    check(&gpu, &long_keys, Order::ascending().bits(0..8), |[_, low]| low, "of two words").await;
}

#[gpu_test]
async fn each_key_type_has_its_order_in_both_directions() {
    let gpu = gpu().await;
    check_key_types(&gpu, words(3000)).await;
    check_key_types(&gpu, words(100)).await;
}

async fn check_key_types(gpu: &Gpu, mut raw: Vec<u32>) {
    use std::cmp::Reverse;
    raw.extend([0.0, -0.0, f32::NAN, -f32::NAN, f32::INFINITY, f32::NEG_INFINITY, 0.0, -0.0].map(f32::to_bits));
    let by_total_cmp = |key: f32| key.to_bits() as i32 ^ (((key.to_bits() as i32) >> 31) as u32 >> 1) as i32;
    let pairs: Vec<[u32; 2]> = raw.iter().map(|word| [word & 0x8000_0003, word >> 24]).collect();
    check(gpu, bytemuck::cast_slice::<_, i32>(&raw), Order::ascending(), |key| key, "i32").await;
    check(gpu, bytemuck::cast_slice::<_, i32>(&raw), Order::descending(), Reverse, "i32 down").await;
    check(gpu, bytemuck::cast_slice(&raw), Order::ascending(), by_total_cmp, "f32").await;
    check(gpu, bytemuck::cast_slice(&raw), Order::descending(), |key| Reverse(by_total_cmp(key)), "f32 down").await;
    check(gpu, &pairs, Order::ascending(), |key| key, "pairs").await;
    check(gpu, &pairs, Order::descending().bits(5..33), |[a, b]| Reverse((a & 1, b >> 5)), "pairs, some bits").await;
    check(gpu, &raw, Order::ascending().bits(3..14), |key| key >> 3 & 0x7ff, "some bits").await;
    check(gpu, &raw, Order::ascending().bits(32..32), |_| (), "no bits").await;

    let wide: Vec<i64> = bytemuck::pod_collect_to_vec(&raw);
    if gpu.device().features().contains(wgpu::Features::SHADER_INT64 | wgpu::Features::SHADER_F64) {
        check(gpu, &wide, Order::ascending(), |key| key, "i64").await;
        let by_total_cmp = |key: f64| key.to_bits() as i64 ^ (((key.to_bits() as i64) >> 63) as u64 >> 1) as i64;
        check(gpu, bytemuck::cast_slice(&wide), Order::ascending(), by_total_cmp, "f64").await;
    } else {
        assert!(gpu.upload(&wide).is_err() || gpu.upload(&[0.0f64]).is_err());
    }
}

#[gpu_test]
async fn a_sort_works_in_place_with_any_values_and_a_length_from_the_gpu() {
    let gpu = gpu().await;
    let keys: Vec<u32> = words(2500).iter().map(|word| word % 60_000).collect();
    let mut expected = keys.clone();
    expected.sort();
    for end in [16, 17, 32] {
        let (sorted, values) = (
            poisoned(&gpu, &keys, 9000),
            gpu.upload(&keys.iter().map(|&key| [key as f32; 3]).collect::<Vec<_>>()).unwrap(),
        );
        submit(&gpu, |rec| rec.sort_pairs_into((&sorted, &values), &sorted, &values, Order::ascending().bits(0..end)));
        assert_holds(&gpu, &sorted, &expected, end).await;
        assert_same(&read(&gpu, &values).await, &expected.iter().map(|&key| [key as f32; 3]).collect::<Vec<_>>(), end);
    }
    // The emit outgrows its first buffer, and so must every vector of the sort.
    let small = gpu.with_capacity(1).unwrap();
    let sorted = compute(&gpu, |rec| {
        let keys =
            rec.range(2).emit::<u32>(wgpu_ragged::wgsl!("for (var k = 0u; k < 900u; k++) { emit(899u - k); }"))?;
        rec.sort_into(&small, &keys, Order::ascending())?;
        Ok(rec.sort_pairs(&keys, &keys, Order::ascending())?.1)
    });
    let expected: Vec<u32> = (0..1800).map(|k| k / 2).collect();
    assert_eq!((sorted.await, read(&gpu, &small).await), (expected.clone(), expected));
}

#[gpu_test]
async fn a_short_sort_is_warmed_for_both_ways_of_running() {
    let gpu = gpu_with_limits(Default::default()).await;
    let work = |rec: &mut wgpu_ragged::Recorder| {
        let keys = rec.range(99).map::<u32>(wgpu_ragged::wgsl!("98u - x"))?;
        rec.sort_into(&keys, &keys, Order::ascending()).map(|()| keys)
    };
    gpu.warm(work).unwrap();
    let compiled = gpu.stats().kernels_compiled;
    for sorted in [run(&gpu, work).await, submit(&gpu, work)] {
        assert_eq!(read(&gpu, &sorted).await, Vec::from_iter(0..99));
    }
    assert_eq!(gpu.stats().kernels_compiled, compiled);
}

#[gpu_test]
async fn short_pairs_sort_into_each_others_vectors_after_a_longer_sort() {
    let gpu = gpu().await;
    let short = gpu.plan(|rec| rec.sort(&gpu.zeros::<u32>(1)?, Order::ascending())).unwrap()[0].1.tile_items();
    for earlier_len in [0, short + 9] {
        let earlier = gpu.zeros::<u32>(earlier_len as usize).unwrap();
        let [keys, values] =
            [0, 1].map(|last| gpu.upload(&Vec::from_iter((last..last + short / 3 * 2).rev())).unwrap());
        submit(&gpu, |rec| {
            rec.sort(&earlier, Order::ascending())?;
            rec.sort_pairs_into((&values, &keys), &keys, &values, Order::ascending())
        });
        assert_same(&read(&gpu, &values).await, &Vec::from_iter(0..short / 3 * 2), earlier_len);
        assert_same(&read(&gpu, &keys).await, &Vec::from_iter(1..=short / 3 * 2), earlier_len);
    }
}

#[gpu_test]
async fn either_output_of_a_pair_sort_grows() {
    let gpu = gpu().await;
    for (len, capacities) in
        [100, 5000].into_iter().flat_map(|len| [[len, 1], [1, len], [2, 1]].map(|room| (len, room)))
    {
        let (ascending, descending) = (Vec::from_iter(0..len as u32), Vec::from_iter((0..len as u32).rev()));
        let [keys, values] = [&descending, &ascending].map(|column| gpu.upload(column).unwrap());
        let [sorted, moved] = capacities.map(|capacity| gpu.with_capacity(capacity).unwrap());
        run(&gpu, |rec| rec.sort_pairs_into((&sorted, &moved), &keys, &values, Order::ascending())).await;
        assert_same(&read(&gpu, &sorted).await, &ascending, capacities);
        assert_same(&read(&gpu, &moved).await, &descending, capacities);
    }
}

#[gpu_test]
async fn a_small_sort_after_a_large_one_stays_small() {
    let gpu = gpu().await;
    let [large, small] = [50_000, 9].map(|len| gpu.upload(&words(len)).unwrap());
    let sorted =
        run(&gpu, |rec| rec.sort(&large, Order::ascending()).and_then(|_| rec.sort(&small, Order::ascending()))).await;
    assert!(sorted.capacity() <= 18 && read(&gpu, &sorted).await.is_sorted());
}

#[gpu_test]
async fn values_go_to_the_row_of_their_key() {
    let gpu = gpu().await;
    for (len, rows) in [(0, 0), (0, 3), (9, 1), (300, 256), (5000, 257), (200, 70_000)] {
        let keys: Vec<u32> = words(len).iter().map(|word| (rows - 1) as u32 - word % rows as u32 / 2 * 2).collect();
        let mut expected = vec![Vec::new(); rows];
        keys.iter().zip(0u32..).for_each(|(key, index)| expected[*key as usize].push(index));
        let (keys, values) = (gpu.upload(&keys).unwrap(), gpu.upload(&Vec::from_iter(0..len as u32)).unwrap());
        let offsets = gpu.with_capacity(rows + 1).unwrap();
        let new = run(&gpu, |rec| rec.rows_by_key(&keys, &values, rows)).await;
        let in_place = submit(&gpu, |rec| rec.rows_by_key_into(&offsets, &values, &keys, &values, rows));
        for ragged in [new, in_place] {
            assert!(gpu.read_rows_async(&ragged).await.unwrap() == expected, "{len} values in {rows} rows");
        }
    }
    let keys = gpu.upload(&[1u32, 4, 0]).unwrap();
    let error = failure(&gpu, |rec| rec.rows_by_key(&keys, &keys, 4)).await;
    assert_mentions(&error, &["rows_by_key", "sorting.rs", "position 1"]);
    let [offsets, too_small] = [10, 0].map(|capacity| gpu.with_capacity(capacity).unwrap());
    submit(&gpu, |rec| rec.rows_by_key_into(&offsets, &too_small, &keys, &keys, 9));
    assert_mentions(&gpu.read_async(&too_small).await.unwrap_err(), &["rows_by_key at", "holds 0"]);
    assert_mentions(&failure(&gpu, |rec| rec.rows_by_key(&keys, &keys, usize::MAX)).await, &["rows", "limit"]);
}

#[gpu_test]
async fn groups_runs_and_searches_match_the_cpu() {
    let gpu = gpu().await;
    for len in [0, 1, 5000] {
        let keys: Vec<i32> = words(len).iter().map(|word| (word % 90) as i32 - 45).collect();
        let queries: Vec<i32> = [i32::MIN, i32::MAX].into_iter().chain(-46..47).collect();
        let (input, asked) = (gpu.upload(&keys).unwrap(), gpu.upload(&queries).unwrap());
        let (groups, (firsts, lengths), bounds) = run(&gpu, |rec| {
            let groups = rec.group_by_key(&input, Order::ascending())?;
            let sorted = rec.gather(&input, groups.indices.values())?;
            Ok((
                groups,
                rec.run_lengths(&input)?,
                [rec.lower_bound(&sorted, &asked)?, rec.upper_bound(&sorted, &asked)?],
            ))
        })
        .await;
        let mut expected = std::collections::BTreeMap::<i32, Vec<u32>>::new();
        keys.iter().zip(0..).for_each(|(key, index)| expected.entry(*key).or_default().push(index));
        assert!(read(&gpu, &groups.keys).await.iter().eq(expected.keys()));
        assert!(gpu.read_rows_async(&groups.indices).await.unwrap().iter().eq(expected.values()));
        let runs = keys.chunk_by(|a, b| a == b).map(|run| (run[0], run.len() as u32));
        assert!(read(&gpu, &firsts).await.into_iter().zip(read(&gpu, &lengths).await).eq(runs));
        for (found, most) in bounds.iter().zip([std::cmp::Ordering::Less, std::cmp::Ordering::Equal]) {
            let count = |query: &i32| keys.iter().filter(|key| key.cmp(&query) <= most).count() as u32;
            assert_eq!(read(&gpu, found).await, queries.iter().map(count).collect::<Vec<_>>());
        }
    }
    let (pairs, floats) =
        (gpu.upload(&[[0u32, 9], [1, 0], [1, 0], [1, 2]]).unwrap(), gpu.upload(&[-1.0f32, -0.0, 0.0, 2.0]).unwrap());
    assert_eq!(compute(&gpu, |rec| rec.upper_bound(&pairs, &pairs)).await, [1, 3, 3, 4]);
    assert_eq!(compute(&gpu, |rec| rec.lower_bound(&floats, &floats)).await, [0, 1, 2, 3]);
}

#[gpu_test]
async fn every_place_among_the_keys_is_found() {
    let gpu = gpu().await;
    for len in [2, 15, 16, 1023, 1024, 1025, 2047, 7169] {
        let keys = gpu.upload(&Vec::from_iter((0..len).map(|index| 2 * index + 1))).unwrap();
        let queries = gpu.upload(&Vec::from_iter(0..=2 * len)).unwrap();
        let found = compute(&gpu, |rec| rec.lower_bound(&keys, &queries)).await;
        assert_same(&found, &Vec::from_iter((0..=2 * len).map(|query| query / 2)), len);
    }
}

#[gpu_test]
async fn scatter_undoes_gather_and_both_name_a_bad_index() {
    let gpu = gpu().await;
    let (values, output) = (gpu.upload(&[[1.0f32; 3], [2.0; 3], [3.0; 3]]).unwrap(), gpu.zeros(3).unwrap());
    let (good, bad) = (gpu.upload(&[2u32, 0]).unwrap(), gpu.upload(&[0u32, 3, 1]).unwrap());
    run(&gpu, |rec| rec.gather(&values, &good).and_then(|gathered| rec.scatter(&output, &gathered, &good))).await;
    assert_eq!(read(&gpu, &output).await, [[1.0; 3], [0.0; 3], [3.0; 3]]);
    for error in [
        failure(&gpu, |rec| rec.gather(&values, &bad)).await,
        failure(&gpu, |rec| rec.scatter(&output, &values, &bad)).await,
    ] {
        assert_matches!(error, Error::BadIndex { position: 1, .. });
        assert_mentions(&error, &["sorting.rs"]);
    }
    for error in [
        failure(&gpu, |rec| rec.scatter(&output, &values, &good)).await,
        failure(&gpu, |rec| rec.sort_pairs(&good, &values, Order::ascending())).await,
    ] {
        assert_matches!(error, Error::LengthsDiffer { items: 2, paired: 3, .. });
    }
    assert_mentions(&failure(&gpu, |rec| rec.sort(&good, Order::ascending().bits(0..33))).await, &["33 bits of a key"]);
    let reversed = Order::ascending().bits(std::ops::Range { start: 16, end: 8 });
    assert_mentions(&failure(&gpu, |rec| rec.sort(&good, reversed)).await, &[file!(), "ends before it starts"]);
}

#[gpu_test]
async fn keys_are_grouped_by_their_range_of_bits() {
    let gpu = gpu().await;
    let (words, pairs) = (
        gpu.upload(&[0x112u32, 0x23, 0x14, 0x112]).unwrap(),
        gpu.upload(&[[3u32, 9], [2, 9], [1, 0], [5, 7]]).unwrap(),
    );
    let (by_word, by_pair) = run(&gpu, |rec| {
        Ok((
            rec.group_by_key(&words, Order::ascending().bits(4..8))?,
            rec.group_by_key(&pairs, Order::descending().bits(32..33))?,
        ))
    })
    .await;
    assert_eq!(
        (read(&gpu, &by_word.keys).await, read(&gpu, &by_pair.keys).await),
        (vec![0x112, 0x23], vec![[3, 9], [2, 9]])
    );
    for indices in [by_word.indices, by_pair.indices] {
        assert_eq!(gpu.read_rows_async(&indices).await.unwrap(), [vec![0, 2, 3], vec![1]]);
    }
}
