//! Puts a kernel together: declarations, the files that its plan picks, and the user's snippets.

use std::slice;

use wgpu::{Backend, BindingType, Features, TextureSampleType};

use super::files::{HEADER, collective_files, plan_files, with_entry_parameters};
use super::in_step::InStep;
use super::interface::declare_interface;
use super::kernel::{Access, Kernel, Part, Team, shader_file};
use super::rewrite::Dialect;
use super::shader::Shader;
use super::source::{PREFIX, Source};
use super::team::{self, Collective, Hazards, TeamSyntax, Usage};
use super::unroll::unroll;
use super::validate::{
    capabilities, check_items_are_pure, check_only_written, check_pointer_arguments, check_unchanged, check_unsampled,
    validate,
};
use super::value::Value;
use super::variant::Variant;
use super::{loops, names, records, tally, types, views};
use crate::error::Result;
use crate::plan::{BAND_LANES, Memory, OCTET, Plan, Routine};

/// What the text must know of the device.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Target {
    pub features: Features,
    pub backend: Backend,
    pub caps_loops: bool,
    /// Whether to use what `Gpu::tune` does not check: subgroup arithmetic, and subgroup calls inside branches.
    pub trusts_subgroups: bool,
}

impl Target {
    pub(super) fn has_subgroups(self) -> bool {
        self.features.contains(Features::SUBGROUP)
    }

    pub(super) fn is_browser(self) -> bool {
        self.backend == Backend::BrowserWebGpu
    }
}

/// naga refuses this line, and browsers need it.
pub(super) const BROWSER_SUBGROUPS: &str = "enable subgroups;\n";

/// The sizes of workgroups and of their arrays.
fn overrides(plan: &Plan) -> Vec<(String, u32)> {
    let pool_words =
        plan.scratch.filter(|scratch| scratch.uses(Memory::Workgroup)).map_or(1, |scratch| scratch.pool_words);
    let own = [
        ("POOL_WORDS", pool_words),
        ("LANES", plan.lanes),
        ("MAX_CREWS", plan.max_crews()),
        ("WINDOW_SLOTS", plan.window.max(1)),
    ];
    let shared = plan.arrays().iter().enumerate().filter(|(_, array)| array.memory == Memory::Workgroup);
    (own.map(|(name, value)| (name.into(), value)).into_iter())
        .chain(shared.map(|(number, array)| (format!("SHARED_LEN_{number}"), array.reserved)))
        .collect()
}

fn constants(kernel: &Kernel, Variant { plan, sight, .. }: &Variant, target: Target) -> Vec<(&'static str, u32)> {
    let most_in_private =
        plan.scratch.filter(|scratch| scratch.uses(Memory::Private)).map_or(0, |scratch| scratch.most_in_private);
    let uniform_memory = match plan.scratch.and_then(|scratch| scratch.memory) {
        Some(Memory::Storage) => records::IN_ARENA,
        Some(Memory::Workgroup) => records::IN_POOL,
        Some(Memory::Private) | None => records::IN_PRIVATE,
    };
    let (min_width, max_width) = plan.crew_widths;
    vec![
        ("ROUNDS", plan.rounds),
        ("GRAIN", plan.grain),
        ("HEADER_SLOTS", kernel.outputs.len().max(1) as u32),
        ("PAIRED_SLOT", (kernel.has_pair() && kernel.outputs.len() == 2).into()),
        ("MIN_WIDTH", min_width),
        ("MAX_WIDTH", max_width),
        ("WIDTH_BITS", max_width.ilog2()),
        ("BALLOT_WORDS", max_width.div_ceil(32)),
        ("PIECES", 2 * plan.words),
        ("ENTRY_CELLS", plan.entry_cells()),
        ("LOOPS_ARE_CAPPED", target.caps_loops.into()),
        ("IN_WINDOWS", sight.in_windows.into()),
        ("STRIDES", plan.strides.into()),
        ("TICKETS", plan.tickets.into()),
        ("WINDOW_VALUES", plan.window),
        ("LANE_ITEMS", plan.rounds * plan.grain),
        ("ROW_TURNS", plan.row_turns),
        ("QUAD", 4),
        ("TREE_LEVELS", (plan.lanes.ilog2() + 2).min(10)),
        ("OCTET", OCTET),
        ("FAN", 4),
        ("COUNTERS", plan.lanes + 1),
        ("BAND_LANES", BAND_LANES),
        ("BANDS", plan.lanes / BAND_LANES),
        ("MOST_IN_PRIVATE", most_in_private),
        ("PRIVATE_WORDS", most_in_private.max(1)),
        ("UNIFORM_MEMORY", uniform_memory),
        ("CHUNKS", plan.team.as_ref().map_or(0, |team| team.chunks)),
        ("MOVED_ARRAYS", plan.arrays().iter().filter(|array| array.memory == Memory::Storage).count() as u32),
    ]
}

fn declare_sizes(plan: &Plan, constants: &[(&str, u32)], target: Target) -> String {
    // Safari is reported to miscompile arrays whose length is an override.
    let sizes = overrides(plan).into_iter().map(|(name, value)| match target.is_browser() {
        true => format!("const {name} = {value}u;\n"),
        false => format!("override {name}: u32;\n"),
    });
    sizes.chain(constants.iter().map(|(name, value)| format!("const {name} = {value}u;\n"))).collect()
}

fn enables(features: Features) -> String {
    let enable_f64 = if cfg!(feature = "wgpu-30") { "" } else { "enable wgpu_f64;\n" };
    let extensions = [(Features::SHADER_F16, "enable f16;\n"), (Features::SHADER_F64, enable_f64)];
    extensions.into_iter().filter_map(|(feature, line)| features.contains(feature).then_some(line)).collect()
}

/// A kernel's text, as it is being put together.
pub(super) struct Composer<'a> {
    pub source: Source,
    pub kernel: &'a Kernel,
    pub target: Target,
    pub in_step: Option<InStep>,
    plan: &'a Plan,
    constants: Vec<(&'static str, u32)>,
}

impl<'a> Composer<'a> {
    /// Everything but a team's collectives. A team without `usage` becomes a probe.
    pub fn new(kernel: &'a Kernel, variant: &'a Variant, usage: Option<&Usage>, target: Target) -> Result<Self> {
        names::check_arguments(kernel)?;
        let plan = &variant.plan;
        let output = kernel.output().unwrap_or(kernel.acc);
        let paired = kernel.named.iter().find(|named| named.access == Access::Paired).map_or(output, |named| named.ty);
        let types = [
            ("Paired", paired),
            ("Source", kernel.source),
            ("Item", kernel.item()),
            ("Value", kernel.acc),
            ("Output", output),
        ];
        let aliases =
            types.map(|(name, ty)| (name, format!("{ty:#}"))).into_iter().chain([("Acc", kernel.scanned().name)]);
        let dialect = Dialect {
            uniforms: kernel.uniforms.iter().map(|(name, _)| name.to_string()).collect(),
            arrays: kernel
                .team
                .iter()
                .flat_map(|team| team::indexables(team, plan.arrays()))
                .chain(views::indexables(kernel, &variant.sight))
                .collect(),
            team: kernel.team.as_ref().map(|team| TeamSyntax::new(kernel, team, usage)),
            in_step: None,
        };
        let mut source = Source::new(aliases.collect(), dialect);
        let constants = constants(kernel, variant, target);
        source.library(enables(target.features));
        source.library(declare_sizes(plan, &constants, target));
        source.library(records::declarations(kernel.has_uniforms()));
        source.library(types::declare_structs(kernel.types(), target.backend)?);
        source.library(declare_interface(kernel, variant));
        source.library(match &kernel.team {
            Some(team) => team::declare_arrays(team, plan.arrays()),
            None => Value::from(kernel.item()).declare_shape(),
        });

        let in_step = InStep::of(kernel, target);
        let mut composer = Self { source, kernel, plan, target, in_step, constants };
        composer.add_views()?;
        composer.add_segments()?;
        composer.add_maps()?;
        let parts = [plan_files(plan, target), kernel.parts.clone()].concat();
        composer.add_parts(&parts, (plan.words > 0).then(|| (kernel.scanned(), plan.words)))?;
        if plan.has_independent_items() {
            composer.add_parts(&[kernel.prologue.clone().unwrap_or(Part::library("fn begin_workgroup() {}"))], None)?;
            composer.add_in_step()?;
        }
        Ok(composer)
    }

    /// Adds the user's maps, and `item_of`, which applies them in turn.
    pub fn add_maps(&mut self) -> Result<()> {
        let (mut from, mut item) = (self.kernel.source, "value".to_owned());
        for (number, (body, to)) in self.kernel.maps.iter().enumerate() {
            self.add_function(&format!("fn map_{number}($x: {from:#}, $i: u32) -> {to:#}"), body)?;
            (from, item) = (to, format!("map_{number}({item}, index)"));
        }
        self.source.library(format!("fn item_of(value: Source, index: u32) -> Item {{ return {item}; }}"));
        Ok(())
    }

    /// `split` is the type that the parts take apart, if they do, and its number of words.
    pub fn add_parts(&mut self, parts: &[Part], split: Option<(Value, u32)>) -> Result<()> {
        let mut constants = self.constants.clone();
        if let Some((acc, words)) = split {
            constants.push(("WORDS", words));
            self.source.library(format!("const WORDS = {words}u;\n{}", acc.declare_word_casts("")));
        }
        parts.iter().try_for_each(|part| match part {
            Part::Library(text) => {
                self.source.library(unroll(&with_entry_parameters(text.0, self.plan), &constants));
                Ok(())
            }
            Part::ForStep(step, part) if self.plan.step == Some(*step) => self.add_parts(slice::from_ref(part), None),
            Part::ForStep(..) => Ok(()),
            Part::EmitList => self.add_emit_list(),
            Part::Helpers(snippet) => self.source.helpers(snippet),
            Part::Function { signature, body } => self.add_function(signature, body),
        })
    }

    fn add_emit_list(&mut self) -> Result<()> {
        // An `f16` would pass through an `f32`, and lose the bits of a NaN.
        let is_one_word = |output: &Value| output.words(self.target.features) == Some(1);
        let output = self.kernel.output().filter(|output| output.bytes() == 4 && self.plan.window > 1);
        let Some(output) = output.map(Value::from).filter(is_one_word) else {
            return self.add_parts(&[shader_file!("ops/emit_unlisted.wgsl")], None);
        };
        self.source.library(output.declare_word_casts("output_"));
        self.add_parts(&[shader_file!("ops/emit_list.wgsl")], None)
    }

    fn add_collective(&mut self, number: usize, collective: &Collective, team: &Team) -> Result<()> {
        let words = collective.acc.words(self.target.features);
        let files = collective_files(self.plan, self.target, collective, self.kernel.has_arenas());
        let scope = self.source.begin_scope(collective.aliases());
        self.source.library(collective.declarations());
        let sees_arrays = collective.is_custom() && Hazards::of(self.kernel, team).has_arrays_in_helpers();
        self.source.library(format!("const SEES_ARRAYS = {sees_arrays};"));
        self.add_parts(
            &[collective.operator(team), files].concat(),
            words.map(|words| (collective.acc.clone(), words)),
        )?;
        self.source.end_scope(scope, &number.to_string());
        Ok(())
    }
}

pub(super) fn compose(kernel: &Kernel, variant: &Variant, usage: &Usage, target: Target) -> Result<Shader> {
    let mut composer = Composer::new(kernel, variant, Some(usage), target)?;
    if let Some(team) = &kernel.team {
        for (number, collective) in usage.collectives.iter().enumerate() {
            composer.add_collective(number, collective, team)?;
        }
    }
    let mut joined = composer.source.join()?;
    let mut allowed = capabilities(target.features);
    allowed.set(naga::valid::Capabilities::IMMEDIATES, variant.immediate_bytes > 0);
    let (module, info) = validate(&joined, allowed)?;
    let may_repeat = variant.plan.carry.is_some() || variant.plan.routine == Some(Routine::RowReduce);
    for named in kernel.named.iter().filter(|named| named.access.writes() && may_repeat) {
        check_only_written(&joined, &module, &info, &named.name)?;
    }
    if !kernel.scratch.is_empty() {
        check_items_are_pure(&joined, &module, &info)?;
    }
    kernel.uniforms.iter().try_for_each(|(name, _)| check_unchanged(&joined, &module, name))?;
    check_pointer_arguments(&joined, &module, &info, target.backend)?;
    for (name, ty) in &kernel.handles {
        if !matches!(ty, BindingType::Texture { sample_type: TextureSampleType::Float { filterable: true }, .. }) {
            check_unsampled(&module, &info, name)?;
        }
    }

    // Browsers bound every loop themselves.
    let counts_turns = !target.is_browser() || kernel.has_arenas();
    let counted =
        if counts_turns { loops::ways_out(&joined, &module, kernel, &usage.ways_to_give_up) } else { Vec::new() };
    let mut insertions = loops::bounds(&joined, counted);
    insertions
        .extend(kernel.tallied.into_iter().flat_map(|tallied| tally::shortcuts(&joined, &module, &info, tallied)));
    if target.is_browser() && target.has_subgroups() {
        insertions.push((0, BROWSER_SUBGROUPS.into()));
    }
    joined.insert(insertions);
    let overrides = overrides(&variant.plan).into_iter().filter(|_| !target.is_browser());
    Ok(Shader {
        joined,
        entry_points: module.entry_points.iter().map(|entry| entry.name.clone()).collect(),
        overrides: overrides.map(|(name, value)| (format!("{PREFIX}{name}"), f64::from(value))).collect(),
    })
}

pub(crate) fn compose_settle(takes_immediates: bool) -> Result<Shader> {
    let mut source = Source::default();
    source.library(records::declarations(false));
    let space = if takes_immediates { "var<immediate>" } else { "@group(0) @binding(3) var<uniform>" };
    source.library(format!("{space} settlement: Settlement;"));
    for part in [HEADER, shader_file!("common/settle.wgsl")] {
        if let Part::Library(text) = part {
            source.library(text.0);
        }
    }
    Ok(Shader { joined: source.join()?, entry_points: vec![format!("{PREFIX}settle")], overrides: Vec::new() })
}
