//! The parts of a kernel that only teams have.
//!
//! WGSL has no generics, yet `team_sum` takes any number. So a team's code is first joined as a probe, in which
//! stand-ins keep each operand's type. naga gives the types, and the barriers are checked. The real
//! kernel then gets one copy of the workgroup step for each operator and type that it uses.

mod arrays;
mod collectives;
mod hazards;
mod syntax;
mod words;

pub(super) use arrays::{declare_arrays, indexables};
pub(super) use collectives::{Collective, Usage};
pub(super) use hazards::Hazards;
pub(super) use syntax::TeamSyntax;
pub(super) use words::{Word, declare_stand_ins};
