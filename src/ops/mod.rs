//! The operations, a file for each verb.

mod arena;
mod bind;
mod each;
mod emit;
mod filter;
mod group;
mod map;
mod operation;
mod reduce;
mod rows;
mod scan;
mod scratch;
mod sort;
mod teams;

pub use bind::Bindable;
pub use each::{ByTeam, ByThread, Each};
pub use group::Groups;
pub use scratch::Size;
pub use teams::{Atomic, SharedElement, Teams};
