//! Operations in rows, on rows of every shape.

mod folds;
#[cfg(not(target_family = "wasm"))]
mod memory;
mod mistakes;
mod sorts;
mod visits;

use wgpu_ragged::plan::{Force, Step};
use wgpu_ragged::{Element, Gpu, Ragged, Recorder, Result};

use crate::support::*;

/// Lengths around each multiple that a kernel cares about, with runs of empty and of short rows between them.
pub fn mixed_lengths(tile: usize) -> Vec<usize> {
    let mut lengths = vec![0, 0, tile, 1, tile - 1, 0, tile + 1, 31, 32, 33, 127, 128, 129, 9 * tile + 7, 2 * tile];
    lengths.extend(vec![0; 3 * tile + 1]);
    lengths.extend(words(2 * tile).iter().map(|word| *word as usize % 6));
    lengths.extend(vec![1; tile + 3]);
    lengths.extend(words(30).iter().map(|word| *word as usize % (tile / 2)));
    lengths.extend([3 * tile, 0, 0]);
    lengths
}

/// Shapes that are all of one kind, with about `items` items or rows.
pub fn skewed_lengths(items: usize) -> [(&'static str, Vec<usize>); 4] {
    let heavy = |word: &u32| (((f64::from(*word) + 1.0) / 2f64.powi(32)).powf(-1.0 / 1.1) as usize).min(items / 4);
    [
        ("empty", [vec![0; items / 2], vec![3], vec![0; items / 2]].concat()),
        ("giant", vec![2, items, 5]),
        ("power law", words(items / 8).iter().map(heavy).collect()),
        ("short", words(items / 3).iter().map(|word| *word as usize % 6).collect()),
    ]
}

pub fn cut<T: Clone>(lengths: &[usize], values: impl Fn(usize) -> Vec<T>) -> Vec<Vec<T>> {
    let mut values = values(lengths.iter().sum()).into_iter();
    lengths.iter().map(|len| values.by_ref().take(*len).collect()).collect()
}

pub const BEFORE: usize = 37;

/// The rows, with `BEFORE` values ahead of the first and some after the last, and poison past both lengths.
pub fn sliced(gpu: &Gpu, rows: &[Vec<u32>]) -> Ragged<u32> {
    let values = [vec![POISON; BEFORE], rows.concat(), vec![POISON; 5]].concat();
    let lengths: Vec<u32> = [BEFORE].into_iter().chain(rows.iter().map(Vec::len)).map(|len| len as u32).collect();
    let offsets = scanned(&lengths, |a, b| a + b);
    Ragged::from_offsets(&poisoned(gpu, &offsets, offsets.len() + 70), &poisoned(gpu, &values, values.len() + 70))
}

/// Each workgroup step, with small tiles in few chunks.
pub fn both_steps(gpu: &Gpu) -> impl Iterator<Item = (Gpu, Step)> {
    let steps = [Step::Blelloch, Step::Subgroups].into_iter().take(1 + gpu.capabilities().subgroup_widths.iter().len());
    let force = |step| Force { step: Some(step), lanes: Some(few_lanes(gpu)), max_chunks: Some(7), ..Force::default() };
    steps.map(move |step| (gpu.forcing(force(step)), step))
}

pub async fn compute_rows<T: Element>(gpu: &Gpu, work: impl FnOnce(&mut Recorder) -> Result<Ragged<T>>) -> Vec<Vec<T>> {
    gpu.read_rows_async(&run(gpu, work).await).await.unwrap()
}

/// Enough to fill a GPU, or what a CPU gets through in a moment.
pub fn many(gpu: &Gpu) -> usize {
    if gpu.capabilities().software { 100_003 } else { 6_000_011 }
}
