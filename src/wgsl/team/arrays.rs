//! The declarations and accessors of a team's shared arrays, in workgroup memory or in storage.

use crate::plan::{Memory, SharedArray};
use crate::wgsl::indexing::{Indexable, Reach};
use crate::wgsl::interface::shape_member;
use crate::wgsl::kernel::{Shared, Team};

/// The element at `position`. `name` is the array's.
fn element(number: usize, planned: &SharedArray, name: &str, position: &str) -> String {
    match planned.memory {
        Memory::Workgroup | Memory::Private => format!("{name}[{position}]"),
        Memory::Storage => {
            format!(
                "scratch.chunks[chunk_of({position}, len_of_shared{number}(), PART_LEN_{number})].{name}[place_in_chunk]"
            )
        }
    }
}

pub(in crate::wgsl) fn indexables(team: &Team, planned: &[SharedArray]) -> Vec<Indexable> {
    let indexable = |(number, (array, planned)): (usize, (&Shared, _))| Indexable {
        name: array.name.to_string(),
        dimensions: array.dimensions,
        slot: format!("slot_{number}"),
        reach: Reach::Place(element(number, planned, &format!("${}", array.name), "#0")),
    };
    team.arrays.iter().zip(planned).enumerate().map(indexable).collect()
}

/// The array's shape, its `slot` function, and the guarded `NAME_at` and `NAME_set`.
fn accessors(number: usize, array: &Shared, planned: &SharedArray) -> String {
    let Shared { name, ty, .. } = array;
    let [rows, columns] = [0, 1].map(|axis| match array.per_lane[axis] {
        true => "LANES".into(),
        false => format!("params.uniforms.{}[{axis}]", shape_member(number)),
    });
    // A variable of the user's may hide `NAME_len`.
    let mut text = format!(
        "fn len_of_shared{number}() -> u32 {{ return {rows} * {columns}; }}
fn ${name}_len() -> u32 {{ return len_of_shared{number}(); }}\n"
    );
    let (parameters, indices, position, inside) = if array.dimensions == 1 {
        ("wr_column: u32", "wr_column", "wr_column".into(), format!("wr_column < {columns}"))
    } else {
        text += &format!("fn ${name}_rows() -> u32 {{ return {rows}; }}\n");
        text += &format!("fn ${name}_columns() -> u32 {{ return {columns}; }}\n");
        let inside = format!("(wr_row < {rows}) & (wr_column < {columns})");
        ("wr_row: u32, wr_column: u32", "wr_row, wr_column", format!("wr_row * {columns} + wr_column"), inside)
    };
    text += &format!("fn slot_{number}({parameters}) -> u32 {{ return {position}; }}\n");
    if !array.is_atomic {
        let element = element(number, planned, &format!("${name}"), &format!("slot_{number}({indices})"));
        text += &format!(
            "fn ${name}_at({parameters}) -> {ty:#} {{ if {inside} {{ return {element}; }} return {ty:#}(); }}
fn ${name}_set({parameters}, wr_value: {ty:#}) {{ if {inside} {{ {element} = wr_value; }} }}\n"
        );
    }
    text
}

/// Declares the arrays, `Scratch`, which holds those that are in storage, and `clear_shared`.
pub(in crate::wgsl) fn declare_arrays(team: &Team, planned: &[SharedArray]) -> String {
    let (mut text, mut moved, mut clears) = (String::new(), String::new(), String::new());
    for (number, (array, planned)) in team.arrays.iter().zip(planned).enumerate() {
        let Shared { name, ty, .. } = array;
        let element = element(number, planned, &format!("${name}"), "wr_index");
        let (stored, clear) = match array.is_atomic {
            true => (format!("atomic<{ty}>"), format!("atomicStore(&{element}, 0)")),
            false => (format!("{ty:#}"), format!("{element} = {ty:#}()")),
        };
        match planned.memory {
            Memory::Workgroup | Memory::Private => {
                text += &format!("var<workgroup> ${name}: array<{stored}, SHARED_LEN_{number}>;\n")
            }
            Memory::Storage => {
                text += &format!("const PART_LEN_{number} = {}u / CHUNKS;\n", planned.reserved);
                moved += &format!("${name}: array<{stored}, PART_LEN_{number}>, ");
            }
        }
        text += &accessors(number, array, planned);
        // All that a stray index can reach.
        let len = if planned.memory == Memory::Storage {
            format!("max(${name}_len(), 1u)")
        } else {
            format!("SHARED_LEN_{number}")
        };
        clears += &format!("for (var wr_index = lane(); wr_index < {len}; wr_index += LANES) {{ {clear}; }}\n");
    }
    let chunks = if moved.is_empty() { "" } else { "chunks: array<Chunk>" };
    if !moved.is_empty() {
        text += &format!("struct Chunk {{ {moved}}}\n");
    }
    text + &format!(
        "struct Scratch {{ head: array<atomic<u32>, HEAD_WORDS>, {chunks} }}\nfn clear_shared() {{\n{clears}}}"
    )
}
