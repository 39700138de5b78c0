//! The operators of scan and reduce.

use std::marker::PhantomData;

use crate::element::{Element, Numeric};
use crate::wgsl::{Part, Snippet, shader_file};

/// An associative operator with its identity. It need not commute: operands keep their order.
#[derive(Clone, Debug)]
pub struct Monoid<T> {
    pub(crate) parts: Vec<Part>,
    element: PhantomData<fn() -> T>,
}

/// Which end of the order to look for.
#[derive(Clone, Copy)]
pub(crate) enum Extreme {
    Smallest,
    Largest,
}

impl Extreme {
    /// The WGSL that compares values of `T`.
    pub(crate) fn order<T: Numeric>(self) -> [Part; 3] {
        let is_float = T::TYPE.components().is_some_and(|(scalar, _)| scalar.is_float());
        [
            Part::library(match self {
                Self::Smallest => "const LARGEST = false;",
                Self::Largest => "const LARGEST = true;",
            }),
            shader_file!("monoids/order.wgsl"),
            if is_float {
                shader_file!("monoids/order_float.wgsl")
            } else {
                shader_file!("monoids/order_integer.wgsl")
            },
        ]
    }
}

impl<T: Element> Monoid<T> {
    /// The caller's operator. `combine` sees the earlier operand as `a` and the later one as `b`.
    ///
    /// ```
    /// # use wgpu_ragged::{Gpu, Monoid, wgsl};
    /// # let gpu = pollster::block_on(Gpu::new())?;
    /// let last_nonzero = Monoid::new(wgsl!("0u"), wgsl!("select(b, a, b == 0u)"));
    /// let values = gpu.upload(&[0u32, 7, 0, 0, 2, 0])?;
    /// let filled = gpu.run(|rec| rec.scan(&values, last_nonzero))?;
    /// assert_eq!(gpu.read(&filled)?, [0, 7, 7, 7, 2, 2]);
    /// # Ok::<(), wgpu_ragged::Error>(())
    /// ```
    pub fn new(identity: Snippet, combine: Snippet) -> Self {
        Self::from_parts([
            Part::Function { signature: "fn identity() -> Acc", body: identity },
            Part::Function { signature: "fn combine($a: Acc, $b: Acc) -> Acc", body: combine },
        ])
    }

    fn from_parts(parts: impl IntoIterator<Item = Part>) -> Self {
        let parts = parts.into_iter().chain([shader_file!("monoids/plain_operand.wgsl")]).collect();
        Self { parts, element: PhantomData }
    }
}

impl<T: Numeric> Monoid<T> {
    /// Addition, from zero. Integers wrap.
    pub fn sum() -> Self {
        Self::from_parts([shader_file!("monoids/sum.wgsl")])
    }

    /// The minimum of each component, from the type's largest value or infinity. NaN is skipped.
    pub fn min() -> Self {
        Self::extreme(Extreme::Smallest)
    }

    /// The maximum of each component, from the type's smallest value or minus infinity. NaN is skipped.
    pub fn max() -> Self {
        Self::extreme(Extreme::Largest)
    }

    fn extreme(end: Extreme) -> Self {
        Self::from_parts(end.order::<T>().into_iter().chain([shader_file!("monoids/extreme.wgsl")]))
    }
}
