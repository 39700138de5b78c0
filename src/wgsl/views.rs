//! The files behind a kernel's arenas, ragged vectors and scratch arrays. Each stands in a scope of its own.

use super::accessors::shifted;
use super::compose::{Composer, Target};
use super::indexing::{Indexable, Reach, reads_arenas};
use super::interface::{shape_member, variable};
use super::kernel::{Access, Kernel, Named, Part, Scratch, shader_file};
use super::value::Value;
use super::variant::{Binding, Sight};
use crate::element::Element;
use crate::error::{Error, Result};
use crate::plan::Step;

const HEIGHT: &str = "fn height_of($x: u32, $i: u32) -> u32";
const SIZES: [&str; 2] = ["fn scratch_height($x: Item, $i: u32) -> u32", "fn scratch_width($x: Item, $i: u32) -> u32"];

pub(super) fn indexables(kernel: &Kernel, sight: &Sight) -> impl Iterator<Item = Indexable> {
    let named = kernel.named.iter().enumerate().filter_map(|(number, named)| {
        let (name, slot) = (named.name.to_string(), format!("slot_of_named{number}"));
        let shift = sight.shift(Binding::Named(number));
        let dimensions = match named.rows {
            Some(_) => 2 + usize::from(named.height.is_some()),
            None if named.access == Access::Arena => 1,
            None => {
                let reach = Reach::Place(format!("{}[#0]", variable(named)));
                return (named.access.is_visible() && shift.is_some()).then_some(Indexable {
                    name,
                    dimensions: 1,
                    slot,
                    reach,
                });
            }
        };
        let stored = Some(format!("{}[{}]", variable(named), shifted("wr_slot", &shift)));
        let reach = match named.access.writes() {
            true => Reach::Calls { scope: format!("named{number}"), ty: named.ty, stored },
            false => Reach::ReadOnly(format!("load_named{number}(#0)")),
        };
        Some(Indexable { name, dimensions, slot, reach })
    });
    named.chain(kernel.scratch.iter().enumerate().map(|(number, array)| Indexable {
        name: array.name.to_string(),
        dimensions: array.dimensions,
        slot: format!("slot_of_scratch{number}"),
        reach: Reach::Calls { scope: format!("scratch{number}"), ty: array.ty, stored: None },
    }))
}

fn named_files(named: &Named, target: Target, is_in_step: bool) -> Vec<Part> {
    const COUNTER: Part = shader_file!("arena/counter.wgsl");
    const ALONE: Part = shader_file!("arena/alone.wgsl");
    const CHECKED: Part = shader_file!("rows/checked.wgsl");
    match named.access {
        Access::Append => vec![COUNTER, ALONE],
        Access::Arena => {
            let requests = if target.trusts_subgroups { shader_file!("arena/by_subgroup.wgsl") } else { ALONE };
            let mut files = vec![COUNTER, requests, shader_file!("arena/access.wgsl")];
            let joined = [
                Part::ForStep(Step::Subgroups, shader_file!("arena/by_shared_counter.wgsl").into()),
                Part::ForStep(Step::Blelloch, shader_file!("arena/by_workgroup.wgsl").into()),
            ];
            files.extend(joined.into_iter().filter(|_| is_in_step));
            files
        }
        Access::Rows if named.ty == u32::TYPE => vec![shader_file!("rows/offsets.wgsl"), CHECKED],
        Access::Rows => vec![shader_file!("rows/ranges.wgsl"), CHECKED],
        _ if named.rows.is_none() => Vec::new(),
        access => {
            let mut files = vec![shader_file!("rows/values.wgsl")];
            files.extend(access.writes().then_some(shader_file!("rows/writable.wgsl")));
            match named.height.clone() {
                Some(body) => {
                    files.extend([shader_file!("rows/as_matrices.wgsl"), Part::Function { signature: HEIGHT, body }])
                }
                None => files.push(shader_file!("rows/as_lists.wgsl")),
            }
            files
        }
    }
}

impl Composer<'_> {
    pub(super) fn add_views(&mut self) -> Result<()> {
        let (kernel, mut notes) = (self.kernel, Vec::new());
        for (number, named) in kernel.named.iter().enumerate() {
            let rows = named.rows.unwrap_or(number);
            let scope = self.source.begin_scope(vec![
                ("NAME", format!("${}", named.name)),
                ("Acc", format!("{:#}", named.ty)),
                ("HEADER", format!("header_{number}")),
                ("READ", format!("read_named_{number}")),
                ("WRITE", format!("write_named_{number}")),
                ("ORDINAL", format!("{}u", notes.len())),
                ("ROW_COUNT", format!("row_count_named{rows}")),
                ("CHECKED_RANGE", format!("checked_range_named{rows}")),
            ]);
            self.add_parts(&named_files(named, self.target, self.in_step.is_some()), None)?;
            self.source.end_scope(scope, &format!("named{number}"));
            notes.extend(named.access.allocates().then(|| format!("note_arena_named{number}();")));
            if named.access == Access::Append {
                self.source.library(format!(
                    "fn take_for_tile(count: u32) -> u32 {{ return allocate_named{number}(count); }}
fn write_output(index: u32, value: Output) {{ write_named_{number}(index, value); }}"
                ));
            }
        }
        self.source.library(format!("fn note_arenas() {{ {} }}", notes.concat()));
        if kernel.has_arenas() {
            let arenas = kernel.named.iter().zip(0..).filter(|(named, _)| named.access == Access::Arena);
            let any = Vec::from_iter(arenas.map(|(_, number)| format!("is_full_named{number}()"))).join(" | ");
            self.source.library(format!("fn an_arena_is_full() -> bool {{ return {any}; }}"));
            self.add_parts(&[shader_file!("arena/give_up.wgsl")], None)?;
            self.add_parts(kernel.team.as_ref().map(|_| shader_file!("team/give_up.wgsl")).as_slice(), None)?;
        }
        if kernel.team.is_some() {
            let is_full = if reads_arenas(kernel) { "an_arena_is_full()" } else { "false" };
            self.source.library(format!("fn may_have_read_zeros() -> bool {{ return {is_full}; }}"));
        }
        if !kernel.scratch.is_empty() {
            let steps: Result<String> =
                kernel.scratch.iter().enumerate().map(|(number, array)| self.add_scratch(number, array)).collect();
            self.source.library(format!(
                "fn measure(item: Item, index: u32) -> u32 {{ var words = 0u;\n{}return words; }}",
                steps?
            ));
        }
        Ok(())
    }

    /// Returns the statement that lays the array out.
    fn add_scratch(&mut self, number: usize, array: &Scratch) -> Result<String> {
        let value = Value::from(array.ty);
        let words = value.words(self.target.features);
        let words = words.ok_or(Error::MissingFeature { scalar: "scratch of f64", feature: "SHADER_INT64" })?;
        let indices =
            if array.dimensions == 1 { shader_file!("scratch/line.wgsl") } else { shader_file!("scratch/matrix.wgsl") };
        let sizes = SIZES
            .into_iter()
            .zip(array.sizes.clone())
            .filter_map(|(signature, body)| Some(Part::Function { signature, body: body? }));
        let parts: Vec<_> = [shader_file!("scratch/array.wgsl"), indices].into_iter().chain(sizes).collect();
        let aliases = vec![
            ("NAME", format!("${}", array.name)),
            ("Acc", value.name.clone()),
            ("Item", format!("{:#}", self.kernel.item())),
        ];
        let scope = self.source.begin_scope(aliases);
        self.add_parts(&parts, Some((value, words)))?;
        self.source.end_scope(scope, &format!("scratch{number}"));

        let [rows, columns] =
            [(0, "scratch_height"), (1, "scratch_width")].map(|(axis, function)| match array.sizes[axis] {
                Some(_) => format!("{function}_scratch{number}(item, index)"),
                None if axis == 0 && array.dimensions == 1 => "1u".into(),
                None => format!("params.uniforms.{}[{axis}]", shape_member(number)),
            });
        Ok(format!("words = lay_out_scratch{number}(vec2({rows}, {columns}), words);\n"))
    }
}
