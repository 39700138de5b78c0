//! Times massively on the benchmark's cases in rows.

use std::time::Instant;

use cubecl::prelude::*;
use cubecl::wgpu::{WgpuDevice, WgpuRuntime};
use massively::op::ReductionOp;
use massively::seg::{Executable, ForEachSegment, InclusiveScan, Reduce, SegmentIterator};
use massively::{Error, Executor};

use crate::common::{is_row_scan, median_microseconds, random_words, report, row_offsets, row_totals, selected};

const LEN: u32 = 1 << 26;
const CALLS: u32 = 8;

struct Sum;

#[cubecl::cube]
impl ReductionOp<u32> for Sum {
    fn apply(earlier: u32, later: u32) -> u32 {
        earlier + later
    }
}

/// It submits its own work, so this is the host's clock around a batch.
fn time<R>(executor: &Executor<WgpuRuntime>, call: impl Fn() -> Result<R, Error>) -> f64 {
    median_microseconds(|| {
        let start = Instant::now();
        (0..CALLS).for_each(|_| drop(call().expect("massively runs the call")));
        executor.sync().expect("the device works");
        start.elapsed() / CALLS
    })
}

pub fn run() -> Result<(), Error> {
    for shape in ["0-5", "2-26", "0-512", "power-law", "one-giant"] {
        let [reduce, scan] = ["row-reduce", "row-scan"].map(|job| format!("{job}/{shape}"));
        if !selected(&reduce) && !selected(&scan) {
            continue;
        }
        let executor = &Executor::<WgpuRuntime>::new(WgpuDevice::DefaultDevice);
        let (offsets, words) = (row_offsets(shape, LEN), random_words(LEN as usize));
        let (starts, values) = (executor.to_device(&offsets), executor.to_device(&words));
        let input = || SegmentIterator::new(values.slice(..), starts.slice(..));
        if selected(&reduce) {
            let call = || ForEachSegment(Reduce(Sum, 0u32)).run(executor, input());
            let is_right = executor.to_host(&call()?)? == row_totals(&offsets, &words);
            report(&reduce, "massively", time(executor, call), is_right);
        }
        if selected(&scan) {
            let call = || ForEachSegment(InclusiveScan(Sum)).run(executor, input());
            let is_right = is_row_scan(&offsets, &words, &executor.to_host(call()?.values())?);
            report(&scan, "massively", time(executor, call), is_right);
        }
    }
    Ok(())
}
