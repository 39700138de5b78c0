//! Finds the shortest tour by trying every one. Each team has two shared arrays of different types, sized by
//! the number of cities and by the lanes that the library picks.

#[path = "../common/mod.rs"]
mod common;
mod launch;
mod matrix;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use indicatif::{ProgressIterator, ProgressStyle};
use wgpu_ragged::Gpu;

use launch::{MAX_CITIES, Slice, Tour};
use matrix::Matrix;

/// A slice has 11! tours, which even a small GPU searches long before its watchdog stops it.
const FREE_CITIES: usize = 11;

/// Searches every closed tour of some cities. Without FILE, they are scattered at random.
#[derive(clap::Parser)]
#[command(allow_negative_numbers = true)]
struct Arguments {
    /// A square matrix of whole distances
    file: Option<PathBuf>,
    /// Take the first N cities [default: all of FILE, or 10]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=MAX_CITIES as i64))]
    cities: Option<u32>,
}

fn main() -> ExitCode {
    common::main(tsp)
}

fn tsp(arguments: Arguments) -> Result<()> {
    let wanted = arguments.cities.map(|cities| cities as usize);
    let matrix = match &arguments.file {
        Some(file) => Matrix::read(file).with_context(|| format!("cannot read {}", file.display()))?,
        None => Matrix::scattered(wanted.unwrap_or(10)),
    };
    let cities = wanted.unwrap_or(matrix.cities);
    ensure!(cities <= MAX_CITIES, "the file has {cities} cities. Take at most {MAX_CITIES} with --cities");
    let distances = matrix.first(cities)?;

    let gpu = pollster::block_on(Gpu::new())?;
    println!("adapter: {gpu}");
    let (distances, found) = (gpu.upload(&distances)?, gpu.with_capacity(0)?);
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} slices, {eta} left")?;
    let mut best: Option<Tour> = None;
    for slice in Slice::all(cities, FREE_CITIES).progress_with_style(style) {
        gpu.run(|rec| slice.search(rec, &distances, &found))?;
        best = best.into_iter().chain(gpu.read(&found)?).min_by_key(|tour| tour.length);
    }

    let best = best.context("no tour was searched")?;
    println!("shortest: {}", best.length);
    println!("tour: {}", best.cities(cities).iter().map(usize::to_string).collect::<Vec<_>>().join(" "));
    Ok(())
}
