//! Puts a kernel together: declarations, the files that its plan picks, and the user's snippets.

use wgpu::{Backend, Features};

use super::interface::declare_interface;
use super::kernel::{Access, Kernel, Part, Variant, shader_file};
use super::shader::Shader;
use super::source::{PREFIX, Source};
use super::unroll::unroll;
use super::validate::{check_only_written, check_unchanged, validate};
use super::{loops, names, records, tally, types};
use crate::error::{Error, Result};
use crate::plan::{Carry, Plan, Step};

/// What the text must know of the device.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Target {
    pub features: Features,
    pub backend: Backend,
    pub caps_loops: bool,
}

impl Target {
    fn is_browser(self) -> bool {
        self.backend == Backend::BrowserWebGpu
    }
}

/// naga refuses this line, and browsers need it.
const BROWSER_SUBGROUPS: &str = "enable subgroups;\n";
const SWEEP: Part = shader_file!("device/sweep.wgsl");
const HEADER: Part = shader_file!("common/header.wgsl");

fn plan_files(plan: &Plan, target: Target) -> Vec<Part> {
    let mut files = vec![HEADER, shader_file!("common/call.wgsl")];
    if let Some(step) = plan.step {
        files.push(shader_file!("workgroup/tile.wgsl"));
        files.push(match plan.carry == Some(Carry::LookBack) || target.backend == Backend::Metal {
            true => shader_file!("workgroup/mailbox_atomic.wgsl"),
            false => shader_file!("workgroup/mailbox_plain.wgsl"),
        });
        files.push(match step {
            Step::Blelloch => shader_file!("workgroup/blelloch.wgsl"),
            Step::Subgroups => shader_file!("workgroup/subgroup.wgsl"),
        });
    }
    match plan.carry {
        None => files.push(shader_file!("device/independent.wgsl")),
        Some(Carry::OneWorkgroup) => files.extend([SWEEP, shader_file!("device/one_workgroup.wgsl")]),
        Some(Carry::ReduceThenScan) => files.extend([SWEEP, shader_file!("device/reduce_then_scan.wgsl")]),
        Some(Carry::LookBack) => files.push(shader_file!("device/look_back.wgsl")),
    }
    files
}

/// naga's HLSL fills in the subgroup built-ins of `Place` only if the entry point also takes one by itself.
fn with_entry_parameters(file: &str, plan: &Plan) -> String {
    let extra = if plan.step == Some(Step::Subgroups) { "@builtin(num_subgroups) unused: u32, " } else { "" };
    let add_to_signature = |entry_point: &str| entry_point.replacen("(place:", &format!("({extra}place:"), 1);
    let mut pieces = file.split("@compute");
    pieces
        .next()
        .into_iter()
        .map(str::to_owned)
        .chain(pieces.map(add_to_signature))
        .collect::<Vec<_>>()
        .join("@compute")
}

/// The sizes of workgroups and of their arrays.
fn overrides(plan: &Plan) -> [(&'static str, u32); 3] {
    [("LANES", plan.lanes), ("MAX_CREWS", plan.max_crews()), ("WINDOW_SLOTS", plan.window.max(1))]
}

fn constants(kernel: &Kernel, plan: &Plan, target: Target) -> Vec<(&'static str, u32)> {
    let (min_width, max_width) = plan.crew_widths;
    vec![
        ("ROUNDS", plan.rounds),
        ("GRAIN", plan.grain),
        ("HEADER_SLOTS", kernel.outputs.len().max(1) as u32),
        ("MIN_WIDTH", min_width),
        ("MAX_WIDTH", max_width),
        ("WIDTH_BITS", max_width.ilog2()),
        ("BALLOT_WORDS", max_width.div_ceil(32)),
        ("WORDS", plan.words),
        ("PIECES", 2 * plan.words),
        ("ENTRY_CELLS", plan.entry_cells()),
        ("LOOPS_ARE_CAPPED", target.caps_loops.into()),
        ("TICKETS", plan.tickets.into()),
        ("WINDOW_VALUES", plan.window),
    ]
}

fn declare_sizes(plan: &Plan, constants: &[(&str, u32)], target: Target) -> String {
    // Safari is reported to miscompile arrays whose length is an override.
    let sizes = overrides(plan).map(|(name, value)| match target.is_browser() {
        true => format!("const {name} = {value}u;\n"),
        false => format!("override {name}: u32;\n"),
    });
    sizes.into_iter().chain(constants.iter().map(|(name, value)| format!("const {name} = {value}u;\n"))).collect()
}

fn enables(features: Features) -> String {
    let extensions = [(Features::SHADER_F16, "enable f16;\n"), (Features::SHADER_F64, "enable wgpu_f64;\n")];
    extensions.into_iter().filter_map(|(feature, line)| features.contains(feature).then_some(line)).collect()
}

/// The names of the user's inputs, outputs and uniforms.
fn argument_names(kernel: &Kernel) -> impl Iterator<Item = &str> {
    let named = kernel.named.iter().filter(|named| named.access != Access::Flags);
    named.map(|named| &*named.name).chain(kernel.uniforms.iter().map(|(name, _)| &**name))
}

fn check_arguments(kernel: &Kernel) -> Result<()> {
    for name in argument_names(kernel) {
        names::check(name)?;
        names::check_not_hidden(name, "$x $i")?;
        for part in &kernel.parts {
            if let Part::Function { signature, .. } = part {
                names::check_not_hidden(name, signature)?;
            }
        }
    }
    if let Some((_, ty)) = kernel.uniforms.iter().find(|(_, ty)| !ty.fits_uniform()) {
        let reason = "in a uniform, WGSL spaces array elements and inner structs by 16 bytes. Pass it with `input`";
        return Err(Error::Layout { element: ty.to_string(), reason: reason.into() });
    }
    Ok(())
}

/// Adds the user's maps, and `item_of`, which applies them in turn.
fn add_maps(source: &mut Source, kernel: &Kernel) -> Result<()> {
    let (mut from, mut item) = (kernel.source, "value".to_owned());
    for (number, (body, to)) in kernel.maps.iter().enumerate() {
        source.function(&format!("fn map_{number}($x: {from:#}, $i: u32) -> {to:#}"), body)?;
        (from, item) = (to, format!("map_{number}({item}, index)"));
    }
    source.library(format!("fn item_of(value: Source, index: u32) -> Item {{ return {item}; }}"));
    Ok(())
}

pub(crate) fn compose(kernel: &Kernel, variant: &Variant, target: Target) -> Result<Shader> {
    check_arguments(kernel)?;
    let plan = &variant.plan;
    let constants = constants(kernel, plan, target);
    let output = kernel.outputs.first().map_or(kernel.acc, |port| port.ty);
    let aliases = [("Source", kernel.source), ("Item", kernel.item()), ("Acc", kernel.acc), ("Output", output)];

    let mut source = Source::with_aliases(&aliases);
    source.library(enables(target.features));
    source.library(declare_sizes(plan, &constants, target));
    source.library(records::declarations());
    source.library(types::declare_structs(kernel.types(), target.backend)?);
    source.library(types::declare_shape(kernel.item()));
    if plan.words > 0 {
        source.library(types::declare_word_casts(kernel.acc));
    }
    source.library(declare_interface(kernel, variant));
    add_maps(&mut source, kernel)?;
    let files = plan_files(plan, target);
    for part in files.iter().chain(&kernel.parts) {
        match part {
            Part::Library(text) => source.library(unroll(&with_entry_parameters(text.0, plan), &constants)),
            Part::Helpers(snippet) => source.helpers(snippet)?,
            Part::Function { signature, body } => source.function(signature, body)?,
        }
    }

    let mut joined = source.join()?;
    let (module, info) = validate(&joined, target.features)?;
    for named in kernel.named.iter().filter(|named| named.access.writes() && plan.carry.is_some()) {
        check_only_written(&joined, &module, &info, &named.name)?;
    }
    kernel.uniforms.iter().try_for_each(|(name, _)| check_unchanged(&joined, &module, name))?;
    let loops_end = loops::all_users_loops_end(&module, &|offset| joined.is_users(offset));
    if let Some(tallied) = kernel.tallied {
        tally::add_shortcuts(&mut joined, &module, &info, tallied);
    }
    if target.is_browser() && target.features.contains(Features::SUBGROUP) {
        joined.insert(0, BROWSER_SUBGROUPS);
    }
    let overrides = overrides(plan).into_iter().filter(|_| !target.is_browser());
    Ok(Shader {
        joined,
        entry_points: module.entry_points.iter().map(|entry| entry.name.clone()).collect(),
        overrides: overrides.map(|(name, value)| (format!("{PREFIX}{name}"), f64::from(value))).collect(),
        loops_end,
    })
}

pub(crate) fn compose_settle() -> Result<Shader> {
    let mut source = Source::default();
    source.library(records::declarations());
    for part in [HEADER, shader_file!("common/settle.wgsl")] {
        if let Part::Library(text) = part {
            source.library(text.0);
        }
    }
    let entry_points = vec![format!("{PREFIX}settle")];
    Ok(Shader { joined: source.join()?, entry_points, overrides: Vec::new(), loops_end: true })
}
