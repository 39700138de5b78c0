//! Joins the library's WGSL and the user's into one text, and remembers which is which.
//!
//! Every name that the library declares gets a prefix, so users can name things as they like.
//! In library text, `$name` stands for a name of the user's and stays as it is.

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;

use super::diagnostics::mistake;
use super::names;
use super::rewrite::{Dialect, Stretch};
use super::snippet::Snippet;
use super::team::TeamSyntax;
use super::tokens::{OPEN_COMMENT, Token, declared_names, outer_tokens, replace_tokens, tokens};
use crate::error::Result;

pub(super) const PREFIX: &str = "wr_";

enum Piece {
    Library(String),
    User(Excerpt),
}

/// A stretch of one snippet.
#[derive(Clone)]
pub(super) struct Excerpt {
    pub snippet: Snippet,
    pub range: Range<usize>,
    /// The function that the snippet is the body of.
    pub signature: Option<String>,
}

/// Names that library text may use for types, variables and functions. Types are written out, because naga takes an array
/// of an alias for another type, and so that errors name types that the user knows.
type Aliases = Vec<(&'static str, String)>;

/// Library text to put at an offset of the joined text.
pub(super) type Insertion = (usize, String);

#[derive(Default)]
pub(super) struct Source {
    pub dialect: Dialect,
    pieces: Vec<Piece>,
    aliases: Aliases,
    helper_names: Vec<String>,
    /// The parameters that snippets mention.
    used_parameters: Vec<String>,
}

/// What [`Source::end_scope`] puts back.
pub(super) struct Scope {
    first_piece: usize,
    aliases: Aliases,
    team: Option<TeamSyntax>,
}

pub(super) struct Joined {
    pub text: String,
    /// The user's excerpts, each with its offset in `text`.
    pub excerpts: Vec<(usize, Excerpt)>,
    /// What all snippets can refer to.
    pub names: BTreeSet<String>,
}

impl Joined {
    /// Inserts library text, and keeps the excerpts on the user's words.
    pub fn insert(&mut self, mut insertions: Vec<Insertion>) {
        insertions.sort_by_key(|(offset, _)| *offset);
        insertions.iter().rev().for_each(|(offset, text)| self.insert_one(*offset, text));
    }

    fn insert_one(&mut self, offset: usize, text: &str) {
        self.text.insert_str(offset, text);
        let mut remainders = Vec::new();
        for (start, excerpt) in &mut self.excerpts {
            if *start >= offset {
                *start += text.len();
            } else if offset < *start + excerpt.range.len() {
                let split = excerpt.range.start + (offset - *start);
                remainders.push((offset + text.len(), Excerpt { range: split..excerpt.range.end, ..excerpt.clone() }));
                excerpt.range.end = split;
            }
        }
        self.excerpts.append(&mut remainders);
        self.excerpts.sort_by_key(|(start, _)| *start);
    }
}

impl Source {
    pub fn new(aliases: Aliases, dialect: Dialect) -> Self {
        Self { dialect, aliases, ..Self::default() }
    }

    pub fn aliases(&self) -> Aliases {
        self.aliases.clone()
    }

    /// Starts a part that has its own aliases, and may stand several times in a kernel. It cannot make team-wide calls.
    pub fn begin_scope(&mut self, aliases: Aliases) -> Scope {
        let aliases = std::mem::replace(&mut self.aliases, aliases);
        Scope { first_piece: self.pieces.len(), aliases, team: self.dialect.team.take() }
    }

    /// Ends the names that the part declares in `_suffix`, unless they are the user's.
    pub fn end_scope(&mut self, scope: Scope, suffix: &str) {
        (self.aliases, self.dialect.team) = (scope.aliases, scope.team);
        let library = library_text(&self.pieces[scope.first_piece..]);
        let declared: HashSet<_> =
            declared_names(&library).iter().map(|name| name.text).filter(|name| !name.starts_with('$')).collect();
        for piece in &mut self.pieces[scope.first_piece..] {
            if let Piece::Library(text) = piece {
                *text = replace_tokens(text, |word| declared.contains(word).then(|| format!("{word}_{suffix}")));
            }
        }
    }

    fn rewritten(&mut self, snippet: &Snippet, range: Range<usize>, signature: Option<&str>) -> Result<()> {
        let signature = signature.map(|signature| signature.replace('$', ""));
        self.pieces.extend(self.dialect.rewrite(snippet, range)?.into_iter().map(|stretch| match stretch {
            Stretch::Library(text) => Piece::Library(text),
            Stretch::User(range) => {
                Piece::User(Excerpt { snippet: snippet.clone(), range, signature: signature.clone() })
            }
        }));
        Ok(())
    }

    fn without_aliases(&self, text: &str) -> String {
        replace_tokens(text, |word| {
            // `NAME_len` is the user's name, and then `_len`.
            let (alias, ending) = word.strip_prefix("NAME").map_or((word, ""), |ending| ("NAME", ending));
            self.aliases.iter().find(|(name, _)| *name == alias).map(|(_, meaning)| format!("{meaning}{ending}"))
        })
    }

    pub fn library(&mut self, text: impl AsRef<str>) {
        self.pieces.push(Piece::Library(self.without_aliases(text.as_ref())));
    }

    /// Adds the user's module-scope declarations.
    pub fn helpers(&mut self, snippet: &Snippet) -> Result<()> {
        check_tokens(snippet, &self.dialect)?;
        let outer: Vec<Token> = outer_tokens(&snippet.text).collect();
        if let Some(last) = outer.last().filter(|last| !matches!(last.text, ";" | "}")) {
            return Err(mistake(snippet, last.range(), "unfinished declaration", "expected `;` or `}` after this"));
        }
        let is_refused =
            |pair: &&[Token]| pair[0].text == "override" || NOT_IN_HELPERS.contains(&[pair[0].text, pair[1].text]);
        if let Some([_, token]) = outer.windows(2).find(is_refused) {
            let message = "helpers hold functions, structs, constants and private variables";
            return Err(mistake(
                snippet,
                token.range(),
                message,
                "use `input`, `output`, `uniform` or a team's `shared` instead",
            ));
        }
        self.helper_names.extend(declared_names(&snippet.text).iter().map(|name| name.text.into()));
        self.rewritten(snippet, 0..snippet.text.len(), None)
    }

    /// Adds a function with the snippet as its body. A last expression without `;` is its result.
    pub fn function(&mut self, signature: &str, snippet: &Snippet) -> Result<()> {
        check_tokens(snippet, &self.dialect)?;
        let (signature, text) = (self.without_aliases(signature), &*snippet.text);
        self.used_parameters.extend(names::used_parameters(&signature, text).map(String::from));
        let statements_end = outer_tokens(text).filter(|token| matches!(token.text, ";" | "}")).last();
        let split = statements_end.map_or(0, |token| token.end());

        let tail = tokens(&text[split..]).next();
        let result = signature.split_once("-> ").map(|(_, ty)| ty.replace('$', ""));
        if let Some(ty) = &result
            && tail.is_none()
            && tokens(text).all(|token| token.text != "return")
        {
            let last = statements_end.map_or(0..0, |token| token.range());
            return Err(mistake(
                snippet,
                last,
                &format!("this must give a `{ty}`"),
                "end with an expression and no `;`, or `return` one",
            ));
        }

        self.library(format!("{signature} {{ {} {{", self.dialect.copy_uniforms(&[], tokens(text))));
        self.rewritten(snippet, 0..split, Some(&signature))?;
        if let Some(first) = tail {
            if result.is_some() && first.text != "return" {
                self.library("return");
            }
            self.rewritten(snippet, split..text.len(), Some(&signature))?;
            self.library(";");
        }
        self.library("}}");
        Ok(())
    }

    pub fn join(self) -> Result<Joined> {
        let library = library_text(&self.pieces);
        let mut user_names: Vec<&str> =
            self.helper_names.iter().chain(&self.dialect.uniforms).map(String::as_str).collect();
        let (declared, mut own_names) = (declared_names(&library), HashSet::new());
        for name in &declared {
            match name.text.strip_prefix('$') {
                Some(name) => user_names.push(name),
                None => drop(own_names.insert(name.text)),
            }
        }
        // Some arrays are no variables, and their names are taken all the same.
        let is_declared = |name: &str| declared.iter().any(|declared| declared.text.strip_prefix('$') == Some(name));
        user_names.extend(self.dialect.arrays.iter().map(|array| &*array.name).filter(|name| !is_declared(name)));
        names::check_helpers_in_sight(&self.helper_names, &self.used_parameters)?;
        names::check_module_scope(&user_names, &library)?;

        let names = user_names.into_iter().map(String::from).collect();
        let mut joined = Joined { text: String::new(), excerpts: Vec::new(), names };
        for piece in &self.pieces {
            match piece {
                Piece::Library(text) => {
                    joined.text += &replace_tokens(text, |word| match word.strip_prefix('$') {
                        Some(name) => Some(name.into()),
                        None => own_names.contains(word).then(|| format!("{PREFIX}{word}")),
                    });
                }
                Piece::User(excerpt) => {
                    joined.excerpts.push((joined.text.len(), excerpt.clone()));
                    joined.text += &excerpt.snippet.text[excerpt.range.clone()];
                }
            }
            joined.text.push('\n');
        }
        Ok(joined)
    }
}

fn library_text(pieces: &[Piece]) -> String {
    let texts =
        pieces.iter().filter_map(|piece| if let Piece::Library(text) = piece { Some([text, "\n"]) } else { None });
    texts.flatten().collect()
}

/// naga's limit for braces.
const MAX_NESTING: usize = 127;
const NOT_IN_HELPERS: [[&str; 2]; 6] =
    [["<", "workgroup"], ["<", "storage"], ["<", "uniform"], ["@", "compute"], ["@", "vertex"], ["@", "fragment"]];
const BARRIERS: [&str; 5] =
    ["workgroupBarrier", "storageBarrier", "textureBarrier", "subgroupBarrier", "workgroupUniformLoad"];

/// Makes sure that a snippet stays inside the place that it is given.
fn check_tokens(snippet: &Snippet, dialect: &Dialect) -> Result<()> {
    let refuse = |token: Token, message: &str, label: &str| Err(mistake(snippet, token.range(), message, label));
    let mut open: Vec<Token> = Vec::new();
    for token in tokens(&snippet.text) {
        if token.text == OPEN_COMMENT {
            return refuse(token, "unclosed comment", "this has no `*/`");
        } else if token.text.starts_with(PREFIX) {
            return refuse(token, "names that start with `wr_` are the library's", "choose another name");
        } else if BARRIERS.contains(&token.text) && dialect.team.is_none() {
            return refuse(token, "only a team's code can hold a barrier", "not every lane reaches this");
        } else if BARRIERS.contains(&token.text)
            && dialect.team.as_ref().is_some_and(|team| team.word(token.text).is_none())
        {
            return refuse(token, "a team cannot use this", "use `team_barrier` or `team_broadcast`");
        } else if open.len() > MAX_NESTING {
            return refuse(token, "too many brackets are open", "the limit is 127");
        } else if token.text == "discard" {
            return refuse(token, "only fragment shaders can `discard`", "use `return`");
        } else if token.nesting() > 0 {
            open.push(token);
        } else if token.nesting() < 0 {
            let opener = open.pop().map(|opener| opener.text);
            if !matches!((opener, token.text), (Some("{"), "}") | (Some("("), ")") | (Some("["), "]")) {
                return refuse(token, "unmatched bracket", "this closes nothing of its kind");
            }
        }
    }
    open.pop().map_or(Ok(()), |token| refuse(token, "unclosed bracket", "this is never closed"))
}
