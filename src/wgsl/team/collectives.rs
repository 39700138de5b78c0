//! The operators and types that a team's calls use: found in a probe, and written out once each.

use std::collections::HashMap;

use naga::proc::{Layouter, TypeLayout};
use naga::{Expression, Handle, Literal, Module, Statement};
use wgpu::Features;

use super::syntax::{Site, TeamSyntax};
use super::words::Operator;
use crate::element::Element;
use crate::element::layout::MAX_ELEMENT_BYTES;
use crate::error::{Error, Result};
use crate::wgsl::diagnostics::mistake;
use crate::wgsl::kernel::{Part, Team, shader_file};
use crate::wgsl::loops::GiveUp;
use crate::wgsl::operators::SUM;
use crate::wgsl::source::PREFIX;
use crate::wgsl::statements::all_statements;
use crate::wgsl::value::Value;

/// One operator on one type.
#[derive(Debug, PartialEq)]
pub(in crate::wgsl) struct Collective {
    operator: Operator,
    /// What lanes pass to each other.
    pub acc: Value,
    /// For argmin and argmax, the compared number and the payload.
    parts: Option<[Value; 2]>,
    /// The distance between two of `acc` in an array.
    bytes: u32,
}

#[derive(Debug, Default)]
pub(in crate::wgsl) struct Usage {
    pub collectives: Vec<Collective>,
    pub collective_of_site: Vec<usize>,
    /// If the team allocates, one for each of its open-ended loops.
    pub ways_to_give_up: Vec<GiveUp>,
}

/// The type of each stand-in's operand, by its site and by whether it is the number that is compared.
fn probed_types(module: &Module, syntax: &TeamSyntax) -> HashMap<(usize, bool), Handle<naga::Type>> {
    let mut types = HashMap::new();
    for (_, function) in module.functions.iter() {
        let (expressions, mut sites) = (&function.expressions, HashMap::new());
        all_statements(&function.body, &mut |statement, _| {
            if let Statement::Call { function, arguments, result: Some(result) } = statement
                && let Some(name) = &module.functions[*function].name
                && let Some(&Expression::Literal(Literal::U32(site))) =
                    arguments.first().map(|&first| &expressions[first])
                && let is_compared = name.strip_prefix(PREFIX) == Some("compared_at")
                && (is_compared || syntax.word(name).is_some())
            {
                sites.insert(*result, (site as usize, is_compared));
            }
            true
        });
        for (_, expression) in expressions.iter() {
            if let Expression::Access { base, index } = *expression
                && let (Some(site), &Expression::Compose { ty, .. }) = (sites.get(&index), &expressions[base])
                && let naga::TypeInner::Array { base: operand, .. } = module.types[ty].inner
            {
                types.insert(*site, operand);
            }
        }
    }
    types
}

/// The stride of a struct with these members.
fn stride(members: &[TypeLayout]) -> u32 {
    let end = members.iter().fold(0, |offset, member| member.alignment.round_up(offset) + member.size);
    members.iter().fold(end, |size, member| member.alignment.round_up(size))
}

impl Usage {
    pub fn of(probe: &Module, syntax: &TeamSyntax, features: Features) -> Result<Self> {
        let (types, mut layouter, mut usage) = (probed_types(probe, syntax), Layouter::default(), Self::default());
        layouter.update(probe.to_ctx()).map_err(|error| Error::Wgsl { report: error.to_string() })?;
        for (number, site) in syntax.sites.iter().enumerate() {
            let operand = |is_compared| {
                let ty = *types.get(&(number, is_compared))?;
                Some((Value::of(probe, ty)?, layouter[ty]))
            };
            let collective = Collective::new(site, operand(false), operand(true), features)?;
            let known = usage.collectives.iter().position(|known| *known == collective);
            usage.collective_of_site.push(known.unwrap_or(usage.collectives.len()));
            usage.collectives.extend(known.is_none().then_some(collective));
        }
        Ok(usage)
    }
}

impl Collective {
    fn new(
        site: &Site,
        operand: Option<(Value, TypeLayout)>,
        compared: Option<(Value, TypeLayout)>,
        features: Features,
    ) -> Result<Self> {
        let refuse = |wanted: &str| mistake(&site.snippet, site.word.clone(), &format!("this takes {wanted}"), "");
        let (operand, layout) = operand.ok_or_else(|| refuse("a value of a plain type"))?;
        let (acc, parts, bytes) = match (site.operator, compared) {
            (Operator::Sum | Operator::Extreme(_), _) if operand.components().is_none() => {
                return Err(refuse(&format!(
                    "a number or a vector of numbers, not a `{}`",
                    operand.name.replace('$', "")
                )));
            }
            (Operator::Logical(_), _) if operand != Value::boolean() => return Err(refuse("a `bool`")),
            // naga gives a `bool` in a workgroup array one byte, and NVIDIA's driver then reads the wrong ones.
            (Operator::Logical(_), _) => (u32::TYPE.into(), None, 4),
            (Operator::Seeking(_), _) if operand.holds_bool() => {
                return Err(refuse("a payload without a `bool`. Use a `u32`"));
            }
            (Operator::Seeking(_), compared) => {
                let (number, number_layout) = compared
                    .filter(|(number, _)| number.components().is_some())
                    .ok_or_else(|| refuse("a number to compare, and a payload"))?;
                let members =
                    [("value", number.clone()), ("payload", operand.clone()), ("is_present", u32::TYPE.into())];
                let acc = Value::structure("Candidate".into(), members.map(|(name, ty)| (name.into(), ty)).into());
                let flag = TypeLayout { size: 4, alignment: naga::proc::Alignment::FOUR };
                (acc, Some([number, operand]), stride(&[number_layout, layout, flag]))
            }
            _ => (operand, None, layout.to_stride()),
        };
        let words = acc.words(features);
        if bytes as usize > MAX_ELEMENT_BYTES {
            return Err(refuse(&format!("values of at most {MAX_ELEMENT_BYTES} bytes")));
        } else if site.operator == Operator::Broadcast && words.is_none() {
            return Err(Error::MissingFeature { scalar: "a broadcast of f64", feature: "SHADER_INT64" });
        }
        Ok(Self { operator: site.operator, acc, parts, bytes })
    }

    /// The bytes that each crew needs in workgroup memory, unless it is a broadcast.
    pub fn scanned_bytes(&self) -> Option<u32> {
        (self.operator != Operator::Broadcast).then_some(self.bytes)
    }

    pub fn is_custom(&self) -> bool {
        matches!(self.operator, Operator::Custom(_))
    }

    /// The types that its files know as `Acc`, `Item` and `Payload`.
    pub fn aliases(&self) -> Vec<(&'static str, String)> {
        let [item, payload] = self.parts.as_ref().map_or([&self.acc; 2], |parts| parts.each_ref());
        [("Acc", &self.acc), ("Item", item), ("Payload", payload)].map(|(alias, ty)| (alias, ty.name.clone())).into()
    }

    pub fn declarations(&self) -> String {
        let Some([number, payload]) = &self.parts else {
            return self.acc.declare_shape();
        };
        // So that an index as the payload gives the first of a tie, however many lanes there are.
        let breaks_tie = if matches!(payload.components(), Some((_, 1))) { "later < earlier" } else { "false" };
        format!(
            "struct Candidate {{ value: Item, payload: Payload, is_present: u32 }}
fn breaks_tie(later: Payload, earlier: Payload) -> bool {{ return {breaks_tie}; }}\n{}",
            number.declare_shape()
        )
    }

    /// `crew_total`, where subgroups have a built-in for the operator and the type.
    pub fn subgroup_total(&self) -> Option<Part> {
        self.acc.components().filter(|(scalar, _)| scalar.bytes() == 4)?;
        match self.operator {
            Operator::Sum => Some(shader_file!("monoids/subgroup_sum.wgsl")),
            Operator::Extreme(_) | Operator::Logical(_) => Some(shader_file!("monoids/subgroup_extreme.wgsl")),
            _ => None,
        }
    }

    /// `identity` and `combine`.
    pub fn operator(&self, team: &Team) -> Vec<Part> {
        match self.operator {
            Operator::Sum => vec![SUM],
            Operator::Extreme(end) | Operator::Logical(end) => end.operator(self.acc.components()),
            Operator::Seeking(end) => {
                let number = self.parts.as_ref().and_then(|[number, _]| number.components());
                [end.order(number), vec![shader_file!("monoids/arg_payload.wgsl")]].concat()
            }
            Operator::Custom(number) => team.operators[number].parts.clone(),
            Operator::Broadcast => Vec::new(),
        }
    }
}
