//! Gives each thread a matrix of its own, each of another size, in one declaration. The library decides where
//! each one lives.

#[path = "../common/mod.rs"]
mod common;

use std::process::ExitCode;

use anyhow::Result;
use clap::value_parser;
use wgpu_ragged::{Gpu, include_wgsl, wgsl};

/// Thread t fills a D*D by C[t] matrix m, and sums the entries of m times its transpose.
#[derive(clap::Parser)]
#[command(allow_negative_numbers = true)]
struct Arguments {
    /// The matrices have D*D rows
    #[arg(long, value_name = "D", default_value_t = 2, value_parser = value_parser!(u32).range(0..=1000))]
    dim: u32,
    /// Each thread's number of columns [default: 10,000 threads with 2 to 26]
    #[arg(long, value_name = "C,C,...", value_delimiter = ',', value_parser = |text: &str| text.trim().parse::<u32>())]
    columns: Option<Vec<u32>>,
}

fn main() -> ExitCode {
    common::main(local_arrays)
}

fn local_arrays(Arguments { dim, columns }: Arguments) -> Result<()> {
    let gpu = pollster::block_on(Gpu::new())?;
    println!("adapter: {gpu}");

    let columns = gpu.upload(&columns.unwrap_or_else(|| (0..10_000).map(|thread| 2 + thread * 7 % 25).collect()))?;
    let sums = gpu.run(|rec| {
        let threads = rec.each(&columns).scratch_2d::<u32>("m", (dim * dim) as usize, wgsl!("x"));
        let sums = threads.map::<u32>(include_wgsl!("gram.wgsl"))?;
        println!("plan: {}", rec.plans()[0].1);
        Ok(sums)
    })?;
    println!("checksum: {}", common::checksum(&gpu.read(&sums)?));
    Ok(())
}
