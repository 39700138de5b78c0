//! The team examples' kernels, beside the same algorithms as plain shaders with constant sizes.

#[path = "../../../tests/suite/teams/reference.rs"]
mod reference;
#[path = "../../../examples/solver/launch.rs"]
mod solver;
#[path = "../../../examples/timesteps/launch.rs"]
mod timesteps;
#[path = "../../../examples/tsp/launch.rs"]
mod tsp;

use wgpu_ragged::{Gpu, Recorder, Result, wgpu, wgsl};

use crate::common::{random_words, report, selected};
use crate::timing;
use reference::{is_near, shortest_tour, solver_sum, timestep_integral};

type Job = fn(&Gpu, &str, [usize; 2]) -> Result<()>;

/// The cases with a size in their name are those that nothing was tuned to.
const CASES: [(&str, Job, [usize; 2]); 13] = [
    ("teams/solver", solver, [1000, 16_384]),
    ("teams/solver/100", solver, [100, 131_072]),
    ("teams/solver/333", solver, [333, 32_768]),
    ("teams/solver/2900", solver, [2900, 4096]),
    ("teams/solver/5555", solver, [5555, 2048]),
    ("teams/solver/20000", solver, [20_000, 1024]),
    ("teams/solver/128x21", solver, [128, 21]),
    ("teams/tsp", tsp, [13, 12]),
    ("teams/tsp/17", tsp, [17, 11]),
    ("teams/timesteps", timesteps, [2048, 21]),
    ("teams/timesteps/200x5000", timesteps, [200, 5000]),
    ("teams/row-sums/64", row_sums, [64, 1 << 20]),
    ("teams/row-sums/4000", row_sums, [4000, 16_384]),
];

pub fn run(gpu: &Gpu) -> Result<()> {
    if gpu.capabilities().software {
        println!("# the teams are left out: they are sized to fill a GPU");
        return Ok(());
    }
    CASES.into_iter().filter(|(name, ..)| selected(name)).try_for_each(|(name, job, sizes)| job(gpu, name, sizes))
}

/// A plain shader, which is timed with every number of lanes. The fastest counts.
struct Plain<'a> {
    source: &'a str,
    constants: &'a [(&'a str, usize)],
    /// Its workgroup memory for each lane and in all.
    bytes: (usize, usize),
    /// The last is its output.
    buffers: &'a [wgpu::Buffer],
    workgroups: usize,
}

impl Plain<'_> {
    fn time(&self, gpu: &Gpu, case: &str, is_right: impl Fn() -> Result<bool>) -> Result<()> {
        let device = gpu.capabilities();
        let width = device.subgroup_widths.filter(|(fewest, most)| fewest == most).map(|(width, _)| width as usize);
        let fits = |lanes: &usize| self.bytes.0 * lanes + self.bytes.1 + 256 <= device.workgroup_bytes as usize;
        let lane_counts: Vec<_> = (5..=device.max_lanes.ilog2()).map(|power| 1 << power).filter(fits).collect();
        let Some(width) = width.filter(|_| !lane_counts.is_empty()) else {
            println!(
                "# {case}: the plain shader is left out: it needs more workgroup memory, or subgroups of one width"
            );
            return Ok(());
        };
        let checks = [
            ("plain-wgsl", wgpu::ShaderRuntimeChecks::checked()),
            ("plain-unchecked", wgpu::ShaderRuntimeChecks::unchecked()),
        ];
        for (implementation, checks) in checks {
            let mut fastest = (f64::INFINITY, 0);
            for &lanes in lane_counts.iter().filter(|lanes| **lanes >= width) {
                let constants = self.constants.iter().copied().chain([("LANES", lanes), ("WIDTH", width)]);
                let text = constants.map(|(name, value)| format!("const {name} = {value}u;\n")).collect::<String>()
                    + self.source;
                let descriptor =
                    wgpu::ShaderModuleDescriptor { label: None, source: wgpu::ShaderSource::Wgsl(text.into()) };
                // SAFETY: the shaders' indices stay in range, and their loops end.
                let module = unsafe { gpu.device().create_shader_module_trusted(descriptor, checks) };
                let output = &self.buffers[self.buffers.len() - 1];
                gpu.queue().write_buffer(output, 0, &vec![0; output.size() as usize]);
                let microseconds = timing::plain(gpu, &module, self.buffers, self.workgroups as u32);
                assert!(is_right()?, "{case}: {implementation} gave a wrong answer with {lanes} lanes");
                fastest = if microseconds < fastest.0 { (microseconds, lanes) } else { fastest };
            }
            println!("# {case}: {implementation} is fastest with {} lanes", fastest.1);
            report(case, implementation, fastest.0, true);
        }
        Ok(())
    }
}

fn solver(gpu: &Gpu, case: &str, [nx, rows]: [usize; 2]) -> Result<()> {
    let (sums, exact) = (gpu.with_capacity(rows)?, (0..7).map(|row| solver_sum(nx, row)).collect::<Vec<_>>());
    let is_right =
        || Ok(gpu.read(&sums)?.iter().enumerate().filter(|(row, sum)| is_near(**sum, exact[row % 7])).count() == rows);
    timing::report_ours(gpu, case, |rec| solver::solve(rec, nx, rows, &sums), is_right)?;
    let (source, buffers) = (include_str!("solver.wgsl"), &[sums.buffer()]);
    Plain { source, constants: &[("NX", nx)], bytes: (0, 8 * nx), buffers, workgroups: rows }.time(gpu, case, is_right)
}

/// The first slice in which `free` cities change places.
fn tsp(gpu: &Gpu, case: &str, [cities, free]: [usize; 2]) -> Result<()> {
    let slice = tsp::Slice::all(cities, free).next().expect("there is a tour");
    // Free steps through the fixed cities, and no other way among them, put the shortest tour into that slice.
    let distance = |(cell, word): (usize, u32)| match (cell / cities, cell % cities) {
        (from, to) if from + 1 < slice.fixed => u32::from(to != from + 1) << 20,
        _ => word % 1000 + 1,
    };
    let distances: Vec<u32> = random_words(cities * cities).into_iter().enumerate().map(distance).collect();
    let (shortest, workgroups) = (shortest_tour(&distances), slice.heads().div_ceil(tsp::BATCH));
    let (on_gpu, found) = (gpu.upload(&distances)?, gpu.with_capacity::<tsp::Tour>(workgroups)?);
    let is_right = || {
        let best = gpu.read(&found)?.into_iter().min_by_key(|tour| tour.length).expect("there is a team");
        let stops = best.cities(cities);
        let length: u32 = (0..cities).map(|stop| distances[stops[stop] * cities + stops[(stop + 1) % cities]]).sum();
        Ok([best.length, length] == [shortest; 2])
    };
    timing::report_ours(gpu, case, |rec| slice.search(rec, &on_gpu, &found), is_right)?;
    let constants = &[("N", cities), ("FIXED", slice.fixed), ("HEADS", slice.heads()), ("BATCH", tsp::BATCH)];
    let (source, buffers) = (include_str!("tsp.wgsl"), &[on_gpu.buffer(), found.buffer()]);
    Plain { source, constants, bytes: (4 * cities + 12, 0), buffers, workgroups }.time(gpu, case, is_right)
}

fn timesteps(gpu: &Gpu, case: &str, [points, steps]: [usize; 2]) -> Result<()> {
    let integrals = gpu.with_capacity(steps)?;
    let exact: Vec<_> = (0..steps).map(|step| timestep_integral(step, steps, points)).collect();
    let is_right = || {
        Ok(gpu.read(&integrals)?.iter().zip(&exact).filter(|(found, exact)| is_near(**found, **exact)).count() == steps)
    };
    timing::report_ours(gpu, case, |rec| timesteps::integrate(rec, steps, points, &integrals), is_right)
}

/// Tasks that do next to nothing, which shows what a team itself costs.
fn row_sums(gpu: &Gpu, case: &str, [columns, rows]: [usize; 2]) -> Result<()> {
    let words = random_words(columns * rows);
    let exact: Vec<u32> = words.chunks(columns).map(crate::common::total).collect();
    let (cells, sums) = (gpu.upload(&words)?, gpu.with_capacity::<u32>(rows)?);
    let body = wgsl!("var sum = 0u; team_for (j in 0..columns) { sum += cells[x * columns + j]; } team_sum(sum)");
    let call = |rec: &mut Recorder| {
        rec.teams(rows).input("cells", &cells).uniform("columns", columns as u32).map_into(&sums, body.clone())
    };
    timing::report_ours(gpu, case, call, || Ok(gpu.read(&sums)? == exact))
}
