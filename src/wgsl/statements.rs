//! Ways to look through a function in naga's form.

use std::collections::HashSet;

use naga::{Block, Expression, Function, Handle, ImageQuery, Module, SampleLevel, Statement};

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

/// The functions that `is_root` picks, and all that those call at any depth.
pub(super) fn reached_functions(module: &Module, is_root: impl Fn(&Function) -> bool) -> HashSet<Handle<Function>> {
    let mut reached = HashSet::new();
    let entries = module.entry_points.iter().map(|entry| (None, &entry.function));
    // A function comes after all that it calls.
    for (handle, function) in
        entries.chain(module.functions.iter().rev().map(|(handle, function)| (Some(handle), function)))
    {
        if is_root(function) || handle.is_some_and(|handle| reached.contains(&handle)) {
            reached.extend(handle);
            all_statements(&function.body, &mut |statement, _| {
                reached.extend(if let Statement::Call { function, .. } = statement { Some(*function) } else { None });
                true
            });
        }
    }
    reached
}

/// The variable or parameter that `pointer` points into.
pub(super) fn root_of(function: &Function, pointer: Handle<Expression>) -> &Expression {
    match &function.expressions[pointer] {
        Expression::Access { base, .. } | Expression::AccessIndex { base, .. } => root_of(function, *base),
        root => root,
    }
}

/// The expressions that `expression` is computed from.
pub(super) fn operands(expression: &Expression) -> Vec<Handle<Expression>> {
    match *expression {
        Expression::Compose { ref components, .. } => components.clone(),
        Expression::AccessIndex { base: only, .. }
        | Expression::Splat { value: only, .. }
        | Expression::Swizzle { vector: only, .. }
        | Expression::Load { pointer: only }
        | Expression::ImageQuery { query: ImageQuery::Size { level: Some(only) }, .. }
        | Expression::Unary { expr: only, .. }
        | Expression::Relational { argument: only, .. }
        | Expression::As { expr: only, .. } => vec![only],
        #[cfg(not(feature = "wgpu-30"))]
        Expression::Bitcast { expr: only, .. } => vec![only],
        Expression::Access { base: first, index: second } | Expression::Binary { left: first, right: second, .. } => {
            vec![first, second]
        }
        Expression::ImageLoad { coordinate, array_index, sample, level, .. } => {
            [Some(coordinate), array_index, sample, level].into_iter().flatten().collect()
        }
        Expression::ImageSample { coordinate, array_index, level, .. } => {
            let level = match level {
                SampleLevel::Exact(level) => [Some(level), None],
                SampleLevel::Gradient { x, y } => [Some(x), Some(y)],
                _ => [None, None],
            };
            [Some(coordinate), array_index].into_iter().chain(level).flatten().collect()
        }
        Expression::Select { condition, accept, reject } => vec![condition, accept, reject],
        Expression::Math { arg, arg1, arg2, arg3, .. } => [Some(arg), arg1, arg2, arg3].into_iter().flatten().collect(),
        _ => Vec::new(),
    }
}
