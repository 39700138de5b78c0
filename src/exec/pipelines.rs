//! Keeps the most recently used pipelines, and what was found out on the way to them.

use std::borrow::Cow;
use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use parking_lot::Mutex;
use wgpu::BufferBindingType::{Storage, Uniform};

use super::cache::Cache;
use super::compile::{Author, Program, compile};
use super::context::Context;
use crate::error::Result;
use crate::plan::Plan;
use crate::wgsl::records::Settlement;
use crate::wgsl::{self, Kernel, Setting, Shader, Snippet, Survey, Variant};

const CACHED_KERNELS: NonZeroUsize = NonZeroUsize::new(256).unwrap();

#[derive(Clone, PartialEq, Eq, Hash)]
enum Key {
    Kernel(Arc<Kernel>, Variant),
    Own(Arc<Shader>, Option<wgpu::PipelineLayout>),
}

/// What decides the plan for a shader of the user's own.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct OwnRequest {
    pub source: Snippet,
    pub entry_point: Option<Cow<'static, str>>,
    pub settings: Vec<Setting>,
    pub workgroups: u32,
}

pub(crate) struct Pipelines {
    programs: Cache<Key, Arc<Program>>,
    surveys: Cache<Arc<Kernel>, Arc<Survey>>,
    sizings: Cache<OwnRequest, (Plan, Arc<Shader>)>,
    settle: Mutex<Option<Arc<Program>>>,
    compiled: AtomicU64,
    /// Text to replace in every shader, which stands for a driver's fault.
    #[cfg(test)]
    pub sabotage: std::sync::OnceLock<(&'static str, &'static str)>,
}

impl Pipelines {
    pub fn new() -> Self {
        Self {
            programs: Cache::new(CACHED_KERNELS),
            surveys: Cache::new(CACHED_KERNELS),
            sizings: Cache::new(CACHED_KERNELS),
            settle: Mutex::default(),
            compiled: AtomicU64::new(0),
            #[cfg(test)]
            sabotage: Default::default(),
        }
    }

    pub fn compiled(&self) -> u64 {
        self.compiled.load(Ordering::Relaxed)
    }

    pub fn cached(&self) -> usize {
        self.programs.0.lock().len()
    }

    pub fn survey(&self, context: &Context, kernel: &Arc<Kernel>) -> Result<Arc<Survey>> {
        self.surveys.get_or_make(kernel, || Survey::of(kernel, context.target).map(Arc::new))
    }

    pub fn sized(
        &self,
        request: &OwnRequest,
        size: impl FnOnce() -> Result<(Plan, Arc<Shader>)>,
    ) -> Result<(Plan, Arc<Shader>)> {
        self.sizings.get_or_make(request, size)
    }

    pub fn get(&self, context: &Context, label: &str, kernel: &Arc<Kernel>, variant: &Variant) -> Result<Arc<Program>> {
        self.program(context, label, Key::Kernel(kernel.clone(), variant.clone()))
    }

    pub fn own(
        &self,
        context: &Context,
        shader: Arc<Shader>,
        layout: Option<wgpu::PipelineLayout>,
    ) -> Result<wgpu::ComputePipeline> {
        Ok(self.program(context, "own shader", Key::Own(shader, layout))?.pipelines[0].clone())
    }

    fn shader(&self, context: &Context, key: &Key) -> Result<Arc<Shader>> {
        let (kernel, variant) = match key {
            Key::Kernel(kernel, variant) => (kernel, variant),
            Key::Own(shader, _) => return Ok(shader.clone()),
        };
        let shader = self.survey(context, kernel)?.compose(kernel, variant, context.target)?;
        #[cfg(test)]
        let shader = self.sabotage.get().into_iter().fold(shader, |shader, (old, new)| shader.with_replaced(old, new));
        Ok(Arc::new(shader))
    }

    fn program(&self, context: &Context, label: &str, key: Key) -> Result<Arc<Program>> {
        let program = self.programs.get_or_make(&key, || {
            let (label, shader) = (format!("wgpu-ragged {label}"), self.shader(context, &key)?);
            let program = match &key {
                Key::Own(_, layout) => compile(context, &label, shader, Author::User(layout.clone()))?,
                Key::Kernel(kernel, variant) => {
                    let types = &Vec::from_iter(kernel.bindings(variant).map(|binding| kernel.binding_type(binding)));
                    compile(
                        context,
                        &label,
                        shader,
                        Author::Library { types, immediate_bytes: variant.immediate_bytes },
                    )?
                }
            };
            self.compiled.fetch_add(1, Ordering::Relaxed);
            Ok(program)
        })?;
        program.refusal.get().cloned().map_or(Ok(program), Err)
    }

    /// The label and the shader of each kernel in the cache. Texts are long, so they are not kept.
    pub fn shaders(&self, context: &Context) -> Result<Vec<(String, Arc<Shader>)>> {
        let cached: Vec<_> =
            self.programs.0.lock().iter().map(|(key, program)| (key.clone(), program.label.clone())).collect();
        let compose = |(key, label): (Key, String)| {
            let label = if let Key::Kernel(_, variant) = &key { format!("{label}: {}", variant.plan) } else { label };
            Ok((label, self.shader(context, &key)?))
        };
        let settle = self
            .settle
            .lock()
            .clone()
            .map(|program| Ok((program.label.clone(), wgsl::compose_settle(program.takes_immediates)?.into())));
        cached.into_iter().map(compose).chain(settle).collect()
    }

    pub fn settle(&self, context: &Context) -> Result<Arc<Program>> {
        let mut settle = self.settle.lock();
        if let Some(program) = &*settle {
            return Ok(program.clone());
        }
        let immediate_bytes = context.immediate_bytes(size_of::<Settlement>());
        let types = [Storage { read_only: false }; 3].into_iter().chain((immediate_bytes == 0).then_some(Uniform));
        let author = Author::Library { types: &Vec::from_iter(types.map(wgsl::buffer_type)), immediate_bytes };
        let program =
            compile(context, "wgpu-ragged settle", wgsl::compose_settle(immediate_bytes > 0)?.into(), author)?;
        Ok(settle.insert(program).clone())
    }
}
