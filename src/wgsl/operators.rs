//! The files that make up the library's own operators.

use super::kernel::{Part, shader_file};
use crate::element::layout::Scalar;

pub(crate) const SUM: Part = shader_file!("monoids/sum.wgsl");

/// Which end of the order to look for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Extreme {
    Smallest,
    Largest,
}

impl Extreme {
    fn direction(self) -> Part {
        Part::library(match self {
            Self::Smallest => "const LARGEST = false;",
            Self::Largest => "const LARGEST = true;",
        })
    }

    /// The WGSL that compares values with these components.
    pub fn order(self, components: Option<(Scalar, usize)>) -> Vec<Part> {
        let numbers = match components.is_some_and(|(scalar, _)| scalar.is_float()) {
            true => shader_file!("monoids/order_float.wgsl"),
            false => shader_file!("monoids/order_integer.wgsl"),
        };
        vec![self.direction(), shader_file!("monoids/order.wgsl"), numbers]
    }

    /// Argmin or argmax.
    pub fn position(self, components: Option<(Scalar, usize)>) -> Vec<Part> {
        [self.order(components), vec![shader_file!("monoids/arg_extreme.wgsl")]].concat()
    }

    /// Minimum or maximum.
    pub fn operator(self, components: Option<(Scalar, usize)>) -> Vec<Part> {
        [self.order(components), vec![shader_file!("monoids/extreme.wgsl")]].concat()
    }
}
