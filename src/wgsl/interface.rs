//! A kernel's bindings, and the functions through which the shader files reach them.

use wgpu::{BindingType, BufferBindingType, TextureSampleType, TextureViewDimension};

use super::accessors::{Buffer, source_readers};
use super::kernel::{Access, Kernel, Named, Origin};
use super::records::table_entry;
use super::source::PREFIX;
use super::variant::{Binding, Variant};
use crate::element::Element;
use crate::element::layout::Type;

/// The variable that holds a named vector. The user's names keep their spelling.
pub(super) fn variable(named: &Named) -> String {
    let escape = if named.access.is_visible() { "$" } else { "" };
    format!("{escape}{}", named.name)
}

/// The member of the uniforms that holds an array's rows and columns.
pub(super) fn shape_member(number: usize) -> String {
    format!("{PREFIX}shape_{number}")
}

fn handle_type(ty: &BindingType) -> String {
    let &BindingType::Texture { sample_type, view_dimension, multisampled } = ty else { return "sampler".into() };
    let shape = match view_dimension {
        _ if multisampled => "multisampled_2d",
        TextureViewDimension::D1 => "1d",
        TextureViewDimension::D2Array => "2d_array",
        TextureViewDimension::D3 => "3d",
        _ => "2d",
    };
    let scalar = match sample_type {
        TextureSampleType::Uint => "u32",
        TextureSampleType::Sint => "i32",
        _ => "f32",
    };
    format!("texture_{shape}<{scalar}>")
}

/// The name of the variable behind `binding`, its type, and the functions that go with it.
fn declare(kernel: &Kernel, variant: &Variant, binding: Binding) -> (String, String, String) {
    let (grain, shift) = (variant.plan.grain, variant.sight.shift(binding));
    let packs = |ty: &Type| variant.padded && grain == 4 && matches!(ty, Type::Scalar(scalar) if scalar.bytes() == 4);
    let plain = |name: &str, ty: &str| (name.to_owned(), ty.to_owned(), String::new());
    match binding {
        Binding::Params => plain("params", "Params"),
        Binding::Gate => plain("gate", "Gate"),
        Binding::SourceHeader => plain("source_header", "Header"),
        Binding::OutputHeader(index) => plain(&format!("output_header_{index}"), "array<atomic<u32>, HEADER_WORDS>"),
        Binding::NamedHeader(index) => plain(&format!("header_{index}"), "Header"),
        Binding::Scratch => plain("scratch", "Scratch"),
        Binding::Order => plain("order", "array<u32>"),
        Binding::Handle(index) => {
            let (name, ty) = &kernel.handles[index];
            plain(&format!("${name}"), &handle_type(ty))
        }
        Binding::Source => {
            let buffer = Buffer { name: "source", ty: kernel.source, packed: packs(kernel.source), shift };
            (buffer.name.into(), buffer.array_type(), buffer.source_readers(grain))
        }
        Binding::Output(index) => {
            let port = &kernel.outputs[index];
            let buffer = Buffer { name: port.name, ty: port.ty, packed: port.by_runs && packs(port.ty), shift };
            let reader = if kernel.origin == Origin::InPlace { buffer.source_readers(grain) } else { String::new() };
            let keeps_to_rows = kernel.origin == Origin::InPlace && kernel.segments.is_some();
            let keeps_to_window = variant.sight.in_windows && !port.by_runs;
            (port.name.into(), buffer.array_type(), buffer.writers(grain, keeps_to_rows, keeps_to_window) + &reader)
        }
        Binding::Named(index) => {
            let named = &kernel.named[index];
            let name = variable(named);
            let mut len = format!("fn {name}_len() -> u32 {{ return header_{index}.len; }}\n");
            // Whatever the index, it must not reach the caller's data around the range.
            len.extend(shift.iter().map(|shift| {
                let last = format!("max(header_{index}.available, 1u) - 1u");
                format!("fn slot_of_named{index}(index: u32) -> u32 {{ return min(index, {last}) + {shift}; }}\n")
            }));
            if matches!(named.access, Access::Atomic | Access::HiddenAtomic) {
                return (name, format!("array<atomic<{}>>", named.ty), len);
            }
            let buffer = Buffer { name: &name, ty: named.ty, packed: false, shift };
            let has_own_files = named.rows.is_some() || named.access.allocates() || named.access == Access::Rows;
            let functions = match has_own_files {
                true => buffer.bare_accessors(index, named.access.writes()),
                false if named.access == Access::Paired => {
                    let reader =
                        format!("fn read_paired(index: u32) -> Paired {{ return read_named_{index}(index); }}");
                    len + &buffer.guarded_accessors(false) + &buffer.bare_accessors(index, false) + &reader
                }
                false => len + &buffer.guarded_accessors(named.access.writes()),
            };
            (name.clone(), buffer.array_type(), functions)
        }
    }
}

/// The user's uniforms, and after them the shapes of shared or scratch arrays.
fn declare_uniforms(kernel: &Kernel) -> String {
    let shapes = (0..kernel.shaped_arrays()).map(|number| (shape_member(number), <[u32; 2]>::TYPE));
    let mut members = String::new();
    for (name, ty) in kernel.uniforms.iter().map(|(name, ty)| (format!("${name}"), *ty)).chain(shapes) {
        // As GLSL would lay it out anyway: naga's GLSL leaves these attributes out.
        let (alignment, size) = ty.uniform_layout();
        members += &format!("@align({alignment}) @size({size}) {name}: {ty:#}, ");
    }
    if members.is_empty() { members } else { format!("struct Uniforms {{ {members}}}\n") }
}

/// What `call.wgsl` asks of the composer.
fn declare_call_support(kernel: &Kernel, variant: &Variant) -> String {
    let source_len = match kernel.origin {
        Origin::Range => "params.range_len",
        Origin::Rows => "row_count_named0()",
        Origin::Vector | Origin::InPlace | Origin::Count | Origin::Ranges => "source_header.len",
    };
    let paired_len = if kernel.has_pair() { "paired_len()" } else { source_len };
    let source = kernel.has_source().then(|| ("source_header".to_owned(), 0));
    let (mut inherited, mut usable) = ("room_for(0u, 0u)".to_owned(), "true".to_owned());
    let named = |is_loop| {
        let wanted =
            kernel.named.iter().enumerate().filter(move |(_, named)| (named.access == Access::Loop) == is_loop);
        wanted.map(|(index, _)| (format!("header_{index}"), index + 1))
    };
    for (header, input) in source.into_iter().chain(named(false)) {
        inherited = format!("first_failure({inherited}, {header})");
        usable += &format!(" & is_usable({header}, {})", table_entry("input_capacities", input));
    }
    let fit: String = (variant.sight.reaches.iter())
        .map(|(slot, reach)| match slot.checked_sub(1) {
            Some(index) => format!(" & (header_{index}.len <= {reach}u)"),
            None => format!(" & (source_header.len <= {reach}u)"),
        })
        .collect();
    let store_in_own = |slot| format!("if slot == {slot}u {{ atomicStore(&output_header_{slot}[word], value); }} ");
    let store_header_word: String = match variant.binds_headers {
        true => (0..kernel.outputs.len()).map(store_in_own).collect(),
        false => "atomicStore(&scratch.head[slot * HEADER_WORDS + word], value);".into(),
    };
    let gate_is_open = match variant.watched {
        true if kernel.undoes => "(gate.closed_by == params.serial) & (gate.failure.status == ARENA_FULL)",
        true => "gate.closed_by == 0u",
        false => "true",
    };
    let loops_go_on: String = named(true).map(|(header, _)| format!(" & ({header}.len > 0u)")).collect();
    let note_skipped = if variant.binds_headers || kernel.undoes || loops_go_on.is_empty() {
        ""
    } else {
        "store_header_word(slot, WORD_STATUS, SKIPPED);"
    };
    format!(
        "fn gate_is_open() -> bool {{ return ({gate_is_open}){loops_go_on}; }}
fn note_skipped(slot: u32) {{ {note_skipped} }}
fn source_len() -> u32 {{ return {source_len}; }}
fn partner_len() -> u32 {{ return {paired_len}; }}
fn inputs_are_usable() -> bool {{ return {usable}; }}
fn inputs_fit() -> bool {{ return true{fit}; }}
fn inherited() -> Header {{ return {inherited}; }}
fn store_header_word(slot: u32, word: u32, value: u32) {{ {store_header_word} }}\n"
    )
}

pub(super) fn declare_interface(kernel: &Kernel, variant: &Variant) -> String {
    let mut text = declare_uniforms(kernel) + &declare_call_support(kernel, variant);
    match kernel.origin {
        Origin::Range | Origin::Count => text += &source_readers(variant.plan.grain, "index", None),
        Origin::Rows => {
            text += &source_readers(variant.plan.grain, "checked_range_named0(index, header_1.len).y", None)
        }
        Origin::Ranges => {
            text += &source_readers(variant.plan.grain, "values_of_ranges_at(index_among_values(index))", None)
        }
        Origin::Vector | Origin::InPlace => {}
    }
    if kernel.has_arenas() {
        text += "const $NO_ROOM = NO_ROOM;";
    }
    if variant.immediate_bytes > 0 {
        text += "var<immediate> params: Params;";
    }
    for (number, binding) in kernel.bindings(variant).enumerate() {
        let space = match kernel.binding_type(binding) {
            BindingType::Buffer { ty: BufferBindingType::Uniform, .. } => "<uniform>",
            BindingType::Buffer { ty: BufferBindingType::Storage { read_only: true }, .. } => "<storage, read>",
            BindingType::Buffer { .. } => "<storage, read_write>",
            _ => "",
        };
        let (name, ty, functions) = declare(kernel, variant, binding);
        text += &format!("\n@group(0) @binding({number}) var{space} {name}: {ty};\n{functions}");
    }
    text
}
