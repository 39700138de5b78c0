//! A call's vectors as its bindings show them, and the parameters that say so.

use super::call::Call;
use super::context::Context;
use super::storage::Block;
use crate::plan::{Span, Window, WindowJob, Work};
use crate::wgsl::records::Params;
use crate::wgsl::{Access, Binding, Origin, Sight};

/// The buffers that a call's vectors have now.
pub(crate) struct Bound {
    source: Option<Block>,
    outputs: Vec<Block>,
    named: Vec<Block>,
    /// Set if the call goes in windows.
    pub window_job: Option<WindowJob>,
}

impl Bound {
    pub fn of(call: &Call) -> Self {
        let mut bound = Self {
            source: call.items.storage().map(|storage| storage.block()),
            outputs: call.outputs.iter().map(|output| output.storage.block()).collect(),
            named: call.named.iter().map(|storage| storage.block()).collect(),
            window_job: None,
        };
        if bound.source.iter().chain(&bound.outputs).any(Block::is_oversized) {
            bound.window_job = bound.in_windows(call);
        }
        bound
    }

    fn in_windows(&self, call: &Call) -> Option<WindowJob> {
        let kernel = &call.kernel;
        let is_flat = kernel.team.is_none() && kernel.scratch.is_empty() && kernel.segments.is_none();
        let is_plain =
            matches!(kernel.origin, Origin::Range | Origin::Vector | Origin::InPlace) && call.arenas().count() == 0;
        let span = |block: &Block| Span { len: block.capacity, reach: block.reach };
        let items = self.source.as_ref().map_or(Span { len: call.items.capacity(), reach: u32::MAX }, span);
        let (items, packed) = match (call.work, &self.outputs[..]) {
            (Work::Map | Work::ForEach | Work::Scan, [output]) if kernel.outputs[0].by_runs => {
                (Span { len: items.len.min(output.capacity), reach: items.reach.min(output.reach) }, None)
            }
            (Work::ForEach, []) | (Work::Reduce, [_]) => (items, None),
            (Work::Select | Work::Emit, [output]) => (items, Some(span(output))),
            _ => return None,
        };
        (is_flat && is_plain).then_some(WindowJob { items, packed, only_shrinks: call.work == Work::Select })
    }

    pub fn blocks(&self) -> impl Iterator<Item = (Binding, &Block)> {
        (self.source.iter().map(|block| (Binding::Source, block)))
            .chain(self.outputs.iter().enumerate().map(|(index, block)| (Binding::Output(index), block)))
            .chain(self.named.iter().enumerate().map(|(index, block)| (Binding::Named(index), block)))
    }

    /// Whether the source and the outputs are all bound in whole `vec4`s.
    pub fn is_padded(&self) -> bool {
        self.source.iter().chain(&self.outputs).all(Block::is_padded)
    }

    pub fn is_private(&self, context: &Context) -> bool {
        self.blocks().all(|(_, block)| block.private.as_ref().is_some_and(|private| context.bind_groups.owns(private)))
    }

    pub fn sight(&self, call: &Call) -> Sight {
        let mut sight = Sight { in_windows: self.window_job.is_some(), ..Sight::default() };
        for (binding, block) in self.blocks() {
            let (slot, moves) = (slot(binding), sight.in_windows && !matches!(binding, Binding::Named(_)));
            sight.shifted |= u32::from(moves || block.is_inner) << slot;
            let is_read = match binding {
                Binding::Named(index) => call.kernel.named[index].access.binds_elements(),
                _ => binding == Binding::Source,
            };
            sight.reaches.extend((is_read && !moves && block.is_oversized()).then_some((slot, block.reach)));
        }
        sight
    }

    /// The first element that the binding shows.
    fn first(call: &Call, binding: Binding, window: &Window) -> u32 {
        match binding {
            Binding::Output(index) if !call.kernel.outputs[index].by_runs => window.output[0],
            Binding::Source | Binding::Output(_) => window.first_item,
            _ => 0,
        }
    }

    pub fn binding(
        &self,
        context: &Context,
        call: &Call,
        wanted: Binding,
        window: &Window,
    ) -> Option<wgpu::BufferBinding<'_>> {
        let (_, block) = self.blocks().find(|(binding, _)| *binding == wanted)?;
        Some(block.binding(context, Self::first(call, wanted, window)))
    }

    /// The parameters that are about the vectors.
    pub fn params(&self, call: &Call, window: &Window) -> Params {
        let mut params = Params { tile_window: window.tiles, output_window: window.output, ..Params::default() };
        let appended = self.named.iter().zip(&call.kernel.named).filter(|(_, named)| named.access == Access::Append);
        for (index, block) in self.outputs.iter().chain(appended.map(|(block, _)| block)).enumerate() {
            params.whole_capacities[index] = block.capacity;
            params.capacities[index] =
                block.capacity.min(if self.window_job.is_some() { u32::MAX } else { block.reach });
        }
        for (binding, block) in self.blocks() {
            params.shifts.as_flattened_mut()[slot(binding)] =
                block.skipped.wrapping_sub(Self::first(call, binding, window));
            if let Some(capacity) = params.input_capacities.as_flattened_mut().get_mut(slot(binding)) {
                *capacity = block.capacity;
            }
        }
        params
    }
}

fn slot(binding: Binding) -> usize {
    binding.slot().expect("it holds a vector's elements")
}
