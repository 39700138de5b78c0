//! A complete shader of the user's: what its workgroup arrays need, and its text for a device.

use std::borrow::Cow;
use std::ops::Range;

use naga::back::pipeline_constants::{PipelineConstantError, process_overrides};
use naga::valid::{Capabilities, ModuleInfo};
use naga::{AddressSpace, ArraySize, EntryPoint, Expression, Handle, Module, Override, ShaderStage, TypeInner};

use super::compose::{BROWSER_SUBGROUPS, Target};
use super::shader::Shader;
use super::snippet::Snippet;
use super::source::{Excerpt, Joined};
use super::tokens::{Token, tokens};
use super::uniformity::check_barriers;
use super::validate::{check_pointer_arguments, validate};
use crate::error::{Error, Result};
use crate::plan::{ArrayJob, Extent, Plan, TeamJob};

/// What the user gives an `override`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Setting {
    pub name: Cow<'static, str>,
    /// Of an `f64`.
    pub bits: u64,
    pub may_round: bool,
}

/// A checked shader.
pub(crate) struct Outline {
    joined: Joined,
    module: Module,
    info: ModuleInfo,
    entry: usize,
    settings: Vec<Setting>,
}

/// The place of the length in each `var<workgroup> name: array<T, length>;`, by the variable's name.
fn array_lengths(text: &str) -> Vec<(&str, Range<usize>)> {
    let all: Vec<Token> = tokens(text).collect();
    let length = |declaration: &[Token<'_>]| {
        let keyword = declaration.windows(3).position(|run| run[0].text == "var" && run[2].text == "workgroup")?;
        let (name, ty) = declaration.get(keyword + 4..)?.split_first()?;
        let mut depth = 0;
        let comma = ty.iter().rposition(|token| {
            depth -= token.nesting();
            depth == 0 && token.text == ","
        })?;
        Some((&text[name.range()], ty[comma].end()..ty.last()?.start))
    };
    all.split(|token| token.text == ";").filter_map(length).collect()
}

impl Outline {
    pub fn new(snippet: &Snippet, entry_point: Option<&str>, settings: &[Setting], target: Target) -> Result<Self> {
        let whole = Excerpt { snippet: snippet.clone(), range: 0..snippet.text.len(), signature: None };
        let joined = Joined { text: snippet.text.to_string(), excerpts: vec![(0, whole)], names: Default::default() };
        // wgpu checks it against the device's features later.
        let (module, info) = validate(&joined, Capabilities::all())?;
        let is_meant = |entry: &EntryPoint| {
            entry.stage == ShaderStage::Compute && entry_point.is_none_or(|name| name == entry.name)
        };
        let meant: Vec<_> =
            (0..module.entry_points.len()).filter(|&entry| is_meant(&module.entry_points[entry])).collect();
        let [entry] = meant[..] else {
            let named = entry_point.map_or_default(|name| format!(" called `{name}`"));
            let report = format!(
                "{} has {} compute entry points{named}. Name one with `entry_point`",
                snippet.file,
                meant.len()
            );
            return Err(Error::Wgsl { report });
        };
        check_barriers(&joined, &module, &module.entry_points[entry].function, &|_| None)?;
        check_pointer_arguments(&joined, &module, &info, target.backend)?;
        let is_declared =
            |name: &str| module.overrides.iter().any(|(_, declared)| declared.name.as_deref() == Some(name));
        if let Some(unknown) = settings.iter().find(|setting| !is_declared(&setting.name)) {
            return Err(Error::Name {
                name: unknown.name.to_string(),
                reason: "the shader has no `override` of that name",
            });
        }
        Ok(Self { joined, module, info, entry, settings: settings.into() })
    }

    fn setting(&self, handle: Handle<Override>) -> Option<&Setting> {
        self.settings.iter().rfind(|setting| self.module.overrides[handle].name.as_deref() == Some(&setting.name))
    }

    /// The override in `@workgroup_size(LANES)`, if nothing gives it a value.
    fn open_lanes(&self) -> Option<Handle<Override>> {
        let entry = &self.module.entry_points[self.entry];
        let ([Some(size), None, None], [_, 1, 1]) = (entry.workgroup_size_overrides?, entry.workgroup_size) else {
            return None;
        };
        let Expression::Override(lanes) = self.module.global_expressions[size] else { return None };
        (self.module.overrides[lanes].init.is_none() && self.setting(lanes).is_none()).then_some(lanes)
    }

    /// The override that is the whole length of the workgroup array called `name`.
    fn length_of(&self, name: &str) -> Option<Handle<Override>> {
        let (_, global) =
            self.module.global_variables.iter().find(|(_, global)| global.name.as_deref() == Some(name))?;
        let TypeInner::Array { size: ArraySize::Pending(length), .. } = self.module.types[global.ty].inner else {
            return None;
        };
        Some(length)
    }

    /// Whether the override is only ever the whole length of workgroup arrays, so that no code can see it rounded.
    fn may_round(&self, length: Handle<Override>) -> bool {
        self.setting(length).is_some_and(|setting| {
            let text = &self.joined.text;
            let as_length = array_lengths(text).into_iter().filter(|(array, _)| self.length_of(array) == Some(length));
            setting.may_round
                && tokens(text).filter(|token| token.text == setting.name).count() == 1 + as_length.count()
        })
    }

    /// The value of each override that has been given one, or that is the lanes. `rounded` may replace a length.
    fn values(&self, lanes: u32, rounded: impl Fn(Handle<Override>) -> Option<u32>) -> Vec<(String, f64)> {
        let value = |(handle, declared): (_, &Override)| {
            let chosen = if self.open_lanes() == Some(handle) { Some(lanes) } else { rounded(handle) };
            let value = chosen.map(f64::from).or(self.setting(handle).map(|setting| f64::from_bits(setting.bits)))?;
            Some((declared.id.map(|id| id.to_string()).or(declared.name.clone())?, value))
        };
        self.module.overrides.iter().filter_map(value).collect()
    }

    /// What to plan for, if the lanes that are left open were `lanes`.
    pub fn job(&self, lanes: u32) -> Result<TeamJob> {
        let entry = &self.module.entry_points[self.entry];
        // A length that is rounded may be zero or far too long, which naga would refuse less clearly.
        let values = self.values(lanes, |length| self.may_round(length).then_some(1)).into_iter().collect();
        let (sized, _) = process_overrides(&self.module, &self.info, Some((entry.stage, &entry.name)), &values)
            .map_err(|error| match error {
                PipelineConstantError::ValidationError(_) => Error::Plan {
                    reason: format!("with these overrides a workgroup array is empty, or far past any limit ({error})"),
                },
                _ => Error::Wgsl { report: error.to_string() },
            })?;
        let variables = sized.global_variables.iter().filter(|(_, global)| global.space == AddressSpace::WorkGroup);
        let array = |(_, global): (_, &naga::GlobalVariable)| {
            let (name, ty) = (global.name.clone().unwrap_or_default(), &sized.types[global.ty].inner);
            let (length, bytes) = (self.length_of(&name), ty.size(sized.to_ctx()));
            let element_bytes = if let TypeInner::Array { stride, .. } = *ty { stride } else { bytes };
            let rounded = length.filter(|length| self.may_round(*length)).and_then(|length| self.setting(length));
            let len = match rounded {
                Some(setting) => Extent::Elements(f64::from_bits(setting.bits) as usize),
                None if length.is_some() && length == self.open_lanes() => Extent::Lanes,
                None => Extent::Elements((bytes / element_bytes) as usize),
            };
            ArrayJob {
                name: name.into(),
                element_bytes,
                shape: [Extent::Elements(1), len],
                is_exact: rounded.is_none(),
            }
        };
        let size = sized.entry_points.iter().find(|sized| sized.name == entry.name).map(|entry| entry.workgroup_size);
        let fixed_lanes =
            size.filter(|_| self.open_lanes().is_none()).map(|size| size.into_iter().fold(1, u32::saturating_mul));
        Ok(TeamJob { arrays: variables.map(array).collect(), lanes: fixed_lanes, forbids_storage: true })
    }

    pub fn shader(self, plan: &Plan, target: Target) -> Shader {
        let reserved = |length| {
            let sharing = plan.arrays().iter().filter(|array| self.length_of(&array.name) == Some(length));
            sharing.map(|array| array.reserved).min().filter(|_| self.may_round(length))
        };
        let overrides = self.values(plan.lanes, reserved);
        let mut insertions = Vec::new();
        let mut text = self.joined.text.clone();
        if target.is_browser() {
            // Safari is reported to miscompile arrays whose length is an override.
            for (name, place) in array_lengths(&self.joined.text) {
                if let (Some(length), Some(array)) =
                    (self.length_of(name), plan.arrays().iter().find(|array| array.name == name))
                {
                    text.replace_range(place.clone(), &" ".repeat(place.len()));
                    insertions.push((place.start, reserved(length).unwrap_or(array.reserved).to_string()));
                }
            }
            insertions.extend(target.has_subgroups().then(|| (0, BROWSER_SUBGROUPS.into())));
        }
        let mut joined = Joined { text, ..self.joined };
        joined.insert(insertions);
        Shader { joined, entry_points: vec![self.module.entry_points[self.entry].name.clone()], overrides }
    }
}
