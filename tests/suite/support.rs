use std::fmt::Debug;

use wgpu_ragged::plan::{Carry, Force, Step};
pub use wgpu_ragged::wgpu;
use wgpu_ragged::{Element, Error, Gpu, GpuVec, Monoid, Recorder, Result, Snippet, wgsl};

pub use crate::device::{gpu, gpu_test, gpu_with_limits};

pub const POISON: u32 = 0xdead_beef;
pub const IS_ODD: Snippet = wgsl!("(x & 1u) == 1u");
pub const EMIT_FEW: Snippet =
    wgsl!("for (var k = 0u; k < select(0u, x % 7u, x % 3u == 0u); k++) { emit(x ^ (i + k)); }");

/// Every variant that the device can run.
pub fn forces(gpu: &Gpu) -> Vec<Force> {
    let has_subgroups = gpu.capabilities().subgroup_widths.is_some();
    let steps = [Step::Blelloch, Step::Subgroups].into_iter().filter(|step| has_subgroups || *step == Step::Blelloch);
    let carries = [Carry::OneWorkgroup, Carry::ReduceThenScan, Carry::LookBack];
    steps.flat_map(|step| carries.map(|carry| Force::variant(step, carry))).collect()
}

/// Every step and every carry, but not every pair. It is for cases that only add detail, as compiling is slow on a CPU.
pub fn each_part_once(gpu: &Gpu) -> Vec<Force> {
    let all = forces(gpu);
    vec![all[0], all[1], all[all.len() - 1]]
}

/// The fewest lanes that every variant can have, which makes tiles and look-back blocks short.
pub fn few_lanes(gpu: &Gpu) -> u32 {
    gpu.capabilities().subgroup_widths.map_or(0, |(_, widest)| widest).max(32)
}

pub fn words(len: usize) -> Vec<u32> {
    let mut random = fastrand::Rng::with_seed(len as u64);
    (0..len).map(|_| random.u32(..)).collect()
}

pub async fn run<R>(gpu: &Gpu, work: impl FnOnce(&mut Recorder) -> Result<R>) -> R {
    gpu.run_async(work).await.unwrap()
}

pub async fn read<T: Element>(gpu: &Gpu, vector: &GpuVec<T>) -> Vec<T> {
    gpu.read_async(vector).await.unwrap()
}

pub async fn compute<T: Element>(gpu: &Gpu, work: impl FnOnce(&mut Recorder) -> Result<GpuVec<T>>) -> Vec<T> {
    read(gpu, &run(gpu, work).await).await
}

pub async fn failure<R>(gpu: &Gpu, work: impl FnOnce(&mut Recorder) -> Result<R>) -> Error {
    gpu.run_async(work).await.err().expect("the call fails")
}

/// Records and submits, as an app with its own encoder does.
pub fn submit<R>(gpu: &Gpu, work: impl FnOnce(&mut Recorder) -> Result<R>) -> R {
    let (result, commands) = record(gpu, work);
    gpu.queue().submit([commands]);
    result
}

pub fn record<R>(gpu: &Gpu, work: impl FnOnce(&mut Recorder) -> Result<R>) -> (R, wgpu::CommandBuffer) {
    let mut encoder = gpu.device().create_command_encoder(&Default::default());
    let result = work(&mut gpu.record(&mut encoder)).unwrap();
    (result, encoder.finish())
}

pub fn buffer(gpu: &Gpu, size: u64, usage: wgpu::BufferUsages) -> wgpu::Buffer {
    gpu.device().create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false })
}

/// For a texture of two by two texels.
pub fn texture_descriptor(
    format: wgpu::TextureFormat,
    dimension: wgpu::TextureDimension,
    layers: u32,
) -> wgpu::TextureDescriptor<'static> {
    wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: 2, height: 2, depth_or_array_layers: layers },
        mip_level_count: 1,
        sample_count: 1,
        dimension,
        format,
        usage: wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
        #[cfg(not(feature = "wgpu-30"))]
        texture_binding_view_dimension: None,
    }
}

/// A vector of `values`, followed by poison up to `capacity`.
pub fn poisoned(gpu: &Gpu, values: &[u32], capacity: usize) -> GpuVec<u32> {
    let vector = gpu.upload(&vec![POISON; capacity]).unwrap();
    gpu.write(&vector, values).unwrap();
    vector
}

/// Every word of a vector's buffer, whatever its length says.
pub async fn whole_buffer(gpu: &Gpu, vector: &GpuVec<u32>) -> Vec<u32> {
    let buffer = vector.buffer();
    read(gpu, &gpu.wrap(&buffer, buffer.size() as usize / 4).unwrap()).await
}

/// Checks a `poisoned` output: it holds `expected`, and the poison after that is untouched.
pub async fn assert_holds(gpu: &Gpu, output: &GpuVec<u32>, expected: &[u32], what: impl Debug) {
    assert_same(&read(gpu, output).await, expected, &what);
    let rest = &whole_buffer(gpu, output).await[expected.len()..output.capacity()];
    assert!(rest.iter().all(|word| *word == POISON), "{what:?} wrote past its length");
}

/// `assert_eq!` that shows only the first difference.
#[track_caller]
pub fn assert_same<T: PartialEq + Debug>(found: &[T], expected: &[T], what: impl Debug) {
    assert_eq!(found.len(), expected.len(), "length of {what:?}");
    if found != expected {
        let index = (0..found.len()).find(|&index| found[index] != expected[index]).unwrap();
        panic!("{what:?}: element {index} of {} is {:?}, not {:?}", found.len(), found[index], expected[index]);
    }
}

#[track_caller]
pub fn assert_mentions(error: &Error, fragments: &[&str]) {
    for fragment in fragments {
        assert!(error.to_string().contains(fragment), "no {fragment:?} in:\n{error}");
    }
}

/// The text above the report's first carets.
pub fn underlined(error: &Error) -> String {
    let Error::Wgsl { report } = error else { panic!("{error}") };
    let lines: Vec<Vec<char>> = report.lines().map(|line| line.chars().collect()).collect();
    let carets =
        lines.iter().position(|line| line.contains(&'│') && line.contains(&'^')).unwrap_or_else(|| panic!("{report}"));
    lines[carets - 1].iter().zip(&lines[carets]).filter(|(_, mark)| **mark == '^').map(|(c, _)| c).collect()
}

pub fn scanned<T: Copy>(values: &[T], combine: impl Fn(T, T) -> T) -> Vec<T> {
    let mut so_far = None;
    values.iter().map(|&value| *so_far.insert(so_far.map_or(value, |earlier| combine(earlier, value)))).collect()
}

pub fn odd(values: &[u32]) -> Vec<u32> {
    values.iter().copied().filter(|x| x & 1 == 1).collect()
}

/// What `EMIT_FEW` gives: values and offsets.
pub fn emitted(items: &[u32]) -> (Vec<u32>, Vec<u32>) {
    let (mut values, mut offsets) = (Vec::new(), vec![0]);
    for (i, x) in (0..).zip(items) {
        values.extend((0..if x % 3 == 0 { x % 7 } else { 0 }).map(|k| x ^ (i + k)));
        offsets.push(values.len() as u32);
    }
    (values, offsets)
}

/// Composes maps `t -> m * t + c` on 16 bits, with `m` in the high half. It does not commute, and its
/// identity is not zero. Make `m` odd, or products die out and hide what came before.
pub fn affine() -> Monoid<u32> {
    Monoid::new(
        wgsl!("0x10000u"),
        wgsl!("(((a >> 16u) * (b >> 16u)) << 16u) | (((a & 0xffffu) * (b >> 16u) + b) & 0xffffu)"),
    )
}

pub const AFFINE_IDENTITY: u32 = 0x10000;

pub fn compose_affine(a: u32, b: u32) -> u32 {
    (((a >> 16) * (b >> 16)) << 16) | (((a & 0xffff) * (b >> 16)).wrapping_add(b) & 0xffff)
}

pub fn affine_words(len: usize) -> Vec<u32> {
    words(len).iter().map(|word| word | 0x10000).collect()
}
