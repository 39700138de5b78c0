//! Shows that the user's loops end, so that wgpu need not count the turns of every loop.
//!
//! Drivers may miscompile an endless loop, so wgpu gives each loop a 64-bit countdown. That costs a
//! tight loop more than its own work, and keeps drivers from replacing a count by its result.

use naga::{BinaryOperator, Block, Expression, Function, Handle, Literal, Module, Statement};

use super::statements::all_statements;

/// Whether every loop at a position that `is_users` is of the form `for (; k < anything; k++)`,
/// where nothing else changes the integer `k`. Such a loop ends before `k` can wrap.
pub(super) fn all_users_loops_end(module: &Module, is_users: &impl Fn(usize) -> bool) -> bool {
    module.functions.iter().all(|(_, function)| {
        all_statements(&function.body, &mut |statement, span| match statement {
            Statement::Loop { body, continuing, .. } if span.to_range().is_none_or(|range| is_users(range.start)) => {
                is_counted(function, body, continuing)
            }
            _ => true,
        })
    })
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

pub(super) fn is_counted(function: &Function, body: &Block, continuing: &Block) -> bool {
    let expressions = &function.expressions;
    let [&Statement::Store { pointer: counter, value }] = without_emits(continuing)[..] else {
        return false;
    };
    let adds_one = matches!(
        expressions[value],
        Expression::Binary { op: BinaryOperator::Add, left, right }
            if is_fresh_load(function, continuing, left, counter)
                && matches!(expressions[right], Expression::Literal(Literal::U32(1) | Literal::I32(1)))
    );
    let [Statement::If { condition, accept, reject }, ..] = without_emits(body)[..] else {
        return false;
    };
    let leaves_at_bound = accept.is_empty()
        && matches!(reject[..], [Statement::Break])
        && matches!(
            expressions[*condition],
            Expression::Binary { op: BinaryOperator::Less, left, .. } if is_fresh_load(function, body, left, counter)
        );
    let body_leaves_counter_alone = all_statements(body, &mut |statement, _| match statement {
        Statement::Store { pointer, .. } => !is_same_variable(function, *pointer, counter),
        Statement::Call { arguments, .. } => {
            !arguments.iter().any(|&argument| is_same_variable(function, argument, counter))
        }
        _ => true,
    });
    adds_one && leaves_at_bound && body_leaves_counter_alone
}

#[cfg(test)]
mod tests {
    fn ends(body: &str) -> bool {
        let text = format!("fn reset(p: ptr<function, u32>) {{ *p = 0u; }} fn f(n: u32) {{ var m = n; {body} }}");
        super::all_users_loops_end(&naga::front::wgsl::parse_str(&text).unwrap(), &|_| true)
    }

    #[test]
    fn counted_loops_end() {
        for body in [
            "",
            "for (var k = 0u; k < n; k++) { m += k; }",
            "for (var k = -3; k < i32(m); k += 1) { if k == 2 { continue; } m++; }",
            "for (var k = 0u; k < n; k++) { for (var j = k; j < n * 2u; j++) { reset(&m); } }",
        ] {
            assert!(ends(body), "{body}");
        }
    }

    #[test]
    fn other_loops_keep_their_countdown() {
        for body in [
            "loop {}",
            "while m < n {}",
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
