//! Which variants the planner may use on a device, best first.

use super::Carry::{LookBack, OneWorkgroup, ReduceThenScan};
use super::Step::{Blelloch, Subgroups};
use super::{Capabilities, Carry, Step, Work};

/// The kinds of work that have variants.
pub(crate) const SCANNING_WORK: [Work; 4] = [Work::Scan, Work::Reduce, Work::Select, Work::Emit];

/// Every variant, in the order that suits a desktop GPU.
pub(crate) const VARIANTS: [(Step, Carry); 6] = [
    (Subgroups, LookBack),
    (Subgroups, ReduceThenScan),
    (Blelloch, LookBack),
    (Blelloch, ReduceThenScan),
    (Subgroups, OneWorkgroup),
    (Blelloch, OneWorkgroup),
];

/// For each kind of work, the variants that may be used, fastest first for a large input.
#[derive(Clone, Debug, PartialEq)]
pub struct Ranking {
    entries: Vec<(Work, Step, Carry)>,
}

impl Ranking {
    /// Allows just these variants, and prefers the earlier ones.
    pub fn new(entries: impl IntoIterator<Item = (Work, Step, Carry)>) -> Self {
        Self { entries: entries.into_iter().collect() }
    }

    /// What is known to be right on a device before [`Gpu::tune`](crate::Gpu::tune) has checked it.
    pub fn untested(device: &Capabilities) -> Self {
        let allowed =
            VARIANTS.into_iter().filter(|&(step, carry)| device.trusted || (step == Blelloch && carry != LookBack));
        let mut entries: Vec<_> =
            allowed.flat_map(|(step, carry)| SCANNING_WORK.map(|work| (work, step, carry))).collect();
        // A reduce reads its input once either way, and nobody waits without the look-back.
        entries.sort_by_key(|&(work, _, carry)| (carry == OneWorkgroup, work == Work::Reduce && carry == LookBack));
        Self { entries }
    }

    /// The variants for one kind of work, best first.
    pub fn variants(&self, work: Work) -> impl Iterator<Item = (Step, Carry)> {
        self.entries.iter().filter(move |entry| entry.0 == work).map(|&(_, step, carry)| (step, carry))
    }
}
