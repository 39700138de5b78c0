//! Everything that can go wrong, and what to do about it.

use std::fmt;
use std::ops::Range;
use std::panic::Location;

/// The result of this library's calls.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// An operation, and the line of Rust that asked for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Stage {
    /// The operation's name, such as `emit`.
    pub operation: &'static str,
    /// Where it was called.
    pub location: &'static Location<'static>,
}

impl Stage {
    #[track_caller]
    pub(crate) fn here(operation: &'static str) -> Self {
        Self { operation, location: Location::caller() }
    }
}

impl fmt::Display for Stage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { operation, location } = self;
        write!(f, "{operation} at {}:{}", location.file(), location.line())
    }
}

/// Why a call failed. `Debug` prints the same text as `Display`, so `unwrap` and `?` in `main` stay readable.
#[derive(Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message says what its fields are")]
pub enum Error {
    /// There is no GPU, or no driver for it.
    #[error(
        "no GPU adapter was found ({reason}). Install a Vulkan, Metal or DX12 driver, or a software one such as lavapipe"
    )]
    NoAdapter { reason: String },

    /// wgpu or the driver refused or failed: out of memory, a lost device, a destroyed buffer.
    #[error("the GPU failed while {action}: {reason}")]
    Device { action: &'static str, reason: String },

    /// A mistake in a snippet. The report shows its line, with a caret.
    #[error("{report}")]
    Wgsl { report: String },

    /// A name that cannot be used in WGSL.
    #[error("`{name}` cannot be used as a name: {reason}")]
    Name { name: String, reason: &'static str },

    /// An element type that Rust and WGSL would lay out differently.
    #[error("`{element}` cannot be used on the GPU: {reason}")]
    Layout { element: String, reason: String },

    /// An element type that the device lacks.
    #[error(
        "`{scalar}` needs a device with wgpu::Features::{feature}. Request that feature if the adapter has it, or use a 32-bit type"
    )]
    MissingFeature { scalar: &'static str, feature: &'static str },

    /// More elements than a buffer can hold, or for an arena, a binding.
    #[error(
        "{elements} elements of {element_bytes} bytes are past this device's limit of {max_elements}. Split the data, or create the device with a larger max_buffer_size and max_storage_buffer_binding_size"
    )]
    BufferTooLarge { elements: u64, element_bytes: u32, max_elements: u32 },

    /// A vector that is longer than one binding, in a call that cannot take it in parts.
    #[error(
        "{stage} was given or would make a vector that is longer than one storage binding. Only the items and the result of map, for_each, scan, reduce, filter and emit can be, without an arena, scratch or rows. Split the data, or create the device with a larger max_storage_buffer_binding_size"
    )]
    PastBinding { stage: Stage },

    /// A range of a caller's buffer that cannot be a vector.
    #[error("the elements {elements:?} cannot be wrapped: {reason}")]
    BadRange { elements: Range<usize>, reason: &'static str },

    /// A call that needs more of something than the device or the library allows.
    #[error("this call needs {needed} {what}, and the limit is {limit}. {advice}")]
    PastLimit { what: &'static str, needed: u64, limit: u64, advice: &'static str },

    /// Shared arrays that do not fit in workgroup memory, and may not move to storage.
    #[error(
        "a team needs {total} bytes of workgroup memory ({}), and the limit is {limit}. Make the arrays smaller, or create the device with a larger max_compute_workgroup_storage_size",
        arrays.iter().map(|(name, bytes)| format!("{name}: {bytes}")).collect::<Vec<_>>().join(", ")
    )]
    WorkgroupMemory { arrays: Vec<(String, u64)>, total: u64, limit: u64 },

    /// A caller's buffer that is shorter than it was said to be.
    #[error("the buffer has {bytes} bytes and needs at least {needed}. Create it larger")]
    BufferTooSmall { bytes: u64, needed: u64 },

    /// A caller's buffer without a usage flag that the call needs.
    #[error("{action} needs a buffer with {missing:?}. Add that flag where the buffer is created")]
    MissingUsage { action: &'static str, missing: wgpu::BufferUsages },

    /// A caller's texture that snippets cannot read.
    #[error("the texture `{name}` cannot be read: {reason}")]
    Texture { name: String, reason: &'static str },

    /// One buffer in two roles of one call, at least one of which writes.
    #[error(
        "{stage} uses one buffer as both `{first}` and `{second}`, and writes to it. Give the output a buffer of its own"
    )]
    Aliased { stage: Stage, first: String, second: String },

    /// An Arrow array that is no `Ragged` of the type asked for, or the reverse.
    #[cfg(feature = "arrow")]
    #[error("cannot convert between Arrow and a ragged vector: {reason}")]
    Arrow { reason: String },

    /// A vector from another device.
    #[error("this vector belongs to another device. Read it there and upload it here")]
    WrongDevice,

    /// A forced plan that cannot run this call, or a device on which every variant failed.
    #[error("no plan can run this call: {reason}")]
    Plan { reason: String },

    /// An output that was too small. Nothing was written past its end.
    #[error(
        "{stage} needs room for {needed} elements and its output holds {capacity}. Give it a larger one, call `Gpu::reserve`, or use `Gpu::run`, which grows the vectors that the library allocated"
    )]
    OutputFull { stage: Stage, needed: usize, capacity: usize },

    /// An arena that could not meet all of a call's requests. What it held before is intact.
    #[error(
        "{stage} needs an arena of {needed} elements and has one of {capacity}. Create a larger one, or use `Gpu::run`, which grows it. `reset`, or `rewind` to an earlier mark, makes this one usable again"
    )]
    ArenaFull { stage: Stage, needed: usize, capacity: usize },

    /// Scratch arrays too large for the storage that they take turns in. No item has run.
    #[error(
        "{stage} needs {needed_bytes} bytes of scratch for its largest items and has {bytes}. Ask for that with `scratch_bytes`, or use `Gpu::run`, which grows it"
    )]
    ScratchFull { stage: Stage, needed_bytes: u64, bytes: u64 },

    /// A write to an arena that was dropped, as it lay outside the room that the call allocates from.
    #[error(
        "{stage} wrote to an arena outside what it allocated. To change earlier allocations, bind the arena with `output` in a call of its own"
    )]
    StrayWrite { stage: Stage },

    /// Offsets that decrease, or a row that lies outside the values. If there are several, it is one of them.
    #[error(
        "row {row} ends before it starts, or past the last value{}. Check its offsets",
        stage.map_or_default(|stage| format!(", as {stage} found"))
    )]
    BadRow { stage: Option<Stage>, row: usize },

    /// An index that lies past the end of its vector, or a key past the last row. If there are several, it is one of them.
    #[error("{stage} was given an index past the end, at position {position}")]
    BadIndex { stage: Stage, position: usize },

    /// Something that an operation cannot do.
    #[error("{stage} cannot {what}")]
    Unsupported { stage: Stage, what: &'static str },

    /// More outputs than a 32-bit length can count.
    #[error("{stage} yields 2^32 - 1 values or more, which a u32 cannot count. Split its input")]
    TotalPastU32 { stage: Stage },

    /// Flags or values that are not as many as the items.
    #[error("{stage} was given {items} items and {paired} flags or values. Give it one for each item")]
    LengthsDiffer { stage: Stage, items: usize, paired: usize },

    /// User code that gave two answers for one item.
    #[error(
        "{stage} ran its WGSL twice for an item and got different numbers of outputs, or different sizes. Make the code depend only on `x`, `i`, inputs and uniforms"
    )]
    RunsDisagree { stage: Stage },

    /// A fault of the driver that a kernel noticed.
    #[error("{stage} cannot run on this driver: {fault}")]
    Driver { stage: Stage, fault: &'static str },

    /// A vector that moved to a larger buffer while commands that use the old one were still to run.
    #[error(
        "a vector grew after an operation on it was recorded and before that was submitted. Submit first, or create the vector with enough capacity"
    )]
    Replaced,

    /// A result that was used before the commands that produce it ran.
    #[error(
        "a result was used before it was computed. Submit the encoder that recorded it, or let `Gpu::run` return, first"
    )]
    NotComputed,
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Error {
    pub(crate) fn device(action: &'static str, reason: impl fmt::Display) -> Self {
        Self::Device { action, reason: reason.to_string() }
    }
}

/// Refuses `needed` when it is past `limit`.
pub(crate) fn check_limit(what: &'static str, needed: u64, limit: u64, advice: &'static str) -> Result<()> {
    if needed > limit {
        return Err(Error::PastLimit { what, needed, limit, advice });
    }
    Ok(())
}
