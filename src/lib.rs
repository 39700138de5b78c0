#![doc = include_str!("../README.md")]
// wgpu's types are shared between threads natively, and not on the web.
#![cfg_attr(target_family = "wasm", allow(clippy::arc_with_non_send_sync))]

#[cfg(not(any(feature = "wgpu-30", feature = "wgpu-31")))]
compile_error!("wgpu-ragged needs the feature `wgpu-31` or `wgpu-30`, whichever version of wgpu your app has");

#[cfg(feature = "wgpu-30")]
#[doc(hidden)]
pub extern crate naga30 as naga;
#[cfg(all(feature = "wgpu-31", not(feature = "wgpu-30")))]
#[doc(hidden)]
pub extern crate naga31 as naga;
#[cfg(feature = "wgpu-30")]
pub extern crate wgpu30 as wgpu;
#[cfg(all(feature = "wgpu-31", not(feature = "wgpu-30")))]
pub extern crate wgpu31 as wgpu;

mod arena;
#[cfg(feature = "arrow")]
mod arrow;
mod backup;
mod element;
mod error;
mod exec;
mod gpu;
mod key;
mod monoid;
mod ops;
mod own_shader;
pub mod plan;
mod ragged;
mod readback;
mod recorder;
mod rehearse;
mod run;
mod size;
mod timings;
pub mod tune;
mod vec;
mod watch;
mod wgsl;

pub use arena::{Arena, Mark};
#[cfg(feature = "arrow")]
pub use arrow::ListKind;
pub use element::{Element, Indexed, Number, Numeric, layout};
pub use error::{Error, Result, Stage};
pub use gpu::{Gpu, ShaderText, Stats};
pub use key::{Key, Order};
pub use monoid::Monoid;
pub use ops::{Atomic, Bindable, ByTeam, ByThread, Each, Groups, InRows, Indirect, SharedElement, Teams};
pub use own_shader::OwnShader;
pub use plan::Lanes;
pub use ragged::{Matrices, Ragged, Rows};
pub use readback::Readback;
pub use recorder::Recorder;
pub use size::Size;
pub use timings::Timings;
pub use vec::GpuVec;
pub use watch::Watch;
pub use wgsl::Snippet;

#[cfg(feature = "arrow")]
pub use arrow_array;
/// On a struct, `#[wgpu_ragged::apply(element!)]` does what [`element!`] does, with no list of fields.
#[cfg(feature = "derive")]
pub use attribute_macros::macro_rules_attribute as apply;
pub use half::f16;

#[cfg(doctest)]
#[doc = include_str!("../docs/teams.md")]
struct TeamsGuide;

#[cfg(doctest)]
#[doc = include_str!("../docs/ragged.md")]
struct RaggedGuide;

#[cfg(doctest)]
#[doc = include_str!("../docs/sorting.md")]
struct SortingGuide;

#[cfg(doctest)]
#[doc = include_str!("../docs/rows.md")]
struct RowsGuide;

#[cfg(doctest)]
#[doc = include_str!("../docs/apps.md")]
struct AppsGuide;

#[cfg(doctest)]
#[doc = include_str!("../docs/cuda.md")]
struct ComingFromCuda;

#[cfg(doctest)]
#[doc = include_str!("../docs/guide.md")]
struct Guide;

#[cfg(doctest)]
#[doc = include_str!("../docs/backends.md")]
struct BackEnds;
