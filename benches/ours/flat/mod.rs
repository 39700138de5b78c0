//! The flat operations.

mod cases;
mod harness;

pub use cases::{EMIT_FEW, emitted, few};
use harness::Case;
use wgpu_ragged::{Gpu, Result};

use crate::common;

type Job = fn(&Case) -> Result<()>;

/// Name and length. The odd ones are sizes that no tile shape was tuned to.
const SIZES: [(&str, usize); 7] = [
    ("1000", 1000),
    ("2^16", 1 << 16),
    ("2^20", 1 << 20),
    ("3000001", 3_000_001),
    ("2^24", 1 << 24),
    ("50000003", 50_000_003),
    ("2^28", 1 << 28),
];

/// The jobs that have peers, which run at every size.
const MAIN_JOBS: [(&str, Job); 5] = [
    ("scan/u32", cases::scan),
    ("scan/f32", cases::scan_floats),
    ("reduce/u32", cases::reduce),
    ("filter/half", cases::filter),
    ("emit/0-5", cases::emit),
];

/// These run at 2^24 only, or at 2^20 on a CPU.
const OTHER_JOBS: [(&str, Job); 10] = [
    ("scan-portable/u32", cases::portable_scan),
    ("filter-portable/half", cases::portable_filter),
    ("emit-portable/0-5", cases::portable_emit),
    ("scan-in-place/u32", cases::scan_in_place),
    ("map/u32", cases::map),
    ("argmin/u32", cases::argmin),
    ("filter-flags/half", cases::filter_by_flags),
    ("partition/half", cases::partition),
    ("emit-offsets/0-5", cases::emit_with_offsets),
    ("emit/0-7", cases::dense_emit),
];

pub fn run(gpu: &Gpu) -> Result<()> {
    let capabilities = gpu.capabilities();
    let largest = if capabilities.software { 1 << 20 } else { capabilities.binding_bytes as usize / 4 };
    for (size, len) in SIZES {
        if len > largest {
            println!("# {size} is left out: it is too large for this device");
            continue;
        }
        let others = if len == largest.min(1 << 24) { &OTHER_JOBS[..] } else { &[] };
        let named = MAIN_JOBS.iter().chain(others).map(|(name, job)| (format!("{name}/{size}"), job));
        let jobs: Vec<_> = named.filter(|(name, _)| common::selected(name)).collect();
        if jobs.is_empty() {
            continue;
        }
        let words = common::random_words(len);
        let input = gpu.upload(&words)?;
        for (name, job) in jobs {
            job(&Case { name: &name, gpu, words: &words, input: &input })?;
        }
    }
    Ok(())
}
