//! Rewrites `name[j]` for the arrays whose place and shape a snippet need not know.

use super::kernel::{Access, Kernel};
use super::rewrite::{Rewriter, Stretch};
use super::snippet::Snippet;
use super::tokens::{Token, group, tokens};
use crate::element::layout::Type;
use crate::error::Result;

/// It takes signed and unsigned indices, and keeps the cast around them from taking a float.
const AFTER_INDEX: &str = ") | 0),";

/// Whether an expression that ends at `offset` of the joined text is the one that [`AFTER_INDEX`] makes.
pub(super) fn ends_index(text: &str, offset: usize) -> bool {
    text.get(..offset + "),".len()).is_some_and(|text| text.ends_with(AFTER_INDEX))
}

/// How an element is reached from its slot.
#[derive(Clone)]
pub(super) enum Reach {
    /// A WGSL reference, with `#0` for the slot.
    Place(String),
    /// A value, with `#0` for the slot.
    ReadOnly(String),
    /// Through `load_SCOPE(slot)` and `store_SCOPE(slot, value)`.
    Calls {
        scope: String,
        ty: &'static Type,
        /// Where other lanes may write other parts of the element: the element at `wr_slot`, to write to if `may_store_SCOPE`.
        stored: Option<String>,
    },
}

#[derive(Clone)]
pub(super) struct Indexable {
    pub name: String,
    pub dimensions: usize,
    /// The function from the indices to the slot.
    pub slot: String,
    pub reach: Reach,
}

/// What follows an element that is assigned to.
struct Assignment<'s, 'a> {
    /// Each `.member` or `[index]` inside the element.
    path: Vec<&'s [Token<'a>]>,
    /// Such as `=`, `<<=` or `++`.
    operator: &'s [Token<'a>],
    value: &'s [Token<'a>],
}

impl<'s, 'a> Assignment<'s, 'a> {
    fn at(mut rest: &'s [Token<'a>]) -> Option<Self> {
        let mut path = Vec::new();
        while let Some(inside) = group(rest, "[").map(<[_]>::len).or((rest.first()?.text == ".").then_some(0)) {
            let step;
            (step, rest) = rest.split_at_checked(inside + 2)?;
            path.push(step);
        }
        // An operator is one token for each of its characters.
        let touching = rest.windows(2).take(2).take_while(|pair| pair[0].end() == pair[1].start).count();
        let len = match rest[..=touching].iter().map(|token| token.text).collect::<Vec<_>>()[..] {
            ["=", "=", ..] => return None,
            ["=", ..] => 1,
            ["+" | "-" | "*" | "/" | "%" | "&" | "|" | "^", "=", ..] | ["+", "+", ..] | ["-", "-", ..] => 2,
            ["<", "<", "="] | [">", ">", "="] => 3,
            _ => return None,
        };
        let (operator, rest) = rest.split_at(len);
        let (mut depth, mut follows_operand) = (0, false);
        let end = rest.iter().position(|token| {
            let lacks_semicolon = depth == 0 && follows_operand && token.is_word();
            (depth, follows_operand) = (depth + token.nesting(), token.is_word() || token.nesting() < 0);
            depth < 0 || token.text == ";" || lacks_semicolon
        });
        Some(Self { path, operator, value: &rest[..end.unwrap_or(rest.len())] })
    }

    fn len(&self) -> usize {
        self.path.iter().map(|step| step.len()).sum::<usize>() + self.operator.len() + self.value.len()
    }
}

/// Whether the user's code does anything with an element of an arena but store to it.
pub(super) fn reads_arenas(kernel: &Kernel) -> bool {
    let is_arena = |word: &str| kernel.named.iter().any(|named| named.access == Access::Arena && named.name == word);
    let is_stored_to = |after_name: &[Token]| {
        let assignment = group(after_name, "[").and_then(|index| Assignment::at(&after_name[index.len() + 2..]));
        assignment.is_some_and(|assignment| assignment.operator.len() == 1)
    };
    let has_read = |snippet: &Snippet| {
        let all = Vec::from_iter(tokens(&snippet.text));
        (0..all.len()).any(|at| is_arena(all[at].text) && !is_stored_to(&all[at + 1..]))
    };
    kernel.has_arenas() && kernel.all_snippets().any(has_read)
}

/// Whether the text ends in an `&` that takes an address.
fn ends_in_address_of(text: &str) -> bool {
    let last_two = || tokens(text).fold(["", ""], |[_, last], token| [last, token.text]);
    text.trim_end().ends_with('&') && matches!(last_two(), ["(" | "," | "=", "&"])
}

impl Rewriter<'_> {
    /// If `rest` starts with an assignment to an element in parentheses, gives its tokens without those two.
    pub(super) fn without_parentheses<'t>(&self, rest: &[Token<'t>]) -> Option<Vec<Token<'t>>> {
        let name = rest.iter().find(|token| token.text != "(")?;
        let inside = self.dialect.arrays.iter().find(|array| array.name == name.text).and_then(|_| group(rest, "("))?;
        let after = &rest[inside.len() + 2..];
        Some([inside, &after[..Assignment::at(after)?.len()]].concat())
    }

    /// Rewrites the element that `rest` starts with, and returns how many tokens that took.
    pub(super) fn element(&mut self, array: usize, rest: &[Token]) -> Result<usize> {
        let Indexable { name, dimensions, slot, reach } = self.dialect.arrays[array].clone();
        if ends_in_address_of(&self.snippet.text[..rest[0].start]) && !matches!(reach, Reach::Place(_)) {
            let remark = "copy the element to a `var`, or for atomics name a vector with `atomic`";
            return Err(self.mistake(rest[0], &format!("the elements of `{name}` have no address"), remark));
        }
        let library = |text: &str| Stretch::Library(text.into());
        // The user's first and last token stay, in comments, so that an error can underline the whole element.
        let mut call = vec![library(&format!("{slot}( /*")), Stretch::User(rest[0].range()), library("*/")];
        let mut taken = 1;
        for _ in 0..dimensions {
            let Some(index) = group(&rest[taken..], "[") else {
                let message =
                    format!("the array `{name}` is used an element at a time, and nothing else can have its name");
                let form = ["[j]", "[row][column]", "[i][row][column]"][dimensions - 1];
                return Err(self.mistake(rest[0], &message, &format!("write `{name}{form}`, or rename this")));
            };
            call.extend([vec![library("u32((")], self.aside(index)?, vec![library(AFTER_INDEX)]].concat());
            taken += index.len() + 2;
        }
        call.extend([library("/*"), Stretch::User(rest[taken - 1].range()), library("*/ )")]);

        if matches!(reach, Reach::Calls { ty, .. } if matches!(ty.components(), Some((_, 1))))
            && let Some(bracket) = rest.get(taken).filter(|token| token.text == "[")
        {
            return Err(self.mistake(*bracket, &format!("`{name}` takes one index fewer"), "this indexes a number"));
        }
        let assignment = Assignment::at(&rest[taken..]);
        match (reach, &assignment) {
            (Reach::Place(element), _) | (Reach::ReadOnly(element), None) => self.fill(&element, &[call]),
            (Reach::ReadOnly(_), Some(_)) => {
                return Err(self.mistake(
                    rest[0],
                    "an input cannot be assigned to",
                    "bind it with `output` to write it",
                ));
            }
            (Reach::Calls { scope, .. }, None) => self.fill(&format!("load_{scope}(#0)"), &[call]),
            (Reach::Calls { scope, ty, stored }, Some(assignment)) => {
                match assignment.path.is_empty() {
                    true => self.assign_whole(&scope, call, assignment)?,
                    false => self.assign_part((&scope, ty, stored), call, assignment)?,
                }
                taken += assignment.len();
            }
        }
        Ok(taken)
    }

    /// One call, so that it can stand in the head of a `for` too.
    fn assign_whole(
        &mut self,
        scope: &str,
        slot: Vec<Stretch>,
        Assignment { operator, value, .. }: &Assignment,
    ) -> Result<()> {
        let (arithmetic, last) = operator.split_at(operator.len() - 1);
        let template = match (arithmetic, last[0].text) {
            ([], _) => format!("store_{scope}(#0, #2)"),
            (_, "=") => format!("store_{scope}(note_slot(#0), load_{scope}(noted_slot) #1 (#2))"),
            _ => format!("store_{scope}(note_slot(#0), load_{scope}(noted_slot) #1 1 #2)"),
        };
        let holes = [slot, self.aside(arithmetic)?, self.aside(value)?];
        self.fill(&template, &holes);
        Ok(())
    }

    /// The assignment goes to a copy of the part, and the element is touched only after it, as the value's own code may have
    /// changed other parts.
    fn assign_part(
        &mut self,
        (scope, ty, stored): (&str, &Type, Option<String>),
        slot: Vec<Stretch>,
        Assignment { path, operator, value }: &Assignment,
    ) -> Result<()> {
        let member = (path[0][0].text == "." && ty.components().is_some()).then_some(path[0][1]);
        if let Some(swizzle) = member.filter(|member| member.text.len() > 1) {
            return Err(self.mistake(swizzle, "a swizzle cannot be assigned to", "assign one component at a time"));
        } else if operator[0].start < self.head_end {
            let message = "the head of a `for` can assign to a whole element of this array, but not to a part";
            return Err(self.mistake(operator[0], message, "move this into the body, or before the loop"));
        }
        self.fill("{ let wr_slot = #0;", &[slot]);
        let mut part = Vec::new();
        for (number, step) in path.iter().enumerate() {
            match group(step, "[") {
                Some(index) => {
                    self.wrap(format!("let wr_index_{number} ="), index, ";")?;
                    part.push(Stretch::Library(format!("[wr_index_{number}]")));
                }
                None => part.extend(self.aside(step)?),
            }
        }
        // A buffer holds a `vec3` as an array, which has no members.
        let component = ["xyz", "rgb"].iter().find_map(|names| names.find(member?.text));
        let stored_part = match component.filter(|_| matches!(ty.components(), Some((_, 3)))) {
            Some(index) => vec![Stretch::Library(format!("[{index}]"))],
            None => part.clone(),
        };
        let old = if operator.len() == 1 { format!("{ty:#}()") } else { format!("load_{scope}(wr_slot)") };
        let store = match stored {
            Some(stored) => format!("if may_store_{scope}(wr_slot) {{ {stored} #3 = wr_new; }}"),
            None => {
                format!("var wr_whole = load_{scope}(wr_slot); wr_whole #0 = wr_new; store_{scope}(wr_slot, wr_whole);")
            }
        };
        let holes = [part, self.aside(operator)?, self.aside(value)?, stored_part];
        self.fill(&format!("var wr_new = {old} #0; wr_new #1 #2; {store} }}"), &holes);
        Ok(())
    }
}
