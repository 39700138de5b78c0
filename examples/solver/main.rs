//! Solves many tridiagonal systems, one team for each, with the unknowns in an array sized at run time.
//! Where that is too large for workgroup memory, the same WGSL runs on storage.

#[path = "../common/mod.rs"]
mod common;
mod launch;

use std::process::ExitCode;

use anyhow::Result;
use clap::value_parser;
use wgpu_ragged::Gpu;

/// Runs Jacobi sweeps on 4u[i] - u[i-1] - u[i+1] = (i + row) % 7 + 1 for each row, until they settle.
#[derive(clap::Parser)]
#[command(allow_negative_numbers = true)]
struct Arguments {
    /// The unknowns in a row
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = value_parser!(u32).range(0..=100_000_000))]
    nx: u32,
    /// The number of rows
    #[arg(long, value_name = "R", default_value_t = 64, value_parser = value_parser!(u32).range(0..=100_000_000))]
    rows: u32,
}

fn main() -> ExitCode {
    common::main(solver)
}

fn solver(Arguments { nx, rows }: Arguments) -> Result<()> {
    let gpu = pollster::block_on(Gpu::new())?;
    println!("adapter: {gpu}");

    let sums = gpu.with_capacity(rows as usize)?;
    gpu.run(|rec| {
        launch::solve(rec, nx as usize, rows as usize, &sums)?;
        println!("plan: {}", rec.plans()[0].1);
        Ok(())
    })?;
    println!("sum: {}", gpu.read(&sums)?.into_iter().fold(0.0, |sum, value| sum + f64::from(value)));
    Ok(())
}
