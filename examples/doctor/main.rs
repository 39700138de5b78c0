//! Checks and times every kernel variant on this machine's GPU.

#[path = "../common/mod.rs"]
mod common;

use std::process::ExitCode;
use std::time::Instant;

use anyhow::{Result, ensure};
use wgpu_ragged::Gpu;

/// Checks and times every kernel variant, and prints a report to paste into a bug report.
///
/// WGPU_BACKEND and WGPU_POWER_PREF choose among several adapters.
#[derive(clap::Parser)]
struct Arguments {}

fn main() -> ExitCode {
    common::main(doctor)
}

fn doctor(_: Arguments) -> Result<()> {
    let gpu = pollster::block_on(Gpu::new())?;
    let start = Instant::now();
    let report = pollster::block_on(gpu.tune())?;
    println!("{report}\n\nseconds: {:.2}", start.elapsed().as_secs_f64());
    ensure!(
        report.trials.iter().all(|trial| trial.passed()),
        "some variants failed; `Gpu::tune` keeps them from being used"
    );
    Ok(())
}
