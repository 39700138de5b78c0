//! The user's WGSL, with the place that it came from.

use std::borrow::Cow;

/// A piece of WGSL. Make one with [`wgsl!`](crate::wgsl!) or [`include_wgsl!`](crate::include_wgsl!).
///
/// Where a value is wanted, a snippet is an expression, statements and then an expression, or
/// statements that `return` it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Snippet {
    pub(super) text: Cow<'static, str>,
    pub(super) file: Cow<'static, str>,
    /// The line of the `wgsl!` call. A snippet without one is a whole file.
    pub(super) line: Option<u32>,
}

impl Snippet {
    /// WGSL made at run time. Errors call it `name`.
    pub fn new(name: impl Into<Cow<'static, str>>, text: impl Into<Cow<'static, str>>) -> Self {
        Self { text: text.into(), file: name.into(), line: None }
    }

    #[doc(hidden)]
    pub const fn inline(file: &'static str, line: u32, text: &'static str) -> Self {
        Self { text: Cow::Borrowed(text), file: Cow::Borrowed(file), line: Some(line) }
    }
}

/// A [`Snippet`] from a string literal. Errors in it point at this file and line.
#[macro_export]
macro_rules! wgsl {
    ($text:expr $(,)?) => {
        $crate::Snippet::inline(::core::file!(), ::core::line!(), $text)
    };
}

/// A [`Snippet`] from a file beside the current one, read at compile time.
#[macro_export]
macro_rules! include_wgsl {
    ($path:expr $(,)?) => {
        $crate::Snippet::new($path, ::core::include_str!($path))
    };
}
