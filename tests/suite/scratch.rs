//! Arrays of its own size for each thread.

use wgpu_ragged::plan::{Force, Memory};
use wgpu_ragged::{Error, Gpu, Monoid, Recorder, Size, Snippet, element, wgsl};

use crate::support::*;

/// Checks that the array starts as zeros, fills it, and hashes it backwards.
const FILL_AND_HASH: Snippet = wgsl!(
    "for (var j = 0u; j < a_len(); j++) { a[j] += j ^ i; }
    var hash = a_len();
    for (var j = a_len(); j > 0u; j--) { hash = hash * 31u + a[j - 1u]; }
    hash"
);

fn hashes(lens: &[u32]) -> Vec<u32> {
    lens.iter()
        .zip(0..)
        .map(|(&len, i)| (0..len).rev().fold(len, |hash, j| hash.wrapping_mul(31).wrapping_add(j ^ i)))
        .collect()
}

fn only(gpu: &Gpu, memory: Memory) -> Gpu {
    let most = |wanted| Some(if memory == wanted { 256 } else { 0 });
    gpu.forcing(Force {
        most_in_private: most(Memory::Private),
        most_in_pool: most(Memory::Workgroup),
        ..Force::default()
    })
}

const MEMORIES: [Memory; 3] = [Memory::Private, Memory::Workgroup, Memory::Storage];

#[gpu_test]
async fn sizes_at_every_class_boundary_mix_in_one_call() {
    let gpu = gpu().await;
    let boundaries = (2..12).flat_map(|power| (4..8).map(move |quarters| quarters << power >> 2));
    let mut lens: Vec<u32> = boundaries.flat_map(|len| [len - 1, len, len + 1]).chain([0, 1, 15_000]).collect();
    lens.extend(words(9000).iter().map(|word| word % 40));
    fastrand::Rng::with_seed(1).shuffle(&mut lens);
    let few_groups = gpu.forcing(Force { max_chunks: Some(1), ..Force::default() });
    // A small call after a large one finds the scratch as that left it.
    for (gpu, count) in [(&gpu, lens.len()), (&gpu, 1), (&gpu, 0), (&few_groups, lens.len())] {
        let (input, output) = (poisoned(gpu, &lens[..count], count + 9), poisoned(gpu, &[], count + 9));
        run(gpu, |rec| rec.each(&input).scratch::<u32>("a", wgsl!("x")).map_into(&output, FILL_AND_HASH)).await;
        assert_holds(gpu, &output, &hashes(&lens[..count]), count).await;
    }
}

#[gpu_test]
async fn items_that_are_all_small_are_right_without_the_sort() {
    let gpu = gpu().await;
    for gpu in MEMORIES.map(|memory| only(&gpu, memory)) {
        // The last has one size too many, and the one before it follows a call that was sorted.
        for below in [5, 40, 17, 18] {
            let lens: Vec<u32> = words(5003).iter().map(|word| word % below).collect();
            let input = gpu.upload(&lens).unwrap();
            let found = compute(&gpu, |rec| rec.each(&input).scratch::<u32>("a", wgsl!("x")).map(FILL_AND_HASH)).await;
            assert_same(&found, &hashes(&lens), below);
        }
    }
}

#[gpu_test]
async fn a_size_that_the_host_knows_takes_one_dispatch_in_the_memory_that_suits_it() {
    let gpu = gpu().await;
    for (len, memory) in [(0, Memory::Private), (3, Memory::Private), (57, Memory::Workgroup), (3001, Memory::Storage)]
    {
        let (found, plan) = run(&gpu, |rec| {
            Ok((rec.range(700).scratch::<u32>("a", len).map::<u32>(FILL_AND_HASH)?, rec.plans()[0].1.clone()))
        })
        .await;
        assert_eq!(plan.scratch.unwrap().memory, Some(memory));
        assert_same(&read(&gpu, &found).await, &hashes(&[len as u32; 700]), len);
    }
    assert_eq!(gpu.stats().kernels_compiled, 3);
}

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Node {
    force: [f32; 2],
    count: i32,
    flags: u32,
}
element!(Node { force, count, flags });

#[gpu_test]
async fn several_typed_arrays_work_the_same_in_every_memory() {
    let helpers = wgsl!("fn bump(k: u32) { nodes[k].count++; nodes[k].force[0] += 0.5 * f32(k % 2u == 0u); }");
    let body = wgsl!(
        "for (var r = 0; r < i32(m_rows()); r++) { for (var c = 0u; c < m_columns(); c++) { m[r][c] = f32(r) * f32(c + 1u); } }
        for (var k = 0u; k < nodes_len(); k++) { bump(k); bump(0u); nodes[k].flags |= 3u; nodes[k].flags <<= 1u; }
        tips[1] = vec3(m[3][x - 1u], 2.0, 1.0);
        tips[0] -= tips[1];
        m_set(4u, 0u, 9.0);
        array(tips[0].x, f32(nodes[0].count), nodes[0].force.x, f32(nodes[x - 1u].flags), m_at(4u, 0u), f32(m_len()), f32(m[0][0]==0.0))"
    );
    let gpu = gpu().await;
    for memory in MEMORIES {
        let gpu = only(&gpu, memory);
        let found = compute(&gpu, |rec| {
            let threads =
                rec.range(300).mapped::<u32>(wgsl!("x % 20u + 1u")).uniform("rows", 4u32).helpers(helpers.clone());
            let threads =
                threads.scratch_2d::<f32>("m", wgsl!("rows"), wgsl!("x")).scratch::<Node>("nodes", wgsl!("x"));
            threads.scratch::<[f32; 3]>("tips", 2).map::<[f32; 7]>(body.clone())
        });
        let expected =
            (0..300).map(|i| (i % 20 + 1) as f32).map(|x| [-3.0 * x, x + 1.0, (x + 1.0) / 2.0, 6.0, 0.0, 4.0 * x, 1.0]);
        assert_same(&found.await, &expected.collect::<Vec<_>>(), memory);
    }
}

#[gpu_test]
async fn assignments_mean_what_they_do_for_a_variable() {
    let helpers = wgsl!("fn fresh() -> u32 { t[0].y += 1u; return t[0].y; }");
    let body = wgsl!(
        "t[0].x = fresh();
        t[fresh() - 1u].x += fresh() + 4;
        for (a[0] = 1; a[0] < 5; a[0]++) { a[fresh() % 1u + 1u] -= 2 - 3; }
        a[1] <<= 1; a[1]--;
        vec4(t[0], t[1].x, u32(a[1]))"
    );
    let job = |rec: &mut Recorder| {
        rec.range(1).scratch::<[u32; 2]>("t", 2).scratch::<i32>("a", 2).helpers(helpers).map::<[u32; 4]>(body)
    };
    assert_eq!(compute(&gpu().await, job).await, [[1, 7, 7, 7]]);
}

#[gpu_test]
async fn a_stray_index_touches_no_other_array() {
    let body = wgsl!(
        "for (var j = 0u; j < 5u; j++) { before[j] = i; after[j] = i; }
        for (var j = 0u; j < 300u; j++) { wild[j] = 77u; wild[j * 1000003u] = 77u; wild[-i32(j)] += 1u; }
        var wrong = 0u;
        for (var j = 0u; j < 5u; j++) { wrong += u32(before[j] != i) + u32(after[j] != i); }
        wrong"
    );
    let gpu = gpu().await;
    for (memory, size) in MEMORIES.into_iter().zip([Size::Fixed(0), wgsl!("x % 9u").into(), wgsl!("x % 9u").into()]) {
        let gpu = only(&gpu, memory);
        let found = compute(&gpu, |rec| {
            let threads =
                rec.range(1000).scratch::<u32>("before", 5).scratch::<u32>("wild", size).scratch::<u32>("after", 5);
            threads.map::<u32>(body.clone())
        });
        assert_same(&found.await, &[0; 1000], memory);
    }
}

/// On a CPU, a thirtieth of the threads.
#[gpu_test]
async fn ten_million_threads_take_turns_under_a_128_mib_binding() {
    let gpu = gpu_with_limits(wgpu::Limits::default()).await;
    let threads = if gpu.capabilities().software { 330_000 } else { 10_000_000 };
    let len = |i: usize| if i.is_multiple_of(100) { 3000 } else { 8 + i % 35 };
    assert!((0..threads).map(len).sum::<usize>() * 4 / threads > (2 << 30) / 10_000_000);
    let size = wgsl!("select(8u + x % 35u, 3000u, x % 100u == 0u)");
    let body = wgsl!("let last = a_len() - 1u; a[last] += x; a[0] += a_len(); a[last] + a[0] + a[last / 2u]");
    let found = compute(&gpu, |rec| rec.range(threads).scratch::<u32>("a", size).map::<u32>(body)).await;
    assert_same(&found, &(0..threads).map(|i| (i + len(i)) as u32).collect::<Vec<_>>(), "sums");
    assert!(gpu.stats().scratch_bytes < 128 << 20);
}

#[gpu_test]
async fn a_huge_item_grows_the_arena_before_anything_runs() {
    let gpu = gpu().await;
    // Old Mesa cannot even clear so many words.
    let huge = if gpu.capabilities().caps_loops { 1 << 30 } else { 1_000_000 };
    let (lens, runs) = (gpu.upload(&[3, huge, 0]).unwrap(), gpu.zeros::<u32>(1).unwrap());
    let body = wgsl!("atomicAdd(&runs[0], 1u); a[x / 2u] += 5u; a[x / 2u] + a_len()");
    let job = |rec: &mut Recorder, bytes| {
        rec.each(&lens)
            .atomic("runs", &runs)
            .scratch::<u32>("a", wgsl!("x"))
            .scratch_bytes(bytes)
            .map::<u32>(body.clone())
    };
    let error = gpu.read_async(&submit(&gpu, |rec| job(rec, 0))).await.unwrap_err();
    let Error::ScratchFull { needed_bytes, .. } = error else { panic!("{error}") };
    gpu.write(&runs, &[0]).unwrap();
    if gpu.capabilities().caps_loops {
        return assert!(needed_bytes >= 1 << 32);
    }
    assert_eq!(read(&gpu, &submit(&gpu, |rec| job(rec, needed_bytes as usize))).await, [8, huge + 5, 5]);
    assert_eq!(compute(&gpu, |rec| job(rec, 0)).await, [8, huge + 5, 5]);
    assert_eq!(read(&gpu, &runs).await, [6]);
}

#[gpu_test]
async fn what_cannot_work_is_refused() {
    let gpu = gpu().await;
    for size in [Size::Fixed(usize::MAX), wgsl!("~0u").into()] {
        let error =
            failure(&gpu, |rec| rec.range(3).scratch_2d::<[f32; 4]>("a", 65_536, size).map::<u32>(wgsl!("0u"))).await;
        assert_mentions(&error, &["bytes of scratch", "limit"]);
    }
    let error = failure(&gpu, |rec| rec.range(3).scratch::<u32>("a", 4).reduce(Monoid::sum())).await;
    assert_mentions(&error, &["reduce at", "`map` and `for_each`"]);
    let error = failure(&gpu, |rec| rec.range(3).scratch::<u32>("a", wgsl!("1.5")).map::<u32>(wgsl!("0u"))).await;
    assert_eq!(underlined(&error), "1.5");
    let error = failure(&gpu, |rec| rec.range(3).scratch::<u32>("a", 4).for_each(wgsl!("a[0] = 1.5f;"))).await;
    assert!(underlined(&error).contains("1.5f"), "{error}");
    let marks = gpu.zeros::<u32>(1).unwrap();
    for size in [wgsl!("a[0]"), wgsl!("atomicAdd(&marks[0], 1u)")] {
        let error =
            failure(&gpu, |rec| rec.range(3).atomic("marks", &marks).scratch::<u32>("a", size).for_each(wgsl!("")))
                .await;
        assert_mentions(&error, &["run several times"]);
    }
}

#[gpu_test]
async fn a_mistake_around_an_element_is_told_in_the_users_terms() {
    let gpu = gpu().await;
    for (body, message, culprit) in [
        ("a[0] = 1u a[1] = 2u;", "expected `;`\n", "1u"),
        ("a[0] += 1u let b = 2u;", "expected `;`", "let"),
        ("let b = x & max(1u, // &\n a[1]); let p = &a[0];", "have no address\n  ┌─ body:2:18", "a"),
        ("a[f32(x)] = 1u;", "an index must be", "f32(x)"),
        ("a[1.5] = 1u;", "an index must be", "1.5"),
        ("a[0][1] = 1u;", "one index fewer", "["),
    ] {
        let error = failure(&gpu, |rec| rec.range(3).scratch::<u32>("a", 4).for_each(Snippet::new("body", body))).await;
        assert_mentions(&error, &[message]);
        assert_eq!(underlined(&error), culprit, "{error}");
    }
    let (indexes_a_number, place) = (wgsl!("x[1]"), format!("scratch.rs:{}", line!()));
    let error = failure(&gpu, |rec| rec.range(3).map::<u32>(indexes_a_number)).await;
    assert_mentions(&error, &["one `[ ]` too many", &place]);
}

/// A browser gives no device limits below the defaults.
#[cfg(not(target_family = "wasm"))]
#[gpu_test]
async fn sizes_from_a_snippet_need_a_binding_for_the_items_and_not_for_their_capacity() {
    use std::assert_matches;

    use wgpu_ragged::{GpuVec, wgpu};

    let lengths = |rec: &mut Recorder, items: &GpuVec<u32>| {
        rec.each(items).scratch::<u32>("a", wgsl!("x")).map::<u32>(wgsl!("a_len()"))
    };
    let with_binding =
        |bytes| gpu_with_limits(wgpu::Limits { max_storage_buffer_binding_size: bytes, ..Default::default() });
    let gpu = with_binding(1 << 19).await;
    let items = gpu.upload(&vec![5; 140_000]).unwrap();
    assert_matches!(failure(&gpu, |rec| lengths(rec, &items)).await, Error::PastBinding { .. });
    gpu.write(&items, &[5, 6]).unwrap();
    assert_eq!(compute(&gpu, |rec| lengths(rec, &items)).await, [5, 6]);

    let gpu = with_binding(1 << 16).await;
    let items = gpu.upload(&[5]).unwrap();
    assert_mentions(&failure(&gpu, |rec| lengths(rec, &items)).await, &["max_storage_buffer_binding_size"]);
}
