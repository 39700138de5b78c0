//! Every operation against a plain CPU answer, on a real device. A machine without one fails.

mod arenas;
mod bad_input;
mod carries;
mod chains;
mod device;
mod dispatcher;
mod drawing;
mod drivers;
mod elements;
mod endings;
#[cfg(not(target_family = "wasm"))]
mod frames;
mod full_arenas;
mod given_vectors;
mod interleaving;
mod limits;
mod loops;
mod operations;
mod operators;
mod overflow;
mod ragged;
mod recording;
mod recovery;
mod rows;
mod scratch;
mod snippets;
mod sorting;
mod support;
mod teams;
mod textures;
mod timings;
mod tuning;
mod windows;
mod wrapping;
