//! Ways to look through a function in naga's form.

use naga::{Block, Expression, Function, Handle, Statement};

/// Whether `holds` for every statement in `block`, at any depth.
pub(super) fn all_statements(block: &Block, holds: &mut impl FnMut(&Statement, &naga::Span) -> bool) -> bool {
    block.span_iter().all(|(statement, span)| {
        holds(statement, span)
            && match statement {
                Statement::Block(inner) => all_statements(inner, holds),
                Statement::If { accept: first, reject: second, .. }
                | Statement::Loop { body: first, continuing: second, .. } => {
                    all_statements(first, holds) && all_statements(second, holds)
                }
                Statement::Switch { cases, .. } => cases.iter().all(|case| all_statements(&case.body, holds)),
                _ => true,
            }
    })
}

/// The variable or parameter that `pointer` points into.
pub(super) fn root_of(function: &Function, pointer: Handle<Expression>) -> &Expression {
    match &function.expressions[pointer] {
        Expression::Access { base, .. } | Expression::AccessIndex { base, .. } => root_of(function, *base),
        root => root,
    }
}
