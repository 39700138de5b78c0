//! Compiles kernels, and keeps the most recently used.

use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use lru::LruCache;
use parking_lot::Mutex;
use wgpu::BufferBindingType::{self, Storage, Uniform};

use super::context::Context;
use crate::error::{Error, Result, check_limit};
use crate::wgsl::{self, Kernel, Shader, Variant};

const CACHED_KERNELS: NonZeroUsize = NonZeroUsize::new(256).unwrap();

/// A compiled kernel: one pipeline for each of its dispatches.
pub(crate) struct Program {
    pub layout: wgpu::BindGroupLayout,
    pub pipelines: Vec<wgpu::ComputePipeline>,
    label: String,
    /// Set when a browser refuses the shader, some time after it was cached.
    refusal: Arc<OnceLock<Error>>,
}

type Key = (Arc<Kernel>, Variant);

pub(crate) struct Pipelines {
    cache: Mutex<LruCache<Key, Arc<Program>>>,
    settle: Mutex<Option<Arc<Program>>>,
    compiled: AtomicU64,
    /// Text to replace in every shader, which stands for a driver's fault.
    #[cfg(test)]
    pub sabotage: OnceLock<(&'static str, &'static str)>,
}

impl Pipelines {
    pub fn new() -> Self {
        Self {
            cache: Mutex::new(LruCache::new(CACHED_KERNELS)),
            settle: Mutex::default(),
            compiled: AtomicU64::new(0),
            #[cfg(test)]
            sabotage: OnceLock::new(),
        }
    }

    pub fn compiled(&self) -> u64 {
        self.compiled.load(Ordering::Relaxed)
    }

    pub fn cached(&self) -> usize {
        self.cache.lock().len()
    }

    pub fn get(&self, context: &Context, label: &str, kernel: &Arc<Kernel>, variant: Variant) -> Result<Arc<Program>> {
        let key = (kernel.clone(), variant);
        if let Some(program) = self.cache.lock().get(&key) {
            return program.refusal.get().map_or_else(|| Ok(program.clone()), |refusal| Err(refusal.clone()));
        }
        // Unlocked, so that other threads' warm calls do not wait for the driver.
        let shader = wgsl::compose(kernel, &variant, context.target)?;
        #[cfg(test)]
        let shader = self.sabotage.get().into_iter().fold(shader, |shader, (old, new)| shader.with_replaced(old, new));
        let types: Vec<_> = kernel.bindings(&variant).into_iter().map(|binding| kernel.binding_type(binding)).collect();
        let program = compile(context, &format!("wgpu-ragged {label}"), shader, &types)?;
        self.compiled.fetch_add(1, Ordering::Relaxed);
        self.cache.lock().put(key, program.clone());
        Ok(program)
    }

    /// The label and the shader of each kernel in the cache. Texts are long, so they are not kept.
    pub fn shaders(&self, context: &Context) -> Result<Vec<(String, Shader)>> {
        let cached: Vec<_> =
            self.cache.lock().iter().map(|(key, program)| (key.clone(), program.label.clone())).collect();
        let compose = |((kernel, variant), label): (Key, String)| {
            Ok((format!("{label}: {}", variant.plan), wgsl::compose(&kernel, &variant, context.target)?))
        };
        let settle = self.settle.lock().clone().map(|program| Ok((program.label.clone(), wgsl::compose_settle()?)));
        cached.into_iter().map(compose).chain(settle).collect()
    }

    pub fn settle(&self, context: &Context) -> Result<Arc<Program>> {
        let mut settle = self.settle.lock();
        if let Some(program) = &*settle {
            return Ok(program.clone());
        }
        let types = [Uniform, Storage { read_only: true }, Storage { read_only: false }, Storage { read_only: false }];
        Ok(settle.insert(compile(context, "wgpu-ragged settle", wgsl::compose_settle()?, &types)?).clone())
    }
}

fn check_binding_counts(limits: &wgpu::Limits, types: &[BufferBindingType]) -> Result<()> {
    let uniform = types.iter().filter(|ty| **ty == Uniform).count() as u64;
    let advice = "Merge some inputs or outputs into a struct, or create the device with higher limits";
    check_limit(
        "storage buffers",
        types.len() as u64 - uniform,
        limits.max_storage_buffers_per_shader_stage.into(),
        advice,
    )?;
    check_limit("uniform buffers", uniform, limits.max_uniform_buffers_per_shader_stage.into(), advice)
}

fn bind_group_layout(device: &wgpu::Device, label: &str, types: &[BufferBindingType]) -> wgpu::BindGroupLayout {
    let entry = |(binding, &ty)| wgpu::BindGroupLayoutEntry {
        binding,
        visibility: wgpu::ShaderStages::COMPUTE,
        ty: wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None },
        count: None,
    };
    let entries: Vec<_> = (0..).zip(types).map(entry).collect();
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: Some(label), entries: &entries })
}

fn shader_module(device: &wgpu::Device, label: &str, shader: &Shader) -> wgpu::ShaderModule {
    let descriptor =
        wgpu::ShaderModuleDescriptor { label: Some(label), source: wgpu::ShaderSource::Wgsl(shader.text().into()) };
    let checks =
        wgpu::ShaderRuntimeChecks { force_loop_bounding: !shader.loops_end, ..wgpu::ShaderRuntimeChecks::checked() };
    // SAFETY: the only check ever left out is the one for endless loops. The library's loops are
    // bounded, and `loops_end` is true only if each of the user's was shown to be.
    unsafe { device.create_shader_module_trusted(descriptor, checks) }
}

fn compile(context: &Context, label: &str, shader: Shader, types: &[BufferBindingType]) -> Result<Arc<Program>> {
    check_binding_counts(&context.limits, types)?;
    let (device, scopes) = (&context.device, context.error_scopes());
    let (module, layout) = (shader_module(device, label, &shader), bind_group_layout(device, label, types));
    let pipeline_layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        label: Some(label),
        bind_group_layouts: &[Some(&layout)],
        immediate_size: 0,
    });
    let constants: Vec<_> = shader.overrides.iter().map(|(name, value)| (name.as_str(), *value)).collect();
    let pipeline = |entry_point: &String| {
        device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(label),
            layout: Some(&pipeline_layout),
            module: &module,
            entry_point: Some(entry_point),
            // Only the library has workgroup variables, and it writes them before it reads them.
            compilation_options: wgpu::PipelineCompilationOptions {
                constants: &constants,
                zero_initialize_workgroup_memory: false,
            },
            cache: None,
        })
    };
    let pipelines = shader.entry_points.iter().map(pipeline).collect();
    let program = Program { layout, pipelines, label: label.into(), refusal: Arc::default() };

    let (verdict, messages, refusal) =
        (scopes.verdict("compiling a kernel"), module.get_compilation_info(), program.refusal.clone());
    context.late_errors.judge(async move {
        let error = verdict.await?;
        let located = shader.locate(&messages.await);
        Some(refusal.get_or_init(|| located.unwrap_or(error)).clone())
    })?;
    Ok(Arc::new(program))
}
