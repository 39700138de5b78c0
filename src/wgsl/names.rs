//! Checks on the names that users choose, which go into shaders as text.

use std::collections::HashSet;

use naga::keywords::wgsl::{BUILTIN_IDENTIFIERS, RESERVED};

use super::source::PREFIX;
use super::tokens::tokens;
use crate::error::{Error, Result};

fn refuse(name: &str, reason: &'static str) -> Result<()> {
    Err(Error::Name { name: name.into(), reason })
}

/// Checks a name before it is written into any WGSL.
pub(super) fn check(name: &str) -> Result<()> {
    let is_word = name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    if !is_word {
        refuse(name, "a name is an ASCII letter, then letters, digits and `_`")
    } else if RESERVED.contains(&name) {
        refuse(name, "WGSL reserves it")
    } else if name.starts_with(PREFIX) {
        refuse(name, "names that start with `wr_` are the library's")
    } else {
        Ok(())
    }
}

/// Checks that a snippet's parameter would not hide the input, output or uniform called `name`.
pub(super) fn check_not_hidden(name: &str, signature: &str) -> Result<()> {
    let parameter = format!("${name}");
    if tokens(signature).any(|token| token.text == parameter) {
        return refuse(name, "this operation's snippets have a parameter of that name");
    }
    Ok(())
}

/// Checks that the user's module-scope names differ, and replace no built-in that `library` calls.
pub(super) fn check_module_scope(names: &[&str], library: &str) -> Result<()> {
    let mut seen = HashSet::new();
    for &name in names {
        if !seen.insert(name) {
            return refuse(name, "it is declared twice among this call's inputs, outputs, uniforms, types and helpers");
        }
        if BUILTIN_IDENTIFIERS.contains(&name) && tokens(library).any(|token| token.text == name) {
            return refuse(name, "it would hide a WGSL built-in that the library uses");
        }
    }
    Ok(())
}
