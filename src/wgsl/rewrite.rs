//! Turns what a snippet may say beyond plain WGSL into plain WGSL, and keeps track of whose text is whose.
//!
//! Uniforms get bare names here. `indexing.rs`, `in_step.rs` and `team/syntax.rs` have the rest.

use std::ops::Range;

use super::diagnostics::mistake;
use super::in_step::InStep;
use super::indexing::Indexable;
use super::snippet::Snippet;
use super::team::TeamSyntax;
use super::tokens::{Token, first_block, group, tokens};
use crate::error::{Error, Result};

/// A stretch of rewritten text.
#[derive(Clone)]
pub(super) enum Stretch {
    Library(String),
    /// A range of the snippet.
    User(Range<usize>),
}

/// What one kernel's snippets may say.
#[derive(Default)]
pub(super) struct Dialect {
    pub uniforms: Vec<String>,
    pub arrays: Vec<Indexable>,
    pub team: Option<TeamSyntax>,
    pub in_step: Option<InStep>,
}

impl Dialect {
    /// Rewrites `range` of the snippet, whose brackets are known to match.
    pub fn rewrite(&mut self, snippet: &Snippet, range: Range<usize>) -> Result<Vec<Stretch>> {
        let inside: Vec<Token> = tokens(&snippet.text).filter(|token| range.contains(&token.start)).collect();
        let mut rewriter = Rewriter { dialect: self, snippet, stretches: Vec::new(), head_end: 0 };
        rewriter.rewrite(&inside)?;
        Ok(rewriter.stretches)
    }

    /// Declares the uniforms that a function uses. Browsers would take a private variable for non-uniform.
    pub fn copy_uniforms<'t>(&self, parameters: &[Token], body: impl Iterator<Item = Token<'t>> + Clone) -> String {
        let is_parameter = |name: &str| parameters.windows(2).any(|pair| pair[0].text == name && pair[1].text == ":");
        let used =
            self.uniforms.iter().filter(|name| body.clone().any(|token| token.text == *name) && !is_parameter(name));
        used.map(|name| format!("var ${name} = params.uniforms.${name}; ")).collect()
    }
}

pub(super) struct Rewriter<'a> {
    pub dialect: &'a mut Dialect,
    pub snippet: &'a Snippet,
    stretches: Vec<Stretch>,
    /// Where in the snippet the head of the latest `for` ends.
    pub head_end: usize,
}

impl Rewriter<'_> {
    pub fn write(&mut self, text: impl Into<String>) {
        self.stretches.extend(Some(text.into()).filter(|text| !text.is_empty()).map(Stretch::Library));
    }

    pub fn copy(&mut self, token: Token) {
        let follows =
            |end: usize| self.snippet.text.get(end..token.start).is_some_and(|gap| tokens(gap).next().is_none());
        match self.stretches.last_mut() {
            Some(Stretch::User(range)) if follows(range.end) => range.end = token.end(),
            _ => self.stretches.push(Stretch::User(token.range())),
        }
    }

    pub fn mistake(&self, token: Token, message: &str, remark: &str) -> Error {
        mistake(self.snippet, token.range(), message, remark)
    }

    /// Rewrites `inside` between two pieces of library text.
    pub fn wrap(&mut self, before: impl Into<String>, inside: &[Token], after: impl Into<String>) -> Result<()> {
        self.write(before);
        self.rewrite(inside)?;
        self.write(after);
        Ok(())
    }

    /// Rewrites `inside` for [`Self::fill`].
    pub fn aside(&mut self, inside: &[Token]) -> Result<Vec<Stretch>> {
        let earlier = std::mem::take(&mut self.stretches);
        self.rewrite(inside)?;
        Ok(std::mem::replace(&mut self.stretches, earlier))
    }

    /// Writes library text in which `#0`, `#1` and so on stand for `holes`.
    pub fn fill(&mut self, template: &str, holes: &[Vec<Stretch>]) {
        let mut pieces = template.split('#');
        self.write(pieces.next().unwrap_or_default());
        for piece in pieces {
            self.stretches.extend_from_slice(&holes[usize::from(piece.as_bytes()[0] - b'0')]);
            self.write(&piece[1..]);
        }
    }

    pub fn rewrite(&mut self, mut rest: &[Token]) -> Result<()> {
        while let [first, ..] = rest {
            let array = self.dialect.arrays.iter().position(|array| array.name == first.text);
            let taken = match (first.text, array) {
                ("fn", _) => self.function(rest)?,
                // Members have names of their own.
                ("struct", _) => self.verbatim(&rest[..first_block(rest).map_or(1, |block| block.end)]),
                (".", _) => self.verbatim(&rest[..rest.len().min(2)]),
                ("for", _) => {
                    self.head_end = group(&rest[1..], "(").and_then(<[_]>::last).map_or(0, Token::end);
                    self.verbatim(&rest[..1])
                }
                ("(", _) if let Some(bare) = self.without_parentheses(rest) => {
                    self.rewrite(&bare).map(|()| bare.len() + 2)?
                }
                (_, Some(array)) => self.element(array, rest)?,
                _ if let Some(in_step) = &self.dialect.in_step
                    && let Some(call) = in_step.replacement(self.snippet, *first) =>
                {
                    self.write(call);
                    1
                }
                _ => self.team_construct(rest)?.unwrap_or_else(|| self.verbatim(&rest[..1])),
            };
            rest = &rest[taken..];
        }
        Ok(())
    }

    fn verbatim(&mut self, tokens: &[Token]) -> usize {
        tokens.iter().for_each(|token| self.copy(*token));
        tokens.len()
    }

    fn function(&mut self, rest: &[Token]) -> Result<usize> {
        let Some(block) = first_block(rest).filter(|block| block.start > 2) else {
            return Ok(self.verbatim(&rest[..1]));
        };
        let (head, body) = (&rest[..block.start], &rest[block.clone()]);
        self.verbatim(&head[..2]);
        self.rewrite(&head[2..])?;
        match self.dialect.copy_uniforms(head, body.iter().copied()) {
            copies if copies.is_empty() => self.rewrite(body)?,
            copies => self.wrap(format!("{{ {copies}"), body, "}")?,
        }
        Ok(block.end)
    }
}
