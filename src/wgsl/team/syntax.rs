//! Writes out `team_for`, `team_single`, barriers and team-wide calls.

use std::ops::Range;

use super::collectives::Usage;
use super::hazards::Hazards;
use super::words::{Operator, Word};
use crate::error::Result;
use crate::wgsl::kernel::{Kernel, Team};
use crate::wgsl::rewrite::{Rewriter, Stretch};
use crate::wgsl::snippet::Snippet;
use crate::wgsl::tokens::{Token, first_block, group, mentions, split_arguments, split_range};

const LOOP_FORM: &str = "write `team_for (j in 0..n) { }` or `team_for (r in 0..rows, c in 0..columns) { }`";

/// Where the user makes a team-wide call.
pub(in crate::wgsl) struct Site {
    pub operator: Operator,
    pub snippet: Snippet,
    pub word: Range<usize>,
}

pub(in crate::wgsl) struct TeamSyntax {
    words: Vec<(String, Word)>,
    custom_types: Vec<String>,
    /// Those met so far.
    pub sites: Vec<Site>,
    /// Unless this is a probe: each site's collective, and where the barriers go.
    resolved: Option<(Vec<usize>, Hazards)>,
}

impl TeamSyntax {
    /// Without `usage`, it writes a probe.
    pub fn new(kernel: &Kernel, team: &Team, usage: Option<&Usage>) -> Self {
        Self {
            words: Word::all(team),
            custom_types: team.operators.iter().map(|custom| format!("{:#}", custom.ty)).collect(),
            sites: Vec::new(),
            resolved: usage.map(|usage| (usage.collective_of_site.clone(), Hazards::of(kernel, team))),
        }
    }

    pub fn word(&self, text: &str) -> Option<Word> {
        let is_barrier = matches!(text, "workgroupBarrier" | "storageBarrier");
        self.words.iter().find(|(name, _)| name == text).map(|(_, word)| *word).or(is_barrier.then_some(Word::Barrier))
    }
}

/// The first `word` that is not inside one of the `catchers`, which it would leave instead of `body`.
fn own_jump<'t>(mut body: &[Token<'t>], word: &str, catchers: &[&str]) -> Option<Token<'t>> {
    while let [first, ..] = body {
        if first.text == word {
            return Some(*first);
        }
        body =
            &body[catchers.contains(&first.text).then(|| first_block(body)).flatten().map_or(1, |block| block.end)..];
    }
    None
}

/// A `break` or a `return` that leaves `body`.
fn own_exit<'t>(body: &[Token<'t>]) -> Option<Token<'t>> {
    own_jump(body, "break", &["for", "while", "loop", "switch"]).or_else(|| own_jump(body, "return", &[]))
}

impl Rewriter<'_> {
    /// Rewrites the construct that `rest` starts with, if it does, and returns how many tokens that took.
    pub(in crate::wgsl) fn team_construct(&mut self, rest: &[Token]) -> Result<Option<usize>> {
        let word = self.dialect.team.as_ref().and_then(|team| team.word(rest[0].text));
        Ok(Some(match (word, group(&rest[1..], "(")) {
            (Some(Word::For), head) => self.parallel_loop(rest, head.unwrap_or_default())?,
            (Some(Word::Single), _) => self.single(rest)?,
            (Some(Word::Barrier), Some([])) => {
                self.barrier(rest[0], rest[0].start);
                3
            }
            (Some(Word::Call(operator, function)), Some(arguments)) => {
                self.team_call(rest[0], operator, function, arguments)?;
                arguments.len() + 3
            }
            _ => return Ok(None),
        }))
    }

    fn hazards(&self) -> Option<&Hazards> {
        self.dialect.team.as_ref()?.resolved.as_ref().map(|(_, hazards)| hazards)
    }

    /// A probe calls the user's own word, so that an error points at it.
    fn barrier(&mut self, word: Token, position: usize) {
        match self.hazards().map(|hazards| hazards.barrier_at(self.snippet, position)) {
            Some(function) => self.write(function),
            None => self.copy(word),
        }
        self.write("()");
    }

    /// A block that the team shares out, between its barriers. `opening` leaves one brace open.
    fn section(&mut self, word: Token, opening: &str, names: &[(Token, &str)], block: &[Token]) -> Result<()> {
        let place = block[0].start..block[block.len() - 1].end();
        let leading = self.hazards().and_then(|hazards| hazards.barrier_before(self.snippet, &place));
        self.write(leading.map_or(String::new(), |function| format!("{function}(); ")) + opening);
        for (name, value) in names {
            self.wrap("let", &[*name], format!("= {value};"))?;
        }
        self.rewrite(block)?;
        self.write("}");
        self.barrier(word, place.end);
        self.write("; }");
        Ok(())
    }

    fn single(&mut self, rest: &[Token]) -> Result<usize> {
        let Some(inside) = group(&rest[1..], "{") else {
            return Err(self.mistake(rest[0], "`team_single` takes a block", "write `team_single { }`"));
        };
        if let Some(token) = own_exit(inside).or_else(|| own_jump(inside, "continue", &["for", "while", "loop"])) {
            let remark = "the other lanes would go on. Let them know with `team_broadcast`, after the block";
            return Err(self.mistake(token, "a `team_single` cannot be left early", remark));
        }
        self.write("{");
        self.section(rest[0], "if lane() == 0u {", &[], &rest[1..inside.len() + 3])?;
        Ok(inside.len() + 3)
    }

    fn parallel_loop(&mut self, rest: &[Token], head: &[Token]) -> Result<usize> {
        let ranges = split_arguments(head).into_iter().map(|part| match part {
            [name, Token { text: "in", .. }, range @ ..] => split_range(range).map(|bounds| (*name, bounds)),
            _ => None,
        });
        let ranges = ranges.collect::<Option<Vec<_>>>().filter(|ranges| matches!(ranges.len(), 1 | 2));
        let block = first_block(rest).filter(|block| block.start == head.len() + 3);
        let (Some(ranges), Some(block)) = (ranges, block) else {
            return Err(self.mistake(rest[0], "`team_for` takes one or two ranges, and a block", LOOP_FORM));
        };
        if let Some(token) = own_exit(&rest[block.clone()]) {
            let remark = "the other lanes would go on. `continue` skips one index";
            return Err(self.mistake(token, "a `team_for` cannot be left early", remark));
        }
        if let [(row, _), (_, columns)] = ranges[..]
            && let Some((_, token)) = columns.into_iter().find_map(|end| mentions(end.iter().copied(), row.text).next())
        {
            let remark = "loop over the rectangle and `continue`, or use a plain `for` inside";
            return Err(self.mistake(
                token,
                "the second range of a `team_for` cannot depend on its first index",
                remark,
            ));
        }
        self.write("{");
        let check = if self.hazards().is_some() { "unless_nonsense" } else { "" };
        for (axis, (_, [start, end])) in ranges.iter().enumerate() {
            self.wrap(format!("let wr_span_{axis} = {check}(span_of("), start, ",")?;
            self.wrap("", end, "));")?;
            // Lanes that disagree on the range would leave indices out, so a probe treats it as a condition.
            if self.hazards().is_none() {
                self.write(format!("if wr_span_{axis}.x == wr_span_{axis}.y {{"));
                self.barrier(rest[0], 0);
                self.write("; }");
            }
        }
        let (opening, indices): (_, &[&str]) = match ranges.len() {
            1 => (
                "for (var wr_offset = lane(); wr_offset < wr_span_0.y; wr_offset += LANES) {",
                &["wr_span_0.x + wr_offset"],
            ),
            _ => (
                "for (var wr_walk = walk_of(wr_span_0, wr_span_1); wr_walk.rows_left > 0u; wr_walk = advance(wr_walk, wr_walk.stride)) {",
                &["wr_walk.row", "wr_walk.first_column + wr_walk.column"],
            ),
        };
        let names: Vec<_> = ranges.iter().map(|(name, _)| *name).zip(indices.iter().copied()).collect();
        self.section(rest[0], opening, &names, &rest[block.clone()])?;
        Ok(block.end)
    }

    fn team_call(&mut self, word: Token, operator: Operator, function: &str, arguments: &[Token]) -> Result<()> {
        let (counts, usage) = match operator {
            Operator::Seeking(_) => (2..=2, "it takes a number to compare, and a payload"),
            Operator::Broadcast => (1..=2, "it takes a value, and the lane that has it unless that is lane 0"),
            _ => (1..=1, "it takes one value"),
        };
        let arguments = split_arguments(arguments);
        if !counts.contains(&arguments.len()) {
            return Err(self.mistake(word, "wrong number of arguments", usage));
        }
        let team = self.dialect.team.as_mut().expect("only teams have words");
        let site = team.sites.len();
        team.sites.push(Site { operator, snippet: self.snippet.clone(), word: word.range() });
        let template = match (team.resolved.as_ref().map(|(collectives, _)| collectives[site]), operator) {
            (Some(n), Operator::Seeking(_)) => format!("{function}_{n}(candidate_{n}(#1, #2)).payload"),
            (Some(n), Operator::Broadcast) => format!("{function}_{n}(#1, #2)"),
            (Some(n), Operator::Logical(_)) => format!("({function}_{n}(u32(#1)) != 0u)"),
            (Some(n), _) => format!("{function}_{n}(#1)"),
            // An array of one, indexed at run time, is a new expression of any operand's type.
            (None, Operator::Seeking(_)) => format!("array(#2)[#0({site}u, u32(array(#1)[compared_at({site}u)]))]"),
            (None, Operator::Custom(n)) => format!("array<{}, 1>(#1)[#0({site}u, 0u)]", team.custom_types[n]),
            (None, _) => format!("array(#1)[#0({site}u, #2)]"),
        };
        // In the user's order, as calls inside the arguments are numbered too.
        let mut holes = vec![vec![Stretch::User(word.range())]];
        for argument in arguments {
            holes.push(self.aside(argument)?);
        }
        holes.push(vec![Stretch::Library("0u".into())]);
        self.fill(&template, &holes);
        Ok(())
    }
}
