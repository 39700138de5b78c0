//! The types that vectors can hold.

#[cfg(feature = "glam")]
mod glam;
pub mod layout;

use bytemuck::{Pod, Zeroable};
use half::f16;

use layout::{Field, Scalar, Struct, Type};

/// A type with a twin in WGSL.
///
/// | Rust | WGSL |
/// |---|---|
/// | `u32`, `i32`, `f32` | the same |
/// | `u64`, `i64`, `f64`, [`f16`](crate::f16) | the same, on devices that have them |
/// | `[S; 2]`, `[S; 3]`, `[S; 4]` of those | `vec2<S>`, `vec3<S>`, `vec4<S>` |
/// | with the feature `glam`, its vectors and `Quat` | `vec2<S>`, `vec3<S>`, `vec4<S>` |
/// | with it too, `Mat3A` and `Mat4` | `mat3x3<f32>`, `mat4x4<f32>` |
/// | any other `[T; N]` | `array<T, N>` |
/// | a struct given to [`element!`](crate::element!) | a struct of the same name |
pub trait Element: Pod {
    /// The type's description, from which its WGSL is written and checked.
    const TYPE: &'static Type;
}

/// A scalar or a vector, which can be added and compared.
pub trait Numeric: Element {}

/// A scalar, which has an argmin and an argmax.
pub trait Number: Numeric {
    #[doc(hidden)]
    type Gap: Pod + PartialEq + std::fmt::Debug;
    #[doc(hidden)]
    type Tail: Pod + PartialEq + std::fmt::Debug;
    #[doc(hidden)]
    const INDEXED_NAME: &'static str;
}

impl<T: Element, const N: usize> Element for [T; N] {
    const TYPE: &'static Type = &Type::Array(T::TYPE, N);
}

impl<T: Number> Numeric for [T; 2] {}
impl<T: Number> Numeric for [T; 3] {}
impl<T: Number> Numeric for [T; 4] {}

/// A value and where it was found: the result of argmin and argmax.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Indexed<T: Number> {
    /// The smallest or largest value.
    pub value: T,
    gap: T::Gap,
    /// The first index that holds it, or `u32::MAX` if there was no item that is a number.
    pub index: u32,
    tail: T::Tail,
}

impl<T: Number> Element for Indexed<T>
where
    Self: Pod,
{
    const TYPE: &'static Type = &Type::Struct(Struct {
        name: T::INDEXED_NAME,
        bytes: size_of::<Self>(),
        fields: &[
            Field { name: "value", offset: 0, ty: T::TYPE },
            Field { name: "index", offset: std::mem::offset_of!(Self, index), ty: u32::TYPE },
        ],
    });
}

macro_rules! numbers {
    ($($rust:ident => $scalar:ident, padded by $gap:literal and $tail:literal;)*) => {$(
        impl Element for $rust {
            const TYPE: &'static Type = &Type::Scalar(Scalar::$scalar);
        }
        impl Numeric for $rust {}
        impl Number for $rust {
            type Gap = [u8; $gap];
            type Tail = [u8; $tail];
            const INDEXED_NAME: &'static str = concat!("Indexed_", stringify!($rust));
        }
        const _: () = assert!(size_of::<Indexed<$rust>>() == size_of::<$rust>() + $gap + 4 + $tail);
        // SAFETY: every field is `Pod`.
        unsafe impl Zeroable for Indexed<$rust> {}
        // SAFETY: every field is `Pod`, and the assertion above shows that there are no gaps.
        unsafe impl Pod for Indexed<$rust> {}
    )*};
}

numbers! {
    u32 => U32, padded by 0 and 0;
    i32 => I32, padded by 0 and 0;
    f32 => F32, padded by 0 and 0;
    u64 => U64, padded by 0 and 4;
    i64 => I64, padded by 0 and 4;
    f64 => F64, padded by 0 and 4;
    f16 => F16, padded by 2 and 0;
}

/// Makes a `#[repr(C)]` struct an [`Element`], with a WGSL struct of the same name and fields.
///
/// List every field. One whose name starts with `_` is padding: WGSL does not see it, and kernels need not keep it.
/// A layout that WGSL cannot match is an [`Error::Layout`](crate::Error::Layout) on first use.
///
/// ```
/// #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
/// #[repr(C)]
/// struct Particle {
///     position: [f32; 3],
///     mass: f32,
///     velocity: [f32; 3],
///     _padding: u32,
/// }
/// wgpu_ragged::element!(Particle { position, mass, velocity, _padding });
/// ```
///
/// With the feature `derive`, write `#[wgpu_ragged::apply(element!)]` above the struct instead.
#[macro_export]
macro_rules! element {
    ($(#[$outer:meta])* $visibility:vis struct $name:ident {
        $($(#[$inner:meta])* $field_visibility:vis $field:ident: $ty:ty),+ $(,)?
    }) => {
        $(#[$outer])* $visibility struct $name { $($(#[$inner])* $field_visibility $field: $ty),+ }
        $crate::element!($name { $($field),+ });
    };
    ($name:ident { $($field:ident),+ $(,)? }) => {
        impl $crate::Element for $name {
            const TYPE: &'static $crate::layout::Type = {
                // Does not compile if a field is left out, which kernels would drop silently.
                let _ = |$name { $($field: _),+ }: $name| ();
                &$crate::layout::Type::Struct($crate::layout::Struct {
                    name: stringify!($name),
                    bytes: ::core::mem::size_of::<$name>(),
                    fields: &[$($crate::layout::Field {
                        name: $crate::layout::field_name(stringify!($field)),
                        offset: ::core::mem::offset_of!($name, $field),
                        ty: $crate::layout::type_of(|element: &$name| &element.$field),
                    }),+],
                })
            };
        }
    };
}
