//! Bounds the user's loops, if only in principle, so that wgpu need not count the turns of every loop.
//!
//! Drivers may miscompile an endless loop, so wgpu gives each loop a 64-bit count. That costs a
//! tight loop more than its own work. Here only the loops that might not end get one.

use naga::BinaryOperator::{Add, Greater, Less, Subtract};
use naga::{Block, Expression, Function, Handle, Literal, Module, Statement};

use super::source::{Insertion, Joined, PREFIX};
use super::statements::all_statements;
use super::tokens::tokens;

/// A name that is declared first in each block that only some of a team's lanes run.
pub(super) const APART: &str = "wr_lanes_are_apart";

/// The loops that may end early once an arena is full. See `arena/give_up.wgsl`.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum GiveUp {
    Never,
    /// Elsewhere a team's lanes might disagree, and miss each other at a barrier.
    WhereApart,
    Anywhere,
}

/// A count for each of the user's loops that is not known to end. The library's own loops all end.
pub(super) fn bounds(joined: &Joined, module: &Module, give_up: GiveUp) -> Vec<Insertion> {
    let mut counted_at = Vec::new();
    for (_, function) in module.functions.iter() {
        all_statements(&function.body, &mut |statement, span| {
            if matches!(statement, Statement::Loop { body, continuing, .. } if is_counted(function, body, continuing)) {
                counted_at.extend(span.to_range().map(|place| place.start));
            }
            true
        });
    }
    // By the text, so that a loop cannot be missed.
    let (mut insertions, mut open) = (Vec::new(), None);
    let (mut depth, mut apart_from) = (0, None);
    for token in tokens(&joined.text) {
        depth += token.nesting();
        apart_from = apart_from.filter(|from| depth >= *from).or((token.text == APART).then_some(depth));
        let is_loop = matches!(token.text, "for" | "while" | "loop");
        if is_loop && joined.is_users(token.start) && !counted_at.contains(&token.start) {
            let turns = format!("{PREFIX}turns_{}", token.start);
            insertions.push((token.start, format!("var {turns} = {PREFIX}NO_TURNS; ")));
            open = Some(turns);
        } else if let Some(turns) = open.take_if(|_| token.text == "{") {
            let may_give_up = give_up == GiveUp::Anywhere || (give_up == GiveUp::WhereApart && apart_from.is_some());
            let or_else = if may_give_up { format!("| {PREFIX}gives_up({turns})") } else { String::new() };
            let check = format!("{turns} = {PREFIX}next_turn({turns}); if ({turns}.y == ~0u) {or_else} {{ break; }} ");
            insertions.push((token.end(), check));
        }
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
        let bounds = super::bounds(&joined, &naga::front::wgsl::parse_str(&joined.text).unwrap(), super::GiveUp::Never);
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
