//! WGSL declarations for element types.

use super::names;
use crate::element::layout::{Scalar, Struct, Type};
use crate::error::{Error, Result};

pub(super) fn declare_struct(layout: &Struct) -> String {
    let mut text = format!("struct ${} {{\n", layout.name);
    for (field, size) in layout.sized_members() {
        let padding = size.map_or(String::new(), |bytes| format!("@size({bytes}) "));
        text += &format!("    {padding}${}: {:#},\n", field.name, field.ty);
    }
    text + "}\n"
}

/// Declares each struct among `types` and inside them, once.
pub(super) fn declare_structs(types: impl Iterator<Item = &'static Type>, backend: wgpu::Backend) -> Result<String> {
    let mut pending: Vec<_> = types.collect();
    let (mut declared, mut text) = (Vec::new(), String::new());
    while let Some(ty) = pending.pop() {
        pending.extend(ty.parts());
        if let Type::Struct(layout) = ty
            && !declared.contains(&layout)
        {
            names::check(layout.name)?;
            layout.members().iter().try_for_each(|field| names::check(field.name))?;
            // naga's GLSL leaves `@size` out.
            if backend == wgpu::Backend::Gl
                && let Some((field, _)) = layout.sized_members().iter().find(|(_, size)| size.is_some())
            {
                let reason = format!(
                    "OpenGL cannot skip the padding after `{}`. Remove it, or make it fields without a leading `_`",
                    field.name
                );
                return Err(Error::Layout { element: layout.name.into(), reason });
            }
            declared.push(layout);
            text += &declare_struct(layout);
        }
    }
    Ok(text)
}

/// The other types of the shape of a scalar or a vector, and the bounds of an integer.
pub(super) fn declare_shape(ty: &Type) -> String {
    let Some((scalar, count)) = ty.components() else {
        return String::new();
    };
    let shaped = |name: &str| if count == 1 { name.into() } else { format!("vec{count}<{name}>") };
    let aliases =
        format!("alias Mask = {}; alias Bits = {}; alias Single = {};", shaped("bool"), shaped("u32"), shaped("f32"));
    let (lowest, highest) = match scalar {
        Scalar::U32 => ("0u", "0xffffffffu"),
        Scalar::I32 => ("-0x7fffffffi - 1i", "0x7fffffffi"),
        Scalar::U64 => ("0lu", "0xfffffffffffffffflu"),
        Scalar::I64 => ("i64(-0x7fffffffffffffff - 1)", "0x7fffffffffffffffli"),
        Scalar::F16 | Scalar::F32 | Scalar::F64 => return aliases,
    };
    format!("{aliases} const LOWEST = {lowest}; const HIGHEST = {highest};")
}

/// How many 32-bit words carry a value between lanes, if the device can take it apart at all.
pub(crate) fn word_count(ty: &Type, features: wgpu::Features) -> Option<u32> {
    let mut words = Some(0);
    ty.visit_scalars(&mut |scalar| {
        let has_bits = scalar != Scalar::F64 || features.contains(wgpu::Features::SHADER_INT64);
        words = words.filter(|_| has_bits).map(|words| words + scalar.bytes().div_ceil(4) as u32);
    });
    words
}

/// Appends the words of the value at `path`, and returns the expression that puts it together again.
fn split_into_words(ty: &Type, path: &str, words: &mut Vec<String>) -> String {
    let next = words.len();
    let parts: Vec<String> = match ty {
        Type::Scalar(Scalar::F16) => {
            words.push(format!("bitcast<u32>(f32({path}))"));
            vec![format!("bitcast<f32>(words[{next}])")]
        }
        Type::Scalar(scalar) if scalar.bytes() == 8 => {
            words.extend([format!("u32(bitcast<u64>({path}))"), format!("u32(bitcast<u64>({path}) >> 32u)")]);
            vec![format!("bitcast<{ty}>(u64(words[{next}]) | (u64(words[{}]) << 32u))", next + 1)]
        }
        Type::Scalar(_) => {
            words.push(format!("bitcast<u32>({path})"));
            vec![format!("bitcast<{ty}>(words[{next}])")]
        }
        Type::Array(element, count) => {
            (0..*count).map(|index| split_into_words(element, &format!("{path}[{index}]"), words)).collect()
        }
        Type::Struct(layout) => {
            let members = layout.members().into_iter();
            members.map(|field| split_into_words(field.ty, &format!("{path}.${}", field.name), words)).collect()
        }
    };
    format!("{ty:#}({})", parts.join(", "))
}

/// Declares `to_words` and `from_words` for the accumulator.
pub(super) fn declare_word_casts(acc: &Type) -> String {
    let mut words = Vec::new();
    let joined = split_into_words(acc, "value", &mut words);
    format!(
        "fn to_words(value: Acc) -> array<u32, WORDS> {{ return array<u32, WORDS>({}); }}
fn from_words(words: array<u32, WORDS>) -> Acc {{ return {joined}; }}",
        words.join(", ")
    )
}
