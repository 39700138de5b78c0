//! Runs a few independent time steps, each with parallel and serial parts. One team takes each step, and
//! because they are few, the library makes the teams large.

#[path = "../common/mod.rs"]
mod common;
mod launch;

use std::process::ExitCode;

use anyhow::Result;
use clap::value_parser;
use wgpu_ragged::Gpu;

/// For each step, samples a sine, convolves it with an exponential, smooths it and integrates it.
#[derive(clap::Parser)]
#[command(allow_negative_numbers = true)]
struct Arguments {
    /// The number of time steps
    #[arg(long, value_name = "S", default_value_t = 21, value_parser = value_parser!(u32).range(0..=10_000_000))]
    steps: u32,
    /// The points from 0 to 1. A step's work is their square
    #[arg(long, value_name = "N", default_value_t = 512, value_parser = value_parser!(u32).range(2..=200_000))]
    points: u32,
}

fn main() -> ExitCode {
    common::main(timesteps)
}

fn timesteps(Arguments { steps, points }: Arguments) -> Result<()> {
    let gpu = pollster::block_on(Gpu::new())?;
    println!("adapter: {gpu}");

    let integrals = gpu.with_capacity(steps as usize)?;
    gpu.run(|rec| {
        launch::integrate(rec, steps as usize, points as usize, &integrals)?;
        println!("plan: {}", rec.plans()[0].1);
        Ok(())
    })?;
    println!("sum of integrals: {}", gpu.read(&integrals)?.into_iter().fold(0.0, |sum, value| sum + f64::from(value)));
    Ok(())
}
