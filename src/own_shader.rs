//! Sizing, checks and the pipeline cache for a complete shader of the caller's.

use std::borrow::Cow;
use std::sync::Arc;

use crate::error::Result;
use crate::exec::OwnRequest;
use crate::gpu::Gpu;
use crate::plan::{Launch, Plan, TeamJob};
use crate::wgsl::{Outline, Setting, Shader, Snippet};

/// A complete compute shader whose workgroup arrays are sized by `override` constants. The caller binds and dispatches it.
///
/// ```
/// # use wgpu_ragged::{Gpu, wgsl};
/// # let gpu = pollster::block_on(Gpu::new())?;
/// let source = wgsl!(
///     "override N: u32;
///     override LANES: u32;
///     var<workgroup> tile: array<f32, N>;
///     @compute @workgroup_size(LANES)
///     fn main(@builtin(local_invocation_index) lane: u32) { tile[lane] = 1.0; }"
/// );
/// let (pipeline, plan) = gpu.shader(source.clone()).length("N", 1100).pipeline()?;
/// assert!(plan.arrays()[0].reserved >= 1100);
/// assert_eq!(gpu.shader(source).length("N", 1101).pipeline()?.0, pipeline);
/// # Ok::<(), wgpu_ragged::Error>(())
/// ```
#[must_use = "nothing is compiled until `pipeline` is called"]
pub struct OwnShader<'a> {
    gpu: &'a Gpu,
    request: OwnRequest,
    layout: Option<wgpu::PipelineLayout>,
}

impl Gpu {
    /// Starts on the pipeline for a complete shader.
    pub fn shader(&self, source: Snippet) -> OwnShader<'_> {
        let request = OwnRequest { source, entry_point: None, settings: Vec::new(), workgroups: u32::MAX };
        OwnShader { gpu: self, request, layout: None }
    }
}

impl OwnShader<'_> {
    /// Sets an `override` that is the length of workgroup arrays.
    ///
    /// If the shader uses it for nothing else, it is rounded up, so that nearby lengths share a pipeline. Pass the
    /// exact length in a uniform then. Otherwise it stays exact, and each value compiles a pipeline.
    pub fn length(self, name: impl Into<Cow<'static, str>>, len: usize) -> Self {
        self.set(name.into(), len as f64, true)
    }

    /// Sets any other `override`.
    pub fn constant(self, name: impl Into<Cow<'static, str>>, value: impl Into<f64>) -> Self {
        self.set(name.into(), value.into(), false)
    }

    /// Says how many workgroups will be dispatched. It counts where the library picks the lanes, which it does for
    /// `@workgroup_size(LANES)` if that `override` has no value. Without it they are taken to be many.
    pub fn workgroups(mut self, workgroups: u32) -> Self {
        self.request.workgroups = workgroups;
        self
    }

    /// Names the entry point, in a shader that has several.
    pub fn entry_point(mut self, name: impl Into<Cow<'static, str>>) -> Self {
        self.request.entry_point = Some(name.into());
        self
    }

    /// Uses the caller's layout, so that bind groups suit the pipelines for every size. Without it wgpu derives one.
    pub fn layout(mut self, layout: &wgpu::PipelineLayout) -> Self {
        self.layout = Some(layout.clone());
        self
    }

    /// What the pipeline would use. Arrays that do not fit in workgroup memory are an error.
    pub fn plan(&self) -> Result<Plan> {
        Ok(self.sized()?.0)
    }

    /// The pipeline, from the cache or newly compiled, and its plan.
    pub fn pipeline(&self) -> Result<(wgpu::ComputePipeline, Plan)> {
        let (context, (plan, shader)) = (&self.gpu.context, self.sized()?);
        Ok((context.pipelines.own(context, shader, self.layout.clone())?, plan))
    }

    fn set(mut self, name: Cow<'static, str>, value: f64, may_round: bool) -> Self {
        self.request.settings.push(Setting { name, bits: value.to_bits(), may_round });
        self
    }

    fn sized(&self) -> Result<(Plan, Arc<Shader>)> {
        let (context, OwnRequest { source, entry_point, settings, workgroups }) = (&self.gpu.context, &self.request);
        context.pipelines.sized(&self.request, || {
            let outline = Outline::new(source, entry_point.as_deref(), settings, context.target)?;
            let plan = |job: TeamJob| {
                let (device, ranking) = (&context.capabilities, &context.ranking.lock());
                let (force, tasks) = (&Default::default(), *workgroups);
                Launch { device, ranking, force, job: &job, exchanges: &[], tasks, may_be_short: false }.plan()
            };
            // A length may be computed from the lanes, so each number of them needs a look of its own.
            let counts = std::iter::successors(Some(32), |lanes| Some(2 * lanes));
            let mut counts = counts.take_while(|lanes| *lanes <= context.capabilities.max_lanes);
            let first = counts.find_map(|lanes| Some((lanes, outline.job(lanes).ok()?)));
            let (fewest, job) = first.map_or_else(|| outline.job(32).map(|job| (32, job)), Ok)?;
            let is_open = job.lanes.is_none();
            let mut lanes = plan(job)?.lanes.max(if is_open { fewest } else { 1 });
            let plan = loop {
                match outline.job(lanes).and_then(|job| plan(TeamJob { lanes: Some(lanes), ..job })) {
                    Err(_) if is_open && lanes > fewest => lanes /= 2,
                    outcome => break outcome?,
                }
            };
            Ok((plan.clone(), Arc::new(outline.shader(&plan, context.target))))
        })
    }
}
