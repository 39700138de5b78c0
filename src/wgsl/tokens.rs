//! Just enough of a WGSL lexer to find names and brackets. naga keeps its own private.

use std::ops::Range;

/// A word, a number or one character of punctuation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Token<'a> {
    pub text: &'a str,
    pub start: usize,
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    pub fn range(&self) -> Range<usize> {
        self.start..self.end()
    }

    /// Whether it is a name, a keyword or part of a number.
    pub fn is_word(&self) -> bool {
        self.text.starts_with(is_in_word)
    }

    /// How the token changes the depth of brackets.
    pub fn nesting(&self) -> i32 {
        match self.text {
            "{" | "(" | "[" => 1,
            "}" | ")" | "]" => -1,
            _ => 0,
        }
    }
}

/// The token that stands for a block comment without an end.
pub(super) const OPEN_COMMENT: &str = "/*";

/// WGSL's line breaks, any of which ends a `//` comment.
const LINE_BREAKS: [char; 7] = ['\n', '\r', '\u{b}', '\u{c}', '\u{85}', '\u{2028}', '\u{2029}'];

fn is_space(c: char) -> bool {
    c.is_whitespace() || c == '\u{200e}' || c == '\u{200f}'
}

fn is_in_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || c == '$' || !(c.is_ascii() || is_space(c))
}

/// Each place where `name` stands other than as a member, with the text of the token before it.
pub(super) fn mentions<'t>(
    tokens: impl Iterator<Item = Token<'t>> + Clone,
    name: &str,
) -> impl Iterator<Item = (&'t str, Token<'t>)> {
    let before = [""].into_iter().chain(tokens.clone().map(|token| token.text));
    before.zip(tokens).filter(move |(before, token)| *before != "." && token.text == name)
}

/// The length of the block comment that `text` starts with. They nest.
fn block_comment_len(text: &str) -> Option<usize> {
    let (mut depth, mut at) = (0, 0);
    while let Some(pair) = text.as_bytes().get(at..at + 2) {
        match pair {
            b"/*" => (depth, at) = (depth + 1, at + 2),
            b"*/" if depth == 1 => return Some(at + 2),
            b"*/" => (depth, at) = (depth - 1, at + 2),
            _ => at += 1,
        }
    }
    None
}

pub(super) fn tokens(text: &str) -> impl Iterator<Item = Token<'_>> + Clone {
    let mut rest = text;
    std::iter::from_fn(move || {
        loop {
            rest = rest.trim_start_matches(is_space);
            let start = text.len() - rest.len();
            let first = rest.chars().next()?;
            if rest.starts_with("//") {
                rest = &rest[rest.find(LINE_BREAKS).unwrap_or(rest.len())..];
            } else if rest.starts_with(OPEN_COMMENT) {
                let Some(len) = block_comment_len(rest) else {
                    rest = "";
                    return Some(Token { text: OPEN_COMMENT, start });
                };
                rest = &rest[len..];
            } else {
                let word_len = rest.find(|c| !is_in_word(c)).unwrap_or(rest.len());
                let (token, after) = rest.split_at(word_len.max(first.len_utf8()));
                rest = after;
                return Some(Token { text: token, start });
            }
        }
    })
}

/// The tokens outside all brackets, the outermost closing brackets included.
pub(super) fn outer_tokens(text: &str) -> impl Iterator<Item = Token<'_>> {
    let mut depth = 0;
    tokens(text).filter(move |token| {
        depth += token.nesting();
        depth == 0
    })
}

/// The tokens inside the brackets that `tokens` starts with, if it starts with `opener`.
pub(super) fn group<'s, 'a>(tokens: &'s [Token<'a>], opener: &str) -> Option<&'s [Token<'a>]> {
    tokens.first().filter(|first| first.text == opener)?;
    let mut depth = 0;
    let closer = tokens.iter().position(|token| {
        depth += token.nesting();
        depth == 0
    })?;
    Some(&tokens[1..closer])
}

/// The positions of the first block's tokens, braces included.
pub(super) fn first_block(tokens: &[Token]) -> Option<Range<usize>> {
    let start = tokens.iter().position(|token| token.text == "{")?;
    Some(start..start + group(&tokens[start..], "{")?.len() + 2)
}

/// The parts between the commas that are outside all brackets and array types.
pub(super) fn split_arguments<'s, 'a>(tokens: &'s [Token<'a>]) -> Vec<&'s [Token<'a>]> {
    let (mut depth, mut angles, mut previous) = (0, 0, "");
    let is_separator = |token: &Token<'a>| {
        depth += token.nesting();
        match token.text {
            "<" if depth == 0 && (angles > 0 || previous == "array") => angles += 1,
            ">" if depth == 0 && angles > 0 => angles -= 1,
            _ => {}
        }
        previous = token.text;
        token.text == "," && depth == 0 && angles == 0
    };
    tokens.split(is_separator).filter(|part| !part.is_empty()).collect()
}

/// The two bounds in `start..end`.
pub(super) fn split_range<'s, 'a>(tokens: &'s [Token<'a>]) -> Option<[&'s [Token<'a>]; 2]> {
    let dots = tokens.windows(2).position(|pair| pair[0].text == "." && pair[1].text == ".")?;
    Some([&tokens[..dots], &tokens[dots + 2..]]).filter(|bounds| bounds.iter().all(|bound| !bound.is_empty()))
}

/// The names that `text` declares at module scope.
pub(super) fn declared_names(text: &str) -> Vec<Token<'_>> {
    let mut names = Vec::new();
    let mut outer = outer_tokens(text);
    while let Some(token) = outer.next() {
        if matches!(token.text, "fn" | "struct" | "alias" | "const" | "override" | "var") {
            names.extend(match outer.next() {
                Some(Token { text: "<", .. }) => outer.by_ref().skip_while(|token| token.text != ">").nth(1),
                name => name,
            });
        }
    }
    names
}

/// `text` with each token for which `replacement` gives one replaced.
pub(super) fn replace_tokens(text: &str, mut replacement: impl FnMut(&str) -> Option<String>) -> String {
    let (mut replaced, mut copied) = (String::with_capacity(text.len()), 0);
    for token in tokens(text) {
        if let Some(new) = replacement(token.text) {
            replaced += &text[copied..token.start];
            replaced += &new;
            copied = token.end();
        }
    }
    replaced + &text[copied..]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn texts<'a>(tokens: impl IntoIterator<Item = Token<'a>>) -> Vec<&'a str> {
        tokens.into_iter().map(|token| token.text).collect()
    }

    #[test]
    fn comments_hide_their_brackets() {
        assert_eq!(texts(tokens("a /* { /* } */ ( */ + größe // }\r)")), ["a", "+", "größe", ")"]);
        assert_eq!(texts(tokens("a /* /* */ b")), ["a", OPEN_COMMENT]);
    }

    #[test]
    fn only_module_scope_declares() {
        let text = "@group(0) var<storage, read> a: u32; fn b(c: u32) { var d = 1; } struct E { f: u32 } const G = 1;";
        assert_eq!(texts(declared_names(text)), ["a", "b", "E", "G"]);
    }
}
