//! A device, and the caches that its recordings share.

use std::num::NonZeroUsize;
use std::pin::pin;
use std::task::{Poll, Waker};

use lru::LruCache;
use parking_lot::Mutex;

use super::pipelines::Pipelines;
use super::spare::Spares;
use super::workspace::Pool;
use crate::error::{Error, Result};
use crate::plan::{Capabilities, MAX_LEN};
use crate::wgsl::Target;

const REMEMBERED_SIZES: NonZeroUsize = NonZeroUsize::new(256).unwrap();

pub(crate) struct Context {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub limits: wgpu::Limits,
    pub capabilities: Capabilities,
    pub target: Target,
    pub pipelines: Pipelines,
    pub workspaces: Pool,
    pub spares: Spares,
    /// The capacity that an output was grown to, by call site and number of items.
    pub grown_capacities: Mutex<LruCache<(u32, u32), u32>>,
}

impl Context {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        let browser = device.adapter_info().backend == wgpu::Backend::BrowserWebGpu;
        Self {
            device: device.clone(),
            queue: queue.clone(),
            limits: device.limits(),
            capabilities: Capabilities::of(device),
            target: Target { features: device.features(), browser },
            pipelines: Pipelines::new(),
            workspaces: Pool::default(),
            spares: Spares::default(),
            grown_capacities: Mutex::new(LruCache::new(REMEMBERED_SIZES)),
        }
    }

    /// The most elements of this size that a vector can hold.
    pub fn max_elements(&self, element_bytes: u32) -> u32 {
        (self.capabilities.binding_bytes / u64::from(element_bytes)).min(MAX_LEN.into()) as u32
    }

    /// Runs `calls` to wgpu, and returns what it refuses instead of letting the device's handler panic.
    pub fn catch<T>(&self, action: &'static str, calls: impl FnOnce() -> T) -> Result<T> {
        use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
        let scopes = [Validation, Internal, OutOfMemory].map(|filter| self.device.push_error_scope(filter));
        let value = calls();
        // Innermost first: after a failed allocation, validation errors only follow from it.
        let mut first_error = None;
        for scope in scopes.into_iter().rev() {
            let mut task = std::task::Context::from_waker(Waker::noop());
            if let Poll::Ready(Some(error)) = pin!(scope.pop()).poll(&mut task) {
                first_error.get_or_insert(error);
            }
        }
        first_error.map_or(Ok(value), |error| Err(Error::device(action, error)))
    }

    pub fn buffer(&self, label: &str, size: u64, usage: wgpu::BufferUsages) -> Result<wgpu::Buffer> {
        let descriptor = wgpu::BufferDescriptor { label: Some(label), size, usage, mapped_at_creation: false };
        self.catch("allocating a buffer", || self.device.create_buffer(&descriptor))
    }

    pub fn command_encoder(&self, label: &str) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some(label) })
    }
}
