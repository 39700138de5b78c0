//! Lets a workgroup make one request to an arena for the calls of `name_alloc` that all its lanes reach.
//!
//! Requests are atomics on one word, which a GPU serves one at a time. See `arena/in_step.wgsl`.

use super::compose::{Composer, Target};
use super::files::VISIT_RUNS;
use super::kernel::{Access, Kernel, Part, shader_file};
use super::snippet::Snippet;
use super::tokens::{Token, tokens};
use crate::error::Result;

const OPERATIONS: [Part; 2] = [shader_file!("ops/map.wgsl"), shader_file!("ops/for_each.wgsl")];
const APART: &str = "fn visited_in_step(is_whole: bool, first_run: u32, runs: array<array<Source, GRAIN>, ROUNDS>) -> bool \
                     { return false; }";

/// Finds those calls.
#[derive(Clone)]
pub(super) struct InStep {
    /// Each arena's `name_alloc`, and the arena's number among the named vectors.
    allocs: Vec<(String, usize)>,
    /// After a loop, waiting for the slowest lane costs more than a request for each subgroup.
    ends_at_loops: bool,
}

impl InStep {
    /// `None` if the kernel has no such call.
    pub fn of(kernel: &Kernel, target: Target) -> Option<Self> {
        let arenas = kernel.named.iter().zip(0..).filter(|(named, _)| named.access == Access::Arena);
        let allocs = arenas.map(|(named, number)| (format!("{}_alloc", named.name), number)).collect();
        let in_step = Self { allocs, ends_at_loops: target.trusts_subgroups };
        // A lane skips an item that lies outside all rows.
        let visits_all = kernel.segments.is_none() && OPERATIONS.iter().any(|part| kernel.parts.contains(part));
        let has_calls = kernel.snippets().any(|snippet| !in_step.calls(snippet).is_empty());
        (has_calls && visits_all).then_some(in_step)
    }

    /// What to call in the place of `token`.
    pub fn replacement(&self, snippet: &Snippet, token: Token) -> Option<String> {
        let (_, number) = self.allocs.iter().find(|(name, _)| name == token.text)?;
        self.calls(snippet).contains(&token.start).then(|| format!("allocate_in_step_named{number}"))
    }

    /// Where the calls start that are outside all blocks and conditions, and that no `return` can come before.
    fn calls(&self, snippet: &Snippet) -> Vec<usize> {
        let all: Vec<_> = tokens(&snippet.text).collect();
        let (mut calls, mut depth, mut braces, mut is_conditional) = (Vec::new(), 0, 0, false);
        for [token, next] in all.array_windows() {
            depth += token.nesting();
            match (token.text, next.text) {
                ("return", _) if braces > 0 => break,
                ("for" | "while" | "loop", _) if self.ends_at_loops => break,
                ("for" | "while" | "else", _) | ("&", "&") | ("|", "|") => is_conditional = true,
                ("{", _) => braces += 1,
                ("}", _) => (braces, is_conditional) = (braces - 1, false),
                (";", _) if depth == 0 => is_conditional = false,
                (word, "(") if braces == 0 && !is_conditional && self.allocs.iter().any(|(name, _)| name == word) => {
                    calls.push(token.start);
                }
                _ => {}
            }
        }
        calls
    }
}

impl Composer<'_> {
    /// For a kernel of independent items, adds `visited_in_step`.
    pub(super) fn add_in_step(&mut self) -> Result<()> {
        let Some(in_step) = self.in_step.clone() else {
            return self.add_parts(&[Part::library(APART)], None);
        };
        self.add_parts(&[shader_file!("monoids/saturating_sum.wgsl"), shader_file!("arena/in_step.wgsl")], None)?;
        let scope = self.source.begin_scope(self.source.aliases());
        self.source.dialect.in_step = Some(in_step);
        self.add_maps()?;
        let visits = |part: &&Part| matches!(part, Part::Function { .. }) || OPERATIONS.contains(part);
        let own = self.kernel.parts.iter().filter(visits).cloned();
        let is_present = Part::library("fn is_present(index: u32) -> bool { return true; }");
        self.add_parts(&Vec::from_iter(own.chain([is_present, VISIT_RUNS])), None)?;
        self.source.end_scope(scope, "in_step");
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn count(body: &str, ends_at_loops: bool) -> usize {
        let in_step = InStep { allocs: vec![("a_alloc".into(), 0)], ends_at_loops };
        in_step.calls(&Snippet::new("body", body.to_owned())).len()
    }

    #[test]
    fn calls_that_every_lane_reaches_are_found() {
        assert_eq!(count("let n = x & 3u; let s = a_alloc(n); if x > 1u { return; }", true), 1);
        assert_eq!(count("if x > 1u && x < 5u { f(); } else { g(); } vec2(a_alloc(x), a_alloc(1u))", true), 2);
        assert_eq!(count("let b = x > 1u || x < 5u; return a_alloc(u32(b));", true), 1);
        let after_loop = "var n = 0u; for (; n * n < x; n++) { if n > 9u { break; } } a_alloc(n)";
        assert_eq!([count(after_loop, false), count(after_loop, true)], [1, 0]);
    }

    #[test]
    fn calls_that_a_lane_may_miss_are_left() {
        for body in [
            "if x > 1u { a_alloc(1u); }",
            "if x > 1u { return; } a_alloc(1u);",
            "if x > 1u { } else if a_alloc(1u) > 2u { }",
            "let b = x > 1u && a_alloc(1u) > 2u;",
            "f(x > 1u || g(a_alloc(1u)));",
            "while a_alloc(1u) < x { }",
            "for (var k = 0u; k < x; k += a_alloc(1u)) { }",
            "fn helper() -> u32 { return a_alloc(1u); }",
            "let a_alloc = 1u; b_alloc(a_alloc);",
        ] {
            assert_eq!(count(body, false), 0, "{body}");
        }
    }
}
