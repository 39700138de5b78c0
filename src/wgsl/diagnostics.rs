//! Shows a mistake at the user's own file and line.

use std::collections::BTreeSet;
use std::ops::Range;

use codespan_reporting::diagnostic::{Diagnostic, Label};
use codespan_reporting::files::SimpleFile;
use codespan_reporting::term;

use super::snippet::Snippet;
use super::source::{Excerpt, Joined, PREFIX};
use super::tokens::tokens;
use crate::error::Error;

/// A place and what to say about it.
pub(super) type Remark = (Range<usize>, String);

/// The text to quote from, and the snippet's offset in it.
///
/// A macro knows only its own line, and its literal may start on a later one. So the Rust file is
/// quoted where it is at hand; elsewhere the snippet is taken to start on the macro's line.
fn quotable(snippet: &Snippet) -> (String, usize) {
    let Some(line) = snippet.line else {
        return (snippet.text.to_string(), 0);
    };
    let lines_before = line.saturating_sub(1) as usize;
    let in_rust_file = std::fs::read_to_string(&*snippet.file).ok().and_then(|file| {
        let line_start: usize = file.split_inclusive('\n').take(lines_before).map(str::len).sum();
        let literal = line_start + file[line_start..].find(&format!("\"{}\"", snippet.text))?;
        Some((file, literal + 1))
    });
    in_rust_file.unwrap_or_else(|| ("\n".repeat(lines_before) + &snippet.text, lines_before))
}

fn render(snippet: &Snippet, message: &str, remarks: Vec<Remark>, notes: Vec<String>) -> Error {
    let (text, offset) = quotable(snippet);
    let labels = remarks
        .into_iter()
        .map(|(range, remark)| Label::primary((), offset + range.start..offset + range.end).with_message(remark));
    let diagnostic = Diagnostic::error().with_message(message).with_labels(labels.collect()).with_notes(notes);
    let report = term::emit_into_string(&term::Config::default(), &SimpleFile::new(&snippet.file, text), &diagnostic);
    let report = report.unwrap_or_else(|_| message.into());
    Error::Wgsl { report: report.trim_start_matches("error: ").trim_end().into() }
}

/// A mistake at `range` of the snippet's text.
pub(super) fn mistake(snippet: &Snippet, range: Range<usize>, message: &str, remark: &str) -> Error {
    render(snippet, message, vec![(range, remark.into())], Vec::new())
}

/// `range` of the joined text as a range of the excerpt's snippet, cut to fit. `slack` bytes after it count too.
fn within(range: &Range<usize>, (start, excerpt): &(usize, Excerpt), slack: usize) -> Option<Range<usize>> {
    let to_snippet = |at: usize| excerpt.range.start + at.saturating_sub(*start).min(excerpt.range.len());
    (range.start < start + excerpt.range.len() + slack && range.end > *start)
        .then(|| to_snippet(range.start)..to_snippet(range.end))
}

/// Takes in the line break and the `;` or `}` after an excerpt, where unfinished code is noticed.
const SLACK: usize = 2;

impl Joined {
    /// Whether the user wrote the text at `offset`.
    pub fn is_users(&self, offset: usize) -> bool {
        self.excerpts.iter().any(|(start, excerpt)| (*start..start + excerpt.range.len()).contains(&offset))
    }

    /// Where the user first writes `word`, in the joined text.
    pub fn first_use(&self, word: &str) -> Option<Range<usize>> {
        tokens(&self.text).find(|token| token.text == word && self.is_users(token.start)).map(|token| token.range())
    }

    /// An error with `remarks` on the joined text, moved to the snippet that they are about.
    pub fn error(&self, message: &str, mut remarks: Vec<Remark>, mut notes: Vec<String>) -> Error {
        let unprefixed = |text: &str| text.replace(PREFIX, "");
        // naga also points at the whole function, which helps only where there is nothing better.
        let is_users = |(range, _): &Remark| {
            let is_function = !self.is_users(range.start) && self.text[range.start..].starts_with("fn ");
            !is_function && self.excerpts.iter().any(|placed| within(range, placed, 0).is_some())
        };
        if remarks.iter().any(is_users) {
            remarks.retain(is_users);
        }
        // A mistake in text that was written into the midst of a snippet is shown where that went in.
        for (range, _) in remarks.iter_mut().filter(|remark| !is_users(remark)) {
            let around = self.excerpts.windows(2).find(|pair| pair[0].0 < range.start && range.start < pair[1].0);
            if let Some([(start, before), _]) = around.filter(|pair| pair[0].1.snippet == pair[1].1.snippet) {
                *range = *start..start + before.range.len();
            }
        }
        let subject = remarks
            .iter()
            .find_map(|(range, _)| self.excerpts.iter().find(|placed| within(range, placed, SLACK).is_some()));
        let Some((_, subject)) = subject else {
            let quoted = remarks.iter().filter_map(|(range, _)| self.text.get(range.clone())?.lines().next());
            notes.extend(quoted.map(|line| format!("in generated code: {line}")));
            let place = |Snippet { file, line, .. }: &Snippet| match line {
                Some(line) => format!("{file}:{line}"),
                None => file.to_string(),
            };
            let places = BTreeSet::from_iter(self.excerpts.iter().map(|(_, excerpt)| place(&excerpt.snippet)));
            notes.extend(places.iter().map(|place| format!("the call has WGSL from {place}")));
            return Error::Wgsl { report: unprefixed(&format!("{message}\n{}", notes.join("\n"))) };
        };
        let same_snippet = || {
            self.excerpts
                .iter()
                .filter(|(_, excerpt)| excerpt.snippet == subject.snippet && excerpt.signature == subject.signature)
        };
        let remarks = remarks.iter().filter_map(|(range, remark)| {
            // Rewriting cuts a snippet into many excerpts.
            let covered = |slack| {
                let parts = same_snippet().filter_map(|placed| within(range, placed, slack));
                parts.reduce(|all, part| all.start.min(part.start)..all.end.max(part.end))
            };
            Some((covered(0).or_else(|| covered(SLACK))?, unprefixed(remark)))
        });
        notes.extend(subject.signature.iter().map(|signature| format!("this is the body of `{signature}`")));
        render(
            &subject.snippet,
            &unprefixed(message),
            remarks.collect(),
            notes.iter().map(|note| unprefixed(note)).collect(),
        )
    }
}
