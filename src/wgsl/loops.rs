//! Bounds the user's loops, if only in principle, so that wgpu need not count the turns of every loop.
//!
//! Drivers may miscompile an endless loop, so wgpu gives each loop a 64-bit count. That costs a
//! tight loop more than its own work. Here only the loops that might not end get one.

use std::cell::LazyCell;

use naga::BinaryOperator::{Add, Greater, Less, Subtract};
use naga::{Block, Expression, Function, Handle, Literal, Module, Statement};

use super::indexing::reads_arenas;
use super::kernel::Kernel;
use super::source::{Insertion, Joined, PREFIX};
use super::statements::{all_statements, reached_functions};
use super::tokens::tokens;

/// How a loop may end early once an arena is full. See `arena/give_up.wgsl`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum GiveUp {
    Never,
    /// Each lane decides for itself.
    Alone,
    /// A team's lanes agree on it, as they would miss each other at a barrier.
    Together,
    /// For a helper that is called both by the whole team and by single lanes. It ends after a fixed number of turns, with an error.
    AtLimit,
}

/// Where the user's loops start that are not known to end. The library's own loops all end.
///
/// In code that `reads_arenas`, a counted loop is among them: what a full arena gives can push its bound to 2^32.
pub(super) fn open_ended(joined: &Joined, module: &Module, reads_arenas: bool) -> Vec<usize> {
    let mut counted_at = Vec::new();
    for (_, function) in module.functions.iter().filter(|_| !reads_arenas) {
        all_statements(&function.body, &mut |statement, span| {
            if matches!(statement, Statement::Loop { body, continuing, .. } if is_counted(function, body, continuing)) {
                counted_at.extend(span.to_range().map(|place| place.start));
            }
            true
        });
    }
    // By the text, so that a loop cannot be missed.
    let starts = tokens(&joined.text).filter(|token| matches!(token.text, "for" | "while" | "loop"));
    starts.map(|token| token.start).filter(|start| joined.is_users(*start) && !counted_at.contains(start)).collect()
}

/// How each open-ended loop ends. `probed` has that for a team's, but for those of its operators, which come last.
pub(super) fn ways_out(joined: &Joined, module: &Module, kernel: &Kernel, probed: &[GiveUp]) -> Vec<(usize, GiveUp)> {
    let is_operator = |function: &Function| {
        let own_name = function.name.as_deref().and_then(|name| name.strip_prefix(PREFIX));
        own_name.is_some_and(|name| name.starts_with("combine") || name.starts_with("identity"))
    };
    let in_operators = LazyCell::new(|| reached_functions(module, is_operator));
    let is_in_operator = |start: usize| {
        in_operators
            .iter()
            .filter_map(|function| module.functions.get_span(*function).to_range())
            .any(|span| span.contains(&start))
    };
    let way = |(number, start): (usize, usize)| match probed.get(number) {
        // Only some lanes call an operator.
        Some(GiveUp::Together) if is_in_operator(start) => (start, GiveUp::AtLimit),
        Some(way) => (start, *way),
        None if kernel.has_arenas() => (start, GiveUp::Alone),
        None => (start, GiveUp::Never),
    };
    open_ended(joined, module, reads_arenas(kernel)).into_iter().enumerate().map(way).collect()
}

/// A count for each of `loops`.
pub(super) fn bounds(joined: &Joined, loops: impl IntoIterator<Item = (usize, GiveUp)>) -> Vec<Insertion> {
    let mut insertions = Vec::new();
    for (start, way) in loops {
        let turns = format!("{PREFIX}turns_{start}");
        insertions.push((start, format!("var {turns} = {PREFIX}NO_TURNS; ")));
        let or_else = match way {
            GiveUp::Never => String::new(),
            GiveUp::Alone => format!("| {PREFIX}gives_up({turns})"),
            GiveUp::Together => format!("| {PREFIX}team_gives_up({turns})"),
            GiveUp::AtLimit => format!("| {PREFIX}is_past_limit({turns})"),
        };
        let check = format!("{turns} = {PREFIX}next_turn({turns}); if ({turns}.y == ~0u) {or_else} {{ break; }} ");
        let brace = tokens(&joined.text[start..]).find(|token| token.text == "{");
        insertions.extend(brace.map(|brace| (start + brace.end(), check)));
    }
    insertions
}

/// The statements of a `for` loop's body that compute its condition.
pub(super) fn before_test(body: &Block) -> impl Iterator<Item = &Statement> {
    body.iter().take_while(|statement| matches!(statement, Statement::Emit(_) | Statement::Call { .. }))
}

fn without_emits(block: &Block) -> Vec<&Statement> {
    block.iter().filter(|statement| !matches!(statement, Statement::Emit(_))).collect()
}

/// Whether `value` is read from `counter` in `block` itself, and so anew in every turn.
fn is_fresh_load(function: &Function, block: &Block, value: Handle<Expression>, counter: Handle<Expression>) -> bool {
    let emitted = |statement: &Statement| matches!(statement, Statement::Emit(range) if range.clone().any(|handle| handle == value));
    matches!(function.expressions[value], Expression::Load { pointer } if is_same_variable(function, pointer, counter))
        && block.iter().any(emitted)
}

fn is_same_variable(function: &Function, first: Handle<Expression>, second: Handle<Expression>) -> bool {
    matches!(
        (&function.expressions[first], &function.expressions[second]),
        (Expression::LocalVariable(first), Expression::LocalVariable(second)) if first == second
    )
}

/// Whether a loop is of the form `for (; k < anything; k++)` or `for (; k > anything; k--)`, where nothing else
/// changes the integer `k`. Such a loop ends before `k` can wrap.
pub(super) fn is_counted(function: &Function, body: &Block, continuing: &Block) -> bool {
    let expressions = &function.expressions;
    let [&Statement::Store { pointer: counter, value }] = without_emits(continuing)[..] else {
        return false;
    };
    let Expression::Binary { op: direction, left, right } = expressions[value] else {
        return false;
    };
    let moves_by_one = is_fresh_load(function, continuing, left, counter)
        && matches!(expressions[right], Expression::Literal(Literal::U32(1) | Literal::I32(1)));
    let Some(Statement::If { condition, accept, reject }) = body.get(before_test(body).count()) else {
        return false;
    };
    let leaves_at_bound = accept.is_empty()
        && matches!(reject[..], [Statement::Break])
        && matches!(
            expressions[*condition],
            Expression::Binary { op, left, .. } if is_fresh_load(function, body, left, counter)
                && matches!((direction, op), (Add, Less) | (Subtract, Greater))
        );
    let body_leaves_counter_alone = all_statements(body, &mut |statement, _| match statement {
        Statement::Store { pointer, .. } => !is_same_variable(function, *pointer, counter),
        Statement::Call { arguments, .. } => {
            !arguments.iter().any(|&argument| is_same_variable(function, argument, counter))
        }
        _ => true,
    });
    moves_by_one && leaves_at_bound && body_leaves_counter_alone
}

#[cfg(test)]
mod tests {
    fn ends(body: &str) -> bool {
        let text = format!(
            "fn twice(n: u32) -> u32 {{ return 2u * n; }} fn again(p: ptr<function, u32>) -> u32 {{ *p = 0u; return 9u; }} fn reset(p: ptr<function, u32>) {{ *p = 0u; }} fn f(n: u32) {{ var m = n; {body} }}"
        );
        let mut source = crate::wgsl::source::Source::default();
        source.library("const NO_TURNS = vec2(0u); fn next_turn(turns: vec2<u32>) -> vec2<u32> { return turns; }");
        source.helpers(&crate::Snippet::new("test", text)).unwrap();
        let mut joined = source.join().unwrap();
        let module = naga::front::wgsl::parse_str(&joined.text).unwrap();
        let loops = super::open_ended(&joined, &module, false).into_iter().map(|start| (start, super::GiveUp::Never));
        let bounds = super::bounds(&joined, loops);
        let ends = bounds.is_empty();
        joined.insert(bounds);
        naga::front::wgsl::parse_str(&joined.text).unwrap();
        ends
    }

    #[test]
    fn counted_loops_end() {
        for body in [
            "",
            "for (var k = 0u; k < n; k++) { m += k; }",
            "for (var k = n; k > 0u; k--) { m += k; }",
            "for (var k = 0u; k < twice(n); k++) { m += k; }",
            "for (var k = -3; k < i32(m); k += 1) { if k == 2 { continue; } m++; }",
            "for (var k = 0u; k < n; k++) { for (var j = k; j < n * 2u; j++) { reset(&m); } }",
        ] {
            assert!(ends(body), "{body}");
        }
    }

    #[test]
    fn other_loops_get_a_count() {
        for body in [
            "loop {}",
            "while m < n {}",
            "for (var k = 0u; k < again(&k); k++) {}",
            "for (var k = n; k >= 0u; k--) {}",
            "for (var k = n; k > 0u; k++) {}",
            "for (var k = 0u; k < n; k--) {}",
            "for (var k = 0u; k <= n; k++) {}",
            "for (var k = 0u; k < n; k += 2u) {}",
            "for (var k = 0u; k < n; m++) {}",
            "for (var k = 0u; k < n; k = m + 1u) {}",
            "for (var k = 0.0; k < 1e9; k += 1.0) {}",
            "for (var k = 0u; k < n; k++) { if n > 1u { k = 0u; } }",
            "for (var k = 0u; k < n; k++) { let p = &k; *p = 0u; }",
            "for (var k = 0u; k < n; k++) { reset(&k); }",
            "for (var k = 0u; k < n; k++) { switch k { default: { loop {} } } }",
            "var k = 0u; let old = k; for (; old < n; k++) {}",
            "var k = 0u; let old = k; for (; k < n; k = old + 1u) {}",
        ] {
            assert!(!ends(body), "{body}");
        }
    }
}
