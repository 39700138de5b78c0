//! A device, and the caches that its recordings share.

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use lru::LruCache;
use parking_lot::Mutex;

use super::bind_groups::BindGroups;
use super::late_errors::LateErrors;
use super::pipelines::Pipelines;
use super::spare::Spares;
use super::working::WorkingVectors;
use super::workspace::{PARAMETER_ALIGNMENT, Pool};
use crate::error::{Error, Result};
use crate::plan::{Capabilities, MAX_LEN, Ranking};
use crate::wgsl::Target;

/// lavapipe maps memory for each, and crashes at the 65,530 mappings that Linux allows a process.
const LAVAPIPE_BIND_GROUPS: u64 = 50_000;

const REMEMBERED_SIZES: NonZeroUsize = NonZeroUsize::new(256).unwrap();

pub(crate) struct Context {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub limits: wgpu::Limits,
    pub capabilities: Capabilities,
    pub ranking: Mutex<Ranking>,
    pub target: Target,
    pub late_errors: Arc<LateErrors>,
    pub pipelines: Pipelines,
    pub bind_groups: BindGroups,
    pub workspaces: Pool,
    pub spares: Spares,
    /// Of any size, so that a frame can read without allocating. They are still mapped.
    pub spare_readbacks: Spares,
    pub most_bind_groups: u64,
    pub working_vectors: WorkingVectors,
    pub buffers_created: AtomicU64,
    /// The number of the buffer that wgpu is made to refuse.
    #[cfg(test)]
    pub refused_buffer: Mutex<Option<u64>>,
    /// The capacity that an output was grown to, by call site and number of items.
    pub grown_capacities: Mutex<LruCache<(u32, u32), u32>>,
    /// The bytes that the arena for threads' scratch was grown to, by call site.
    pub grown_scratch: Mutex<LruCache<u32, u64>>,
}

fn elements_in(bytes: u64, element_bytes: u32) -> u32 {
    bytes.checked_div(element_bytes.into()).unwrap_or(1 << 31).min(MAX_LEN.into()) as u32
}

impl Context {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        let (backend, capabilities) = (device.adapter_info().backend, Capabilities::of(device));
        let is_lavapipe = backend == wgpu::Backend::Vulkan && device.adapter_info().name.contains("llvmpipe");
        Self {
            device: device.clone(),
            queue: queue.clone(),
            limits: device.limits(),
            capabilities,
            ranking: Mutex::new(Ranking::untested(&capabilities)),
            late_errors: Arc::default(),
            target: Target {
                features: device.features(),
                backend,
                caps_loops: capabilities.caps_loops,
                trusts_subgroups: capabilities.trusted && capabilities.subgroup_widths.is_some(),
            },
            pipelines: Pipelines::new(),
            bind_groups: BindGroups::new(),
            workspaces: Pool::default(),
            spares: Spares::only_large(),
            spare_readbacks: Spares::default(),
            most_bind_groups: if is_lavapipe { LAVAPIPE_BIND_GROUPS } else { u64::MAX },
            working_vectors: WorkingVectors::default(),
            buffers_created: AtomicU64::new(0),
            #[cfg(test)]
            refused_buffer: Default::default(),
            grown_scratch: Mutex::new(LruCache::new(REMEMBERED_SIZES)),
            grown_capacities: Mutex::new(LruCache::new(REMEMBERED_SIZES)),
        }
    }

    pub fn has_storage_buffers(&self, count: usize) -> bool {
        count <= self.limits.max_storage_buffers_per_shader_stage as usize
    }

    /// The most elements of this size that a vector can hold. One of empty elements is only a count.
    pub fn max_elements(&self, element_bytes: u32) -> u32 {
        elements_in(self.limits.max_buffer_size / 16 * 16, element_bytes)
    }

    /// The most elements of this size in one binding.
    pub fn bound_elements(&self, element_bytes: u32) -> u32 {
        elements_in(self.capabilities.binding_bytes, element_bytes)
    }

    /// The size of immediates that hold so many bytes, or zero if they must go in a buffer.
    pub fn immediate_bytes(&self, bytes: usize) -> u32 {
        // DX12 takes them from the room for bindings, OpenGL has only some types, and Metal is untried.
        let has_them =
            self.target.backend == wgpu::Backend::Vulkan && self.target.features.contains(wgpu::Features::IMMEDIATES);
        let size = bytes.next_multiple_of(PARAMETER_ALIGNMENT) as u32;
        if has_them && size <= self.limits.max_immediate_size { size } else { 0 }
    }

    /// Runs `calls` to wgpu, and returns what it refuses instead of letting the device's handler panic.
    pub fn catch<T>(&self, action: &'static str, calls: impl FnOnce() -> T) -> Result<T> {
        let scopes = self.error_scopes();
        let value = calls();
        self.late_errors.judge(scopes.verdict(action)).map(|()| value)
    }

    /// Writes to one of the library's own buffers. A failure comes from the next operation or read.
    pub fn write_own(&self, buffer: &wgpu::Buffer, offset: u64, bytes: &[u8]) {
        if let Err(error) = self.catch("uploading", || self.queue.write_buffer(buffer, offset, bytes)) {
            self.late_errors.defer(error);
        }
    }

    pub fn error_scopes(&self) -> ErrorScopes {
        use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
        ErrorScopes([Validation, Internal, OutOfMemory].map(|filter| self.device.push_error_scope(filter)))
    }

    pub fn buffer(&self, label: &str, size: u64, usage: wgpu::BufferUsages) -> Result<wgpu::Buffer> {
        #[cfg(test)]
        let size = if *self.refused_buffer.lock() == Some(self.buffers_created.load(Ordering::Relaxed)) {
            1 << 60
        } else {
            size
        };
        let descriptor = wgpu::BufferDescriptor { label: Some(label), size, usage, mapped_at_creation: false };
        self.buffers_created.fetch_add(1, Ordering::Relaxed);
        self.catch("allocating a buffer", || self.device.create_buffer(&descriptor))
    }

    pub fn command_encoder(&self, label: &str) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some(label) })
    }
}

/// Catches every kind of error from this thread's calls to wgpu.
pub(crate) struct ErrorScopes([wgpu::ErrorScopeGuard; 3]);

impl ErrorScopes {
    pub fn verdict(mut self, action: &'static str) -> impl Future<Output = Option<Error>> + use<> {
        // Innermost first: after a failed allocation, validation errors only follow from it.
        self.0.reverse();
        let errors = self.0.map(wgpu::ErrorScopeGuard::pop);
        async move {
            for error in errors {
                if let Some(error) = error.await {
                    return Some(Error::device(action, error));
                }
            }
            None
        }
    }
}
