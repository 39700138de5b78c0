//! Finds a barrier that not every lane reaches. Browsers refuse one, and naga lets it through.
//!
//! It follows WGSL's uniformity analysis: a value varies if it comes from the lane or from memory that
//! lanes can write, and lanes part ways at a branch on such a value.

use std::collections::HashMap;

use naga::{
    AddressSpace, Binding, Block, BuiltIn, Expression, Function, Handle, Module, Span, Statement, StorageAccess,
    TypeInner,
};

use super::loops::GiveUp;
use super::source::Joined;
use super::statements::{operands, root_of};
use crate::error::Result;

/// For a function whose result is an index, whether the element varies, whatever the array holds.
pub(super) type Verdicts<'a> = &'a dyn Fn(&str) -> Option<bool>;

/// A barrier, or a call that leads to one, and the condition at which lanes parted before it.
type Parting = (Span, Span);

/// The ways out that loops are assumed to have besides their own, by where each loop starts in the text.
type Assumed = HashMap<usize, GiveUp>;

fn analyse(module: &Module, entry: &Function, verdicts: Verdicts, assumed: &Assumed) -> Result<Summary, Parting> {
    let is_uniform = |binding: &Option<Binding>| {
        matches!(
            binding,
            Some(Binding::BuiltIn(
                BuiltIn::WorkGroupId | BuiltIn::NumWorkGroups | BuiltIn::SubgroupSize | BuiltIn::NumSubgroups
            ))
        )
    };
    let varies = |argument: &naga::FunctionArgument| match &module.types[argument.ty].inner {
        TypeInner::Struct { members, .. } => !members.iter().all(|member| is_uniform(&member.binding)),
        _ => !is_uniform(&argument.binding),
    };
    let mut analysis = Analysis { module, verdicts, assumed, summaries: HashMap::new() };
    analysis.function(entry, entry.arguments.iter().map(varies).collect())
}

/// For each of `loops`, the cheapest way to give up with which all lanes still meet at every barrier.
pub(super) fn ways_to_give_up(module: &Module, entry: &Function, verdicts: Verdicts, loops: &[usize]) -> Vec<GiveUp> {
    let mut assumed = Assumed::new();
    for way in [GiveUp::Alone, GiveUp::Together] {
        for start in loops {
            let is_on_trial = *assumed.entry(*start).or_insert(way) == way;
            if is_on_trial && analyse(module, entry, verdicts, &assumed).is_err() {
                assumed.remove(start);
            }
        }
    }
    loops.iter().map(|start| assumed.remove(start).unwrap_or(GiveUp::AtLimit)).collect()
}

pub(super) fn check_barriers(joined: &Joined, module: &Module, entry: &Function, verdicts: Verdicts) -> Result<()> {
    let Err((barrier, condition)) = analyse(module, entry, verdicts, &Assumed::new()) else {
        return Ok(());
    };
    let remarks = [(barrier, "all lanes must get here together"), (condition, "this can differ between lanes")];
    Err(joined.error(
        "not every lane of the team reaches this call in the same way",
        remarks.into_iter().filter_map(|(span, remark)| Some((span.to_range()?, remark.into()))).collect(),
        vec![
            "move it out of any `team_for`, `team_single` or branch that depends on the lane. The range of a `team_for` \
             and the lane of a broadcast must be the same for all lanes too"
                .into(),
            "a value from shared memory or an output counts as the lane's own until it is broadcast".into(),
        ],
    ))
}

/// What a function does for one pattern of varying arguments.
#[derive(Clone, Default)]
struct Summary {
    has_barrier: bool,
    result_varies: bool,
    /// For each argument, whether what it points to varies afterwards.
    pointees: Vec<bool>,
}

/// What is known at one point of a function.
#[derive(Clone, PartialEq)]
struct Flow {
    /// Whether each argument's pointee, and then each local variable, varies.
    variables: Vec<bool>,
    parted_at: Option<Span>,
}

fn join(first: Option<Flow>, second: Option<Flow>) -> Option<Flow> {
    first.into_iter().chain(second).reduce(|first, second| Flow {
        variables: first.variables.iter().zip(second.variables).map(|(a, b)| a | b).collect(),
        parted_at: first.parted_at.or(second.parted_at),
    })
}

/// The ways out of a block.
#[derive(Default)]
struct Exits {
    next: Option<Flow>,
    breaks: Option<Flow>,
    continues: Option<Flow>,
    returns: Option<Flow>,
}

impl Exits {
    fn or(self, other: Self) -> Self {
        Self {
            next: join(self.next, other.next),
            breaks: join(self.breaks, other.breaks),
            continues: join(self.continues, other.continues),
            returns: join(self.returns, other.returns),
        }
    }

    /// Lanes meet again after a statement that has only one way out.
    fn rejoined(mut self, parted_at: Option<Span>) -> Self {
        if let (Some(next), None, None, None) = (&mut self.next, &self.breaks, &self.continues, &self.returns) {
            next.parted_at = parted_at;
        }
        self
    }
}

struct Analysis<'a> {
    module: &'a Module,
    verdicts: Verdicts<'a>,
    assumed: &'a Assumed,
    summaries: HashMap<(Handle<Function>, Vec<bool>), Summary>,
}

impl Analysis<'_> {
    fn call(&mut self, callee: Handle<Function>, arguments: Vec<bool>) -> Result<Summary, Parting> {
        let key = (callee, arguments);
        if !self.summaries.contains_key(&key) {
            let summary = self.function(&self.module.functions[callee], key.1.clone())?;
            self.summaries.insert(key.clone(), summary);
        }
        Ok(self.summaries[&key].clone())
    }

    fn function(&mut self, function: &Function, mut variables: Vec<bool>) -> Result<Summary, Parting> {
        let is_value = |index: usize| self.module.types[function.arguments[index].ty].inner.pointer_space().is_none();
        let starts_varying = |(_, expression): (_, &Expression)| matches!(*expression, Expression::FunctionArgument(index) if variables[index as usize] && is_value(index as usize));
        let varies = function.expressions.iter().map(starts_varying).collect();
        variables.resize(function.arguments.len() + function.local_variables.len(), false);
        let mut walk =
            Walk { analysis: self, function, varies, loop_starts: HashMap::new(), summary: Summary::default() };
        let exits = walk.block(&function.body, Some(Flow { variables, parted_at: None }))?;
        let pointees = join(exits.next, exits.returns).map(|flow| flow.variables).unwrap_or_default();
        Ok(Summary { pointees, ..walk.summary })
    }
}

struct Walk<'w, 'a> {
    analysis: &'w mut Analysis<'a>,
    function: &'w Function,
    /// For each expression.
    varies: Vec<bool>,
    /// Kept between visits, so that nested loops do not take exponential time.
    loop_starts: HashMap<*const Block, Flow>,
    summary: Summary,
}

impl Walk<'_, '_> {
    fn block(&mut self, block: &Block, start: Option<Flow>) -> Result<Exits, Parting> {
        let mut exits = Exits { next: start, ..Exits::default() };
        for (statement, span) in block.span_iter() {
            let Some(flow) = exits.next.take() else { break };
            exits = exits.or(self.statement(statement, *span, flow)?);
        }
        Ok(exits)
    }

    fn statement(&mut self, statement: &Statement, span: Span, mut flow: Flow) -> Result<Exits, Parting> {
        let parted_at = flow.parted_at;
        match statement {
            Statement::Emit(range) => range.clone().for_each(|handle| self.evaluate(handle, &flow)),
            Statement::Block(inner) => return self.block(inner, Some(flow)),
            Statement::If { condition, accept, reject } => {
                let inside = self.branch(*condition, flow);
                return Ok(self.block(accept, inside.clone())?.or(self.block(reject, inside)?).rejoined(parted_at));
            }
            Statement::Switch { selector, cases } => {
                let (inside, mut exits) = (self.branch(*selector, flow), Exits::default());
                for case in cases {
                    exits = exits.or(self.block(&case.body, inside.clone())?);
                }
                exits.next = join(exits.next, exits.breaks.take());
                return Ok(exits.rejoined(parted_at));
            }
            Statement::Loop { body, continuing, break_if } => {
                return Ok(self.repeat(body, continuing, *break_if, span, flow)?.rejoined(parted_at));
            }
            Statement::Break => return Ok(Exits { breaks: Some(flow), ..Exits::default() }),
            Statement::Continue => return Ok(Exits { continues: Some(flow), ..Exits::default() }),
            Statement::Return { value } => {
                self.summary.result_varies |=
                    parted_at.is_some() || value.is_some_and(|value| self.varies[value.index()]);
                return Ok(Exits { returns: Some(flow), ..Exits::default() });
            }
            Statement::ControlBarrier(_) | Statement::WorkGroupUniformLoad { .. } => self.barrier(span, &flow)?,
            Statement::Store { pointer, value } => self.store(*pointer, self.varies[value.index()], &mut flow),
            Statement::Call { function, arguments, result } => {
                let pattern = arguments.iter().map(|&argument| self.loaded_varies(argument, &flow)).collect();
                // A mistake inside a stand-in is one in its last argument.
                let name = self.analysis.module.functions[*function].name.as_deref();
                let culprit = name.and_then(self.analysis.verdicts).and(arguments.last());
                let blame = |inner| culprit.map_or(inner, |last| (span, self.function.expressions.get_span(*last)));
                let summary = self.analysis.call(*function, pattern).map_err(blame)?;
                if summary.has_barrier {
                    self.barrier(span, &flow)?;
                }
                for (&argument, varies) in arguments.iter().zip(summary.pointees) {
                    self.store(argument, varies, &mut flow);
                }
                result.inspect(|result| self.varies[result.index()] |= summary.result_varies);
            }
            Statement::Atomic { result: Some(result), .. }
            | Statement::SubgroupBallot { result, .. }
            | Statement::SubgroupGather { result, .. }
            | Statement::SubgroupCollectiveOperation { result, .. } => self.varies[result.index()] = true,
            _ => {}
        }
        Ok(Exits { next: Some(flow), ..Exits::default() })
    }

    fn repeat(
        &mut self,
        body: &Block,
        continuing: &Block,
        break_if: Option<Handle<Expression>>,
        span: Span,
        mut flow: Flow,
    ) -> Result<Exits, Parting> {
        let way_out = span.to_range().and_then(|place| self.analysis.assumed.get(&place.start).copied());
        flow.parted_at = flow.parted_at.or((way_out == Some(GiveUp::Alone)).then_some(span));
        let mut start = join(Some(flow), self.loop_starts.remove(&(body as *const Block)));
        loop {
            let mut exits = self.block(body, start.clone())?;
            let mut end = self.block(continuing, join(exits.next, exits.continues))?.next;
            if let Some(condition) = break_if {
                end = end.and_then(|end| self.branch(condition, end));
                exits.breaks = join(exits.breaks, end.clone());
            }
            if way_out == Some(GiveUp::Together) {
                // Lanes that are together at the end of a turn have been so throughout.
                self.barrier(span, end.as_ref().ok_or((span, span))?)?;
            }
            exits.breaks = join(exits.breaks, way_out.and(start.clone()));
            let next_start = join(start.clone(), end);
            if next_start == start {
                self.loop_starts.extend(start.map(|start| (body as *const Block, start)));
                return Ok(Exits { next: exits.breaks, returns: exits.returns, ..Exits::default() });
            }
            start = next_start;
        }
    }

    fn barrier(&mut self, span: Span, flow: &Flow) -> Result<(), Parting> {
        self.summary.has_barrier = true;
        flow.parted_at.map_or(Ok(()), |condition| Err((span, condition)))
    }

    fn branch(&self, condition: Handle<Expression>, flow: Flow) -> Option<Flow> {
        let parts = self.varies[condition.index()].then(|| self.function.expressions.get_span(condition));
        Some(Flow { parted_at: flow.parted_at.or(parts), ..flow })
    }

    /// The place in [`Flow::variables`] of what `pointer` points into, if it is a pointer to the function's own.
    fn variable(&self, pointer: Handle<Expression>) -> Option<usize> {
        let (arguments, types) = (&self.function.arguments, &self.analysis.module.types);
        match *root_of(self.function, pointer) {
            Expression::LocalVariable(local) => Some(arguments.len() + local.index()),
            Expression::FunctionArgument(index) => {
                types[arguments[index as usize].ty].inner.pointer_space().map(|_| index as usize)
            }
            _ => None,
        }
    }

    fn store(&self, pointer: Handle<Expression>, varies: bool, flow: &mut Flow) {
        if let Some(variable) = self.variable(pointer) {
            let is_whole = std::ptr::eq(root_of(self.function, pointer), &self.function.expressions[pointer]);
            let rest_varies = !is_whole && self.loaded_varies(pointer, flow);
            flow.variables[variable] = varies || rest_varies || flow.parted_at.is_some();
        }
    }

    /// Whether a value varies or, for a pointer, what a load through it gives.
    fn loaded_varies(&self, pointer: Handle<Expression>, flow: &Flow) -> bool {
        let pointee_varies = match *root_of(self.function, pointer) {
            Expression::GlobalVariable(global) => match self.analysis.module.global_variables[global].space {
                AddressSpace::Storage { access } => access.contains(StorageAccess::STORE),
                space => matches!(space, AddressSpace::Private | AddressSpace::WorkGroup),
            },
            _ => self.variable(pointer).is_some_and(|variable| flow.variables[variable]),
        };
        pointee_varies || self.varies[pointer.index()]
    }

    fn evaluate(&mut self, handle: Handle<Expression>, flow: &Flow) {
        let (expressions, analysis) = (&self.function.expressions, &self.analysis);
        let verdict = |index: Handle<Expression>| match expressions[index] {
            Expression::CallResult(callee) => (analysis.verdicts)(analysis.module.functions[callee].name.as_ref()?),
            _ => None,
        };
        let any_operand = || operands(&expressions[handle]).iter().any(|operand| self.varies[operand.index()]);
        let varies = match expressions[handle] {
            Expression::Load { pointer } => self.loaded_varies(pointer, flow),
            Expression::Access { index, .. } => verdict(index).unwrap_or_else(any_operand),
            _ => any_operand(),
        };
        self.varies[handle.index()] |= varies;
    }
}
