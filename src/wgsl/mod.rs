//! From a description of a kernel and the user's snippets to checked WGSL. Needs no device.

mod accessors;
mod compose;
mod diagnostics;
mod explain;
mod files;
mod in_rows;
mod in_step;
mod indexing;
mod interface;
mod kernel;
mod loops;
mod names;
pub(crate) mod operators;
mod own;
pub(crate) mod records;
mod rewrite;
mod shader;
mod snippet;
mod source;
mod statements;
mod survey;
mod tally;
mod team;
mod tokens;
mod types;
mod uniformity;
mod unroll;
mod validate;
mod value;
mod variant;
mod views;

pub(crate) use compose::{Target, compose_settle};
pub(crate) use kernel::{
    Access, CustomOperator, Kernel, Named, Origin, Part, Port, Scratch, Segments, Shared, Team, shader_file,
};
pub(crate) use own::{Outline, Setting};
pub(crate) use shader::Shader;
pub use snippet::Snippet;
pub(crate) use survey::Survey;
pub(crate) use variant::{Binding, Sight, Variant, buffer_type};
