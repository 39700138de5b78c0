//! Refuses one buffer in two roles, of which one writes.

use std::sync::Arc;

use super::storage::Storage;
use crate::error::{Error, Result, Stage};
use crate::wgsl::{Access, Kernel, Origin};

#[derive(Clone, Copy)]
pub(crate) struct Role<'a> {
    pub name: &'a str,
    pub storage: &'a Storage,
    pub writes: bool,
}

pub(crate) fn named_roles<'a>(
    kernel: &'a Kernel,
    vectors: &'a [Arc<Storage>],
) -> impl Iterator<Item = Role<'a>> + Clone {
    vectors.iter().zip(&kernel.named).filter(|(_, named)| named.access.binds_elements()).map(|(storage, named)| {
        let name = match named.access {
            Access::Rows => "rows",
            Access::Paired => "values",
            Access::Append => "arena",
            Access::Hidden if kernel.origin == Origin::Ranges => "items",
            _ => &named.name,
        };
        Role { name, storage, writes: named.access.writes() }
    })
}

/// Each call checks its own. An operation of several calls also checks, before the first, those that they spread over.
pub(crate) fn check_apart<'a>(stage: Stage, mut roles: impl Iterator<Item = Role<'a>> + Clone) -> Result<()> {
    while let Some(first) = roles.next() {
        let clashes = |second: &Role| (first.writes || second.writes) && first.storage.shares_buffer(second.storage);
        if let Some(second) = roles.clone().find(clashes) {
            return Err(Error::Aliased { stage, first: first.name.into(), second: second.name.into() });
        }
    }
    Ok(())
}
