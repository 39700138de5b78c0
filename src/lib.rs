#![doc = include_str!("../README.md")]
// wgpu's types are shared between threads natively, and not on the web.
#![cfg_attr(target_family = "wasm", allow(clippy::arc_with_non_send_sync))]

mod element;
mod error;
mod exec;
mod gpu;
mod monoid;
mod ops;
pub mod plan;
mod readback;
mod recorder;
mod run;
pub mod tune;
mod vec;
mod wgsl;

pub use element::{Element, Indexed, Number, Numeric, layout};
pub use error::{Error, Result, Stage};
pub use gpu::{Gpu, ShaderText, Stats};
pub use monoid::Monoid;
pub use ops::Each;
pub use readback::Readback;
pub use recorder::Recorder;
pub use vec::GpuVec;
pub use wgsl::Snippet;

pub use half::f16;
pub use wgpu;

#[cfg(doctest)]
#[doc = include_str!("../docs/guide.md")]
struct Guide;

#[cfg(doctest)]
#[doc = include_str!("../docs/backends.md")]
struct BackEnds;
