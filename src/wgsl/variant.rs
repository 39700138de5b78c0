//! One way to run a kernel, and the bindings that follow from it.

use super::kernel::{Kernel, Origin};
use super::records::table_entry;
use crate::plan::Plan;

/// One way to run a [`Kernel`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Variant {
    pub plan: Plan,
    /// Whether the source and the outputs are all bound in whole `vec4`s.
    pub padded: bool,
    /// Whether the kernel writes its outputs' headers itself, instead of leaving them in scratch.
    pub binds_headers: bool,
    /// Whether the kernel does nothing once the gate is closed.
    pub watched: bool,
    pub sight: Sight,
    /// The size of the parameters and uniforms, if they are immediates and so need no buffer. Otherwise zero.
    pub immediate_bytes: u32,
}

/// How the vectors that a binding does not show exactly are seen. They go by their [`Binding::slot`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Sight {
    /// Whether the call takes a dispatch for each window of its items and of its output.
    pub in_windows: bool,
    /// A bit for each vector whose first element may lie elsewhere than at the start of the binding.
    pub shifted: u32,
    /// The inputs that may be longer than the binding, each with the length that fits.
    pub reaches: Vec<(usize, u32)>,
}

impl Sight {
    /// What to add to an index of the vector, if anything.
    pub fn shift(&self, binding: Binding) -> Option<String> {
        let slot = binding.slot().filter(|slot| self.shifted >> slot & 1 == 1)?;
        Some(table_entry("shifts", slot))
    }
}

/// What a binding holds. Its number is its position in [`Kernel::bindings`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Binding {
    Params,
    Gate,
    Scratch,
    /// The items, sorted by the size of their scratch.
    Order,
    Source,
    SourceHeader,
    Output(usize),
    OutputHeader(usize),
    Named(usize),
    NamedHeader(usize),
    Handle(usize),
}

impl Binding {
    pub const MAX_NAMED: usize = 15;

    /// For a vector's elements, its place in the parameters' tables.
    pub fn slot(self) -> Option<usize> {
        match self {
            Self::Source => Some(0),
            Self::Named(index) => Some(1 + index),
            Self::Output(index) => Some(1 + Self::MAX_NAMED + index),
            _ => None,
        }
    }
}

impl Kernel {
    pub fn bindings(&self, variant: &Variant) -> impl Iterator<Item = Binding> {
        let optional = [
            (Binding::Params, variant.immediate_bytes == 0),
            (Binding::Scratch, true),
            (Binding::Gate, variant.watched),
            (Binding::Source, self.origin == Origin::Vector),
            (Binding::SourceHeader, self.has_source()),
            (Binding::Order, self.sorts_by_size()),
        ];
        (optional.into_iter().filter_map(|(binding, present)| present.then_some(binding)))
            .chain((0..self.outputs.len() * usize::from(variant.binds_headers)).map(Binding::OutputHeader))
            .chain((0..self.outputs.len()).map(Binding::Output))
            .chain((0..self.named.len()).flat_map(|index| [Binding::Named(index), Binding::NamedHeader(index)]))
            .filter(|binding| !matches!(binding, Binding::Named(index) if !self.named[*index].access.binds_elements()))
            .chain((0..self.handles.len()).map(Binding::Handle))
    }

    pub fn binding_type(&self, binding: Binding) -> wgpu::BindingType {
        use wgpu::BufferBindingType::{Storage, Uniform};
        buffer_type(match binding {
            Binding::Handle(index) => return self.handles[index].1,
            Binding::Source => Storage { read_only: true },
            Binding::Named(index) => Storage { read_only: !self.named[index].access.writes() },
            Binding::Scratch | Binding::Order | Binding::Output(_) | Binding::OutputHeader(_) => {
                Storage { read_only: false }
            }
            Binding::Params | Binding::Gate | Binding::SourceHeader | Binding::NamedHeader(_) => Uniform,
        })
    }
}

pub(crate) fn buffer_type(ty: wgpu::BufferBindingType) -> wgpu::BindingType {
    wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None }
}
