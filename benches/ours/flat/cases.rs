//! The timed jobs, each through the public API and checked against the CPU.

use wgpu_ragged::{Gpu, Monoid, Result, Snippet, wgpu, wgsl};

use super::harness::Case;
use crate::common::{odd_words, running_sums, total};

const IS_ODD: Snippet = wgsl!("(x & 1u) == 1u");
pub const EMIT_FEW: Snippet = wgsl!(
    "let count = select(0u, (x >> 2u) % 6u, (x & 3u) == 0u);
    for (var j = 0u; j < count; j++) { emit(x + j); }"
);

pub fn few(x: u32) -> u32 {
    if x & 3 == 0 { (x >> 2) % 6 } else { 0 }
}

pub fn emitted(words: &[u32], count: fn(u32) -> u32) -> Vec<u32> {
    words.iter().flat_map(|&x| (0..count(x)).map(move |j| x.wrapping_add(j))).collect()
}

/// Runs `job` as a browser would by default: default limits, no subgroups and no look-back.
fn portably(case: &Case, job: fn(&Case) -> Result<()>) -> Result<()> {
    use wgpu_ragged::plan::{Carry, Force, Step};
    let plain = pollster::block_on(Gpu::open(|device| {
        *device = wgpu::DeviceDescriptor { required_features: wgpu::Features::TIMESTAMP_QUERY, ..Default::default() }
    }))?;
    let gpu = plain.forcing(Force::variant(Step::Blelloch, Carry::ReduceThenScan));
    job(&Case { gpu: &gpu, input: &gpu.upload(case.words)?, ..*case })
}

pub fn portable_scan(case: &Case) -> Result<()> {
    portably(case, scan)
}

pub fn portable_filter(case: &Case) -> Result<()> {
    portably(case, filter)
}

pub fn portable_emit(case: &Case) -> Result<()> {
    portably(case, emit)
}

pub fn scan(case @ &Case { gpu, words, input, .. }: &Case) -> Result<()> {
    let (output, expected) = (gpu.with_capacity(words.len())?, running_sums(words));
    case.time_recorded(|rec| rec.each(input).scan_into(&output, Monoid::sum()), || Ok(gpu.read(&output)? == expected))?;
    case.time_run(|rec| rec.scan(input, Monoid::sum()), &expected)?;
    case.time_copy()
}

pub fn scan_floats(case @ &Case { gpu, words, .. }: &Case) -> Result<()> {
    let floats: Vec<f32> = words.iter().map(|x| (x >> 8) as f32 / (1 << 24) as f32).collect();
    let (input, output) = (gpu.upload(&floats)?, gpu.with_capacity::<f32>(words.len())?);
    let is_right = || {
        let (sums, mut exact) = (gpu.read(&output)?, 0.0);
        let is_close = |(value, sum): (&f32, &f32)| {
            exact += f64::from(*value);
            (f64::from(*sum) - exact).abs() <= 1e-3 * exact
        };
        Ok(sums.len() == floats.len() && floats.iter().zip(&sums).all(is_close))
    };
    case.time_recorded(|rec| rec.each(&input).scan_into(&output, Monoid::sum()), is_right)
}

/// A running maximum, because scanning it again changes nothing, and so the answer can be checked.
pub fn scan_in_place(case @ &Case { gpu, words, .. }: &Case) -> Result<()> {
    let values = gpu.upload(words)?;
    let expected = words.iter().scan(0, |most, x| {
        *most = (*most).max(*x);
        Some(*most)
    });
    case.time_recorded(
        |rec| rec.each(&values).scan_into(&values, Monoid::max()),
        || Ok(expected.eq(gpu.read(&values)?)),
    )
}

pub fn map(case @ &Case { gpu, words, input, .. }: &Case) -> Result<()> {
    let output = gpu.with_capacity::<u32>(words.len())?;
    let is_right = || Ok(words.iter().map(|x| x / 3).eq(gpu.read(&output)?));
    case.time_recorded(|rec| rec.each(input).map_into(&output, wgsl!("x / 3u")), is_right)
}

pub fn reduce(case @ &Case { gpu, words, input, .. }: &Case) -> Result<()> {
    let (sum, expected) = (gpu.with_capacity(1)?, [total(words)]);
    case.time_recorded(|rec| rec.each(input).reduce_into(&sum, Monoid::sum()), || Ok(gpu.read(&sum)? == expected))?;
    case.time_run(|rec| rec.reduce(input, Monoid::sum()), &expected)
}

pub fn argmin(case @ &Case { gpu, words, input, .. }: &Case) -> Result<()> {
    let found = gpu.with_capacity(1)?;
    let expected = words.iter().copied().zip(0..).min();
    let is_right = || {
        Ok(gpu.read(&found)?.first().map(|found: &wgpu_ragged::Indexed<u32>| (found.value, found.index)) == expected)
    };
    case.time_recorded(|rec| rec.each(input).argmin_into(&found), is_right)
}

pub fn filter(case @ &Case { gpu, words, input, .. }: &Case) -> Result<()> {
    let (output, expected) = (gpu.with_capacity(words.len())?, odd_words(words));
    case.time_recorded(|rec| rec.each(input).filter_into(&output, IS_ODD), || Ok(gpu.read(&output)? == expected))?;
    case.time_run(|rec| rec.filter(input, IS_ODD), &expected)
}

pub fn filter_by_flags(case @ &Case { gpu, words, input, .. }: &Case) -> Result<()> {
    let flags = gpu.run(|rec| rec.each(input).map(wgsl!("x & 1u")))?;
    let output = gpu.with_capacity(words.len())?;
    case.time_recorded(
        |rec| rec.each(input).filter_by_flags_into(&output, &flags),
        || Ok(gpu.read(&output)? == odd_words(words)),
    )
}

pub fn partition(case @ &Case { gpu, words, input, .. }: &Case) -> Result<()> {
    let (odd, even) = (gpu.with_capacity(words.len())?, gpu.with_capacity(words.len())?);
    let is_right = || Ok((gpu.read(&odd)?, gpu.read(&even)?) == words.iter().partition(|x| *x & 1 == 1));
    case.time_recorded(|rec| rec.each(input).partition_into(&odd, &even, IS_ODD), is_right)
}

pub fn emit(case @ &Case { gpu, words, input, .. }: &Case) -> Result<()> {
    let (output, expected) = (gpu.with_capacity::<u32>(words.len())?, emitted(words, few));
    case.time_recorded(|rec| rec.each(input).emit_into(&output, EMIT_FEW), || Ok(gpu.read(&output)? == expected))?;
    case.time_run(|rec| rec.each(input).emit(EMIT_FEW), &expected)
}

pub fn dense_emit(case @ &Case { gpu, words, input, .. }: &Case) -> Result<()> {
    let expected = emitted(words, |x| x & 7);
    let output = gpu.with_capacity::<u32>(expected.len())?;
    let body = wgsl!("for (var j = 0u; j < (x & 7u); j++) { emit(x + j); }");
    case.time_recorded(|rec| rec.each(input).emit_into(&output, body.clone()), || Ok(gpu.read(&output)? == expected))
}

pub fn emit_with_offsets(case @ &Case { gpu, words, input, .. }: &Case) -> Result<()> {
    let (values, offsets) = (gpu.with_capacity::<u32>(words.len())?, gpu.with_capacity(words.len() + 1)?);
    let counts: Vec<u32> = [0].into_iter().chain(words.iter().copied().map(few)).collect();
    let is_right = || Ok(gpu.read(&values)? == emitted(words, few) && gpu.read(&offsets)? == running_sums(&counts));
    case.time_recorded(|rec| rec.each(input).emit_with_offsets_into(&values, &offsets, EMIT_FEW), is_right)
}
