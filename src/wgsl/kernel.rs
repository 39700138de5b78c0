//! Everything that decides a kernel's text. It is the pipeline cache's key, so it holds no sizes or values.

use std::borrow::Cow;
use std::hash::{Hash, Hasher};

use super::snippet::Snippet;
use crate::element::Element;
use crate::element::layout::Type;
use crate::plan::Step;

/// WGSL of the library's own.
#[derive(Clone, Copy, Debug, Eq)]
pub(crate) struct Text(pub &'static str);

/// Files are compared on every call too, and nearly always with themselves.
impl PartialEq for Text {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0) || self.0 == other.0
    }
}

/// Files are long and are hashed on every call; their lengths tell them apart well enough.
impl Hash for Text {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.len().hash(state);
    }
}

/// A file under `shaders/`, as a [`Part`].
macro_rules! shader_file {
    ($path:literal) => {
        $crate::wgsl::Part::library(include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders/", $path)))
    };
}
pub(crate) use shader_file;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Part {
    Library(Text),
    /// A file that is left out if the plan has the other step.
    ForStep(Step, Box<Part>),
    /// `emit_list.wgsl`, or what stands in for it if the output or the plan does not suit a list.
    EmitList,
    Helpers(Snippet),
    /// The signature may use the aliases `Item` and `Acc`.
    Function {
        signature: &'static str,
        body: Snippet,
    },
}

impl Part {
    pub const fn library(text: &'static str) -> Self {
        Self::Library(Text(text))
    }

    fn snippet(&self) -> Option<&Snippet> {
        match self {
            Self::Library(_) | Self::ForStep(..) | Self::EmitList => None,
            Self::Helpers(snippet) | Self::Function { body: snippet, .. } => Some(snippet),
        }
    }

    /// What the user does with an item, for no result.
    pub fn body(body: Snippet) -> Self {
        Self::Function { signature: "fn body($x: Item, $i: u32)", body }
    }
}

/// Where the items come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Origin {
    Range,
    Vector,
    /// A vector that is also the first output.
    InPlace,
    /// The numbers below the length of a vector that has no elements.
    Count,
    /// As many items as a [`Count`](Self::Count) has, read through the ranges that are the second named vector.
    Ranges,
    /// The lengths of the rows that are the first named vector, among as many values as the second has.
    Rows,
}

/// An output of the operation itself.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Port {
    pub name: &'static str,
    pub ty: &'static Type,
    /// Whether the operation writes it in whole runs.
    pub by_runs: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Access {
    Read,
    /// Read by the library as `paired`, and as long as the source.
    Paired,
    /// Read by the library, under a name of its own.
    Hidden,
    /// Updated by the library, under a name of its own.
    HiddenAtomic,
    /// Read by the library: the rows of one or more ragged vectors.
    Rows,
    /// The library reads its length alone, so only its header is bound.
    Length,
    /// The state of a loop around the call, which does nothing once that is empty. Only its header is bound.
    Loop,
    Write,
    Atomic,
    /// Snippets allocate from it.
    Arena,
    /// The library allocates from it, for the values that the body emits.
    Append,
}

impl Access {
    pub fn writes(self) -> bool {
        matches!(self, Self::Write | Self::Atomic | Self::HiddenAtomic) || self.allocates()
    }

    pub fn allocates(self) -> bool {
        matches!(self, Self::Arena | Self::Append)
    }

    pub fn binds_elements(self) -> bool {
        !matches!(self, Self::Length | Self::Loop)
    }

    /// Whether the name is the user's.
    pub fn is_visible(self) -> bool {
        matches!(self, Self::Read | Self::Write | Self::Atomic | Self::Arena)
    }
}

/// A vector that snippets know by name.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Named {
    pub name: Cow<'static, str>,
    pub ty: &'static Type,
    pub access: Access,
    /// For the values of a ragged vector: which named vector holds its rows.
    pub rows: Option<usize>,
    /// For rows that are seen as matrices.
    pub height: Option<Snippet>,
}

impl Named {
    /// The state of a loop.
    pub fn around() -> Self {
        Self { name: "loop".into(), ty: u32::TYPE, access: Access::Loop, rows: None, height: None }
    }
}

/// An array that each thread has for itself.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Scratch {
    pub name: Cow<'static, str>,
    pub ty: &'static Type,
    /// With one, it is a single row.
    pub dimensions: usize,
    /// Its rows and its columns, where they depend on the item.
    pub sizes: [Option<Snippet>; 2],
}

/// An array that a team shares.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Shared {
    pub name: Cow<'static, str>,
    pub ty: &'static Type,
    pub is_atomic: bool,
    /// With one, it is a single row.
    pub dimensions: usize,
    /// Whether its rows, and whether its columns, are as many as the lanes.
    pub per_lane: [bool; 2],
}

/// An operator that the user has named for a team's calls.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct CustomOperator {
    pub name: Cow<'static, str>,
    pub ty: &'static Type,
    pub parts: Vec<Part>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Team {
    pub arrays: Vec<Shared>,
    pub operators: Vec<CustomOperator>,
}

/// For items that lie in rows, whose offsets are the first named vector.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Segments {
    /// Whether each item searches or checks rows. That is a chain of waits, so a lane should take only one.
    pub waits_long: bool,
    /// Whether the items come from ranges, which are then the second named vector.
    pub from_ranges: bool,
    /// An operator on the kernel's `acc` that starts anew with each row.
    pub operator: Vec<Part>,
    /// Whether the kernel also visits the items that lie outside all rows.
    pub visits_outside: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Kernel {
    pub origin: Origin,
    pub source: &'static Type,
    /// The maps that turn a source element into an item, each with its result's type.
    pub maps: Vec<(Snippet, &'static Type)>,
    /// The type that is scanned.
    pub acc: &'static Type,
    pub outputs: Vec<Port>,
    pub named: Vec<Named>,
    pub uniforms: Vec<(Cow<'static, str>, &'static Type)>,
    /// Textures and samplers.
    pub handles: Vec<(Cow<'static, str>, wgpu::BindingType)>,
    pub parts: Vec<Part>,
    /// For independent items, a file whose `begin_workgroup` all lanes call first.
    pub prologue: Option<Part>,
    /// A function of which the kernel at times only counts the calls. See `tally.rs`.
    pub tallied: Option<&'static str>,
    /// Set where each item has a workgroup.
    pub team: Option<Team>,
    pub scratch: Vec<Scratch>,
    pub segments: Option<Segments>,
    /// Whether it runs only if the call just before it has found an arena full. See `backup.rs`.
    pub undoes: bool,
}

impl Kernel {
    /// A kernel that does nothing yet.
    pub fn over(origin: Origin, source: &'static Type) -> Self {
        Self {
            origin,
            source,
            maps: Vec::new(),
            acc: u32::TYPE,
            outputs: Vec::new(),
            named: Vec::new(),
            uniforms: Vec::new(),
            handles: Vec::new(),
            parts: Vec::new(),
            prologue: None,
            tallied: None,
            team: None,
            scratch: Vec::new(),
            segments: None,
            undoes: false,
        }
    }

    /// The type that the operation itself writes.
    pub fn output(&self) -> Option<&'static Type> {
        let appended = self.named.iter().find(|named| named.access == Access::Append);
        self.outputs.first().map(|port| port.ty).or(appended.map(|named| named.ty))
    }

    pub fn has_source(&self) -> bool {
        matches!(self.origin, Origin::Vector | Origin::InPlace | Origin::Count | Origin::Ranges)
    }

    /// Whether snippets can allocate.
    pub fn has_arenas(&self) -> bool {
        self.named.iter().any(|named| named.access == Access::Arena)
    }

    pub fn has_pair(&self) -> bool {
        self.named.iter().any(|named| named.access == Access::Paired)
    }

    /// Whether only the GPU knows how much scratch the threads need.
    pub fn sorts_by_size(&self) -> bool {
        self.scratch.iter().any(|array| array.sizes.iter().any(Option::is_some))
    }

    /// The shared or scratch arrays, whose shapes follow the user's uniforms.
    pub fn shaped_arrays(&self) -> usize {
        self.shared().len() + self.scratch.len()
    }

    pub fn item(&self) -> &'static Type {
        self.maps.last().map_or(self.source, |(_, ty)| ty)
    }

    pub fn types(&self) -> impl Iterator<Item = &'static Type> {
        [self.source, self.acc]
            .into_iter()
            .chain(self.maps.iter().map(|(_, ty)| *ty))
            .chain(self.outputs.iter().map(|port| port.ty))
            .chain(self.named.iter().map(|named| named.ty))
            .chain(self.uniforms.iter().map(|(_, ty)| *ty))
            .chain(self.shared().iter().map(|array| array.ty))
            .chain(self.scratch.iter().map(|array| array.ty))
            .chain(self.team.iter().flat_map(|team| &team.operators).map(|operator| operator.ty))
    }

    pub fn shared(&self) -> &[Shared] {
        self.team.as_ref().map_or(&[], |team| &team.arrays)
    }

    pub fn has_uniforms(&self) -> bool {
        !self.uniforms.is_empty() || self.shaped_arrays() > 0
    }

    /// The operator that starts anew with each row. Most kernels have none.
    pub fn row_operator(&self) -> &[Part] {
        self.segments.as_ref().map_or(&[], |segments| &segments.operator)
    }

    /// The user's code, but for a team's operators, sizes and heights.
    pub fn snippets(&self) -> impl Iterator<Item = &Snippet> {
        let bodies = self.parts.iter().chain(self.row_operator()).filter_map(Part::snippet);
        bodies.chain(self.maps.iter().map(|(snippet, _)| snippet))
    }

    /// Those, and the ones that count only where they are called: a team's operators, and the heights of matrices.
    pub fn all_snippets(&self) -> impl Iterator<Item = &Snippet> {
        let operators = self.team.iter().flat_map(|team| &team.operators).flat_map(|operator| &operator.parts);
        let heights = self.named.iter().filter_map(|named| named.height.as_ref());
        self.snippets().chain(operators.filter_map(Part::snippet)).chain(heights)
    }

    /// The number of storage buffers that the kernel cannot do without.
    pub fn storage_buffers(&self) -> usize {
        1 + usize::from(self.origin == Origin::Vector)
            + usize::from(self.sorts_by_size())
            + self.outputs.len()
            + self.named.iter().filter(|named| named.access.binds_elements()).count()
    }
}
