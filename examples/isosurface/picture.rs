//! Draws a mesh on the CPU, so that the example needs no window.

use std::fs::File;
use std::io::BufWriter;
use std::path::Path;

use anyhow::Result;
use glam::{Mat3, Vec2, Vec3};

use crate::mesh::Mesh;

const SIDE: usize = 800;
/// Drawn at twice the size and averaged, for smooth edges.
const DRAWN_SIDE: usize = 2 * SIDE;
const BACKGROUND: Vec3 = Vec3::new(0.006, 0.008, 0.016);

/// A vertex or a pixel: its place on the screen, with z towards the viewer, and its normal.
#[derive(Clone, Copy)]
struct Point {
    place: Vec3,
    normal: Vec3,
}

pub fn draw(mesh: &Mesh, path: &Path) -> Result<()> {
    let points = project(mesh);
    let mut nearest = vec![None; DRAWN_SIDE * DRAWN_SIDE];
    for triangle in &mesh.triangles {
        fill(&mut nearest, triangle.map(|corner| points[corner as usize]));
    }
    let pixel = |index: usize| {
        let first = 2 * (index / SIDE * DRAWN_SIDE + index % SIDE);
        let samples =
            [0, 1, DRAWN_SIDE, DRAWN_SIDE + 1].map(|offset| nearest[first + offset].map_or(BACKGROUND, shade));
        (samples.iter().sum::<Vec3>() / 4.0).to_array().map(|light| (255.0 * light.powf(1.0 / 2.2)) as u8)
    };
    let rgb: Vec<u8> = (0..SIDE * SIDE).flat_map(pixel).collect();

    path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
    let mut encoder = png::Encoder::new(BufWriter::new(File::create(path)?), SIDE as u32, SIDE as u32);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&rgb)?;
    Ok(writer.finish()?)
}

/// Turns the mesh and fits it into the picture.
fn project(mesh: &Mesh) -> Vec<Point> {
    let turn = Mat3::from_rotation_x(0.45) * Mat3::from_rotation_y(0.6);
    let turned = || mesh.vertices.iter().map(|vertex| turn * Vec3::from(vertex.position));
    let (low, high) = (turned().fold(Vec3::MAX, Vec3::min), turned().fold(Vec3::MIN, Vec3::max));
    let scale = 0.92 * DRAWN_SIDE as f32 / (high - low).max_element();
    let on_screen =
        |place: Vec3| (place - (low + high) / 2.0) * Vec3::new(scale, -scale, scale) + DRAWN_SIDE as f32 / 2.0;
    let points = turned().zip(&mesh.vertices);
    points.map(|(place, vertex)| Point { place: on_screen(place), normal: turn * Vec3::from(vertex.normal) }).collect()
}

fn fill(nearest: &mut [Option<Point>], corners: [Point; 3]) {
    let [a, b, c] = corners.map(|corner| corner.place.truncate());
    let (low, high) = (a.min(b).min(c).ceil(), a.max(b).max(c));
    for y in low.y as usize..=(high.y as usize).min(DRAWN_SIDE - 1) {
        for x in low.x as usize..=(high.x as usize).min(DRAWN_SIDE - 1) {
            let at = Vec2::new(x as f32, y as f32);
            let areas = Vec3::new((b - at).perp_dot(c - at), (c - at).perp_dot(a - at), (a - at).perp_dot(b - at));
            let weights = areas / areas.element_sum();
            if !weights.cmpge(Vec3::ZERO).all() {
                continue;
            }
            let blend = |[a, b, c]: [Vec3; 3]| Mat3::from_cols(a, b, c) * weights;
            // An open mesh is seen from both sides.
            let facing = -areas.element_sum().signum();
            let point = Point {
                place: blend(corners.map(|corner| corner.place)),
                normal: facing * blend(corners.map(|corner| corner.normal)),
            };
            let pixel = &mut nearest[y * DRAWN_SIDE + x];
            if pixel.is_none_or(|shown| shown.place.z < point.place.z) {
                *pixel = Some(point);
            }
        }
    }
}

fn shade(Point { place, normal }: Point) -> Vec3 {
    let normal = normal.normalize_or(Vec3::Z);
    let light = Vec3::new(-0.45, 0.65, 0.6).normalize();
    let nearness = (place.z / DRAWN_SIDE as f32).clamp(0.0, 1.0);
    let paint = Vec3::new(0.02, 0.16, 0.5).lerp(Vec3::new(1.0, 0.5, 0.14), nearness.powi(3));
    let gleam = normal.dot((light + Vec3::Z).normalize()).max(0.0).powi(48);
    (paint * (0.14 + normal.dot(light).max(0.0)) + 0.3 * gleam) * (0.15 + 0.85 * nearness)
}
