//! The operations, a file for each verb.

mod each;
mod emit;
mod filter;
mod map;
mod operation;
mod reduce;
mod scan;

pub use each::Each;
