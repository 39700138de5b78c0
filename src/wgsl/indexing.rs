//! Rewrites `name[j]` for the arrays whose place and shape a snippet need not know.

use super::rewrite::{Rewriter, Stretch};
use super::tokens::{Token, group};
use crate::error::Result;

/// How an element is reached from its slot.
#[derive(Clone)]
pub(super) enum Reach {
    /// A WGSL reference, with `#0` for the slot.
    Place(String),
    /// A value, with `#0` for the slot.
    ReadOnly(String),
    /// Through `load_SCOPE(slot)` and `store_SCOPE(slot, value)`.
    Calls {
        scope: String,
        /// Where other lanes may write other parts of the element: its reference, if `may_store_SCOPE(slot)`.
        place: Option<String>,
    },
}

#[derive(Clone)]
pub(super) struct Indexable {
    pub name: String,
    pub dimensions: usize,
    /// The function from the indices to the slot.
    pub slot: String,
    pub reach: Reach,
}

/// What follows an element that is assigned to.
struct Assignment {
    /// The tokens of members and indices inside the element.
    path: usize,
    /// Whether it is `=`, which does not read.
    is_plain: bool,
    /// The tokens up to the end of the statement.
    len: usize,
}

impl Assignment {
    fn at(rest: &[Token]) -> Option<Self> {
        let mut path = 0;
        while let Some(step) = group(&rest[path..], "[").map(<[_]>::len).or((rest.get(path)?.text == ".").then_some(0))
        {
            path = rest.len().min(path + step + 2);
        }
        // An operator is one token for each of its characters.
        rest.get(path)?;
        let touching = (path + 1..rest.len()).take(2).take_while(|&at| rest[at - 1].end() == rest[at].start).count();
        let operator: Vec<_> = rest[path..=path + touching].iter().map(|token| token.text).collect();
        let is_plain = match operator[..] {
            ["=", "=", ..] => return None,
            ["=", ..] => true,
            ["+" | "-" | "*" | "/" | "%" | "&" | "|" | "^", "=", ..] | ["<", "<", "="] | [">", ">", "="] => false,
            ["+", "+", ..] | ["-", "-", ..] => false,
            _ => return None,
        };
        let mut depth = 0;
        let end = rest.iter().position(|token| {
            depth += token.nesting();
            depth < 0 || token.text == ";"
        });
        Some(Self { path, is_plain, len: end.unwrap_or(rest.len()) })
    }
}

impl Rewriter<'_> {
    /// Rewrites the element that `rest` starts with, and returns how many tokens that took.
    pub(super) fn element(&mut self, array: usize, rest: &[Token]) -> Result<usize> {
        let Indexable { name, dimensions, slot, reach } = self.dialect.arrays[array].clone();
        let library = |text: &str| Stretch::Library(text.into());
        // The user's first and last token stay, in comments, so that an error can underline the whole element.
        let mut call = vec![library(&format!("{slot}( /*")), Stretch::User(rest[0].range()), library("*/")];
        let mut taken = 1;
        for _ in 0..dimensions {
            let Some(index) = group(&rest[taken..], "[") else {
                let message =
                    format!("the array `{name}` is used an element at a time, and nothing else can have its name");
                let form = ["[j]", "[row][column]", "[i][row][column]"][dimensions - 1];
                return Err(self.mistake(rest[0], &message, &format!("write `{name}{form}`")));
            };
            // `| 0` takes signed and unsigned indices, and keeps the cast from taking a float.
            call.extend([vec![library("u32((")], self.aside(index)?, vec![library(") | 0),")]].concat());
            taken += index.len() + 2;
        }
        call.extend([library("/*"), Stretch::User(rest[taken - 1].range()), library("*/ )")]);

        let after = &rest[taken..];
        let (scope, place, Assignment { path, is_plain, len }) = match (reach, Assignment::at(after)) {
            (Reach::Calls { scope, place }, Some(assignment)) => (scope, place, assignment),
            (Reach::ReadOnly(_), Some(_)) => {
                return Err(self.mistake(
                    rest[0],
                    "an input cannot be assigned to",
                    "bind it with `output` to write it",
                ));
            }
            (Reach::Calls { scope, .. }, None) => {
                self.fill(&format!("load_{scope}(#0)"), &[call]);
                return Ok(taken);
            }
            (Reach::Place(element) | Reach::ReadOnly(element), _) => {
                self.fill(&element, &[call]);
                return Ok(taken);
            }
        };
        let (template, skipped) = match place.filter(|_| path > 0) {
            None if is_plain && path == 0 => (format!("store_{scope}(#0, #1)"), 1),
            None => {
                let update = format!(
                    "var wr_element = load_{scope}(wr_slot); wr_element #1; store_{scope}(wr_slot, wr_element);"
                );
                (format!("{{ let wr_slot = #0; {update} }}"), 0)
            }
            Some(place) => (
                format!(
                    "{{ let wr_slot = #0; if may_store_{scope}(wr_slot) {{ {} #1; }} }}",
                    place.replace("#0", "wr_slot")
                ),
                0,
            ),
        };
        let remainder = self.aside(&after[skipped..len])?;
        self.fill(&template, &[call, remainder]);
        Ok(taken + len)
    }
}
