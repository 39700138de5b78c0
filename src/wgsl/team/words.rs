//! The words that a team's code knows.

use crate::wgsl::kernel::Team;
use crate::wgsl::operators::Extreme::{self, Largest, Smallest};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::wgsl) enum Operator {
    Sum,
    Extreme(Extreme),
    Logical(Extreme),
    /// Argmin or argmax.
    Seeking(Extreme),
    /// The position of one of the user's.
    Custom(usize),
    Broadcast,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::wgsl) enum Word {
    For,
    Single,
    Barrier,
    /// With the function that it becomes.
    Call(Operator, &'static str),
}

const OPERATORS: [(&str, Operator); 7] = [
    ("sum", Operator::Sum),
    ("min", Operator::Extreme(Smallest)),
    ("max", Operator::Extreme(Largest)),
    ("all", Operator::Logical(Smallest)),
    ("any", Operator::Logical(Largest)),
    ("argmin", Operator::Seeking(Smallest)),
    ("argmax", Operator::Seeking(Largest)),
];
const REDUCE: &str = "reduce_lanes";
const FORMS: [(&str, &str); 3] = [("", REDUCE), ("inclusive_", "inclusive_lanes"), ("exclusive_", "exclusive_lanes")];

impl Word {
    pub fn all(team: &Team) -> Vec<(String, Self)> {
        let customs =
            team.operators.iter().enumerate().map(|(number, custom)| (&*custom.name, Operator::Custom(number)));
        let calls = OPERATORS.into_iter().chain(customs).flat_map(|(name, operator)| {
            FORMS.map(|(form, function)| (format!("team_{form}{name}"), Self::Call(operator, function)))
        });
        let others = [
            ("team_for", Self::For),
            ("team_single", Self::Single),
            ("team_barrier", Self::Barrier),
            ("team_broadcast", Self::Call(Operator::Broadcast, "from_lane")),
        ];
        calls.chain(others.map(|(name, word)| (name.into(), word))).collect()
    }

    /// For a call, whether lanes get different results.
    pub fn varies(self) -> Option<bool> {
        let Self::Call(operator, function) = self else { return None };
        Some(operator != Operator::Broadcast && function != REDUCE)
    }
}

/// In a probe, each word is a function with a barrier. A call's stand-in takes the number of its site.
pub(in crate::wgsl) fn declare_stand_ins(team: &Team) -> String {
    let stand_in = |(name, word)| match word {
        // All lanes must name the same lane to take the value from.
        Word::Call(Operator::Broadcast, _) => {
            format!("fn ${name}(site: u32, other: u32) -> u32 {{ if other == 0u {{ order_shared(); }} return 0u; }}\n")
        }
        Word::Call(..) => format!("fn ${name}(site: u32, other: u32) -> u32 {{ order_shared(); return 0u; }}\n"),
        _ => format!("fn ${name}() {{ order_shared(); }}\n"),
    };
    Word::all(team).into_iter().map(stand_in).collect::<String>() + "fn compared_at(site: u32) -> u32 { return 0u; }"
}
