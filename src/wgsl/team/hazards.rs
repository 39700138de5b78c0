//! Decides which barriers a team's code needs beyond the plain one that ends each `team_for` and `team_single`.
//!
//! Code outside those blocks may touch what a block then changes, which takes a barrier before the block.
//! An output that is touched on both sides of a barrier takes the slow kind. It goes by where names stand
//! in the text, which errs on the safe side.

use std::ops::Range;

use crate::wgsl::kernel::{Kernel, Part, Team};
use crate::wgsl::snippet::Snippet;
use crate::wgsl::tokens::{Token, first_block, tokens};

const ANYWHERE: Range<usize> = 0..usize::MAX;

/// A use of a shared array or an output.
struct Mention {
    variable: usize,
    is_output: bool,
    /// Where it stands in the body.
    place: Range<usize>,
    /// The same, widened to the outermost loop around it.
    reach: Range<usize>,
    /// Whether it is outside every `team_for` and `team_single`.
    is_loose: bool,
}

pub(in crate::wgsl) struct Hazards {
    body: Option<Snippet>,
    mentions: Vec<Mention>,
}

/// Whether the name after `before` has its address taken for a `let`, through which it may be used anywhere.
fn gives_pointer(before: &[Token]) -> bool {
    let mut operators = before.iter().rev().map(|token| token.text).filter(|text| *text != "(");
    (operators.next(), operators.next()) == (Some("&"), Some("="))
}

fn mentions_in(snippet: &Snippet, variables: &[(&str, bool)]) -> Vec<Mention> {
    let all: Vec<Token> = tokens(&snippet.text).collect();
    let (mut outer_loop, mut section, mut mentions) = (0..0, 0..0, Vec::new());
    for (position, token) in all.iter().enumerate() {
        let rest = &all[position..];
        let block = || first_block(rest).map_or(0..0, |block| rest[block.start].start..rest[block.end - 1].end());
        match token.text {
            "for" | "while" | "loop" if token.start >= outer_loop.end => outer_loop = token.start..block().end,
            "team_for" | "team_single" => section = block(),
            word => {
                let is_used = |name: &str| matches!(word.strip_prefix(name), Some("" | "_at" | "_set" | "_append"));
                let used = variables.iter().enumerate().filter(|(_, (name, _))| is_used(name));
                let is_anywhere = gives_pointer(&all[..position]);
                let place = if is_anywhere { ANYWHERE } else { token.range() };
                let reach =
                    if outer_loop.contains(&token.start) && !is_anywhere { outer_loop.clone() } else { place.clone() };
                let is_loose = !section.contains(&token.start);
                mentions.extend(used.map(|(variable, &(_, is_output))| Mention {
                    variable,
                    is_output,
                    place: place.clone(),
                    reach: reach.clone(),
                    is_loose,
                }));
            }
        }
    }
    mentions
}

fn barrier(orders_outputs: bool) -> &'static str {
    if orders_outputs { "order_shared_and_outputs" } else { "order_shared" }
}

impl Hazards {
    pub fn of(kernel: &Kernel, team: &Team) -> Self {
        let outputs = kernel.named.iter().filter(|named| named.access.writes()).map(|named| (&*named.name, true));
        let variables: Vec<_> = team.arrays.iter().map(|array| (&*array.name, false)).chain(outputs).collect();
        let body = kernel.parts.iter().find_map(|part| match part {
            Part::Function { body, .. } => Some(body),
            _ => None,
        });
        let mut mentions = Vec::new();
        for snippet in kernel.all_snippets() {
            let placed = |mention| match Some(snippet) == body {
                true => mention,
                false => Mention { place: ANYWHERE, reach: ANYWHERE, ..mention },
            };
            mentions.extend(mentions_in(snippet, &variables).into_iter().map(placed));
        }
        Self { body: body.cloned(), mentions }
    }

    /// Whether code outside the body, which an operator may be or call, uses a shared array.
    pub fn has_arrays_in_helpers(&self) -> bool {
        self.mentions.iter().any(|mention| mention.place == ANYWHERE && !mention.is_output)
    }

    /// For each use that `is_earlier` of a variable with a use that `is_later`, whether it is an output.
    fn conflicts(
        &self,
        is_earlier: impl Fn(&Mention) -> bool,
        is_later: impl Fn(&Mention) -> bool,
    ) -> impl Iterator<Item = bool> {
        let mut later: Vec<_> = self.mentions.iter().filter(|mention| is_later(mention)).map(|m| m.variable).collect();
        later.dedup();
        let earlier =
            self.mentions.iter().filter(move |mention| is_earlier(mention) && later.contains(&mention.variable));
        earlier.map(|mention| mention.is_output)
    }

    /// The function to call for a barrier at `position` of `snippet`.
    pub fn barrier_at(&self, snippet: &Snippet, position: usize) -> &'static str {
        let is_helper = Some(snippet) != self.body.as_ref();
        let mut conflicts = self.conflicts(
            |mention| is_helper || mention.reach.start < position,
            |mention| is_helper || mention.reach.end > position,
        );
        barrier(conflicts.any(|is_output| is_output))
    }

    /// The function to call before the `block` of a `team_for` or `team_single`, if any.
    pub fn barrier_before(&self, snippet: &Snippet, block: &Range<usize>) -> Option<&'static str> {
        let is_helper = Some(snippet) != self.body.as_ref();
        let conflicts = self.conflicts(
            |mention| mention.is_loose && (is_helper || mention.reach.start < block.start),
            |mention| is_helper || (mention.place.start < block.end && mention.place.end > block.start),
        );
        conflicts.max().map(barrier)
    }
}
