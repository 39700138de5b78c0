//! The work on the GPU.

use wgpu_ragged::plan::Plan;
use wgpu_ragged::{Each, Element, Gpu, GpuVec, Result, Stage, element, include_wgsl, wgsl};

use crate::volume::Volume;

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Vertex {
    pub position: [f32; 3],
    _padding: u32,
    pub normal: [f32; 3],
    _end_padding: u32,
}
element!(Vertex { position, _padding, normal, _end_padding });

pub struct Mesh {
    /// The cells whose corners disagree, in order. Each has one vertex.
    pub cells: Vec<u32>,
    pub crossed_edges: usize,
    pub vertices: Vec<Vertex>,
    pub triangles: Vec<[u32; 3]>,
    pub plans: Vec<(Stage, Plan)>,
}

/// What every snippet of this example can see.
struct Grid {
    /// Four points in each word.
    words: GpuVec<u32>,
    dims: [u32; 3],
    level: u32,
}

impl Grid {
    fn bind<'r, 'a, T: Element>(&self, items: Each<'r, 'a, T>) -> Each<'r, 'a, T> {
        items
            .input("words", &self.words)
            .uniform("dims", self.dims)
            .uniform("level", self.level)
            .helpers(include_wgsl!("grid.wgsl"))
    }
}

pub fn surface_nets(gpu: &Gpu, volume: &Volume, level: u32) -> Result<Mesh> {
    let grid = Grid { words: gpu.upload(&bytemuck::pod_collect_to_vec(&volume.bytes))?, dims: volume.dims, level };
    let points = volume.bytes.len();

    let (cells, edges, vertices, triangles, plans) = gpu.run(|rec| {
        // Few cells are active, so start with little room. `run` grows whatever turns out too small.
        let cells = grid.bind(rec.range(points)).capacity(points / 32).filter(wgsl!("is_active(point_of(x))"))?;
        let edges = grid.bind(rec.each(&cells)).emit::<[u32; 2]>(wgsl!(
            "for (var axis = 0u; axis < 3u; axis++) {
                if is_crossed(point_of(x), axis) { emit(vec2(x, axis)); }
            }"
        ))?;
        let vertices = grid.bind(rec.each(&cells)).map::<Vertex>(include_wgsl!("vertex.wgsl"))?;
        let triangles =
            grid.bind(rec.each(&edges)).input("cells", &cells).emit::<[u32; 3]>(include_wgsl!("quad.wgsl"))?;
        Ok((cells, edges, vertices, triangles, rec.plans().to_vec()))
    })?;

    Ok(Mesh {
        cells: gpu.read(&cells)?,
        crossed_edges: gpu.read_len(&edges)?,
        vertices: gpu.read(&vertices)?,
        triangles: gpu.read(&triangles)?,
        plans,
    })
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;

    #[test]
    fn a_ball_gives_a_closed_surface_that_faces_outwards() {
        let dims = [23, 19, 21];
        let centre = [11.2, 9.1, 10.3];
        let offset = |point: [f32; 3]| [0, 1, 2].map(|axis| point[axis] - centre[axis]);
        let radius = |point| offset(point).iter().map(|d| d * d).sum::<f32>().sqrt();
        let byte = |index: u32| (20.0 * radius([index % 23, index / 23 % 19, index / 23 / 19].map(|c| c as f32))) as u8;
        let volume = Volume { dims, bytes: (0..23 * 19 * 21).map(byte).collect() };
        let mesh = surface_nets(&pollster::block_on(Gpu::new()).unwrap(), &volume, 140).unwrap();

        // Euler's formula for a sphere, with two triangles for each crossed edge.
        assert_eq!((mesh.vertices.len(), mesh.triangles.len()), (mesh.crossed_edges + 2, 2 * mesh.crossed_edges));
        assert!(mesh.vertices.iter().all(|vertex| (radius(vertex.position) - 7.0).abs() < 0.1));
        let mut sides = HashMap::new();
        let mut enclosed = 0.0;
        for &[a, b, c] in &mesh.triangles {
            for side in [(a, b), (b, c), (c, a)] {
                *sides.entry(side).or_insert(0) += 1;
            }
            let [p, q, r] = [a, b, c].map(|corner| offset(mesh.vertices[corner as usize].position));
            enclosed +=
                (0..3).map(|k| p[k] * (q[(k + 1) % 3] * r[(k + 2) % 3] - q[(k + 2) % 3] * r[(k + 1) % 3])).sum::<f32>()
                    / 6.0;
        }
        assert!(sides.iter().all(|(&(a, b), &count)| count == 1 && sides.contains_key(&(b, a))));
        assert!((enclosed / (4.0 / 3.0 * std::f32::consts::PI * 343.0) - 1.0).abs() < 0.03, "{enclosed}");
    }
}
