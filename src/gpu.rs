//! The entry point: a device and its caches.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use wgpu::Features;

use crate::error::{Error, Result};
use crate::exec::Context;
use crate::plan::{Capabilities, Force, Ranking};

/// The features that the library uses where a device has them.
const USEFUL_FEATURES: Features = Features::SUBGROUP
    .union(Features::SUBGROUP_BARRIER)
    .union(Features::IMMEDIATES)
    .union(Features::TIMESTAMP_QUERY)
    .union(Features::SHADER_F16)
    .union(Features::SHADER_F64)
    .union(Features::SHADER_INT64);

/// A device to run on. Clones share their pipelines and scratch.
#[derive(Clone)]
pub struct Gpu {
    pub(crate) context: Arc<Context>,
    pub(crate) force: Force,
}

/// What a [`Gpu`] has compiled and allocated for itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// Kernels compiled so far.
    pub kernels_compiled: u64,
    /// Kernels in the cache, which holds the 256 that were last used.
    pub kernels_cached: usize,
    /// Buffers created so far.
    pub buffers_created: u64,
    /// Bytes of scratch held for recordings that have ended.
    pub scratch_bytes: u64,
    /// Bytes in the buffers of dropped vectors and of past readbacks, kept for new ones. See [`Gpu::free_spare_memory`].
    pub spare_bytes: u64,
}

/// A kernel as it was given to wgpu.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ShaderText {
    /// Its operation and plan.
    pub label: String,
    /// Its whole source.
    pub wgsl: String,
    /// The values of its `override` constants.
    pub overrides: Vec<(String, f64)>,
}

impl Gpu {
    /// Opens the fastest adapter, with its full limits and every feature that the library can use.
    ///
    /// wgpu's variables, such as `WGPU_BACKEND` and `WGPU_POWER_PREF`, steer the choice.
    pub async fn new() -> Result<Self> {
        Self::open(|_| ()).await
    }

    /// Like [`Gpu::new`], but `adjust` can change the device's features and limits first.
    pub async fn open(adjust: impl FnOnce(&mut wgpu::DeviceDescriptor<'_>)) -> Result<Self> {
        let new_instance = || wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        #[cfg(target_family = "wasm")]
        return Self::open_on(&new_instance(), adjust).await;
        // NVIDIA's driver hangs when threads create instances at once, as parallel tests do (wgpu issue 5930).
        #[cfg(not(target_family = "wasm"))]
        {
            static INSTANCE: parking_lot::Mutex<Option<wgpu::Instance>> = parking_lot::Mutex::new(None);
            pollster::block_on(Self::open_on(INSTANCE.lock().get_or_insert_with(new_instance), adjust))
        }
    }

    async fn open_on(instance: &wgpu::Instance, adjust: impl FnOnce(&mut wgpu::DeviceDescriptor<'_>)) -> Result<Self> {
        let power_preference = wgpu::PowerPreference::from_env().unwrap_or(wgpu::PowerPreference::HighPerformance);
        let adapter = instance
            .request_adapter(&wgpu::RequestAdapterOptions { power_preference, ..Default::default() })
            .await
            .map_err(|error| Error::NoAdapter { reason: error.to_string() })?;
        let mut descriptor = wgpu::DeviceDescriptor {
            label: Some("wgpu-ragged"),
            required_features: Self::useful_features(&adapter),
            required_limits: adapter.limits(),
            ..Default::default()
        };
        adjust(&mut descriptor);
        let (device, queue) =
            adapter.request_device(&descriptor).await.map_err(|error| Error::device("opening the device", error))?;
        Ok(Self::from_device(&device, &queue))
    }

    /// The adapter's features that the library can use, to add to those that an app asks for. It needs none of them.
    pub fn useful_features(adapter: &wgpu::Adapter) -> Features {
        adapter.features() & USEFUL_FEATURES
    }

    /// An app's `limits`, with those that the library gains from raised to the adapter's.
    pub fn useful_limits(adapter: &wgpu::Adapter, limits: wgpu::Limits) -> wgpu::Limits {
        let most = adapter.limits();
        wgpu::Limits {
            max_buffer_size: most.max_buffer_size,
            max_immediate_size: most.max_immediate_size,
            max_storage_buffer_binding_size: most.max_storage_buffer_binding_size,
            max_storage_buffers_per_shader_stage: most.max_storage_buffers_per_shader_stage,
            max_uniform_buffers_per_shader_stage: most.max_uniform_buffers_per_shader_stage,
            max_buffers_and_acceleration_structures_per_shader_stage: most
                .max_buffers_and_acceleration_structures_per_shader_stage,
            max_compute_workgroup_storage_size: most.max_compute_workgroup_storage_size,
            max_compute_invocations_per_workgroup: most.max_compute_invocations_per_workgroup,
            max_compute_workgroup_size_x: most.max_compute_workgroup_size_x,
            max_compute_workgroup_size_y: most.max_compute_workgroup_size_y,
            max_compute_workgroup_size_z: most.max_compute_workgroup_size_z,
            max_compute_workgroups_per_dimension: most.max_compute_workgroups_per_dimension,
            ..limits
        }
    }

    /// Works on the caller's device. It is much faster with [`useful_features`](Self::useful_features).
    pub fn from_device(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        Self { context: Arc::new(Context::new(device, queue)), force: Force::default() }
    }

    /// A handle to the same device whose calls take `force` over the planner's choices.
    pub fn forcing(&self, force: Force) -> Self {
        Self { context: self.context.clone(), force }
    }

    /// The device.
    pub fn device(&self) -> &wgpu::Device {
        &self.context.device
    }

    /// The queue.
    pub fn queue(&self) -> &wgpu::Queue {
        &self.context.queue
    }

    /// What the planner knows of the device.
    pub fn capabilities(&self) -> Capabilities {
        self.context.capabilities
    }

    /// The variants that the planner may use, best first. [`Gpu::tune`] replaces them.
    pub fn ranking(&self) -> Ranking {
        self.context.ranking.lock().clone()
    }

    /// The WGSL of the kernels in the cache, for a bug report or another compiler.
    pub fn shaders(&self) -> Result<Vec<ShaderText>> {
        let shaders = self.context.pipelines.shaders(&self.context)?.into_iter();
        Ok(shaders
            .map(|(label, shader)| ShaderText {
                label,
                wgsl: shader.text().into(),
                overrides: shader.overrides.clone(),
            })
            .collect())
    }

    /// Frees idle scratch, and the buffers that are kept for reuse: those of dropped vectors and of past readbacks.
    pub fn free_spare_memory(&self) {
        self.context.working_vectors.clear();
        self.context.workspaces.clear();
        self.context.grown_scratch.lock().clear();
        self.context.spares.clear();
        self.context.spare_readbacks.clear();
    }

    /// What has been compiled and allocated so far.
    pub fn stats(&self) -> Stats {
        self.context.workspaces.reclaim();
        Stats {
            spare_bytes: self.context.spares.bytes() + self.context.spare_readbacks.bytes(),
            kernels_compiled: self.context.pipelines.compiled(),
            kernels_cached: self.context.pipelines.cached(),
            scratch_bytes: self.context.workspaces.scratch_bytes() + self.context.working_vectors.bytes(),
            buffers_created: self.context.buffers_created.load(Ordering::Relaxed),
        }
    }
}

/// The adapter's name, back end and driver.
impl std::fmt::Display for Gpu {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let info = self.device().adapter_info();
        // Browsers keep the names to themselves.
        let name = if info.name.is_empty() { format!("unnamed {:?} device", info.device_type) } else { info.name };
        let driver = format!("{}, {} {}", info.backend, info.driver, info.driver_info);
        write!(f, "{name} ({})", driver.trim_end_matches([',', ' ']).replace("  ", " "))
    }
}

impl std::fmt::Debug for Gpu {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Gpu({self})")
    }
}
