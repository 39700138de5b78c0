//! Checks on the names that users choose, which go into shaders as text.

use std::borrow::Cow;
use std::collections::HashSet;

use naga::keywords::wgsl::{BUILTIN_IDENTIFIERS, RESERVED};

use super::kernel::{Kernel, Part};
use super::source::PREFIX;
use super::tokens::{mentions, tokens};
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

/// The parameters in `signature` that `body` uses before it declares a name of its own like them.
pub(super) fn used_parameters<'a>(signature: &'a str, body: &'a str) -> impl Iterator<Item = &'a str> {
    let parameters = tokens(signature.trim_start_matches("fn $")).filter_map(|token| token.text.strip_prefix('$'));
    let is_use = |(before, _)| !matches!(before, "let" | "var" | "const");
    parameters.filter(move |name| mentions(tokens(body), name).next().is_some_and(is_use))
}

/// Checks that no snippet gets its parameter where it may mean a helper.
pub(super) fn check_helpers_in_sight(helpers: &[String], used_parameters: &[String]) -> Result<()> {
    let hidden = helpers.iter().find(|name| used_parameters.contains(name));
    hidden.map_or(Ok(()), |name| refuse(name, "a snippet's parameter hides the helper of that name"))
}

/// Checks that a snippet's parameter would not hide the input, output or uniform called `name`.
fn check_not_hidden(name: &str, signature: &str) -> Result<()> {
    let parameter = format!("${name}");
    if tokens(signature).any(|token| token.text == parameter) {
        return refuse(name, "this operation's snippets have a parameter of that name");
    }
    Ok(())
}

/// The names that the user gave in Rust.
fn arguments(kernel: &Kernel) -> impl Iterator<Item = &Cow<'static, str>> {
    let named = kernel.named.iter().filter(|named| named.access.is_visible()).map(|named| &named.name);
    let uniforms = kernel.uniforms.iter().map(|(name, _)| name).chain(kernel.handles.iter().map(|(name, _)| name));
    named
        .chain(uniforms)
        .chain(kernel.shared().iter().map(|array| &array.name))
        .chain(kernel.scratch.iter().map(|array| &array.name))
}

/// Whether the user may have declared `word`.
pub(super) fn is_taken(kernel: &Kernel, word: &str) -> bool {
    let mut words = kernel.all_snippets().flat_map(|snippet| tokens(&snippet.text));
    arguments(kernel).any(|name| name == word) || words.any(|token| token.text == word)
}

/// Checks the names that the user gave in Rust, and that the uniforms can be uniforms.
pub(super) fn check_arguments(kernel: &Kernel) -> Result<()> {
    for name in arguments(kernel) {
        check(name)?;
        check_not_hidden(name, if kernel.segments.is_some() { "$x $i $row $rank" } else { "$x $i" })?;
        for part in kernel
            .parts
            .iter()
            .chain(kernel.row_operator())
            .chain(kernel.team.iter().flat_map(|team| &team.operators).flat_map(|operator| &operator.parts))
        {
            if let Part::Function { signature, .. } = part {
                check_not_hidden(name, signature)?;
            }
        }
    }
    kernel
        .team
        .iter()
        .flat_map(|team| &team.operators)
        .try_for_each(|operator| check(&format!("team_{}", operator.name)))?;
    if let Some((_, ty)) = kernel.uniforms.iter().find(|(_, ty)| !ty.fits_uniform()) {
        let reason = "in a uniform, WGSL spaces array elements and inner structs by 16 bytes. Pass it with `input`";
        return Err(Error::Layout { element: ty.to_string(), reason: reason.into() });
    }
    Ok(())
}

/// Checks that the user's module-scope names differ, and replace no built-in that `library` calls.
pub(super) fn check_module_scope(names: &[&str], library: &str) -> Result<()> {
    let mut seen = HashSet::new();
    for &name in names {
        if !seen.insert(name) {
            return refuse(
                name,
                "it is declared twice among this call's vectors, arrays, uniforms, types, helpers and built-in functions",
            );
        }
        if BUILTIN_IDENTIFIERS.contains(&name) && tokens(library).any(|token| token.text == name) {
            return refuse(name, "it would hide a WGSL built-in that the library uses");
        }
    }
    Ok(())
}
