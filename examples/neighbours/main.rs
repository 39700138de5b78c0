//! Builds a list of neighbours for each atom, each as long as it turns out to be, and sums the Lennard-Jones energy
//! and virial over the lists.

#[path = "../common/mod.rs"]
mod common;
mod xyz;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use wgpu_ragged::{Gpu, include_wgsl, wgsl};

/// Finds the pairs of atoms within a cutoff in a periodic cube. Without FILE, the atoms are a shaken lattice.
#[derive(clap::Parser)]
#[command(allow_negative_numbers = true)]
struct Arguments {
    /// Atoms in the XYZ format
    #[arg(requires_all = ["side", "cutoff"])]
    file: Option<PathBuf>,
    /// The side of the cube [without FILE: 16]
    #[arg(long = "box", value_name = "L", value_parser = parse_length)]
    side: Option<f32>,
    /// Atoms nearer than this are neighbours [without FILE: 2.5]
    #[arg(long, value_name = "R", value_parser = parse_length)]
    cutoff: Option<f32>,
}

fn parse_length(text: &str) -> Result<f32> {
    text.trim().parse().ok().filter(|length| (1e-15..1e15).contains(length)).context("it must be a number above zero")
}

fn main() -> ExitCode {
    common::main(neighbours)
}

fn neighbours(arguments: Arguments) -> Result<()> {
    let (side, cutoff) = (arguments.side.unwrap_or(16.0), arguments.cutoff.unwrap_or(2.5));
    let atoms = match &arguments.file {
        Some(file) => xyz::read(file).with_context(|| format!("cannot read {}", file.display()))?,
        None => xyz::shaken_lattice(side.into())?,
    };
    // Into the cube while they still have all their digits.
    let atoms: Vec<[f32; 3]> = atoms
        .iter()
        .map(|atom| atom.map(|at| (at - f64::from(side) * (at / f64::from(side)).round()) as f32))
        .collect();

    let gpu = pollster::block_on(Gpu::new())?;
    println!("adapter: {gpu}");
    let atoms = gpu.upload(&atoms)?;
    let (lists, sums) = gpu.run(|rec| {
        let search = rec.each(&atoms).input("atoms", &atoms).uniform("side", side).uniform("cutoff", cutoff);
        let lists = search.helpers(include_wgsl!("periodic.wgsl")).emit_rows::<u32>(wgsl!(
            "for (var j = i + 1u; j < atoms_len(); j++) { if squared_distance(i, j) < cutoff * cutoff { emit(j); } }"
        ))?;
        let rows = rec.rows(&lists).input("lists", &lists).input("atoms", &atoms).uniform("side", side);
        let sums = rows.helpers(include_wgsl!("periodic.wgsl")).map::<[f32; 2]>(include_wgsl!("lennard_jones.wgsl"))?;
        Ok((lists, sums))
    })?;

    let sums = gpu.read(&sums)?;
    let overlap = sums.iter().position(|sums| !sums.iter().all(|sum| sum.is_finite()));
    ensure!(overlap.is_none(), "atom {} lies on another, so the energy is infinite", overlap.unwrap_or(0) + 1);
    let [energy, virial] = [0, 1].map(|part| sums.iter().fold(0.0, |total, sums| total + f64::from(sums[part])));
    println!("atoms: {}", sums.len());
    println!("pairs: {}", gpu.read_len(lists.values())?);
    println!("energy: {energy}");
    println!("virial: {virial}");
    Ok(())
}
