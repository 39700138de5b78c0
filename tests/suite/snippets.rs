//! The user's WGSL: what it can see, and how its mistakes are shown.

use std::assert_matches;

use wgpu_ragged::{Error, Gpu, Monoid, Snippet, include_wgsl, wgsl};

use crate::support::*;

async fn filter_failure(gpu: &Gpu, predicate: Snippet) -> Error {
    failure(gpu, |rec| rec.range(9).filter(predicate)).await
}

#[gpu_test]
async fn a_value_is_an_expression_a_tail_or_a_return() {
    let gpu = gpu().await;
    for body in [
        wgsl!("x * 2u // twice"),
        wgsl!("let y = x; /* ; } */ y + y"),
        wgsl!("if x == 0u { return 0u; } x << 1u"),
        wgsl!("return x + i;"),
        wgsl!("return x + i"),
        wgsl!("if x > 9u { return 0u; } else { return 2u * x; }\r\n"),
    ] {
        assert_eq!(compute(&gpu, |rec| rec.range(3).map::<u32>(body)).await, [0, 2, 4]);
    }
}

#[gpu_test]
async fn an_unknown_name_comes_with_those_that_the_call_provides() {
    let gpu = gpu().await;
    let words = gpu.upload_rows(&[[7u32]]).unwrap();
    let error = failure(&gpu, |rec| {
        rec.range(1).input("words", &words).uniform("most", 3u32).filter(wgsl!("word_len(i) < most"))
    })
    .await;
    assert_mentions(&error, &["`word_len`", "provides `most`, `words`, `words_len`, `words_rows`, `words_start`\n"]);
}

#[gpu_test]
async fn users_may_take_the_names_that_the_library_uses_inside() {
    let gpu = gpu().await;
    let (params, output) = (gpu.upload(&[10u32, 20]).unwrap(), gpu.zeros::<u32>(5_000).unwrap());
    let helpers = wgsl!(
        "struct Header { len: u32 }
        const LANES = 1u;
        fn combine(n: u32) -> Header { return Header(n + params[LANES] + step); }
        fn store(n: u32) { emit(combine(n).len); }"
    );
    let body = wgsl!("let cursor = x; output[i] = 7u; if cursor % 2500u == 0u { store(cursor + params_len()); }");
    let each = |rec: &mut wgpu_ragged::Recorder| {
        rec.range(5_000)
            .input("params", &params)
            .output("output", &output)
            .uniform("step", 100u32)
            .helpers(helpers)
            .emit::<u32>(body)
    };
    assert_eq!(compute(&gpu, each).await, [122, 2622]);
    assert_eq!(read(&gpu, &output).await, [7; 5_000]);
}

#[gpu_test]
async fn everyday_names_work_in_every_variant() {
    let gpu = gpu().await;
    let (index, value) = (gpu.upload(&[2u32, 0]).unwrap(), gpu.zeros::<u32>(2).unwrap());
    for force in forces(&gpu) {
        let kept = compute(&gpu.forcing(force), |rec| {
            let items = rec.range(2).input("index", &index).output("value", &value).uniform("distance", 1u32);
            let items = items.helpers(wgsl!("fn vertex(k: u32) -> u32 { return index_at(k); }"));
            items.filter(wgsl!("value_set(i, vertex(x)); vertex(x) < distance"))
        })
        .await;
        assert_eq!((kept, read(&gpu, &value).await), (vec![1], vec![2, 0]));
    }
}

#[gpu_test]
async fn uniforms_cannot_be_changed() {
    let gpu = gpu().await;
    for body in [wgsl!("dt *= 0.5; dt.x"), wgsl!("dt.y = 1.0; dt.x"), wgsl!("halve(&dt); dt.x")] {
        let helpers = wgsl!("fn halve(v: ptr<function, vec2<f32>>) { *v *= 0.5; }");
        let error =
            failure(&gpu, |rec| rec.range(9).uniform("dt", [1.0f32; 2]).helpers(helpers).map::<f32>(body)).await;
        assert_mentions(&error, &["`dt` cannot be changed", "^"]);
    }
}

#[gpu_test]
async fn a_mistake_is_shown_at_the_users_line() {
    let gpu = gpu().await;
    let (line, predicate) = (line!(), wgsl!("let y = x;\n\nlet z = y;\nz > limit"));
    let error = filter_failure(&gpu, predicate).await;
    assert_eq!(underlined(&error), "limit");
    assert_mentions(&error, &[&format!("snippets.rs:{}:", line + 3), "fn keeps(x: u32, i: u32) -> bool"]);
    assert!(!error.to_string().contains("wr_"), "{error}");

    let error = failure(&gpu, |rec| rec.range(1).helpers(include_wgsl!("broken.wgsl")).filter(IS_ODD)).await;
    assert_eq!(underlined(&error), "missing");
    assert_mentions(&error, &["broken.wgsl:2:16"]);
}

#[cfg(target_os = "linux")]
#[gpu_test]
async fn a_literal_below_its_macro_is_found_in_the_rust_file() {
    let first_line = line!();
    let predicate = wgsl!(
        "let y = x;
        y > limit"
    );
    assert_mentions(&filter_failure(&gpu().await, predicate).await, &[&format!("snippets.rs:{}:13", first_line + 3)]);
}

#[gpu_test]
async fn each_kind_of_mistake_gets_its_caret() {
    let gpu = gpu().await;
    for (text, culprit) in [
        ("x + 1u", "x + 1u"),
        ("let größe = 1.5f; x * größe > 0u", "x * größe"),
        ("let y: f32 = x; true", "y"),
        ("sqrt(x) > 0.0", "sqrt"),
        ("x.w > 0u", "w"),
        ("let filter = 1; true", "filter"),
        ("true; } fn escape() -> bool { true", "}"),
        ("(x > 0u", "("),
        ("discard; true", "discard"),
        ("true /* open", "/*"),
        ("workgroupBarrier(); true", "workgroupBarrier"),
        ("wr_item_count > 0u", "wr_item_count"),
    ] {
        let error = filter_failure(&gpu, Snippet::new("mine", text)).await;
        assert!(underlined(&error).contains(culprit), "{text}:\n{error}");
        assert_mentions(&error, &["mine:1:"]);
    }
    for (text, message) in [
        ("x + 1u", "expected `bool`, found `u32`"),
        ("x > 0u;", "this must give a `bool`"),
        ("x * 1.5f > 0u", "`u32` and `f32`"),
        ("if x { return true; } false", "expected `bool`, found `u32`"),
    ] {
        assert_mentions(&filter_failure(&gpu, Snippet::new("mine", text)).await, &[message]);
    }
    for text in ["x >", "let y = x;", "x > 0u;", "$x > 0u", "\0"] {
        assert_mentions(&filter_failure(&gpu, Snippet::new("mine", text)).await, &["mine:1:"]);
    }
    assert_mentions(&filter_failure(&gpu, Snippet::new("mine", "")).await, &["mine:1:"]);
}

#[gpu_test]
async fn the_report_names_the_snippet_at_fault() {
    let gpu = gpu().await;
    let named = Snippet::new;
    let error =
        failure(&gpu, |rec| rec.range(9).scan(Monoid::new(named("zero", "0u"), named("operator", "a + c")))).await;
    assert_mentions(&error, &["operator:1:5"]);
    let error =
        failure(&gpu, |rec| rec.range(9).mapped::<f32>(named("first", "x")).filter(named("second", "true"))).await;
    assert_mentions(&error, &["first:1:"]);
    let error = failure(&gpu, |rec| rec.range(9).emit::<f32>(named("body", "let y = x;\nemit(y);"))).await;
    assert_mentions(&error, &["body:2:"]);
    let error =
        failure(&gpu, |rec| rec.range(9).helpers(named("helpers", "var<workgroup> t: u32;")).filter(IS_ODD)).await;
    assert_eq!(underlined(&error), "workgroup");
    let error = failure(&gpu, |rec| rec.range(9).helpers(named("helpers", "const A = 1")).map::<u32>(wgsl!("A"))).await;
    assert_mentions(&error, &["helpers:1:"]);
}

#[gpu_test]
async fn names_stay_names() {
    let gpu = gpu().await;
    for name in ["", "2x", "a b", "n: u32; fn f() {} var m", "$x", "__n", "shared", "wr_params", "x", "i", "min", "u32"]
    {
        let error = failure(&gpu, |rec| rec.range(1).uniform(name, 1u32).filter(IS_ODD)).await;
        assert!(matches!(&error, Error::Name { name: refused, .. } if refused == name), "{name}: {error}");
    }
    let values = gpu.upload(&[1u32]).unwrap();
    for error in [
        failure(&gpu, |rec| rec.range(1).uniform("n", 1u32).input("n", &values).filter(IS_ODD)).await,
        failure(&gpu, |rec| rec.range(1).input("n", &values).helpers(wgsl!("const n_len = 1;")).filter(IS_ODD)).await,
        failure(&gpu, |rec| rec.range(1).helpers(wgsl!("fn select() {}")).filter(IS_ODD)).await,
        failure(&gpu, |rec| rec.range(1).uniform("emit", 1u32).emit::<u32>(wgsl!(""))).await,
        failure(&gpu, |rec| rec.range(1).uniform("a", 1u32).scan(affine())).await,
        failure(&gpu, |rec| rec.range(1).helpers(wgsl!("const i = 9u;")).map::<u32>(wgsl!("i"))).await,
        failure(&gpu, |rec| {
            rec.range(1).expand()?.helpers(wgsl!("const rank = 9u;")).emit::<u32>(wgsl!("emit(rank);"))
        })
        .await,
    ] {
        assert_matches!(error, Error::Name { .. });
    }
    let helpers = wgsl!("const x = 4u; fn pair() -> vec2<u32> { return vec2(x); }");
    assert_eq!(compute(&gpu, |rec| rec.range(2).helpers(helpers).map::<u32>(wgsl!("pair().x + i"))).await, [4, 5]);
    let own = wgsl!("var x = 2u; x");
    assert_eq!(compute(&gpu, |rec| rec.range(1).helpers(wgsl!("const x = 4u;")).map::<u32>(own)).await, [2]);
}

#[gpu_test]
async fn code_that_may_run_twice_cannot_update_an_output() {
    let gpu = gpu().await;
    let tally = gpu.zeros::<u32>(1).unwrap();
    for error in [
        failure(&gpu, |rec| rec.range(9).atomic("tally", &tally).emit::<u32>(wgsl!("atomicAdd(&tally[0], 1u);"))).await,
        failure(&gpu, |rec| rec.range(9).output("tally", &tally).filter(wgsl!("tally[0] += 1u; true"))).await,
    ] {
        assert_eq!(underlined(&error), "tally");
        assert_mentions(&error, &["twice"]);
    }
}

#[gpu_test]
async fn a_pointer_to_a_part_works_or_is_refused_at_the_call() {
    let gpu = gpu().await;
    let helpers = wgsl!(
        "fn step_up(p: ptr<function, u32>) { *p += 1u; } fn unused() { var v = vec2(1u); var a = array(v.x); step_up(&a[0]); }"
    );
    let map = async |body| gpu.run_async(|rec| rec.range(1).helpers(helpers.clone()).map::<u32>(body)).await;
    assert_eq!(read(&gpu, &map(wgsl!("var n = 4u; step_up(&n); n")).await.unwrap()).await, [5]);
    match map(wgsl!("var pair = array(4u, x); step_up(&pair[x]); pair[0]")).await {
        Ok(result) => assert_eq!(read(&gpu, &result).await, [5]),
        Err(error) => assert_mentions(&error, &["step_up(&pair[x])", "on Vulkan"]),
    }
}

#[gpu_test]
async fn parts_of_elements_are_assigned_or_refused_but_never_misread() {
    let gpu = gpu().await;
    let points = gpu.upload_rows(&[vec![[1u32, 2, 3]]]).unwrap();
    let visit = async |body| gpu.run_async(|rec| rec.range(1).output("r", &points).for_each(body)).await;
    visit(wgsl!("((r[0][0])) += vec3(10u); (r[0][0]).y = 7u; (r[0][0].z)++;")).await.unwrap();
    assert_eq!(read(&gpu, points.values()).await, [[11, 7, 14]]);
    assert_eq!(underlined(&visit(wgsl!("r[0][0].yz.y = 7u;")).await.unwrap_err()), "yz");
    assert_mentions(&visit(wgsl!("for (; x > 1u; r[0][0].y++) {}")).await.unwrap_err(), &["head of a `for`"]);
}
