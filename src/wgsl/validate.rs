//! Runs naga over a joined shader, so that mistakes are errors before wgpu sees them.

use naga::valid::{Capabilities, EntryPointError, GlobalUse, ModuleInfo, ValidationError, ValidationFlags, Validator};
use naga::{Expression, Statement};
use wgpu::{Backend, Features};

use super::diagnostics::Remark;
use super::explain::{explain, explain_parsing};
use super::indexing::ends_index;
use super::source::{Joined, PREFIX};
use super::statements::{all_statements, reached_functions, root_of};
use super::tokens::tokens;
use crate::error::{Error, Result};

pub(super) fn capabilities(features: Features) -> Capabilities {
    let optional = [
        (Features::SHADER_F16, Capabilities::SHADER_FLOAT16),
        (Features::SHADER_F64, Capabilities::FLOAT64),
        (Features::SHADER_INT64, Capabilities::SHADER_INT64),
        (Features::SHADER_FLOAT32_ATOMIC, Capabilities::SHADER_FLOAT32_ATOMIC),
        (Features::SUBGROUP, Capabilities::SUBGROUP),
        (Features::SUBGROUP_BARRIER, Capabilities::SUBGROUP_BARRIER),
    ];
    let present = optional.into_iter().filter(|(feature, _)| features.contains(*feature));
    // For `pack2x16float` and its kin, which are core WGSL.
    let core = cfg_select! {
        feature = "wgpu-30" => Capabilities::SHADER_FLOAT16_IN_FLOAT32,
        _ => Capabilities::empty(),
    };
    present.fold(core, |all, (_, capability)| all | capability)
}

fn remarks<'a>(spans: impl Iterator<Item = (naga::Span, &'a str)>) -> Vec<Remark> {
    spans.filter_map(|(span, remark)| Some((span.to_range()?, remark.into()))).collect()
}

/// naga gives no place for this.
fn needs_fragments(joined: &Joined) -> Error {
    let is_for_fragments = |word: &str| {
        matches!(word, "textureSample" | "textureSampleBias" | "textureSampleCompare" | "discard")
            || ["dpdx", "dpdy", "fwidth"].iter().any(|start| word.starts_with(start))
    };
    let uses = tokens(&joined.text).filter(|token| is_for_fragments(token.text) && joined.is_users(token.start));
    let places = uses.map(|token| (token.range(), String::new())).take(1).collect();
    let note = "to sample a texture, use `textureSampleLevel`";
    joined.error("only a fragment shader can do this", places, vec![note.into()])
}

pub(super) fn validate(joined: &Joined, capabilities: Capabilities) -> Result<(naga::Module, ModuleInfo)> {
    let module = naga::front::wgsl::parse_str(&joined.text).map_err(|error| {
        let lacks_name = error.message().starts_with("no definition in scope") && !joined.names.is_empty();
        let names = Vec::from_iter(joined.names.iter().map(|name| format!("`{name}`"))).join(", ");
        let names = lacks_name.then(|| format!("this call provides {names}"));
        let notes = error.notes().map(Into::into).chain(names).collect();
        joined.error(explain_parsing(error.message()), remarks(error.labels()), notes)
    })?;
    let info = Validator::new(ValidationFlags::all(), capabilities).validate(&module).map_err(|error| {
        if let ValidationError::EntryPoint { source: EntryPointError::ForbiddenStageOperations, .. } = error.as_inner()
        {
            return needs_fragments(joined);
        }
        // The labels name only naga's own handles.
        let places = remarks(error.spans().map(|(span, _)| (*span, "")));
        let message = match places.iter().any(|(place, _)| ends_index(&joined.text, place.end)) {
            true => "an index must be a `u32` or an `i32`".into(),
            false => explain(&module, error.as_inner()),
        };
        joined.error(&message, places, Vec::new())
    })?;
    Ok((module, info))
}

/// Refuses a sampler on the texture called `name`.
pub(super) fn check_unsampled(module: &naga::Module, info: &ModuleInfo, name: &str) -> Result<()> {
    let mut sampled = (0..module.entry_points.len()).flat_map(|entry| &info.get_entry_point(entry).sampling_set);
    match sampled.any(|pair| module.global_variables[pair.image].name.as_deref() == Some(name)) {
        true => Err(Error::Texture {
            name: name.into(),
            reason: "a sampler cannot filter its format. Use `textureLoad`, or for 32-bit floats request FLOAT32_FILTERABLE",
        }),
        false => Ok(()),
    }
}

/// Refuses code that reads the output called `name`. Code that only writes can safely run twice.
pub(super) fn check_only_written(joined: &Joined, module: &naga::Module, info: &ModuleInfo, name: &str) -> Result<()> {
    let is_read = |handle: naga::Handle<naga::GlobalVariable>| {
        (0..module.entry_points.len())
            .any(|entry| info.get_entry_point(entry)[handle].intersects(GlobalUse::READ | GlobalUse::ATOMIC))
    };
    if !module.global_variables.iter().any(|(handle, global)| global.name.as_deref() == Some(name) && is_read(handle)) {
        return Ok(());
    }
    let place = joined.first_use(name).or_else(|| joined.first_use(&format!("{name}_at")));
    Err(joined.error(
        &format!("this operation may run its WGSL twice for an item, so it cannot read or update the output `{name}`"),
        place.map(|range| (range, String::new())).into_iter().collect(),
        vec!["plain stores are fine here; `map` and `for_each` run once, and can also read".into()],
    ))
}

/// Refuses side effects, and the use of arrays, in the code that gives an item to a team or finds the size of its scratch.
pub(super) fn check_items_are_pure(joined: &Joined, module: &naga::Module, info: &ModuleInfo) -> Result<()> {
    let is_sizing = |name: &str| matches!(name.strip_prefix(PREFIX), Some("measure" | "item_of"));
    let mut sizing = module.functions.iter().filter(|(_, function)| function.name.as_deref().is_some_and(is_sizing));
    let has_effect = |function: naga::Handle<naga::Function>| {
        module.global_variables.iter().any(|(handle, global)| match global.space {
            naga::AddressSpace::WorkGroup => !info[function][handle].is_empty(),
            naga::AddressSpace::Private => false,
            _ => info[function][handle].intersects(GlobalUse::WRITE | GlobalUse::ATOMIC),
        })
    };
    if !sizing.any(|(function, _)| has_effect(function)) {
        return Ok(());
    }
    let message = "the sizes of scratch arrays, and `mapped` before scratch or teams, run several times for an item";
    let note = "so they cannot use scratch or shared arrays, make team-wide calls, allocate, or write to an output";
    Err(joined.error(message, Vec::new(), vec![note.into()]))
}

/// Refuses code that changes the uniform called `name`. Each function has a copy, and the others would not see the change.
pub(super) fn check_unchanged(joined: &Joined, module: &naga::Module, name: &str) -> Result<()> {
    let mut change = None;
    for (_, function) in module.functions.iter() {
        let is_copy = |local| {
            let is_the_librarys =
                function.local_variables.get_span(local).to_range().is_some_and(|at| !joined.is_users(at.start));
            is_the_librarys && function.local_variables[local].name.as_deref() == Some(name)
        };
        let is_uniform = |pointer: &naga::Handle<Expression>| matches!(root_of(function, *pointer), Expression::LocalVariable(local) if is_copy(*local));
        all_statements(&function.body, &mut |statement, span| {
            let changes = match statement {
                Statement::Store { pointer, .. } => is_uniform(pointer),
                Statement::Call { arguments, .. } => arguments.iter().any(is_uniform),
                _ => false,
            };
            change = change.take().or(span.to_range().filter(|place| changes && joined.is_users(place.start)));
            true
        });
    }
    change.map_or(Ok(()), |place| {
        Err(joined.error(
            &format!("the uniform `{name}` cannot be changed"),
            vec![(place, "copy it to a `var` first".into())],
            Vec::new(),
        ))
    })
}

/// Refuses a pointer to a member or an element as an argument, on which naga's SPIR-V writer panics.
pub(super) fn check_pointer_arguments(
    joined: &Joined,
    module: &naga::Module,
    info: &ModuleInfo,
    backend: Backend,
) -> Result<()> {
    if backend != Backend::Vulkan {
        return Ok(());
    }
    // naga drops the functions that nothing calls.
    let is_entry =
        |function: &naga::Function| module.entry_points.iter().any(|entry| std::ptr::eq(&entry.function, function));
    let (called, mut place) = (reached_functions(module, is_entry), None);
    let entries =
        module.entry_points.iter().zip(0..).map(|(entry, index)| (&entry.function, info.get_entry_point(index)));
    let functions = module.functions.iter().filter(|(handle, _)| called.contains(handle));
    for (function, types) in entries.chain(functions.map(|(handle, function)| (function, &info[handle]))) {
        let points_inside = |&argument: &naga::Handle<Expression>| {
            matches!(function.expressions[argument], Expression::Access { .. } | Expression::AccessIndex { .. })
                && types[argument].ty.inner_with(&module.types).pointer_space().is_some()
        };
        all_statements(&function.body, &mut |statement, span| {
            if let Statement::Call { arguments, .. } = statement {
                place = place.take().or(span.to_range().filter(|_| arguments.iter().any(points_inside)));
            }
            true
        });
    }
    place.map_or(Ok(()), |place| {
        let remark = "pass the whole variable, or copy the part to a `var` and back".into();
        Err(joined.error(
            "on Vulkan, wgpu cannot pass a pointer to a member or an element",
            vec![(place, remark)],
            Vec::new(),
        ))
    })
}
