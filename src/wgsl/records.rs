//! The records that the host and the kernels share. Their WGSL is written from these definitions.

use bytemuck::{Pod, Zeroable};

use crate::element;
use crate::element::Element;
use crate::element::layout::{Field, Type};
use crate::plan;

macro_rules! records {
    ($($(#[$doc:meta])* $name:ident { $($(#[$field_doc:meta])* $field:ident: $ty:ty,)+ })*) => {
        $(
            $(#[$doc])*
            #[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
            #[repr(C)]
            pub(crate) struct $name { $($(#[$field_doc])* pub $field: $ty,)+ }
            element!($name { $($field),+ });
        )*
        const RECORDS: &[&Type] = &[$($name::TYPE),*];
    };
}

pub(crate) type PerArena = [u32; MAX_ARENAS as usize];

records! {
    /// A vector's length, or why it has none.
    Header {
        len: u32,
        status: u32,
        needed: u32,
        /// The capacity of the buffer that `len` is about, or of the output that was too small.
        available: u32,
        /// The call site of the operation that failed.
        stage: u32,
        /// The call that wrote the header, or zero if none has.
        serial: u32,
        fault: u32,
        fault_serial: u32,
        /// The row or the index that is bad.
        culprit: u32,
        /// For an arena, the most that it has held or has lacked room for.
        high_water: u32,
        /// Which of the call's outputs or arenas lacked room.
        full: u32,
        /// The largest capacity that the vector is known to have had. A length that is about less is of no use.
        capacity: u32,
    }

    /// Under `Gpu::run`, the first call that fails closes the gate, and all later ones do nothing.
    Gate {
        failure: Header,
        unused: [u32; 3],
        /// The serial of the call that failed, or zero while the gate is open.
        closed_by: u32,
    }

    /// What differs between two calls of one kernel. The user's uniforms follow it, at a multiple of any alignment.
    ///
    /// They go with it because lavapipe crashes on a uniform buffer that a kernel first reads inside a loop.
    Params {
        /// How much of each output the call can write, and how much there is.
        capacities: [u32; 2],
        whole_capacities: [u32; 2],
        /// For a call in windows: the tiles of this dispatch, and the part of the output that it sees.
        tile_window: [u32; 2],
        output_window: [u32; 2],
        range_len: u32,
        stage: u32,
        serial: u32,
        epoch: u32,
        max_chunks: u32,
        polls: u32,
        stall_every: u32,
        /// A loop bound that no compiler can know.
        two: u32,
        /// From the plan for threads with scratch.
        most_in_pool: u32,
        arena_words: u32,
        stretches_in_group: u32,
        stretch_words: u32,
        /// The capacities of the source and of each named vector, as bound.
        input_capacities: [[u32; 4]; 4],
        /// For those, and then for the outputs: what to add to an index to find the element in its binding.
        shifts: [[u32; 4]; 5],
    }

    /// The parameters of `settle.wgsl`.
    Settlement {
        /// For each of the call's arenas, the most that it is believed to need.
        most_needed: PerArena,
        unused: [u32; 3],
        slot: u32,
        serial: u32,
        /// What the outcome does to the vector's length.
        effect: u32,
        watched: u32,
        /// Which of the call's arenas the vector is, if it is one, and how many there are.
        arena: u32,
        arenas: u32,
        is_last: u32,
        /// For a vector that has grown with its elements.
        old_capacity: u32,
        new_capacity: u32,
    }
}

macro_rules! constants {
    ($($(#[$doc:meta])* $name:ident = $value:expr;)*) => {
        $($(#[$doc])* pub(crate) const $name: u32 = $value;)*
        const CONSTANTS: &[(&str, u32)] = &[$((stringify!($name), $name)),*];
    };
}

constants! {
    OK = 0;
    OUTPUT_FULL = 1;
    TOTAL_PAST_U32 = 2;
    LENGTHS_DIFFER = 3;
    RUNS_DISAGREE = 4;
    SUBGROUPS_NOT_FULL = 5;
    ENTRIES_LOST = 6;
    LOOPS_CUT_SHORT = 7;
    REPLACED = 8;
    NOT_COMPUTED = 9;
    ARENA_FULL = 10;
    SCRATCH_FULL = 11;
    STRAY_WRITE = 12;
    BAD_ROW = 13;
    SUBGROUPS_PARTED = 14;
    RANGE_TOO_LONG = 15;
    BAD_INDEX = 16;
    PAST_BINDING = 17;
    TOO_MANY_TURNS = 18;
    /// For `settle.wgsl` alone: the call's loop has stopped.
    SKIPPED = 19;
    KEEPS_LEN = 0;
    SETS_LEN = 1;
    SHORTENS = 2;
    EXTENDS = 3;
    HAS_GROWN = 4;
    FORGETS_OVERFLOW = 5;
    /// For a length that the call reads too, and so must find again when it is retried.
    SETS_LEN_IF_DONE = 6;
    /// The memories for a thread's scratch.
    IN_PRIVATE = 0;
    IN_POOL = 1;
    IN_ARENA = 2;
    /// More scratch than any binding holds.
    TOO_MANY_WORDS = 1 << 30;
    /// What a request gets from a full arena. No index that is counted on from it lies in one.
    NO_ROOM = 1 << 31;
    MAX_ARENAS = 4;
    /// Where counts stop.
    SATURATED = u32::MAX;
    /// Scratch starts with a head: two headers, and then on cache lines of their own the look-back's ticket,
    /// each arena's counter, and two words for each size class.
    HEAD_WORDS = CLASS_CURSORS + CLASSES;
    HEADER_WORDS = size_of::<Header>() as u32 / 4;
    TICKET_WORD = 32;
    ARENA_COUNTERS = 64;
    COUNTER_WORDS = 32;
    CLASS_COUNTS = ARENA_COUNTERS + MAX_ARENAS * COUNTER_WORDS;
    CLASS_CURSORS = CLASS_COUNTS + CLASSES;
    MAX_LEN = plan::MAX_LEN;
    CLASSES = plan::CLASSES;
    GROUPS = plan::GROUPS;
    HINT_SPACING = plan::HINT_SPACING;
    UNSORTED_CLASSES = plan::UNSORTED_CLASSES;
    ARENA_THREADS = plan::ARENA_THREADS;
    THIN_GROUPS = plan::THIN_GROUPS;
}

/// Immediates cannot hold arrays, so each row of a table is a member.
fn declare_member(Field { name, ty, .. }: &Field) -> String {
    match ty {
        Type::Array(row @ Type::Array(..), rows) => (0..*rows).map(|at| format!("    {name}_{at}: {row},\n")).collect(),
        _ => format!("    {name}: {ty},\n"),
    }
}

/// A vector's entry in one of the tables of [`Params`].
pub(super) fn table_entry(table: &str, slot: usize) -> String {
    format!("params.{table}_{}[{}]", slot / 4, slot % 4)
}

/// The WGSL for the records and constants, with `WORD_LEN` and so on for the header's fields.
/// With `has_uniforms`, `Params` ends in the member `uniforms`.
pub(super) fn declarations(has_uniforms: bool) -> String {
    let mut text = String::new();
    for record in RECORDS {
        let Type::Struct(layout) = record else { continue };
        let members: String = layout.members().into_iter().map(declare_member).collect();
        let uniforms = if has_uniforms && *record == Params::TYPE { "uniforms: Uniforms" } else { "" };
        text += &format!("struct {} {{\n{members}{uniforms}}}\n", layout.name);
        for field in layout.fields.iter().filter(|_| *record == Header::TYPE) {
            text += &format!("const WORD_{} = {}u;\n", field.name.to_uppercase(), field.offset / 4);
        }
    }
    text.extend(CONSTANTS.iter().map(|(name, value)| format!("const {name} = {value}u;\n")));
    text
}
