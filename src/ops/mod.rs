//! The operations, a file for each verb.

mod each;
mod emit;
mod filter;
mod map;
mod operation;
mod reduce;
mod scan;
mod teams;

pub use each::{ByTeam, ByThread, Each};
pub use teams::{Atomic, SharedElement, Teams};
