//! From a description of a kernel and the user's snippets to checked WGSL. Needs no device.

mod accessors;
mod compose;
mod diagnostics;
mod explain;
mod interface;
mod kernel;
mod loops;
mod names;
pub(crate) mod records;
mod shader;
mod snippet;
mod source;
mod statements;
mod tally;
mod tokens;
mod types;
mod unroll;
mod validate;

pub(crate) use compose::{Target, compose, compose_settle};
pub(crate) use kernel::{Access, Binding, Kernel, Named, Origin, Part, Port, Variant, shader_file};
pub(crate) use shader::Shader;
pub use snippet::Snippet;
pub(crate) use types::word_count;
