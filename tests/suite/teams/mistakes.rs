//! Mistakes in a team's code, which are found before anything is compiled.

use wgpu_ragged::{Error, Gpu, Monoid, Result, Snippet, wgsl};

use crate::support::*;

const HELPERS: Snippet = wgsl!(
    "var<private> mine: u32;
    fn wait() { team_barrier(); }
    fn wait_if(flag: bool) { if flag { team_barrier(); } }
    fn assign(p: ptr<function, u32>, v: u32) { *p = v; }
    fn sign_of(v: u32) -> u32 { if v > 0u { return 1u; } return 0u; }"
);

fn check(gpu: &Gpu, body: &str) -> Result<()> {
    let (input, output) = (gpu.zeros::<u32>(1)?, gpu.zeros::<u32>(1)?);
    let plans = gpu.plan(|rec| {
        let teams = rec.teams(1).shared::<u32>("u", 9).shared_2d::<f32>("m", 2, 2).uniform("n", 3u32);
        teams
            .input("a", &input)
            .output("b", &output)
            .helpers(HELPERS)
            .for_each(Snippet::new("mine", format!("\n{body}")))
    });
    plans.map(drop)
}

#[gpu_test]
async fn a_call_that_some_lanes_miss_is_refused_at_its_line() {
    let gpu = gpu().await;
    for (body, culprit) in [
        ("if lane() == 0u { team_barrier(); }", "team_barrier"),
        ("if lane() < 9u { } else { workgroupBarrier(); }", "workgroupBarrier"),
        ("let odd = lane() % 2u == 1u; if odd { u[0] = team_sum(1u); }", "team_sum"),
        ("if lane() > n { return; } team_for (j in 0..n) { }", "team_for"),
        ("team_for (j in 0..n) { team_single { } }", "team_single"),
        ("for (var j = lane(); j < n; j++) { if j == 1u { return; } } team_barrier();", "team_barrier"),
        ("team_single { u[0] = team_broadcast(1u); }", "team_broadcast"),
        ("for (var j = lane(); j < n; j += lanes()) { wait(); }", "wait"),
        ("loop { team_barrier(); if lane() == 0u { break; } }", "team_barrier"),
        ("loop { team_barrier(); continuing { break if u[0] == 0u; } }", "team_barrier"),
        ("for (var k = 0u; k < n; k++) { if lane() == k { continue; } team_barrier(); }", "team_barrier"),
        ("var k = 0u; team_single { k = 1u; } if k == 1u { team_barrier(); }", "team_barrier"),
        ("var k = vec2(lane()); k.x = 0u; if k.y == 1u { team_barrier(); }", "team_barrier"),
        ("var k = 0u; var l = 0u; while l < n { team_barrier(); l = k; k = lane(); }", "team_barrier"),
        ("var k = 0u; assign(&k, lane()); if k == 0u { team_barrier(); }", "team_barrier"),
        ("if sign_of(lane()) == 0u { team_barrier(); }", "team_barrier"),
        ("switch team_inclusive_sum(1u) { case 1u: { team_barrier(); } default: { } }", "team_barrier"),
        ("let both = lane() > 0u && team_any(true);", "team_any"),
        ("var end = 0u; team_single { end = 9u; } team_for (j in 0..end) { }", "team_for"),
        ("team_for (r in 0..n, c in lane()..n) { }", "team_for"),
        ("u[0] = team_broadcast(1u, lane() + 1u);", "team_broadcast"),
        ("if b[0] + mine > 0u { team_barrier(); }", "team_barrier"),
        ("if a[lane()] > 0u { team_barrier(); }", "team_barrier"),
    ] {
        let error = check(&gpu, body).expect_err(body);
        assert_mentions(&error, &["not every lane", "mine:2:"]);
        assert!(underlined(&error).contains(culprit), "{body}\n{error}");
    }
    let error = check(&gpu, "wait_if(n > 0u); wait_if(lane() > 0u);").unwrap_err();
    assert_mentions(&error, &["not every lane", "mistakes.rs:", "if flag"]);
}

#[gpu_test]
async fn calls_that_all_lanes_reach_are_accepted() {
    let gpu = gpu().await;
    for body in [
        "if x + i + n + a[i] + a_len() + b_len() + u_len() + lanes() > 0u { team_barrier(); }",
        "if lane() == 0u { u[0] = 1u; } team_barrier();",
        "for (var j = lane(); j < n; j += lanes()) { if j == 5u { break; } } team_barrier();",
        "var k = lane(); k = team_max(k); while k > 0u { wait(); k--; }",
        "var k = lane(); assign(&k, n); wait_if(sign_of(k) > 0u);",
        "switch lane() { case 0u: { break; } default: { } } team_barrier();",
        "if team_argmin(u[lane()], lane()) == 0u { return; } team_barrier();",
        "team_barrier(); if lane() > 0u { return; } u[0] = 1u;",
    ] {
        assert_eq!(check(&gpu, body), Ok(()), "{body}");
    }
}

#[gpu_test]
async fn other_mistakes_point_at_the_users_words() {
    let gpu = gpu().await;
    for (body, culprit, message) in [
        ("team_for (j in n) { }", "team_for", "j in 0..n"),
        ("team_for j in 0..n { }", "team_for", "j in 0..n"),
        ("team_for (j in 0..n) u[j] = 1u;", "team_for", "j in 0..n"),
        ("team_for (j in 0..2.5) { }", "2.5", "u32"),
        ("team_for (j in 0..n) { if j > 1u { break; } }", "break", "left early"),
        ("team_for (j in 0..n) { u[j] = missing; }", "missing", "unknown identifier"),
        ("team_for (i in 0..4, j in 0..i) { }", "i", "its first index"),
        ("team_sum(1u);", "1u", "expected"),
        ("team_single u[0] = 1u;", "team_single", "block"),
        ("m[0] = 1.0;", "m", "m[row][column]"),
        ("let u = vec2(1u); b[0] = u[0];", "u", "nothing else can have its name"),
        ("u[1.5f] = 1u;", "1.5f", "an index must be"),
        ("u[0] = m[0][1] * u[1];", "m[0][1] * u[1]", "`f32` and `u32`"),
        ("u[0] = team_sum(1u, 2u);", "team_sum", "one value"),
        ("u[0] = u32(team_sum(true));", "team_sum", "not a `bool`"),
        ("u[0] = u32(team_any(1u));", "team_any", "`bool`"),
        ("u[0] = team_argmin(true, 1u);", "team_argmin", "number to compare"),
        ("let flag = team_argmin(1u, vec2(true));", "team_argmin", "without a `bool`"),
        ("let big = team_broadcast(array<u32, 999>());", "team_broadcast", "at most 1024 bytes"),
        ("u[0] = workgroupUniformLoad(&u[1]);", "workgroupUniformLoad", "team_broadcast"),
    ] {
        let error = check(&gpu, body).expect_err(body);
        assert_mentions(&error, &[message, "mine:2:"]);
        assert!(underlined(&error).contains(culprit), "{body}\n{error}");
    }
}

#[gpu_test]
async fn names_of_arrays_and_operators_stay_names() {
    let gpu = gpu().await;
    for name in ["", "a b", "u: array<u32, 1>; var<workgroup> v", "x", "lane", "team_sum", "wr_u", "shared"] {
        let error = failure(&gpu, |rec| rec.teams(1).shared::<u32>(name, 1).for_each(wgsl!(""))).await;
        assert!(matches!(error, Error::Name { .. }), "{name}: {error}");
    }
    for name in ["sum", "for", "a()"] {
        let error = failure(&gpu, |rec| rec.teams(1).operator(name, Monoid::<u32>::sum()).for_each(wgsl!(""))).await;
        assert!(matches!(error, Error::Name { .. }), "{name}: {error}");
    }
    // These are the library's too, behind its prefix.
    for gpu in super::placements(&gpu) {
        let found = compute(&gpu, |rec| {
            let teams =
                rec.teams(1).shared::<u32>("scratch", 2).shared_2d::<u32>("team", 2, 2).uniform("uniforms", 4u32);
            let helpers = wgsl!("struct Candidate { scratch: vec2<u32> }");
            let body = wgsl!(
                "team_for (row in 0..2, column in 0..2) { team[row][column] = uniforms; scratch[1] = 1u; }
                let lane = lane();
                team_argmin(lane, Candidate(vec2(team[1][1]))).scratch[scratch[1]]"
            );
            teams.helpers(helpers).map::<u32>(body)
        });
        assert_eq!(found.await, [4]);
    }
}

#[gpu_test]
async fn a_jump_out_of_a_shared_block_is_marked_and_a_member_is_no_index() {
    let gpu = gpu().await;
    for (body, jump) in [
        (wgsl!("team_for (j in 0..9) { for (;;) { return; } }"), "return"),
        (wgsl!("loop { team_single { break; } }"), "break"),
        (wgsl!("for (var k = 0; k < 2; k++) { team_single { switch k { default: { continue; } } } }"), "continue"),
    ] {
        assert_eq!(underlined(&failure(&gpu, |rec| rec.teams(1).for_each(body)).await), jump);
    }
    let body =
        wgsl!("let size = vec2(2u, 3u); var n = 0u; team_for (x in 0..size.y, y in 0..size.x) { n++; } team_sum(n)");
    assert_eq!(compute(&gpu, |rec| rec.teams(1).map::<u32>(body)).await, [6]);
}
