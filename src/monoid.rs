//! The operators of scan and reduce.

use std::marker::PhantomData;

use crate::element::{Element, Numeric};
use crate::wgsl::operators::{Extreme, SUM};
use crate::wgsl::{Part, Snippet, shader_file};

/// An associative operator with its identity. It need not commute: operands keep their order.
#[derive(Clone, Debug)]
pub struct Monoid<T> {
    /// `identity` and `combine`.
    pub(crate) operator: Vec<Part>,
    element: PhantomData<fn() -> T>,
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

    fn from_parts(parts: impl Into<Vec<Part>>) -> Self {
        Self { operator: parts.into(), element: PhantomData }
    }

    /// The operator, for a scan or a reduce that takes the items as they are.
    pub(crate) fn over_items(self) -> impl Iterator<Item = Part> {
        self.operator.into_iter().chain([shader_file!("monoids/plain_operand.wgsl")])
    }
}

impl<T: Numeric> Monoid<T> {
    /// Addition, from zero. Integers wrap.
    pub fn sum() -> Self {
        Self::from_parts([SUM])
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
        Self::from_parts(end.operator(T::TYPE.components()))
    }
}
