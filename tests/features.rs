//! The optional features.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{Mat3A, Mat4, Quat, UVec2, Vec3, Vec4};
use wgpu_ragged::arrow_array::builder::{FixedSizeListBuilder, Float32Builder, ListBuilder};
use wgpu_ragged::arrow_array::cast::AsArray;
use wgpu_ragged::arrow_array::types::Int32Type;
use wgpu_ragged::arrow_array::{Array, ArrayRef, Int32Array, LargeListArray, ListArray};
use wgpu_ragged::*;

const KINDS: [ListKind; 4] = [ListKind::List, ListKind::LargeList, ListKind::ListView, ListKind::LargeListView];

/// No feature may export a name that a glob import makes clash with the prelude's.
#[derive(Clone)]
struct _Plain;

fn gpu() -> Gpu {
    pollster::block_on(Gpu::new()).unwrap()
}

#[wgpu_ragged::apply(element!)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Body {
    /// Fields may have docs.
    pub position: Vec3,
    mass: f32,
    spin: Quat,
}

#[test]
fn derived_structs_and_glam_vectors_are_elements() {
    let gpu = gpu();
    let body = Body { position: Vec3::new(1.0, 2.0, 3.0), mass: 2.0, spin: Quat::IDENTITY };
    let bodies = gpu.upload(&[body; 3]).unwrap();
    let work = |rec: &mut wgpu_ragged::Recorder| {
        let moved = wgsl!("Body(x.position + by.xyz, x.mass, x.spin.wzyx)");
        let moved = rec.each(&bodies).uniform("by", Vec4::ONE).map::<Body>(moved)?;
        let moment = rec.each(&bodies).mapped::<Vec3>(wgsl!("x.position * x.mass")).reduce(Monoid::sum())?;
        Ok((moved, moment, rec.range(2).map::<UVec2>(wgsl!("vec2(x, 7u)"))?))
    };
    let (moved, moment, pairs) = gpu.run(work).unwrap();
    let expected = Body { position: body.position + 1.0, spin: Quat::from_xyzw(1.0, 0.0, 0.0, 0.0), ..body };
    assert_eq!(gpu.read(&moved).unwrap(), [expected; 3]);
    assert_eq!(gpu.read(&moment).unwrap(), [6.0 * body.position]);
    assert_eq!(gpu.read(&pairs).unwrap(), [UVec2::new(0, 7), UVec2::new(1, 7)]);
}

#[test]
fn glam_matrices_are_elements_and_uniforms() {
    let gpu = gpu();
    let joints = [Mat4::from_translation(Vec3::X), Mat4::from_scale(Vec3::splat(2.0)), Mat4::from_translation(Vec3::Y)];
    let uploaded = gpu.upload(&joints).unwrap();
    let product = Monoid::new(wgsl!("mat4x4f(1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1)"), wgsl!("a * b"));
    let chain = gpu.run(|rec| rec.scan(&uploaded, product)).unwrap();
    assert_eq!(gpu.read(&chain).unwrap(), [joints[0], joints[0] * joints[1], joints[0] * joints[1] * joints[2]]);
    let turn = Mat3A::from_cols_array(&[0.0, 1.0, 0.0, -1.0, 0.0, 0.0, 0.0, 0.0, 1.0]);
    let places = gpu.run(|rec| rec.each(&chain).uniform("turn", turn).map::<Vec3>(wgsl!("turn * x[3].xyz"))).unwrap();
    assert_eq!(gpu.read(&places).unwrap(), [Vec3::Y, Vec3::Y, Vec3::new(-2.0, 1.0, 0.0)]);
}

#[test]
fn every_kind_of_list_and_every_slice_makes_the_round_trip() {
    let gpu = gpu();
    let (ranges, values) = ([[3u32, 2], [5, 0], [0, 4], [0, 0], [1, 1]], [1i32, -2, 3, 4, 5]);
    let ragged = Ragged::from_ranges(&gpu.upload(&ranges).unwrap(), &gpu.upload(&values).unwrap());
    let rows = gpu.read_rows(&ragged).unwrap();
    let nullable = || rows.iter().map(|row| Some(row.iter().copied().map(Some)));
    let expected: [ArrayRef; 2] = [
        Arc::new(ListArray::from_iter_primitive::<Int32Type, _, _>(nullable())),
        Arc::new(LargeListArray::from_iter_primitive::<Int32Type, _, _>(nullable())),
    ];
    for (number, kind) in KINDS.into_iter().enumerate() {
        let lists = gpu.read_arrow(&ragged, kind).unwrap();
        assert!(expected.get(number).is_none_or(|expected| expected == &lists), "{lists:?}");
        for (start, end) in (0..=rows.len()).flat_map(|end| (0..=end).map(move |start| (start, end))) {
            let uploaded = gpu.upload_arrow::<i32>(&lists.slice(start, end - start)).unwrap();
            assert_eq!(gpu.read_rows(&uploaded).unwrap(), rows[start..end], "{kind:?} {start}..{end}");
        }
    }
    let view = gpu.read_arrow(&ragged, ListKind::ListView).unwrap();
    assert_eq!(view.as_list_view::<i32>().value(0).as_primitive::<Int32Type>().values(), &[4, 5]);
}

#[test]
fn fixed_size_lists_are_vectors() {
    let gpu = gpu();
    let mut lines = ListBuilder::new(FixedSizeListBuilder::new(Float32Builder::new(), 2));
    for line in [&[[Some(9.0), None]][..], &[[Some(1.0), Some(2.0)], [Some(3.0), Some(4.0)]]] {
        for point in line {
            lines.values().values().extend(*point);
            lines.values().append(true);
        }
        lines.append(true);
    }
    let lines = lines.finish();
    assert!(gpu.upload_arrow::<[f32; 2]>(&lines).unwrap_err().to_string().contains("row 0"));
    let ragged = gpu.upload_arrow::<[f32; 2]>(&lines.slice(1, 1)).unwrap();
    assert_eq!(gpu.read_rows(&ragged).unwrap(), [[[1.0, 2.0], [3.0, 4.0]]]);
    assert_eq!(gpu.read_arrow(&ragged, ListKind::List).unwrap().as_list(), &lines.slice(1, 1));
}

#[test]
fn nulls_and_other_types_are_refused() {
    let gpu = gpu();
    let lists = ListArray::from_iter_primitive::<Int32Type, _, _>([Some(vec![Some(1)]), None, Some(vec![None])]);
    let bodies = gpu.upload_rows(&[[Body::zeroed()]]).unwrap();
    for (error, cause) in [
        (gpu.upload_arrow::<i32>(&lists).unwrap_err(), "row 1 is null"),
        (gpu.upload_arrow::<i32>(&lists.slice(2, 1)).unwrap_err(), "row 0 is null or holds a null"),
        (gpu.upload_arrow::<u32>(&lists).unwrap_err(), "Int32, not u32"),
        (gpu.upload_arrow::<i32>(&Int32Array::from(vec![1])).unwrap_err(), "no List"),
        (gpu.read_arrow(&bodies, ListKind::List).unwrap_err(), "Body is no number"),
    ] {
        assert!(error.to_string().contains(cause), "{error}");
    }
}
