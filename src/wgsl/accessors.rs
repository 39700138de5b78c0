//! Buffer declarations and the functions that read and write them.
//!
//! They hide three things: a `vec3` is stored without WGSL's padding, as Rust has it, runs of four
//! scalars move as one `vec4`, and a binding need not start at the vector's first element.

use super::source::PREFIX;
use crate::element::layout::Type;

/// A storage buffer of elements.
pub(super) struct Buffer<'a> {
    /// The variable's name.
    pub name: &'a str,
    pub ty: &'static Type,
    /// Whether it is declared as `vec4`s.
    pub packed: bool,
    /// What to add to an index. It is a multiple of four if the buffer is packed.
    pub shift: Option<String>,
}

pub(super) fn shifted(index: &str, shift: &Option<String>) -> String {
    shift.as_ref().map_or(index.into(), |shift| format!("({index} + {shift})"))
}

impl Buffer<'_> {
    fn unpadded_vec3(&self) -> Option<String> {
        self.ty.components().filter(|(_, count)| *count == 3).map(|(scalar, _)| format!("array<{}, 3>", scalar.name()))
    }

    pub fn array_type(&self) -> String {
        match self.unpadded_vec3() {
            Some(stored) => format!("array<{stored}>"),
            None if self.packed => format!("array<vec4<{}>>", self.ty),
            None => format!("array<{:#}>", self.ty),
        }
    }

    /// The `vec4` of a packed buffer that holds `run`.
    fn four(&self) -> String {
        match self.shift {
            Some(_) => format!("{}[{} / 4u]", self.name, shifted("run * 4u", &self.shift)),
            None => format!("{}[run]", self.name),
        }
    }

    fn read(&self, index: &str) -> String {
        let index = shifted(index, &self.shift);
        let element = format!("{}[{index}]", self.name);
        match self.unpadded_vec3() {
            Some(_) => format!("{}({element}[0], {element}[1], {element}[2])", self.ty),
            None if self.packed => format!("{}[{index} / 4u][{index} % 4u]", self.name),
            None => element,
        }
    }

    fn write(&self, index: &str, value: &str) -> String {
        let (name, index) = (self.name, shifted(index, &self.shift));
        match self.unpadded_vec3() {
            Some(stored) => format!("{name}[{index}] = {stored}({value}[0], {value}[1], {value}[2]);"),
            None if self.packed => format!("{name}[({index}) / 4u][({index}) % 4u] = {value};"),
            None => format!("{name}[{index}] = {value};"),
        }
    }

    pub fn source_readers(&self, grain: u32) -> String {
        let whole_run = format!("let four = {}; return array(four.x, four.y, four.z, four.w);", self.four());
        source_readers(grain, &self.read("index"), self.packed.then_some(whole_run))
    }

    /// Declares `write_NAME`, and `write_NAME_run`, which stops at `end`. With `keeps_to_rows`, both leave what is in no row.
    /// With `keeps_to_window`, the first drops what belongs to another dispatch.
    pub fn writers(&self, grain: u32, keeps_to_rows: bool, keeps_to_window: bool) -> String {
        let Self { name, ty, .. } = self;
        let in_rows =
            |k: u32| if keeps_to_rows { format!("&& !is_outside(run * GRAIN + {k}u)") } else { String::new() };
        let one = |k| format!("if run * GRAIN + {k}u < end {{ write_{name}(run * GRAIN + {k}u, values[{k}]); }} ");
        let singly: String = (0..grain).map(one).collect();
        let run = match self.packed {
            true => format!(
                "if run < end / 4u {} {} {{ {} = vec4(values[0], values[1], values[2], values[3]); }} else {{ {singly}}}",
                in_rows(0),
                in_rows(3),
                self.four()
            ),
            false => singly,
        };
        let mut write = self.write("index", "value");
        if keeps_to_rows {
            write = format!("if !is_outside(index) {{ {write} }}");
        }
        if keeps_to_window {
            write = format!("if index >= params.output_window.x && index < params.output_window.y {{ {write} }}");
        }
        format!(
            "fn write_{name}(index: u32, value: {ty:#}) {{ {write} }}
fn write_{name}_run(run: u32, values: array<{ty:#}, GRAIN>, end: u32) {{ {run} }}"
        )
    }

    /// Declares `read_named_NUMBER`, and `write_named_NUMBER` if the buffer is writable.
    pub fn bare_accessors(&self, number: usize, writable: bool) -> String {
        let (ty, read, write) = (self.ty, self.read("wr_index"), self.write("wr_index", "wr_value"));
        let writer =
            writable.then(|| format!("fn write_named_{number}(wr_index: u32, wr_value: {ty:#}) {{ {write} }}"));
        format!("fn read_named_{number}(wr_index: u32) -> {ty:#} {{ return {read}; }}\n{}", writer.unwrap_or_default())
    }

    /// Declares the user's `NAME_at`, and `NAME_set` if the buffer is writable. Both stay within `NAME_len()`.
    pub fn guarded_accessors(&self, writable: bool) -> String {
        let Self { name, ty, .. } = self;
        // The parameters must not hide a vector that the user calls `index` or `value`.
        let (index, value) = (format!("{PREFIX}index"), format!("{PREFIX}value"));
        let (inside, read, write) = (format!("{index} < {name}_len()"), self.read(&index), self.write(&index, &value));
        let mut text =
            format!("fn {name}_at({index}: u32) -> {ty:#} {{ if {inside} {{ return {read}; }} return {ty:#}(); }}\n");
        if writable {
            text += &format!("fn {name}_set({index}: u32, {value}: {ty:#}) {{ if {inside} {{ {write} }} }}");
        }
        text
    }
}

/// Declares `read_source` from the expression for the element at `index`, and `read_source_run`.
pub(super) fn source_readers(grain: u32, element: &str, whole_run: Option<String>) -> String {
    let run = whole_run.unwrap_or_else(|| {
        let elements: Vec<_> = (0..grain).map(|k| format!("read_source(run * GRAIN + {k}u)")).collect();
        format!("return array({});", elements.join(", "))
    });
    format!(
        "fn read_source(index: u32) -> Source {{ return {element}; }}
fn read_source_run(run: u32) -> array<Source, GRAIN> {{ {run} }}"
    )
}
