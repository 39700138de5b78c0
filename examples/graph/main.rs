//! Turns an edge list into adjacency rows, counts the triangles and searches breadth first, all on the GPU.

#[path = "../common/mod.rs"]
mod common;
mod edges;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use wgpu_ragged::{Gpu, GpuVec, Monoid, Order, Ragged, Recorder, Snippet, include_wgsl, wgsl};

/// The levels that are searched between two looks at the result.
const ROUNDS: usize = 64;

/// Counts the nodes, edges and triangles of an undirected graph, and the nodes at each distance from one of them.
/// Without FILE, the graph is random, with a few very busy nodes.
#[derive(clap::Parser)]
struct Arguments {
    /// A line for each edge, with two ids. `#` starts a comment
    file: Option<PathBuf>,
    /// The node to search from [default: the lowest id]
    #[arg(long, value_name = "ID")]
    source: Option<u32>,
}

fn main() -> ExitCode {
    common::main(graph)
}

/// The ids in order, and for each a row of its neighbours' places among them, in order too.
fn adjacency(rec: &mut Recorder, edges: &GpuVec<[u32; 2]>) -> wgpu_ragged::Result<(GpuVec<u32>, Ragged<u32>)> {
    let arcs = rec.each(edges).capacity(2 * edges.capacity()).emit::<[u32; 2]>(wgsl!("emit(x); emit(x.yx);"))?;
    rec.sort_into(&arcs, &arcs, Order::ascending())?;
    let arcs = rec.unique(&arcs)?;
    let (tails, heads) = (rec.each(&arcs).map::<u32>(wgsl!("x.x"))?, rec.each(&arcs).map(wgsl!("x.y"))?);
    let ids = rec.unique(&tails)?;
    let with_loops = rec.runs(&tails)?.with_values(&rec.lower_bound(&ids, &heads)?);
    Ok((ids, rec.in_rows(&with_loops).filter(wgsl!("x != row"))?))
}

/// For each node, the triangles in which it is the least busy. That keeps the rows to be compared short.
fn triangles(rec: &mut Recorder, graph: &Ragged<u32>) -> wgpu_ragged::Result<GpuVec<u32>> {
    let is_busier = wgsl!("graph_len(x) > graph_len(row) || (graph_len(x) == graph_len(row) && x > row)");
    let busier = rec.in_rows(graph).input("graph", graph).filter(is_busier)?;
    rec.in_rows(&busier).input("busier", &busier).mapped(include_wgsl!("shared_neighbours.wgsl")).reduce(Monoid::sum())
}

/// The number of nodes at each distance from `source`.
fn level_sizes(gpu: &Gpu, graph: &Ragged<u32>, nodes: usize, source: u32) -> Result<Vec<u32>> {
    let (seen, frontier, sizes) = (gpu.zeros::<u32>(nodes)?, gpu.arena::<u32>(nodes)?, gpu.zeros::<u32>(ROUNDS)?);
    const VISIT: Snippet = wgsl!("if atomicExchange(&seen[x], 1u) == 0u { frontier_append(x); }");
    let start = gpu.upload(&[source])?;
    gpu.run(|rec| rec.each(&start).atomic("seen", &seen).arena("frontier", &frontier).for_each(VISIT))?;

    let mut levels = Vec::new();
    while gpu.read_len(&frontier)? > 0 {
        let rounds = gpu.run(|rec| {
            rec.repeat_until_empty(ROUNDS, |rec, round| {
                let note_size = wgsl!("sizes[x] = frontier_len();");
                rec.each(round).input("frontier", &frontier).output("sizes", &sizes).for_each(note_size)?;
                let neighbours = rec.take_rows(graph, &frontier)?;
                rec.reset(&frontier)?;
                rec.in_rows(&neighbours).atomic("seen", &seen).arena("frontier", &frontier).for_each(VISIT)?;
                Ok(GpuVec::clone(&frontier))
            })
        })?;
        levels.extend(&gpu.read(&sizes)?[..gpu.read(&rounds)?[0] as usize]);
    }
    Ok(levels)
}

fn graph(arguments: Arguments) -> Result<()> {
    let edges = match &arguments.file {
        Some(file) => edges::read(file).with_context(|| format!("cannot read {}", file.display()))?,
        None => edges::skewed(),
    };
    let gpu = pollster::block_on(Gpu::new())?;
    println!("adapter: {gpu}");
    let edges = gpu.upload(&edges)?;
    let (ids, graph) = gpu.run(|rec| adjacency(rec, &edges))?;
    let ids = gpu.read(&ids)?;
    let source = arguments.source.unwrap_or(ids[0]);
    let place = ids.binary_search(&source).ok().with_context(|| format!("no edge has the source, {source}"))?;

    let triangles = gpu.run(|rec| triangles(rec, &graph))?;
    let levels = level_sizes(&gpu, &graph, ids.len(), place as u32)?;
    println!("nodes: {}", ids.len());
    println!("edges: {}", gpu.read_len(graph.values())? / 2);
    println!("triangles: {}", gpu.read(&triangles)?.into_iter().map(u64::from).sum::<u64>());
    println!("bfs levels: {}", levels.iter().map(u32::to_string).collect::<Vec<_>>().join(" "));
    Ok(())
}
