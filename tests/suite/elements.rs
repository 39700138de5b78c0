//! Element types, and their layouts.

use std::assert_matches;
use std::fmt::Debug;

use bytemuck::{Pod, Zeroable};
use wgpu::Features;
use wgpu_ragged::plan::Force;
use wgpu_ragged::{Element, Error, Gpu, Monoid, Number, Ragged, element, f16, wgsl};

use crate::support::*;

#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
struct Particle {
    position: [f32; 3],
    id: u32,
    velocity: [f32; 3],
    _padding: u32,
}
element!(Particle { position, id, velocity, _padding });

#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
struct Span {
    first: i32,
    last: i32,
    count: u32,
}
element!(Span { first, last, count });

#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
struct Nested {
    span: Span,
    table: [u32; 5],
}
element!(Nested { span, table });

fn particle(id: u32) -> Particle {
    Particle { position: [id as f32, 1.0, -2.0], id, velocity: [0.5, id as f32, 3.0], _padding: 0 }
}

/// Scans `items` in each of `forces`. Filter and emit scan only counts, so they run once.
async fn check_element<T: Element + PartialEq + Debug>(
    gpu: &Gpu,
    forces: &[Force],
    items: &[T],
    monoid: Monoid<T>,
    combine: fn(T, T) -> T,
) {
    let input = gpu.upload(items).unwrap();
    assert_same(&read(gpu, &input).await, items, "upload");
    let every_third: Vec<T> = items.iter().copied().step_by(3).collect();
    let doubled: Vec<T> = every_third.iter().flat_map(|&x| [x, x]).collect();
    let name = std::any::type_name::<T>();
    for &force in forces {
        let gpu = gpu.forcing(force);
        assert_same(
            &compute(&gpu, |rec| rec.scan(&input, monoid.clone())).await,
            &scanned(items, combine),
            (name, force),
        );
    }
    assert_same(&compute(gpu, |rec| rec.filter(&input, wgsl!("i % 3u == 0u"))).await, &every_third, name);
    let emitted = compute(gpu, |rec| rec.each(&input).emit(wgsl!("if i % 3u == 0u { emit(x); emit(x); }")));
    assert_same(&emitted.await, &doubled, name);

    // Through scratch in each memory, into an arena, and out as rows.
    let (few, heap) = (gpu.upload(&items[..300]).unwrap(), gpu.arena::<T>(300).unwrap());
    let packed = compute(gpu, |rec| {
        let each = rec.each(&few).scratch::<T>("own", wgsl!("1u + i * i / 100u")).arena("heap", &heap);
        let ranges = each.map(wgsl!("own[own_len() - 1u] = x; vec2(heap_append(own[own_len() - 1u]), 1u)"))?;
        Ok(rec.to_offsets(&Ragged::from_ranges(&ranges, &heap))?.values().clone())
    });
    assert_same(&packed.await, &items[..300], name);
}

fn items<T>(item: impl Fn(u32) -> T) -> Vec<T> {
    words(9_001).into_iter().map(item).collect()
}

#[gpu_test]
async fn vectors_and_unpadded_vec3() {
    let gpu = gpu().await;
    let triples = items(|word| [(word % 9) as f32, (word % 5) as f32 - 2.0, 1.0]);
    check_element(&gpu, &forces(&gpu), &triples, Monoid::sum(), |a, b| [0, 1, 2].map(|c| a[c] + b[c])).await;
    check_element(&gpu, &[Force::default()], &triples, Monoid::max(), |a, b| [0, 1, 2].map(|c| a[c].max(b[c]))).await;
    let pairs = items(|word| [word as i32, -((word / 2) as i32)]);
    check_element(&gpu, &[Force::default()], &pairs, Monoid::min(), |a, b| [0, 1].map(|c| a[c].min(b[c]))).await;
    let fours = items(|word| [word, 1, 2, word / 9]);
    check_element(&gpu, &[Force::default()], &fours, Monoid::sum(), |a, b| {
        [0, 1, 2, 3].map(|c| a[c].wrapping_add(b[c]))
    })
    .await;
}

#[gpu_test]
async fn vec3_as_named_input_output_and_uniform() {
    let gpu = gpu().await;
    let (points, moved) =
        (gpu.upload(&[[1.0f32, 2.0, 3.0], [4.0, 5.0, 6.0]]).unwrap(), gpu.zeros::<[f32; 3]>(3).unwrap());
    let body = wgsl!("moved_set(i, points_at(i).zyx * scale + shift);");
    run(&gpu, |rec| {
        rec.range(4)
            .input("points", &points)
            .output("moved", &moved)
            .uniform("scale", 2.0f32)
            .uniform("shift", [0.5f32, 0.0, 1.0])
            .for_each(body)
    })
    .await;
    assert_eq!(read(&gpu, &moved).await, [[6.5, 4.0, 3.0], [12.5, 10.0, 9.0], [0.5, 0.0, 1.0]]);
}

#[gpu_test]
async fn structs_scan_in_order() {
    let gpu = gpu().await;
    let join = wgsl!(
        "if a.count == 0u { return b; }
        if b.count == 0u { return a; }
        Span(a.first, b.last, a.count + b.count)"
    );
    let spans = items(|word| Span { first: word as i32, last: !word as i32, count: 1 });
    let combine = |a: Span, b: Span| Span { first: a.first, last: b.last, count: a.count + b.count };
    check_element(&gpu, &forces(&gpu), &spans, Monoid::new(wgsl!("Span()"), join), combine).await;
}

#[gpu_test]
async fn padded_nested_and_large_elements() {
    let gpu = gpu().await;
    let last = Monoid::new(wgsl!("Particle()"), wgsl!("if b.id == 0u { return a; } b"));
    let particles = items(|word| particle(word % 1000 + 1));
    // Padding may be copied or not, so it is zero in both.
    check_element(&gpu, &each_part_once(&gpu), &particles, last, |_, b| b).await;

    let nested =
        items(|word| Nested { span: Span { first: 1, last: -1, count: word | 1 }, table: [word, 1, 2, 3, !word] });
    let first = Monoid::new(wgsl!("Nested()"), wgsl!("if a.span.count == 0u { return b; } a"));
    check_element(&gpu, &[Force::default()], &nested, first, |a, _| a).await;

    let rows = items(|word| std::array::from_fn::<u32, 18, _>(|k| word.wrapping_mul(k as u32)));
    let xor =
        Monoid::new(wgsl!("array<u32, 18>()"), wgsl!("var c = a; for (var k = 0; k < 18; k++) { c[k] ^= b[k]; } c"));
    check_element(&gpu, &[Force::default()], &rows[..4_500], xor, |a, b| std::array::from_fn(|k| a[k] ^ b[k])).await;
}

#[gpu_test]
async fn struct_fields_mean_the_same_on_both_sides() {
    let gpu = gpu().await;
    let input = gpu.upload(&[particle(1), particle(2)]).unwrap();
    let body = wgsl!("Particle(x.position + x.velocity, x.id * wind.id, wind.velocity)");
    let moved = compute(&gpu, |rec| rec.each(&input).uniform("wind", particle(10)).map::<Particle>(body)).await;
    assert_eq!((moved[1].position, moved[1].id, moved[1].velocity), ([2.5, 3.0, 1.0], 20, [0.5, 10.0, 3.0]));
}

/// Checks a type where the device has `feature`, and its error where not.
async fn check_optional<T: Number + PartialOrd + Debug>(feature: Features, items: &[T], add: fn(T, T) -> T)
where
    wgpu_ragged::Indexed<T>: Element,
{
    let gpu = gpu().await;
    if !gpu.device().features().contains(feature) {
        return assert_matches!(gpu.upload(items), Err(Error::MissingFeature { .. }));
    }
    check_element(&gpu, &each_part_once(&gpu), items, Monoid::sum(), add).await;
    let input = gpu.upload(items).unwrap();
    let largest = scanned(items, |a, b| if b > a { b } else { a });
    assert_same(&compute(&gpu, |rec| rec.scan(&input, Monoid::max())).await, &largest, feature);
    let smallest = compute(&gpu, |rec| rec.each(&input).argmin()).await[0];
    let first_smallest =
        (0..items.len()).reduce(|best, index| if items[index] < items[best] { index } else { best }).unwrap();
    assert_eq!((smallest.value, smallest.index as usize), (items[first_smallest], first_smallest));
}

#[gpu_test]
async fn sixty_four_bit_integers() {
    check_optional(Features::SHADER_INT64, &items(|word| u64::from(word) << 25 | 5), u64::wrapping_add).await;
    check_optional(Features::SHADER_INT64, &items(|word| i64::from(word as i32) << 9), i64::wrapping_add).await;
}

#[gpu_test]
async fn doubles() {
    check_optional(Features::SHADER_F64, &items(|word| f64::from(word as i32) + 0.25), |a, b| a + b).await;
}

#[gpu_test]
async fn halves() {
    // Small whole sums, which are exact in any order.
    check_optional(Features::SHADER_F16, &items(|word| f16::from_f32((word % 3) as f32 - 1.0)), |a, b| a + b).await;
}

#[gpu_test]
async fn types_that_the_device_lacks_name_their_feature() {
    let gpu = Gpu::open(|device| device.required_features = Features::empty()).await.unwrap();
    assert_mentions(&gpu.upload(&[1.0f64]).unwrap_err(), &["`f64`", "SHADER_F64"]);
    assert_mentions(&gpu.zeros::<[i64; 2]>(1).unwrap_err(), &["`i64`", "SHADER_INT64"]);
    assert_mentions(&failure(&gpu, |rec| rec.range(1).map::<f16>(wgsl!("1.0"))).await, &["`f16`", "SHADER_F16"]);
    assert_mentions(
        &failure(&gpu, |rec| rec.range(1).uniform("n", 1u64).filter(wgsl!("true"))).await,
        &["SHADER_INT64"],
    );
}

#[gpu_test]
async fn uniforms_of_mixed_sizes_and_spare_padding() {
    #[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
    #[repr(C)]
    struct Roomy {
        first: u32,
        _gap: [u32; 2],
        last: u32,
    }
    element!(Roomy { first, _gap, last });

    let gpu = gpu().await;
    let mixed = compute(&gpu, |rec| {
        let items = rec
            .range(1)
            .uniform("p", 1u32)
            .uniform("q", [2u32, 3])
            .uniform("span", Span { first: 4, last: 5, count: 6 });
        items
            .uniform("r", 7u32)
            .uniform("s", [8u32, 9, 10])
            .uniform("t", 11u32)
            .map::<[u32; 6]>(wgsl!("array(p, q.y, span.count, r, s.z, t)"))
    });
    assert_eq!(mixed.await, [[1, 3, 6, 7, 10, 11]]);

    let input = gpu.upload(&[1, 2].map(|first| Roomy { first, _gap: [0; 2], last: 10 * first })).unwrap();
    let sums = gpu.run_async(|rec| rec.each(&input).map::<u32>(wgsl!("x.first + x.last"))).await;
    match gpu.device().adapter_info().backend {
        wgpu::Backend::Gl => assert_mentions(&sums.unwrap_err(), &["OpenGL", "after `first`"]),
        _ => assert_eq!(read(&gpu, &sums.unwrap()).await, [11, 22]),
    }
}

/// On Vulkan, up to 32 bytes of them are immediates.
#[gpu_test]
async fn uniforms_arrive_however_many_they_are() {
    let gpu = gpu().await;
    for count in [1, 8, 9] {
        let names = Vec::from_iter((1..=count).map(|number| format!("u{number}")));
        let sum = compute(&gpu, |rec| {
            let items =
                names.iter().zip(0..).fold(rec.range(1), |items, (name, bit)| items.uniform(name.clone(), 1u32 << bit));
            items.map::<u32>(wgpu_ragged::Snippet::new("sum", names.join(" + ")))
        });
        assert_eq!(sum.await, [(1 << count) - 1]);
    }
    let span = Span { first: 4, last: 5, count: 6 };
    let whole =
        compute(&gpu, |rec| rec.range(1).uniform("p", 1u32).uniform("span", span).map::<u32>(wgsl!("p + span.count")));
    assert_eq!(whole.await, [7]);
    let picked = compute(&gpu, |rec| rec.range(5).uniform("u", [4u32, 3, 2, 1]).map::<u32>(wgsl!("u[x % 4u]")));
    assert_eq!(picked.await, [4, 3, 2, 1, 4]);
}

#[gpu_test]
async fn immediate_is_a_name_like_any_other_but_no_address_space_for_helpers() {
    let gpu = gpu().await;
    let values = gpu.upload(&[7u32]).unwrap();
    assert_eq!(
        compute(&gpu, |rec| rec.range(1).input("immediate", &values).map::<u32>(wgsl!("immediate_at(0u)"))).await,
        [7]
    );
    let helper = wgsl!("const immediate = 8u;");
    assert_eq!(compute(&gpu, |rec| rec.range(1).helpers(helper).map::<u32>(wgsl!("immediate"))).await, [8]);
    let own = failure(&gpu, |rec| rec.range(1).helpers(wgsl!("var<immediate> mine: u32;")).map::<u32>(wgsl!("mine")));
    assert_mentions(&own.await, &["elements.rs", "mine"]);
}

#[gpu_test]
async fn a_raw_identifier_is_a_plain_name_in_wgsl() {
    #[derive(Clone, Copy, Pod, Zeroable)]
    #[repr(C)]
    struct Cell {
        r#gen: u32,
    }
    element!(Cell { r#gen });

    let gpu = gpu().await;
    let cells = gpu.upload(&[Cell { r#gen: 7 }]).unwrap();
    assert_eq!(compute(&gpu, |rec| rec.each(&cells).map::<u32>(wgsl!("x.gen"))).await, [7]);
}

#[gpu_test]
async fn layouts_that_differ_are_refused() {
    #[derive(Clone, Copy, Debug, Pod, Zeroable)]
    #[repr(C)]
    struct TwoVectors {
        position: [f32; 3],
        velocity: [f32; 3],
    }
    element!(TwoVectors { position, velocity });

    #[derive(Clone, Copy, Debug, Pod, Zeroable)]
    #[repr(C)]
    struct Short {
        position: [f32; 2],
        mass: f32,
    }
    element!(Short { position, mass });

    let gpu = gpu().await;
    assert_mentions(
        &gpu.zeros::<TwoVectors>(1).unwrap_err(),
        &["`velocity` is at byte 12 in Rust", "`vec3<f32>` at byte 16"],
    );
    assert_mentions(&gpu.zeros::<Short>(1).unwrap_err(), &["12 bytes in Rust and 16 in WGSL"]);
    assert_mentions(&gpu.zeros::<[[f32; 3]; 2]>(1).unwrap_err(), &["16 bytes after the last, and Rust 12"]);
    assert_mentions(&gpu.zeros::<[u32; 0]>(1).unwrap_err(), &["0 bytes"]);
    assert_mentions(&gpu.zeros::<[u32; 257]>(1).unwrap_err(), &["1028 bytes"]);
    assert_mentions(
        &failure(&gpu, |rec| rec.range(1).uniform("table", [1u32; 8]).filter(wgsl!("true"))).await,
        &["`input`"],
    );
}
