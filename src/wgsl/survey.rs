//! What the planner must know of a kernel's code. It takes a while to find, so it is kept.

use wgpu::Features;

use super::compose::{Composer, Target, compose};
use super::in_step::InStep;
use super::indexing::reads_arenas;
use super::kernel::{Kernel, Team};
use super::loops::open_ended;
use super::names::is_taken;
use super::shader::Shader;
use super::team::{Usage, Word, declare_stand_ins};
use super::tokens::tokens;
use super::uniformity::{check_barriers, ways_to_give_up};
use super::validate::{capabilities, check_items_are_pure, validate};
use super::value::Value;
use super::variant::Variant;
use crate::error::Result;
use crate::plan::{Exchange, Plan};

pub(crate) struct Survey {
    /// The size of the user's code, in tokens. A loop counts as a hundred, because drivers unroll it.
    pub code_size: usize,
    /// The scanned type's size in words, if the device can split it into words.
    pub acc_words: Option<u32>,
    /// One for each operator and type in a team's calls.
    pub exchanges: Vec<Exchange>,
    /// The words in an element of each scratch array.
    pub scratch_words: Vec<u32>,
    /// Whether a workgroup of independent items joins its requests to an arena.
    pub joins_requests: bool,
    /// Whether the code reads what it allocates, so that after a request has failed the later ones may be for any size.
    pub reads_arenas: bool,
    /// Whether the uniforms are of types that immediates can have, and no name of the user's hides their address space.
    pub suits_immediates: bool,
    usage: Usage,
}

fn probe(kernel: &Kernel, team: &Team, target: Target) -> Result<Usage> {
    let variant = Variant {
        plan: Plan::probe(team.arrays.len()),
        padded: false,
        binds_headers: false,
        watched: false,
        sight: Default::default(),
        immediate_bytes: 0,
    };
    let mut source = Composer::new(kernel, &variant, None, target)?.source;
    source.library(declare_stand_ins(team));
    let syntax = source.dialect.team.take().expect("a team's dialect has its syntax");
    let joined = source.join()?;
    let (module, info) = validate(&joined, capabilities(target.features))?;
    check_items_are_pure(&joined, &module, &info)?;
    let verdicts = |name: &str| syntax.word(name).and_then(Word::varies);
    let entry = &module.entry_points[0].function;
    check_barriers(&joined, &module, entry, &verdicts)?;
    let loops = if kernel.has_arenas() { open_ended(&joined, &module, reads_arenas(kernel)) } else { Vec::new() };
    let ways_to_give_up = ways_to_give_up(&module, entry, &verdicts, &loops);
    Ok(Usage { ways_to_give_up, ..Usage::of(&module, &syntax, target.features)? })
}

impl Survey {
    pub fn of(kernel: &Kernel, target: Target) -> Result<Self> {
        let usage = kernel.team.as_ref().map(|team| probe(kernel, team, target)).transpose()?.unwrap_or_default();
        let exchange = |collective: &super::team::Collective| Exchange {
            scanned_bytes: collective.scanned_bytes(),
            words: collective.acc.words(target.features),
        };
        Ok(Self {
            code_size: (kernel.snippets().flat_map(|snippet| tokens(&snippet.text)))
                .map(|token| if matches!(token.text, "for" | "while" | "loop") { 100 } else { 1 })
                .sum(),
            acc_words: kernel.scanned().words(target.features),
            exchanges: usage.collectives.iter().map(exchange).collect(),
            scratch_words: kernel
                .scratch
                .iter()
                .map(|array| Value::from(array.ty).words(Features::all()).unwrap_or(0))
                .collect(),
            joins_requests: InStep::of(kernel, target).is_some(),
            reads_arenas: reads_arenas(kernel),
            suits_immediates: kernel.uniforms.iter().all(|(_, ty)| ty.fits_immediate())
                && !is_taken(kernel, "immediate"),
            usage,
        })
    }

    /// The shader for one variant of the kernel that was surveyed.
    pub fn compose(&self, kernel: &Kernel, variant: &Variant, target: Target) -> Result<Shader> {
        compose(kernel, variant, &self.usage, target)
    }
}
