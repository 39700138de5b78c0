//! Code that goes on after a request to an arena has failed.

use wgpu_ragged::{Monoid, Snippet, wgsl};

use crate::rows::both_steps;
use crate::support::*;

#[gpu_test]
async fn a_loop_that_waits_for_its_own_write_ends_when_the_arena_is_full() {
    let gpu = gpu().await;
    let probe = "let table = heap_alloc(4u); heap[table + 3u] = 7u; while heap[table + slot] != 7u { slot = (slot + 1u) % 4u; }";
    let body = |text: String| Snippet::new("probe", format!("var slot = 0u; {text} slot"));
    let heap = gpu.arena::<u32>(0).unwrap();
    let by_threads = compute(&gpu, |rec| rec.range(3).arena("heap", &heap).map::<u32>(body(probe.into()))).await;
    let (heap, in_teams) = (gpu.arena::<u32>(0).unwrap(), body(format!("team_single {{ {probe} }}")));
    let by_teams = compute(&gpu, |rec| rec.teams(3).arena("heap", &heap).map::<u32>(in_teams)).await;
    assert_eq!([by_threads, by_teams], [[3; 3]; 2]);
}

#[gpu_test]
async fn a_teams_loops_end_when_the_arena_is_full_wherever_they_stand() {
    let gpu = gpu().await;
    let helpers = wgsl!(
        "fn find(table: u32) -> u32 { var slot = 0u; loop { if heap[table + slot] == 2u { return slot; } slot = (slot + 1u) % 4u; } return 0u; }
        fn steps(step: u32) -> u32 { var sum = 0u; var count = 0u; while sum < 6u { sum += step; count++; } return count; }"
    );
    let waits = Monoid::<u32>::new(wgsl!("0u"), wgsl!("while max(a, b) == 1u {} max(a, b)"));
    let start =
        "var own = 0u; team_single { own = heap_alloc(4u); heap[own + 3u] = 2u; } let table = team_broadcast(own);";
    for ending in [
        "find(table)",
        "var slot = 0u; team_single { slot = find(table); } slot",
        "team_single { own = steps(heap[table + 3u]); } var ones = 0u; team_for (j in 0..steps(team_broadcast(heap[table + 3u]))) { ones++; } team_sum(ones)",
        "var ones = 0u; team_for (j in 0..(team_broadcast(heap[table + 3u]) - 1u) / 2u + 3u) { ones++; } team_sum(ones)",
        "team_found(heap[table + 3u] + 1u)",
        // Lanes must leave these together, as they hold a barrier or lead to one.
        "let n = 3u * (team_broadcast(heap[table + 3u]) - 1u); var sum = 0u; for (var k = 0u; k < n; k++) { sum += team_max(1u); } sum",
        "var slot = 0u; while team_max(heap[table + slot]) != 2u { slot = (slot + 1u) % 4u; } slot",
        "var slot = 0u; while !team_any(heap[table + 3u] > 0u) || slot == 0u { while team_max(heap[table + slot]) != 2u { slot = (slot + 1u) % 4u; } } slot",
        "var ones = 0u; team_for (j in 0..steps(team_broadcast(heap[table + 3u]))) { ones++; } team_sum(ones)",
    ] {
        let (heap, body) = (gpu.arena::<u32>(0).unwrap(), Snippet::new("probe", format!("{start} {ending}")));
        let found = compute(&gpu, |rec| {
            rec.teams(3)
                .lanes(8)
                .arena("heap", &heap)
                .operator("found", waits.clone())
                .helpers(helpers.clone())
                .map::<u32>(body)
        })
        .await;
        assert_eq!(found, [3; 3], "{ending}");
    }
}

#[gpu_test]
async fn what_a_full_arena_reads_as_neither_hangs_a_call_nor_inflates_the_arena() {
    let gpu = gpu().await;
    let search = wgsl!(
        "let seen = heap_alloc(8u);
        for (var k = 0u; k < 8u; k++) { heap[seen + k] = u32(k == 0u); }
        var tail = 1u;
        for (var head = 0u; head < tail; head++) {
            let next = seen + (head + 1u) % 8u;
            if heap[next] == 0u { heap[next] = 1u; tail++; }
        }
        tail"
    );
    let list = wgsl!(
        "var node = heap_append(8u);
        var links = 1u;
        while heap[node] != 1u { node = heap_append(heap[node] - 1u); links++; }
        links"
    );
    let size_read_back = wgsl!("let size = heap_append(8u); heap_alloc(heap[size] - 1u); heap[size]");
    for body in [search, list, size_read_back] {
        let heap = gpu.arena::<u32>(0).unwrap();
        assert_eq!(compute(&gpu, |rec| rec.range(1000).arena("heap", &heap).map::<u32>(body)).await, [8; 1000]);
        assert!(read(&gpu, &heap).await.len() == 8000 && heap.capacity() < 1_200_000, "{heap:?}");
    }
}

#[gpu_test]
async fn a_loop_that_cannot_look_at_the_arena_has_a_limit() {
    let gpu = gpu().await;
    let heap = gpu.arena::<u32>(9).unwrap();
    let helper = wgsl!("fn millions(n: u32) -> u32 { var k = 0u; while k != n { k++; } return k >> 20u; }");
    let body = wgsl!(
        "team_single { heap_append(millions(2u)); } team_for (j in 0..millions(x + 2000000u)) { heap_append(j); }"
    );
    let error = failure(&gpu, |rec| rec.teams(1).lanes(8).arena("heap", &heap).helpers(helper).for_each(body)).await;
    assert_mentions(&error, &[if gpu.capabilities().caps_loops { "65,535 turns" } else { "2^20 turns" }]);
}

#[gpu_test]
async fn a_helper_can_steer_a_team_and_serve_its_operator() {
    for (gpu, step) in both_steps(&gpu().await) {
        let heap = gpu.arena::<u32>(9).unwrap();
        let add = wgsl!(
            "fn add(a: u32, b: u32) -> u32 { var v = vec2(a, b); while v.y != 0u { v = vec2(v.x ^ v.y, (v.x & v.y) << 1u); } return v.x; }"
        );
        let sum = compute(&gpu, |rec| {
            let team = rec.teams(1).lanes(64).arena("heap", &heap).helpers(add);
            let team = team.operator("plus", Monoid::<u32>::new(wgsl!("0u"), wgsl!("add(a, b)")));
            team.map::<u32>(wgsl!("var sum = 0u; if add(x, 1u) > 0u { sum = team_plus(lane()); } sum"))
        });
        assert_eq!(sum.await, [2016], "{step:?}");
    }
}

#[gpu_test]
async fn an_arena_that_is_full_only_because_another_is_does_not_grow() {
    let gpu = gpu().await;
    let (sizes, heap) = (gpu.arena::<u32>(0).unwrap(), gpu.arena::<u32>(700).unwrap());
    let body = wgsl!("let n = sizes_append(8u); heap_alloc(sizes[n] - 1u); sizes[n]");
    let found = compute(&gpu, |rec| rec.range(100).arena("sizes", &sizes).arena("heap", &heap).map::<u32>(body)).await;
    assert_eq!((found, heap.capacity()), (vec![8; 100], 700));
}
