//! Words naga's errors for people. Its own messages name expressions and types by number.

use std::error::Error as _;

use naga::common::wgsl::TypeContext;
use naga::proc::ResolveContext;
use naga::valid::{CallError, ExpressionError, FunctionError, ValidationError, WidthError};
use naga::{Expression, Function, Handle, Module};

use super::source::PREFIX;

pub(super) fn explain_parsing(message: &str) -> &str {
    if message.starts_with("Invalid access into") || message.starts_with("Invalid sub-access into") {
        return "a value is indexed that is no array, vector or matrix. Look for one `[ ]` too many";
    }
    // The user wrote something else there.
    message.split_once(&format!(", found \"{PREFIX}")).map_or(message, |(expected, _)| expected)
}

pub(super) fn explain(module: &Module, error: &ValidationError) -> String {
    let type_mistake = match error {
        ValidationError::Function { handle, source, .. } => explain_types(module, &module.functions[*handle], source),
        _ => None,
    };
    let innermost_cause = std::iter::successors(error.source(), |&cause| cause.source()).last();
    let message = type_mistake.or(innermost_cause.map(ToString::to_string)).unwrap_or_else(|| error.to_string());
    match message == WidthError::Abstract.to_string() {
        true => {
            "this is a float, and an index must be a `u32` or an `i32`, as must the operand of a bit operation".into()
        }
        false => message,
    }
}

fn explain_types(module: &Module, function: &Function, error: &FunctionError) -> Option<String> {
    let named = |ty| module.to_ctx().type_to_string(ty);
    let type_of = |expression: Handle<Expression>| {
        let mut types = naga::front::Typifier::new();
        let context = ResolveContext::with_locals(module, &function.local_variables, &function.arguments);
        types.grow(expression, &function.expressions, &context).ok()?;
        Some(module.to_ctx().type_resolution_to_string(&types[expression]))
    };
    Some(match *error {
        FunctionError::InvalidReturnType { expression: None, expected_ty: Some(ty) } => {
            format!("not every path returns a `{}`. A last `loop` needs a `return` after it, too", named(ty))
        }
        FunctionError::InvalidReturnType { expression: Some(value), expected_ty: Some(ty) } => {
            format!("expected `{}`, found `{}`", named(ty), type_of(value)?)
        }
        FunctionError::InvalidReturnType { expected_ty: None, .. } => "this code returns no value".into(),
        FunctionError::InvalidCall { error: CallError::ArgumentType { required, seen_expression, .. }, .. } => {
            format!("expected an argument of type `{}`, found `{}`", named(required), type_of(seen_expression)?)
        }
        FunctionError::InvalidIfType(condition) => format!("expected `bool`, found `{}`", type_of(condition)?),
        FunctionError::InvalidStoreTypes { pointer, value } => {
            format!("a `{}` cannot be stored through a `{}`", type_of(value)?, type_of(pointer)?)
        }
        FunctionError::InvalidStorePointer(_) => {
            "this cannot be assigned to. Bind a vector with `output` to write it".into()
        }
        FunctionError::Expression {
            source: ExpressionError::InvalidBinaryOperandTypes { op, lhs_expr, rhs_expr, .. },
            ..
        } => {
            format!("{op:?} does not work on `{}` and `{}`", type_of(lhs_expr)?, type_of(rhs_expr)?)
        }
        _ => return None,
    })
}
