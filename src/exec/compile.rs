//! Turns a checked shader into pipelines.

use std::sync::{Arc, OnceLock};

use wgpu::{BindingType, BufferBindingType};

use super::context::Context;
use crate::error::{Error, Result, check_limit};
use crate::wgsl::Shader;

/// A compiled shader: one pipeline for each of its dispatches.
pub(crate) struct Program {
    /// Unless the shader is the user's own.
    pub layout: Option<wgpu::BindGroupLayout>,
    pub pipelines: Vec<wgpu::ComputePipeline>,
    pub takes_immediates: bool,
    pub(super) label: String,
    /// Set when a browser refuses the shader, some time after it was cached.
    pub(super) refusal: Arc<OnceLock<Error>>,
}

/// Who wrote a shader's bindings and entry points.
pub(super) enum Author<'a> {
    Library { types: &'a [BindingType], immediate_bytes: u32 },
    User(Option<wgpu::PipelineLayout>),
}

fn check_binding_counts(limits: &wgpu::Limits, types: &[BindingType]) -> Result<()> {
    let (mut storage, mut uniform, mut textures, mut samplers) = (0, 0, 0, 0);
    for ty in types {
        *match ty {
            BindingType::Buffer { ty: BufferBindingType::Uniform, .. } => &mut uniform,
            BindingType::Buffer { .. } => &mut storage,
            BindingType::Sampler(_) => &mut samplers,
            _ => &mut textures,
        } += 1;
    }
    let advice = "Merge some inputs or outputs into a struct, or create the device with higher limits";
    check_limit("storage buffers", storage, limits.max_storage_buffers_per_shader_stage.into(), advice)?;
    check_limit("uniform buffers", uniform, limits.max_uniform_buffers_per_shader_stage.into(), advice)?;
    let advice = "Create the device with higher limits";
    check_limit("textures", textures, limits.max_sampled_textures_per_shader_stage.into(), advice)?;
    check_limit("samplers", samplers, limits.max_samplers_per_shader_stage.into(), advice)
}

fn bind_group_layout(device: &wgpu::Device, label: &str, types: &[BindingType]) -> wgpu::BindGroupLayout {
    let entry = |(binding, &ty)| wgpu::BindGroupLayoutEntry {
        binding,
        visibility: wgpu::ShaderStages::COMPUTE,
        ty,
        count: None,
    };
    let entries: Vec<_> = (0..).zip(types).map(entry).collect();
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: Some(label), entries: &entries })
}

fn shader_module(device: &wgpu::Device, label: &str, shader: &Shader, is_users: bool) -> wgpu::ShaderModule {
    let descriptor =
        wgpu::ShaderModuleDescriptor { label: Some(label), source: wgpu::ShaderSource::Wgsl(shader.text().into()) };
    let checks = wgpu::ShaderRuntimeChecks { force_loop_bounding: is_users, ..wgpu::ShaderRuntimeChecks::checked() };
    // SAFETY: the only check ever left out is the one for endless loops, in the library's kernels. Its own loops
    // are bounded, and `wgsl/loops.rs` bounds each loop in a snippet that it cannot show to end.
    unsafe { device.create_shader_module_trusted(descriptor, checks) }
}

pub(super) fn compile(context: &Context, label: &str, shader: Arc<Shader>, author: Author) -> Result<Arc<Program>> {
    if let Author::Library { types, .. } = author {
        check_binding_counts(&context.limits, types)?;
    }
    let takes_immediates = matches!(author, Author::Library { immediate_bytes: 1.., .. });
    let (device, scopes) = (&context.device, context.error_scopes());
    let (layout, pipeline_layout) = match author {
        Author::User(pipeline_layout) => (None, pipeline_layout),
        Author::Library { types, immediate_bytes } => {
            let layout = bind_group_layout(device, label, types);
            let descriptor = wgpu::PipelineLayoutDescriptor {
                label: Some(label),
                bind_group_layouts: &[Some(&layout)],
                immediate_size: immediate_bytes,
            };
            let pipeline_layout = device.create_pipeline_layout(&descriptor);
            (Some(layout), Some(pipeline_layout))
        }
    };
    let is_users = layout.is_none();
    let module = shader_module(device, label, &shader, is_users);
    let constants: Vec<_> = shader.overrides.iter().map(|(name, value)| (name.as_str(), *value)).collect();
    let pipeline = |entry_point: &String| {
        device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(label),
            layout: pipeline_layout.as_ref(),
            module: &module,
            entry_point: Some(entry_point),
            // The library writes its own workgroup variables before it reads them, and clears shared arrays.
            compilation_options: wgpu::PipelineCompilationOptions {
                constants: &constants,
                zero_initialize_workgroup_memory: is_users,
            },
            cache: None,
        })
    };
    let pipelines = shader.entry_points.iter().map(pipeline).collect();
    let program = Program { layout, pipelines, takes_immediates, label: label.into(), refusal: Arc::default() };

    let (verdict, messages, refusal) =
        (scopes.verdict("compiling a kernel"), module.get_compilation_info(), program.refusal.clone());
    context.late_errors.judge(async move {
        let error = verdict.await?;
        let located = shader.locate(&messages.await);
        Some(refusal.get_or_init(|| located.unwrap_or(error)).clone())
    })?;
    Ok(Arc::new(program))
}
