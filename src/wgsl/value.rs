//! The types that lanes exchange, and the WGSL that takes them apart into 32-bit words.
//!
//! One may be an element type, or any type that naga finds in the user's code.

use naga::{ArraySize, ScalarKind, TypeInner};

use crate::element::layout::{Scalar, Type};

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Value {
    /// As library text writes it.
    pub name: String,
    shape: Shape,
}

#[derive(Clone, Debug, PartialEq)]
enum Shape {
    Bool,
    Scalar(Scalar),
    Vector(Box<Value>, usize),
    /// An array, or a matrix as its columns.
    Array(Box<Value>, usize),
    Struct(Vec<(String, Value)>),
}

impl From<&Type> for Value {
    fn from(ty: &Type) -> Self {
        let shape = match ty {
            Type::Scalar(scalar) => Shape::Scalar(*scalar),
            Type::Array(element, count) if ty.components().is_some() => {
                Shape::Vector(Box::new((*element).into()), *count)
            }
            Type::Array(element, count) => Shape::Array(Box::new((*element).into()), *count),
            &Type::Matrix(size) => {
                Shape::Array(Box::new((&Type::Array(&Type::Scalar(Scalar::F32), size)).into()), size)
            }
            Type::Struct(layout) => Shape::Struct(
                layout.members().iter().map(|field| (format!("${}", field.name), field.ty.into())).collect(),
            ),
        };
        Self { name: format!("{ty:#}"), shape }
    }
}

impl Value {
    pub fn boolean() -> Self {
        Self { name: "bool".into(), shape: Shape::Bool }
    }

    pub fn structure(name: String, members: Vec<(String, Self)>) -> Self {
        Self { name, shape: Shape::Struct(members) }
    }

    /// `None` for what is no value, such as a pointer.
    pub fn of(module: &naga::Module, ty: naga::Handle<naga::Type>) -> Option<Self> {
        let vector = |scalar, size: naga::VectorSize| {
            let (component, count) = (Self::of_scalar(scalar)?, size as usize);
            Some(Self {
                name: format!("vec{count}<{}>", component.name),
                shape: Shape::Vector(component.into(), count),
            })
        };
        match module.types[ty].inner {
            TypeInner::Scalar(scalar) => Self::of_scalar(scalar),
            TypeInner::Vector { size, scalar } => vector(scalar, size),
            TypeInner::Matrix { columns, rows, scalar } => Some(Self {
                name: format!("mat{}x{}<{}>", columns as u8, rows as u8, Self::of_scalar(scalar)?.name),
                shape: Shape::Array(vector(scalar, rows)?.into(), columns as usize),
            }),
            TypeInner::Array { base, size: ArraySize::Constant(count), .. } => {
                let element = Self::of(module, base)?;
                let name = format!("array<{}, {count}>", element.name);
                Some(Self { name, shape: Shape::Array(element.into(), count.get() as usize) })
            }
            TypeInner::Struct { ref members, .. } => {
                let member = |member: &naga::StructMember| {
                    Some((format!("${}", member.name.as_ref()?), Self::of(module, member.ty)?))
                };
                let name = format!("${}", module.types[ty].name.as_ref()?);
                Some(Self::structure(name, members.iter().map(member).collect::<Option<_>>()?))
            }
            _ => None,
        }
    }

    fn of_scalar(scalar: naga::Scalar) -> Option<Self> {
        let scalar = match (scalar.kind, scalar.width) {
            (ScalarKind::Bool, _) => return Some(Self::boolean()),
            (ScalarKind::Uint, 4) => Scalar::U32,
            (ScalarKind::Uint, 8) => Scalar::U64,
            (ScalarKind::Sint, 4) => Scalar::I32,
            (ScalarKind::Sint, 8) => Scalar::I64,
            (ScalarKind::Float, 2) => Scalar::F16,
            (ScalarKind::Float, 4) => Scalar::F32,
            (ScalarKind::Float, 8) => Scalar::F64,
            _ => return None,
        };
        Some((&Type::Scalar(scalar)).into())
    }

    /// The component type and count of a number or a vector of numbers.
    pub fn components(&self) -> Option<(Scalar, usize)> {
        match &self.shape {
            Shape::Scalar(scalar) => Some((*scalar, 1)),
            Shape::Vector(component, count) => component.components().map(|(scalar, _)| (scalar, *count)),
            _ => None,
        }
    }

    pub fn holds_bool(&self) -> bool {
        match &self.shape {
            Shape::Bool | Shape::Scalar(_) => self.shape == Shape::Bool,
            Shape::Vector(part, _) | Shape::Array(part, _) => part.holds_bool(),
            Shape::Struct(members) => members.iter().any(|(_, member)| member.holds_bool()),
        }
    }

    /// How many words carry a value between lanes, if the device can take it apart at all.
    pub fn words(&self, features: wgpu::Features) -> Option<u32> {
        match &self.shape {
            Shape::Bool => Some(1),
            Shape::Scalar(Scalar::F64) if !features.contains(wgpu::Features::SHADER_INT64) => None,
            Shape::Scalar(scalar) => Some(scalar.bytes().div_ceil(4) as u32),
            Shape::Vector(part, count) | Shape::Array(part, count) => {
                Some(part.words(features)?.saturating_mul(*count as u32))
            }
            Shape::Struct(members) => {
                members.iter().try_fold(0u32, |sum, (_, member)| Some(sum.saturating_add(member.words(features)?)))
            }
        }
    }

    /// The other types of the shape of a scalar or a vector, its kind, and the bounds of an integer.
    pub fn declare_shape(&self) -> String {
        let Some((scalar, count)) = self.components() else {
            return String::new();
        };
        let shaped = |name: &str| if count == 1 { name.into() } else { format!("vec{count}<{name}>") };
        let aliases = format!(
            "alias Mask = {}; alias Bits = {}; alias Single = {};",
            shaped("bool"),
            shaped("u32"),
            shaped("f32")
        );
        let (is_float, is_signed) = (scalar.is_float(), !matches!(scalar, Scalar::U32 | Scalar::U64));
        let aliases = format!("{aliases} const IS_FLOAT = {is_float}; const IS_SIGNED = {is_signed};");
        let (lowest, highest) = match scalar {
            Scalar::U32 => ("0u", "0xffffffffu"),
            Scalar::I32 => ("-0x7fffffffi - 1i", "0x7fffffffi"),
            Scalar::U64 => ("0lu", "0xfffffffffffffffflu"),
            Scalar::I64 => ("i64(-0x7fffffffffffffff - 1)", "0x7fffffffffffffffli"),
            Scalar::F16 | Scalar::F32 | Scalar::F64 => return aliases,
        };
        format!("{aliases} const LOWEST = {lowest}; const HIGHEST = {highest};")
    }

    /// Declares `to_words` and `from_words`, each after `prefix`.
    pub fn declare_word_casts(&self, prefix: &str) -> String {
        let mut words = Vec::new();
        let joined = self.split("value", &mut words);
        let (name, count) = (&self.name, words.len());
        format!(
            "fn {prefix}to_words(value: {name}) -> array<u32, {count}> {{ return array<u32, {count}>({}); }}
fn {prefix}from_words(words: array<u32, {count}>) -> {name} {{ return {joined}; }}",
            words.join(", ")
        )
    }

    /// Appends the words of the value at `path`, and returns the expression that puts it together again.
    fn split(&self, path: &str, words: &mut Vec<String>) -> String {
        let (name, next) = (&self.name, words.len());
        let parts: Vec<String> = match &self.shape {
            Shape::Bool => {
                words.push(format!("u32({path})"));
                vec![format!("words[{next}]")]
            }
            Shape::Scalar(Scalar::F16) => {
                words.push(format!("bitcast<u32>(f32({path}))"));
                vec![format!("bitcast<f32>(words[{next}])")]
            }
            Shape::Scalar(scalar) if scalar.bytes() == 8 => {
                words.extend([format!("u32(bitcast<u64>({path}))"), format!("u32(bitcast<u64>({path}) >> 32u)")]);
                vec![format!("bitcast<{name}>(u64(words[{next}]) | (u64(words[{}]) << 32u))", next + 1)]
            }
            Shape::Scalar(_) => {
                words.push(format!("bitcast<u32>({path})"));
                vec![format!("bitcast<{name}>(words[{next}])")]
            }
            Shape::Vector(part, count) | Shape::Array(part, count) => {
                (0..*count).map(|index| part.split(&format!("{path}[{index}]"), words)).collect()
            }
            Shape::Struct(members) => {
                members.iter().map(|(field, member)| member.split(&format!("{path}.{field}"), words)).collect()
            }
        };
        format!("{name}({})", parts.join(", "))
    }
}
