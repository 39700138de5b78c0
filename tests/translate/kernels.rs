//! Every kernel in every variant, composed without a driver.

use naga::back::{hlsl, pipeline_constants};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use wgpu_ragged::plan::{Carry, Force, Step};
use wgpu_ragged::{Atomic, Gpu, Monoid, Order, Recorder, Result, ShaderText, Size, wgsl};
use wgpu_ragged::{naga, wgpu};

fn record_everything(gpu: &Gpu, rec: &mut Recorder) -> Result<()> {
    let (words, points) = (gpu.zeros::<u32>(1 << 20)?, gpu.zeros::<[f32; 3]>(1 << 20)?);
    let body = wgsl!("for (var k = 0u; k < x % 6u; k++) { emit(x + k); }");
    rec.each(&points).uniform("scale", 2.0f32).map::<f32>(wgsl!("scale * length(x)"))?;
    rec.range(9).atomic("bins", &words).for_each(wgsl!("atomicAdd(&bins[x], 1u);"))?;
    rec.scan(&words, Monoid::sum())?;
    rec.each(&points).exclusive_scan(Monoid::min())?;
    rec.reduce(&words, Monoid::max())?;
    rec.each(&points).mapped::<f32>(wgsl!("x.y")).argmin()?;
    rec.filter(&words, wgsl!("x > 5u"))?;
    rec.each(&points).filter_by_flags(&words)?;
    rec.each(&words).partition(wgsl!("x > 5u"))?;
    let team = wgsl!(
        "team_for (r in 0..9, c in 0..u_columns()) { u[r][c] = f32(atomicAdd(&bins[c], 1u)); }
        team_single { moved[x] = team_lead(); }
        while team_max(u[0][lane()]) > 1.0 { u[0][lane()] = team_exclusive_sum(0.5) * team_broadcast(moved[1]); }
        team_argmin(u[1][lane()], vec2(lane()))"
    );
    let teams =
        rec.teams(9).shared_2d::<f32>("u", 9, 99).shared::<Atomic<u32>>("bins", 99).shared::<f32>("moved", 99_999);
    teams.helpers(wgsl!("fn team_lead() -> f32 { return u_at(0u, 0u); }")).map::<[u32; 2]>(team)?;
    let (heap, lists) = (gpu.arena::<u32>(9)?, rec.each(&words).zeroed_rows::<[f32; 3]>()?);
    rec.each(&words).append(&heap, body.clone())?;
    rec.each(&words).arena("heap", &heap).map::<u32>(wgsl!("heap_alloc(x)"))?;
    rec.teams(9).arena("heap", &heap).for_each(wgsl!("while team_any(heap[heap_alloc(1u)] == 0u) {}"))?;
    rec.reset(&heap)?;
    rec.run_lengths(&words)?;
    rec.sort(&gpu.zeros::<u32>(9)?, Order::ascending())?;
    rec.sort_pairs(&words, &points, Order::ascending().bits(0..1))?;
    for size in [Size::Fixed(1), Size::Fixed(19), Size::Fixed(9999), wgsl!("x").into()] {
        let threads =
            rec.rows(&lists).output("lists", &lists).arena("heap", &heap).scratch_2d::<[f32; 3]>("m", 1, size);
        threads.for_each(wgsl!("m[0][i].y += lists[i][0].x; lists[i][heap_append(x)] = m[0][x];"))?;
    }
    rec.in_rows(&lists).mapped::<f32>(wgsl!("x.y * f32(rank)")).argmin()?;
    rec.scan_rows(&lists, Monoid::sum())?;
    rec.in_rows(&lists).filter(wgsl!("row > 5u"))?;
    rec.sort_row_pairs(&lists.with_values(&words), &points, Order::descending().bits(0..1))?;
    rec.repeat_until_empty(1, |rec, _| Ok(rec.each(&words).expand()?.map::<u32>(wgsl!("rank"))?.values().clone()))?;
    rec.each(&words).emit::<u32>(body.clone())?;
    rec.each(&words).emit_with_offsets::<u32>(body).map(drop)
}

/// The kernels as a device with subgroups of unknown width gets them.
pub fn shaders() -> Vec<ShaderText> {
    let (device, queue) = wgpu::Device::noop(&wgpu::DeviceDescriptor {
        required_features: wgpu::Features::SUBGROUP,
        ..Default::default()
    });
    let gpu = Gpu::from_device(&device, &queue);
    for step in [Step::Blelloch, Step::Subgroups] {
        for carry in [Carry::OneWorkgroup, Carry::ReduceThenScan, Carry::LookBack] {
            let gpu = gpu.forcing(Force::variant(step, carry));
            record_everything(&gpu, &mut gpu.record(&mut device.create_command_encoder(&Default::default()))).unwrap();
        }
    }
    let shaders = gpu.shaders().unwrap();
    for kernel in
        ["settle", "in any order", "teams of", "radix pass", "stretches of", "merge sort", "repeat_until_empty"]
    {
        assert!(shaders.iter().any(|shader| shader.label.contains(kernel)), "no kernel is labelled {kernel}");
    }
    assert_eq!(shaders.len(), 126, "one for each variant of each kernel");
    shaders
}

pub fn with_overrides(shader: &ShaderText) -> (naga::Module, ModuleInfo) {
    let module = naga::front::wgsl::parse_str(&shader.wgsl).unwrap();
    let info = Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module).unwrap();
    let constants = shader.overrides.iter().cloned().collect();
    let (module, info) = pipeline_constants::process_overrides(&module, &info, None, &constants).unwrap();
    (module.into_owned(), info.into_owned())
}

/// The HLSL, and its entry points.
pub fn hlsl_of(shader: &ShaderText) -> (String, Vec<String>) {
    let (module, info) = with_overrides(shader);
    let options =
        hlsl::Options { shader_model: hlsl::ShaderModel::V6_0, fake_missing_bindings: true, ..Default::default() };
    let mut text = String::new();
    let written = hlsl::Writer::new(&mut text, &options, &Default::default()).write(&module, &info, None);
    let names = written.unwrap_or_else(|error| panic!("{}: {error}", shader.label)).entry_point_names;
    (text, names.into_iter().map(|name| name.unwrap()).collect())
}
