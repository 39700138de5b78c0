//! Descriptions of element types, and WGSL's rules for laying them out.
//!
//! [`element!`](crate::element!) writes these; few programs need to name them.

use std::fmt;

use crate::element::Element;
use crate::error::{Error, Result};

/// The largest element, in bytes. Kernels hold elements in registers.
pub const MAX_ELEMENT_BYTES: usize = 1024;

/// A WGSL scalar type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "named as in WGSL")]
pub enum Scalar {
    U32,
    I32,
    F32,
    U64,
    I64,
    F64,
    F16,
}

/// The shape of an element, as Rust lays it out.
#[derive(Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// One number.
    Scalar(Scalar),
    /// An array, which is a WGSL vector if it holds two to four scalars.
    Array(&'static Type, usize),
    /// A square matrix of `f32` with three or four columns, each of 16 bytes.
    Matrix(usize),
    /// A struct.
    Struct(Struct),
}

/// A `#[repr(C)]` struct.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Struct {
    /// Its name in WGSL.
    pub name: &'static str,
    /// Its size in Rust.
    pub bytes: usize,
    /// Its fields, in any order.
    pub fields: &'static [Field],
}

/// A field of a [`Struct`].
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Field {
    /// Its name in WGSL. A leading `_` marks padding.
    pub name: &'static str,
    /// Its offset in Rust, in bytes.
    pub offset: usize,
    /// Its type.
    pub ty: &'static Type,
}

#[doc(hidden)]
pub const fn type_of<S, F: Element>(_field: fn(&S) -> &F) -> &'static Type {
    F::TYPE
}

/// Without the `r#` of a field that is named like a keyword of Rust's.
#[doc(hidden)]
pub const fn field_name(identifier: &'static str) -> &'static str {
    if let [b'r', b'#', ..] = identifier.as_bytes() { identifier.split_at(2).1 } else { identifier }
}

impl Scalar {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::U32 => "u32",
            Self::I32 => "i32",
            Self::F32 => "f32",
            Self::U64 => "u64",
            Self::I64 => "i64",
            Self::F64 => "f64",
            Self::F16 => "f16",
        }
    }

    pub(crate) fn bytes(self) -> usize {
        match self {
            Self::F16 => 2,
            Self::U32 | Self::I32 | Self::F32 => 4,
            Self::U64 | Self::I64 | Self::F64 => 8,
        }
    }

    pub(crate) fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::F32 | Self::F64)
    }

    fn check(self, features: wgpu::Features) -> Result<()> {
        let (needed, feature) = match self {
            Self::U32 | Self::I32 | Self::F32 => return Ok(()),
            Self::U64 | Self::I64 => (wgpu::Features::SHADER_INT64, "SHADER_INT64"),
            Self::F64 => (wgpu::Features::SHADER_F64, "SHADER_F64"),
            Self::F16 => (wgpu::Features::SHADER_F16, "SHADER_F16"),
        };
        if !features.contains(needed) {
            return Err(Error::MissingFeature { scalar: self.name(), feature });
        }
        Ok(())
    }
}

impl Struct {
    /// The fields that WGSL sees, in memory order.
    pub(crate) fn members(&self) -> Vec<&'static Field> {
        let mut members: Vec<_> = self.fields.iter().filter(|field| !field.name.starts_with('_')).collect();
        members.sort_by_key(|field| field.offset);
        members
    }

    /// Each member with its `@size`, if more padding follows it than WGSL would leave by itself.
    pub(crate) fn sized_members(&self) -> Vec<(&'static Field, Option<usize>)> {
        let members = self.members();
        let alignment = members.iter().map(|field| field.ty.alignment()).max().unwrap_or(1);
        let next =
            members.iter().skip(1).map(|field| (field.offset, field.ty.alignment())).chain([(self.bytes, alignment)]);
        let sized = |(field, (end, alignment)): (&&'static Field, (usize, usize))| {
            (*field, (end != (field.offset + field.ty.bytes()).next_multiple_of(alignment)).then(|| end - field.offset))
        };
        members.iter().zip(next).map(sized).collect()
    }
}

impl Type {
    /// The component type and count of a scalar or a vector.
    pub(crate) fn components(&self) -> Option<(Scalar, usize)> {
        match *self {
            Self::Scalar(scalar) => Some((scalar, 1)),
            Self::Array(&Self::Scalar(scalar), count @ 2..=4) => Some((scalar, count)),
            _ => None,
        }
    }

    pub(crate) fn bytes(&self) -> usize {
        match self {
            Self::Scalar(scalar) => scalar.bytes(),
            Self::Array(element, count) => element.bytes() * count,
            Self::Matrix(columns) => 16 * columns,
            Self::Struct(layout) => layout.bytes,
        }
    }

    pub(crate) fn alignment(&self) -> usize {
        match (self, self.components()) {
            (_, Some((scalar, count))) => scalar.bytes() * count.next_power_of_two(),
            (Self::Matrix(_), _) => 16,
            _ => self.parts().map(Self::alignment).max().unwrap_or(1),
        }
    }

    /// The distance between two values in a WGSL array. Only `vec3` makes it differ from `bytes`.
    pub(crate) fn stride(&self) -> usize {
        self.bytes().next_multiple_of(self.alignment())
    }

    /// Where a value of this type may start in a uniform struct, and its size there.
    pub(crate) fn uniform_layout(&self) -> (usize, usize) {
        match self.components() {
            Some(_) => (self.alignment(), self.bytes()),
            None => (self.alignment().max(16), self.bytes().next_multiple_of(16)),
        }
    }

    /// The types directly inside this one.
    pub(crate) fn parts(&self) -> std::vec::IntoIter<&'static Self> {
        match self {
            Self::Scalar(_) | Self::Matrix(_) => Vec::new(),
            Self::Array(element, _) => vec![*element],
            Self::Struct(layout) => layout.members().iter().map(|field| field.ty).collect(),
        }
        .into_iter()
    }

    pub(crate) fn has_floats(&self) -> bool {
        match self {
            Self::Scalar(scalar) => scalar.is_float(),
            Self::Matrix(_) => true,
            _ => self.parts().any(Self::has_floats),
        }
    }

    /// Whether WGSL's stricter layout for uniforms leaves every byte where it is.
    pub(crate) fn fits_uniform(&self) -> bool {
        let is_composite = |ty: &Self| ty.components().is_none();
        let own_layout_fits = match self {
            Self::Array(element, _) if is_composite(self) => element.stride() % 16 == 0,
            Self::Struct(layout) => layout
                .members()
                .iter()
                .all(|field| !is_composite(field.ty) || (field.offset % 16 == 0 && field.ty.bytes() % 16 == 0)),
            _ => true,
        };
        own_layout_fits && self.parts().all(Self::fits_uniform)
    }

    /// Whether it is free of arrays and of scalars that have other than 32 bits.
    pub(crate) fn fits_immediate(&self) -> bool {
        match (self, self.components()) {
            (_, Some((scalar, _))) => scalar.bytes() == 4,
            (Self::Array(..), _) => false,
            _ => self.parts().all(Self::fits_immediate),
        }
    }

    /// Checks that the device has the type's scalars and that WGSL can match its layout.
    pub(crate) fn check(&self, features: wgpu::Features) -> Result<()> {
        if let Self::Scalar(scalar) = self {
            return scalar.check(features);
        }
        self.parts().try_for_each(|part| part.check(features))?;
        match self.mismatch() {
            Some(reason) => Err(Error::Layout { element: self.to_string(), reason }),
            None => Ok(()),
        }
    }

    fn mismatch(&self) -> Option<String> {
        let bytes = self.bytes();
        if bytes == 0 || bytes > MAX_ELEMENT_BYTES {
            return Some(format!("it has {bytes} bytes, and elements have 1 to {MAX_ELEMENT_BYTES}"));
        }
        match self {
            Self::Array(element, _) if element.stride() != element.bytes() => Some(format!(
                "WGSL puts each `{element}` of an array {} bytes after the last, and Rust {}. Use four components, or one flat array",
                element.stride(),
                element.bytes()
            )),
            Self::Struct(layout) => {
                let members = layout.members();
                if members.first().is_none_or(|first| first.offset != 0) {
                    return Some("it starts with padding. Put a field first".into());
                }
                if let Some(field) = members.iter().find(|field| field.offset % field.ty.alignment() != 0) {
                    let Field { name, offset, ty } = field;
                    let wanted = offset.next_multiple_of(ty.alignment());
                    return Some(format!(
                        "`{name}` is at byte {offset} in Rust, and WGSL puts a `{ty}` at byte {wanted}. Reorder the fields, or add {} bytes before it in a field such as `_padding`",
                        wanted - offset
                    ));
                }
                (self.stride() != bytes).then(|| {
                    format!(
                        "it has {bytes} bytes in Rust and {} in WGSL. Add {} bytes at its end in a field such as `_padding`",
                        self.stride(),
                        self.stride() - bytes
                    )
                })
            }
            _ => None,
        }
    }
}

/// The type's name in WGSL. The alternate form puts `$` before the names of structs.
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self, self.components()) {
            (Self::Scalar(scalar), _) => f.write_str(scalar.name()),
            (_, Some((scalar, count))) => write!(f, "vec{count}<{}>", scalar.name()),
            (Self::Array(element, count), _) if f.alternate() => write!(f, "array<{element:#}, {count}>"),
            (Self::Array(element, count), _) => write!(f, "array<{element}, {count}>"),
            (Self::Matrix(size), _) => write!(f, "mat{size}x{size}<f32>"),
            (Self::Struct(layout), _) if f.alternate() => write!(f, "${}", layout.name),
            (Self::Struct(layout), _) => f.write_str(layout.name),
        }
    }
}

/// The checked description of `T`.
pub(crate) fn checked<T: Element>(features: wgpu::Features) -> Result<&'static Type> {
    T::TYPE.check(features)?;
    if T::TYPE.bytes() != size_of::<T>() {
        let reason = format!("its `Element::TYPE` describes {} bytes, and it has {}", T::TYPE.bytes(), size_of::<T>());
        return Err(Error::Layout { element: std::any::type_name::<T>().into(), reason });
    }
    Ok(T::TYPE)
}
