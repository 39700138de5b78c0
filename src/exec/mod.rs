//! Running kernels: buffers, pipelines, parameters and scratch. Knows no operation.

mod bind_groups;
mod bound;
mod cache;
mod call;
mod compile;
mod context;
mod download;
mod encode;
mod growth;
mod late_errors;
mod loop_grids;
mod pipelines;
mod roles;
mod scratch;
mod snapshot;
mod spare;
mod stamps;
mod status;
mod storage;
mod working;
mod workspace;

pub(crate) use call::{Backup, Call, Effect, Guard, Handle, Items, Output, ScratchRequest, Sizing};
pub(crate) use context::Context;
pub(crate) use download::{Download, Wait};
pub(crate) use encode::Encoder;
pub(crate) use loop_grids::{GRID_WORDS, new_loop_state};
pub(crate) use pipelines::OwnRequest;
pub(crate) use roles::{Role, check_apart, named_roles};
pub(crate) use snapshot::Snapshot;
pub(crate) use status::{check_header, checked_len, register_stage};
pub(crate) use storage::{Contents, Storage};
pub(crate) use working::Spare;
