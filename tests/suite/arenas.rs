//! Allocating from an arena in the middle of a kernel.

use std::assert_matches;

use wgpu_ragged::plan::{Force, Step};
use wgpu_ragged::{Arena, Error, Gpu, GpuVec, Ragged, Recorder, Result, Snippet, wgsl};

use crate::support::*;

/// Allocates `x` elements and fills them.
const FILL: Snippet = wgsl!(
    "let start = heap_alloc(x); for (var k = 0u; k < x; k++) { heap[start + k] = 1000u * i + k; } vec2(start, x)"
);

fn fill(rec: &mut Recorder, lens: &GpuVec<u32>, heap: &Arena<u32>) -> Result<Ragged<u32>> {
    Ok(Ragged::from_ranges(&rec.each(lens).arena("heap", heap).map(FILL)?, heap))
}

fn filled(lens: &[u32]) -> Vec<Vec<u32>> {
    lens.iter().zip(0..).map(|(&len, i)| (0..len).map(|k| 1000 * i + k).collect()).collect()
}

async fn sorted(gpu: &Gpu, values: &GpuVec<u32>) -> Vec<u32> {
    let mut values = read(gpu, values).await;
    values.sort();
    values
}

#[gpu_test]
async fn allocations_outlive_their_call_and_the_arenas_growth() {
    let gpu = gpu().await;
    let lens = [100, 30_000].map(|count| words(count).iter().map(|word| word % 7).collect::<Vec<_>>());
    let (inputs, heap) = (lens.each_ref().map(|lens| gpu.upload(lens).unwrap()), gpu.arena(0).unwrap());
    let (first, second, sums) = run(&gpu, |rec| {
        let (first, second) = (fill(rec, &inputs[0], &heap)?, fill(rec, &inputs[1], &heap)?);
        let body = wgsl!("var sum = 0u; for (var k = 0u; k < x; k++) { sum += rows[i][k]; } sum");
        Ok((first.clone(), second, rec.rows(&first).input("rows", &first).map::<u32>(body)?))
    })
    .await;
    assert_same(&gpu.read_rows_async(&first).await.unwrap(), &filled(&lens[0]), "first");
    assert_same(&gpu.read_rows_async(&second).await.unwrap(), &filled(&lens[1]), "second");
    assert_same(
        &read(&gpu, &sums).await,
        &filled(&lens[0]).iter().map(|row| row.iter().sum()).collect::<Vec<_>>(),
        "sums",
    );
    assert_eq!(gpu.read_len_async(&heap).await.unwrap(), lens.concat().iter().sum::<u32>() as usize);
}

#[gpu_test]
async fn a_thread_allocates_any_number_of_times_in_any_branch() {
    let gpu = gpu().await;
    let (links, points) = (gpu.arena::<[u32; 2]>(10).unwrap(), gpu.arena::<[f32; 3]>(10).unwrap());
    let body = wgsl!(
        "var head = NO_ROOM;
        for (var k = 0u; k < x % 5u; k++) {
            if (x + k) % 2u == 0u { head = links_append(vec2(k, head)); } else { let at = links_alloc(1u); links[at].y = head; links[at].x = k; head = at; }
        }
        if x % 3u == 0u { let at = points_append(vec3(1.0)); points[at].y += f32(x); }
        head"
    );
    let walk = wgsl!(
        "var digits = 0u; for (var at = x; at < links_len(); at = links[at].y) { digits = 10u * digits + links[at].x + 1u; } digits"
    );
    let found = compute(&gpu, |rec| {
        let heads = rec.range(5000).arena("links", &links).arena("points", &points).map::<u32>(body)?;
        rec.each(&heads).input("links", &links).map::<u32>(walk)
    });
    assert_same(&found.await, &[0, 1, 21, 321, 4321].repeat(1000), "lists");
    let mut points = read(&gpu, &points).await;
    points.sort_by(|a, b| a[1].total_cmp(&b[1]));
    assert_same(&points, &(0..5000).step_by(3).map(|x| [1.0, x as f32 + 1.0, 1.0]).collect::<Vec<_>>(), "points");
}

#[gpu_test]
async fn requests_that_a_workgroup_joins_leave_no_hole_and_repeat_nothing() {
    let gpu = gpu().await;
    let body = wgsl!(
        "atomicAdd(&visits[i], 1u);
        var digits = 0u;
        if x > 9u { digits = 1u; }
        let first = lows_alloc(x % 3u);
        highs_alloc(digits);
        for (var k = 0u; k < x % 3u; k++) { lows[first + k] = i; }
        if x % 2u == 0u { return; }
        lows[lows_alloc(1u)] = i;"
    );
    let striding = Force { step: Some(Step::Blelloch), rounds: Some(3), max_chunks: Some(2), ..Force::default() };
    for force in [Force::default(), striding] {
        let gpu = gpu.forcing(force);
        for len in [255, 256, 257, 3072, 20_001] {
            let items = Vec::from_iter(words(len).iter().map(|word| word % 20));
            let (input, visits) = (poisoned(&gpu, &items, len + 300), gpu.zeros::<u32>(len + 300).unwrap());
            let (lows, highs) = (gpu.arena::<u32>(0).unwrap(), gpu.arena::<u32>(0).unwrap());
            let step = run(&gpu, |rec| {
                let each = rec.each(&input).atomic("visits", &visits).arena("lows", &lows).arena("highs", &highs);
                each.for_each(body.clone()).map(|()| rec.plans()[0].1.step)
            });
            assert!(step.await.is_some(), "the requests are not joined");
            let expected = items.iter().zip(0..).flat_map(|(x, i)| vec![i; (x % 3 + x % 2) as usize]);
            assert_same(&sorted(&gpu, &lows).await, &Vec::from_iter(expected), (force, len));
            assert_eq!(gpu.read_len_async(&highs).await.unwrap(), items.iter().filter(|x| **x > 9).count());
            assert_same(&read(&gpu, &visits).await, &[vec![1; len], vec![0; 300]].concat(), (force, len));
        }
    }
}

#[gpu_test]
async fn a_huge_request_among_small_ones_overlaps_none() {
    let gpu = gpu().await;
    let (heap, size) = (gpu.arena::<u32>(0).unwrap(), |index| if index == 5 { 1 << 22 } else { 1 });
    let body = wgsl!("heap_alloc(select(1u, 1u << 22u, x == 5u))");
    let starts = compute(&gpu, |rec| rec.range(1024).arena("heap", &heap).map::<u32>(body)).await;
    let mut taken = Vec::from_iter(starts.into_iter().zip(0..).map(|(start, index)| [start, start + size(index)]));
    taken.sort_unstable();
    assert!(taken[0][0] == 0 && taken.array_windows().all(|[earlier, later]| earlier[1] == later[0]));
    assert_eq!(gpu.read_len_async(&heap).await, Ok((1 << 22) + 1023));
}

#[gpu_test]
async fn append_adds_every_value_at_each_tile_boundary() {
    let gpu = gpu().await;
    let steps = [Some(Step::Blelloch), gpu.capabilities().subgroup_widths.map(|_| Step::Subgroups)];
    for (step, max_chunks) in steps.into_iter().flatten().flat_map(|step| [(step, None), (step, Some(3))]) {
        let gpu = gpu.forcing(Force { step: Some(step), max_chunks, ..Force::default() });
        let (arena, mut expected) = (gpu.arena(0).unwrap(), Vec::new());
        let tile = gpu.plan(|rec| rec.range(1).append(&arena, EMIT_FEW)).unwrap()[0].1.tile_items() as usize;
        for len in [0, 1, tile - 1, tile, tile + 1, 100_000] {
            let input = poisoned(&gpu, &words(len), len + 5);
            run(&gpu, |rec| rec.each(&input).append(&arena, EMIT_FEW)).await;
            expected.extend(emitted(&words(len)).0);
            expected.sort();
            assert_same(&sorted(&gpu, &arena).await, &expected, (step, max_chunks, len));
        }
    }
}

#[gpu_test]
async fn exactly_full_is_fine_and_one_more_is_an_error_that_leaves_the_rest_intact() {
    let gpu = gpu().await;
    let heap = gpu.arena(1000).unwrap();
    let inputs = [vec![3; 100], vec![7; 100], [vec![7; 100], vec![1]].concat()].map(|lens| gpu.upload(&lens).unwrap());
    let (first, mark) = submit(&gpu, |rec| Ok((fill(rec, &inputs[0], &heap)?, rec.mark(&heap)?)));
    let exact = submit(&gpu, |rec| fill(rec, &inputs[1], &heap));
    assert_eq!(gpu.read_rows_async(&exact).await.unwrap(), filled(&[7; 100]));

    let (over, after) = submit(&gpu, |rec| {
        rec.rewind(&mark)?;
        Ok((fill(rec, &inputs[2], &heap)?, rec.each(&heap).map::<u32>(wgsl!("x"))?))
    });
    for error in [gpu.read_rows_async(&over).await.unwrap_err(), gpu.read_async(&after).await.unwrap_err()] {
        assert_matches!(error, Error::ArenaFull { needed: 1001, capacity: 1000, .. });
        assert_mentions(&error, &["map at", "arenas.rs"]);
    }
    assert_eq!(gpu.high_water_async(&heap).await.unwrap(), 1001);

    submit(&gpu, |rec| rec.rewind(&mark));
    assert_eq!(gpu.read_rows_async(&first).await.unwrap(), filled(&[3; 100]));
    submit(&gpu, |rec| rec.reset(&heap).and_then(|()| rec.rewind(&mark)));
    assert_eq!((gpu.read_len_async(&heap).await, gpu.high_water_async(&heap).await), (Ok(0), Ok(1001)));

    submit(&gpu, |rec| rec.range(1001).append(&heap, wgsl!("emit(x);")));
    assert_matches!(gpu.read_async(&heap).await, Err(Error::ArenaFull { needed: 1001, .. }));
}

#[gpu_test]
async fn requests_that_add_up_past_a_u32_are_an_error() {
    let gpu = gpu().await;
    let heap = gpu.arena(1 << 20).unwrap();
    let first = submit(&gpu, |rec| fill(rec, &gpu.upload(&[5; 9])?, &heap));
    let body = wgsl!("let start = heap_alloc(each); heap[start] = 7u; heap[start + each - 1u] = 7u;");
    for (threads, each) in [(4096, 1 << 20), (2, 1u32 << 31), (1, u32::MAX), (70_000, 65_536), (1024, 1 << 22)] {
        let error =
            failure(&gpu, |rec| rec.range(threads).uniform("each", each).arena("heap", &heap).for_each(body.clone()))
                .await;
        assert!(matches!(error, Error::TotalPastU32 { .. }), "{threads} x {each}: {error}");
        assert_eq!(gpu.read_rows_async(&first).await.unwrap(), filled(&[5; 9]));
    }
    let second = run(&gpu, |rec| fill(rec, &gpu.upload(&[2; 3])?, &heap)).await;
    assert_eq!((gpu.read_rows_async(&second).await, gpu.read_len_async(&heap).await), (Ok(filled(&[2; 3])), Ok(51)));
}

#[gpu_test]
async fn a_retry_applies_no_side_effect_twice() {
    let gpu = gpu().await;
    let (heap, runs, steps) =
        (gpu.arena::<u32>(10).unwrap(), gpu.zeros::<u32>(1).unwrap(), gpu.zeros::<u32>(500).unwrap());
    let own = gpu.upload(&[1u32; 500]).unwrap();
    let body = wgsl!("atomicAdd(&runs[0], 1u); steps[i] += 1u; heap_append(i); x * 2u");
    run(&gpu, |rec| {
        (0..3).try_for_each(|_| {
            rec.each(&own)
                .arena("heap", &heap)
                .atomic("runs", &runs)
                .output("steps", &steps)
                .map_into(&own, body.clone())
        })
    })
    .await;
    assert_eq!(read(&gpu, &runs).await, [1500]);
    assert_eq!((read(&gpu, &steps).await, read(&gpu, &own).await), (vec![3; 500], vec![8; 500]));
    assert_same(&sorted(&gpu, &heap).await, &(0..1500).map(|k| k / 3).collect::<Vec<_>>(), "appended");
}

#[gpu_test]
async fn teams_and_threads_with_scratch_allocate_too() {
    let gpu = gpu().await;
    let heap = gpu.arena::<u32>(0).unwrap();
    let by_team = wgsl!(
        "var start = 0u;
        team_single { start = heap_alloc(x); }
        start = team_broadcast(start);
        team_for (k in 0..x) { heap[start + k] = 1000u * i + k; }
        vec2(start, x)"
    );
    let lens = [0, 900, 3, 64];
    let input = gpu.upload(&lens).unwrap();
    let both = run(&gpu, |rec| {
        let teams = rec.each(&input).teams().arena("heap", &heap).map(by_team)?;
        Ok([teams, rec.each(&input).scratch::<u32>("unused", wgsl!("x")).arena("heap", &heap).map(FILL)?])
    });
    for ranges in both.await {
        assert_eq!(gpu.read_rows_async(&Ragged::from_ranges(&ranges, &heap)).await.unwrap(), filled(&lens));
    }
}

#[gpu_test]
async fn misuse_is_an_error() {
    let gpu = gpu().await;
    let heap = gpu.arena::<u32>(9).unwrap();
    run(&gpu, |rec| rec.range(1).append(&heap, wgsl!("emit(5u);"))).await;
    let error = failure(&gpu, |rec| rec.range(1).arena("heap", &heap).for_each(wgsl!("heap[0] += 1u;"))).await;
    assert_matches!(error, Error::StrayWrite { .. });
    assert_eq!(read(&gpu, &heap).await, [5]);
    let error = failure(&gpu, |rec| rec.range(1).arena("heap", &heap).filter(wgsl!("heap_alloc(1u) > 0u"))).await;
    assert_mentions(&error, &["filter at", "twice"]);
    let error = failure(&gpu, |rec| rec.range(1).arena("heap", &heap).for_each(wgsl!("heap_alloc(0.5f);"))).await;
    assert_mentions(&error, &["heap_alloc(0.5f)"]);
    assert!(!error.to_string().contains("in_step"), "{error}");
    let error = failure(&gpu, |rec| rec.each(&heap).append(&heap, wgsl!("emit(x);"))).await;
    assert_matches!(error, Error::Aliased { .. });
}

#[gpu_test]
async fn writes_that_a_full_arena_dropped_are_not_held_against_later_calls() {
    let gpu = gpu().await;
    let (lens, heap, state) = (gpu.upload(&[3u32, 4]).unwrap(), gpu.arena(2).unwrap(), gpu.upload(&[5u32, 7]).unwrap());
    let emitted = submit(&gpu, |rec| {
        let rows = fill(rec, &lens, &heap)?;
        let emitted = rec.rows(&rows).emit_rows::<u32>(wgsl!("emit(x);"))?;
        rec.rows(&rows).output("state", &state).for_each(wgsl!("state[i] += x;"))?;
        rec.forget_overflow(&state).map(|()| emitted)
    });
    assert_matches!(gpu.read_rows_async(&emitted).await, Err(Error::ArenaFull { needed: 7, capacity: 2, .. }));
    assert_eq!(read(&gpu, &state).await, [5, 7]);
}
