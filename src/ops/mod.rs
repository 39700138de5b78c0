//! The operations, a file for each verb.

mod amend;
mod arena;
mod bind;
mod each;
mod emit;
mod filter;
mod group;
mod in_rows;
mod indirect;
mod lookup;
mod map;
mod merge_sort;
mod operation;
mod reduce;
mod repeat;
mod rows;
mod scan;
mod scratch;
mod sort;
mod sort_rows;
mod teams;
mod textures;

pub use bind::Bindable;
pub use each::{ByTeam, ByThread, Each, InRows};
pub use group::Groups;
pub use indirect::Indirect;
pub use teams::{Atomic, SharedElement, Teams};
