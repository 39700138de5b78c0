//! Lets a kernel count the calls that a loop would make without running the loop.
//!
//! `for (var k = 0u; k < n; k++) { emit(k); }` calls `emit` n times. Drivers do not see that, and
//! counting turn by turn is a third of a typical emit's time. So such loops get a first line that asks
//! the kernel's `counts_ahead` whether to skip them.

use std::ops::Range;

use naga::valid::{GlobalUse, ModuleInfo};
use naga::{Block, Expression, Function, Handle, Module, Statement, TypeInner};

use super::loops::{before_test, is_counted};
use super::source::{Insertion, Joined, PREFIX};
use super::statements::{all_statements, root_of};
use super::tokens::{Token, tokens};

/// A shortcut for each of the user's loops whose only effect is to call `tallied`.
pub(super) fn shortcuts(joined: &Joined, module: &Module, info: &ModuleInfo, tallied: &str) -> Vec<Insertion> {
    let mut insertions = Vec::new();
    for (_, function) in module.functions.iter() {
        all_statements(&function.body, &mut |statement, span| {
            if let (Statement::Loop { body, continuing, .. }, Some(text)) = (statement, span.to_range())
                && joined.is_users(text.start)
                && is_counted(function, body, continuing)
                && let Some(calls @ 1..) = (Turn { module, info, function, tallied, text: &text }).calls(body)
            {
                insertions
                    .extend(shortcut(&joined.text[text.clone()], calls).map(|(at, line)| (text.start + at, line)));
            }
            true
        });
    }
    insertions
}

/// Where the loop's body starts, and the line to put there, if its bound is the same in every turn.
fn shortcut(loop_text: &str, calls: u32) -> Option<(usize, String)> {
    let head: Vec<Token> = tokens(loop_text).take_while(|token| token.text != "{").collect();
    let [start, condition, _] = head.split(|token| token.text == ";").collect::<Vec<_>>()[..] else { return None };
    // A counter from outside the loop would be missing its last value afterwards.
    let ([Token { text: "for", .. }, _, Token { text: "var", .. }, counter, ..], [left, less, bound @ ..]) =
        (start, condition)
    else {
        return None;
    };
    if left.text != counter.text || less.text != "<" || bound.iter().any(|token| token.text == counter.text) {
        return None;
    }
    let bound = &loop_text[less.end()..bound.last()?.end()];
    let body_start = tokens(loop_text).find(|token| token.text == "{")?.end();
    Some((body_start, format!("if {PREFIX}counts_ahead(u32(({bound}) - {}), {calls}u) {{ break; }}", counter.text)))
}

/// One turn of a counted loop.
struct Turn<'a> {
    module: &'a Module,
    info: &'a ModuleInfo,
    function: &'a Function,
    tallied: &'a str,
    text: &'a Range<usize>,
}

impl Turn<'_> {
    /// How often each turn calls the tallied function, if that is all that outlives the turn.
    fn calls(&self, body: &Block) -> Option<u32> {
        before_test(body).all(|statement| self.calls_in(statement) == Some(0)).then_some(())?;
        let after_test = body.iter().skip(before_test(body).count() + 1);
        after_test.map(|statement| self.calls_in(statement)).sum()
    }

    fn calls_in(&self, statement: &Statement) -> Option<u32> {
        let calls_in_block =
            |block: &Block| block.iter().map(|statement| self.calls_in(statement)).sum::<Option<u32>>();
        match statement {
            Statement::Emit(_) => Some(0),
            Statement::Block(block) => calls_in_block(block),
            Statement::If { accept, reject, .. } => {
                calls_in_block(accept).filter(|calls| calls_in_block(reject) == Some(*calls))
            }
            Statement::Store { pointer, .. } => self.is_declared_inside(*pointer).then_some(0),
            Statement::Call { function, .. }
                if self.module.functions[*function].name.as_deref() == Some(self.tallied) =>
            {
                Some(1)
            }
            Statement::Call { function, .. } => self.has_no_effect(*function).then_some(0),
            _ => None,
        }
    }

    fn is_declared_inside(&self, pointer: Handle<Expression>) -> bool {
        match *root_of(self.function, pointer) {
            Expression::LocalVariable(variable) => {
                let declaration = self.function.local_variables.get_span(variable).to_range();
                declaration.is_some_and(|declaration| self.text.contains(&declaration.start))
            }
            _ => false,
        }
    }

    fn has_no_effect(&self, function: Handle<Function>) -> bool {
        let is_pointer = |ty| matches!(self.module.types[ty].inner, TypeInner::Pointer { .. });
        let is_written = |global: Handle<naga::GlobalVariable>| {
            self.info[function][global].intersects(GlobalUse::WRITE | GlobalUse::ATOMIC)
        };
        !self.module.functions[function].arguments.iter().any(|argument| is_pointer(argument.ty))
            && !self.module.global_variables.iter().any(|(global, _)| is_written(global))
            // naga does not count a write through a pointer as one to its variable.
            && all_statements(&self.module.functions[function].body, &mut |statement, _| match statement {
                Statement::Call { function, .. } => self.has_no_effect(*function),
                _ => true,
            })
    }
}

#[cfg(test)]
mod tests {
    use super::super::source::Source;
    use super::super::validate::validate;
    use crate::Snippet;

    fn shortcuts(body: &str) -> Vec<String> {
        let helpers = Snippet::new(
            "helpers",
            "var<private> seed: u32; fn emit(v: u32) { seed++; } fn twice(v: u32) -> u32 { return 2u * v; }
            fn random() -> u32 { seed++; return seed; } fn bump(p: ptr<function, u32>) { *p += 1u; }
            fn advance(p: ptr<private, u32>) -> u32 { *p += 1u; return *p; } fn next() -> u32 { return advance(&seed); }",
        );
        let body = Snippet::new("body", body.to_owned());
        let mut source = Source::default();
        source.helpers(&helpers).unwrap();
        source.function("fn body($n: u32)", &body).unwrap();
        let mut joined = source.join().unwrap();
        let (module, info) = validate(&joined, Default::default()).unwrap();
        joined.insert(super::shortcuts(&joined, &module, &info, "emit"));
        joined
            .text
            .split("counts_ahead")
            .skip(1)
            .map(|rest| rest[..rest.find(" { break").unwrap()].to_owned())
            .collect()
    }

    #[test]
    fn loops_that_only_emit_are_counted_ahead() {
        assert_eq!(shortcuts("for (var k = 2u; k < n + 1u; k++) { emit(k); }"), ["(u32(( n + 1u) - k), 1u)"]);
        assert_eq!(shortcuts("for (var k = 0u; k < twice(n); k++) { emit(k); }"), ["(u32(( twice(n)) - k), 1u)"]);
        let two = "for (var j = 0; j<9; j += 1) { var v = vec2(n); v.x = twice(n); emit(v.x); if j > 1 { emit(1u); } else { emit(2u); } }";
        assert_eq!(shortcuts(two), ["(u32((9) - j), 2u)"]);
        assert_eq!(
            shortcuts("for (var k = 0u; k < n; k++) { for (var j = 0u; j < k; j++) { emit(j); } }"),
            ["(u32(( k) - j), 1u)"]
        );
    }

    #[test]
    fn loops_with_any_other_effect_are_run() {
        for body in [
            "for (var k = 0u; k < n; k++) { if k > 1u { emit(k); } }",
            "for (var k = 0u; k < n; k++) { if k > 1u { break; } emit(k); }",
            "for (var k = 0u; k < n; k++) { if k > 1u { continue; } emit(k); }",
            "for (var k = 0u; k < n; k++) { emit(k); return; }",
            "for (var k = 0u; k < n; k++) { emit(random()); }",
            "for (var k = 0u; k < n; k++) { emit(next()); }",
            "for (var k = 0u; k < n - k; k++) { emit(k); }",
            "for (var k = 0u; k < n && n > 2u; k++) { emit(k); }",
            "for (var k = 0u; k < next(); k++) { emit(k); }",
            "for (var k = 0u; k < random(); k++) { emit(k); }",
            "var m = n; for (var k = 0u; k < m; k++) { emit(k); m--; }",
            "var m = n; for (var k = 0u; k < n; k++) { emit(k); bump(&m); }",
            "var k = 0u; for (; k < n; k++) { emit(k); }",
            "var k = 0u; for (var j = 0u; k < n; k++) { emit(k); }",
        ] {
            assert_eq!(shortcuts(body), [""; 0], "{body}");
        }
    }
}
