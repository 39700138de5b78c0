//! For items that lie in rows: `row` and `rank` in their snippets, and operators that start anew with each row.

use super::compose::Composer;
use super::kernel::{Kernel, Origin, Segments, shader_file};
use super::snippet::Snippet;
use super::tokens::tokens;
use super::value::Value;
use crate::element::Element;
use crate::error::Result;

/// The last parameter of a snippet that is about one item.
const INDEX: &str = "$i: u32";

impl Segments {
    /// Whether the snippet needs its item's row. `i` does, where it has to be traced back to a range.
    fn is_needed_by(&self, snippet: &Snippet) -> bool {
        tokens(&snippet.text)
            .any(|token| matches!(token.text, "row" | "rank") || (token.text == "i" && self.from_ranges))
    }
}

impl Kernel {
    /// Whether the code so far, or `next`, has to find its items' rows.
    pub fn locates(&self, next: Option<&Snippet>) -> bool {
        let maps = self.maps.iter().map(|(snippet, _)| snippet);
        let sizes = self.scratch.iter().flat_map(|array| array.sizes.iter().flatten());
        let asks = |segments: &Segments| maps.chain(sizes).chain(next).any(|snippet| segments.is_needed_by(snippet));
        self.origin == Origin::Ranges || self.segments.as_ref().is_some_and(asks)
    }

    /// The type that lanes exchange.
    pub(super) fn scanned(&self) -> Value {
        match self.row_operator() {
            [] => self.acc.into(),
            _ => Value::structure(
                "Segment".into(),
                vec![("value".into(), self.acc.into()), ("starts".into(), u32::TYPE.into())],
            ),
        }
    }

    /// Its bytes in an array.
    pub fn scanned_bytes(&self) -> usize {
        let alignment = self.acc.alignment().max(4);
        if self.row_operator().is_empty() {
            self.acc.stride()
        } else {
            (self.acc.bytes() + 4).next_multiple_of(alignment)
        }
    }
}

impl Composer<'_> {
    pub(super) fn add_segments(&mut self) -> Result<()> {
        let kernel = self.kernel;
        if kernel.segments.is_some() {
            self.add_parts(&[shader_file!("in_rows/offsets.wgsl")], None)?;
        }
        if let operator @ [_, ..] = kernel.row_operator() {
            let aliases = [("Acc", kernel.acc), ("Value", kernel.acc), ("Item", kernel.item())];
            let scope = self.source.begin_scope(aliases.map(|(name, ty)| (name, format!("{ty:#}"))).into());
            self.add_parts(operator, None)?;
            self.source.end_scope(scope, "value");
            self.add_parts(&[shader_file!("monoids/segmented.wgsl")], None)?;
        }
        Ok(())
    }

    /// Adds a function of the user's. One about an item in a row is called through another, which finds that row.
    pub(super) fn add_function(&mut self, signature: &str, body: &Snippet) -> Result<()> {
        let parts = signature.split_once("($x: ").filter(|(name, _)| *name != "fn height_of");
        let (Some(segments), Some((name, rest))) = (&self.kernel.segments, parts) else {
            return self.source.function(signature, body);
        };
        let name = name.trim_start_matches("fn ");
        let parameters = rest.replace(INDEX, &format!("{INDEX}, $row: u32, $rank: u32"));
        self.source.function(&format!("fn {name}_in_row($x: {parameters}"), body)?;

        let result = rest.split_once("-> ").map(|(_, ty)| ty);
        let skip = match segments.visits_outside {
            true => {
                format!("if is_outside(index) {{ return {}; }}", result.map_or(String::new(), |ty| format!("{ty}()")))
            }
            false => String::new(),
        };
        let (locate, place) = match (segments.is_needed_by(body), segments.from_ranges) {
            (false, _) => ("", "index, 0u, 0u"),
            (true, false) => ("locate(index);", "index, located_row, index - located_start"),
            (true, true) => ("let own = index_among_values(index);", "own, located_row, index - located_start"),
        };
        let (head, gives) = (rest.replace("$i:", "index:"), if result.is_some() { "return" } else { "" });
        self.source
            .library(format!("fn {name}(item: {head} {{ {skip} {locate} {gives} {name}_in_row(item, {place}); }}"));
        Ok(())
    }
}
