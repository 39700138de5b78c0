//! The bind groups of recent calls, kept because making one costs about as much as the rest of recording a call.
//!
//! A group keeps its buffers alive, and wgpu checks for a destroyed buffer only when it makes one. So a group is kept
//! only while all of its large buffers are [`Private`].

use std::num::{NonZeroU64, NonZeroUsize};
use std::sync::{Arc, Weak};

use wgpu::BindingResource;

use super::cache::Cache;
use super::compile::Program;
use super::context::Context;
use crate::error::{Result, check_limit};

const MOST_KEPT: NonZeroUsize = NonZeroUsize::new(512).unwrap();

#[derive(Clone, PartialEq, Eq, Hash)]
struct Key {
    layout: wgpu::BindGroupLayout,
    ranges: Vec<(wgpu::Buffer, u64, Option<NonZeroU64>)>,
    /// A browser tells later that it refused a group, so none from before an error is used again.
    late_errors: u32,
}

type Kept = Cache<Key, wgpu::BindGroup>;

pub(crate) struct BindGroups(Arc<Kept>);

/// A buffer that the library uses, and that the app has no handle to. Its kept groups go with it.
pub(crate) struct Private {
    pub buffer: wgpu::Buffer,
    kept: Weak<Kept>,
}

impl Drop for Private {
    fn drop(&mut self) {
        if let Some(kept) = self.kept.upgrade() {
            kept.0.lock().retain(|key, _| key.ranges.iter().all(|(buffer, ..)| *buffer != self.buffer));
        }
    }
}

impl BindGroups {
    pub fn new() -> Self {
        Self(Arc::new(Cache::new(MOST_KEPT)))
    }

    pub fn private(&self, buffer: wgpu::Buffer) -> Private {
        Private { buffer, kept: Arc::downgrade(&self.0) }
    }

    /// Whether the buffer takes its groups out of this cache, rather than that of another `Gpu` on the device.
    pub fn owns(&self, private: &Private) -> bool {
        std::ptr::eq(private.kept.as_ptr(), &*self.0)
    }

    /// `are_private` says whether it owns the vectors among the `resources`. `made` counts the recording's new groups.
    pub fn get<'r>(
        &self,
        context: &Context,
        program: &Program,
        resources: impl IntoIterator<Item = BindingResource<'r>>,
        are_private: bool,
        made: &mut u64,
    ) -> Result<wgpu::BindGroup> {
        let entries: Vec<_> =
            (0..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
        let layout = program.layout.as_ref().expect("the library's kernels have their layouts");
        let descriptor = wgpu::BindGroupDescriptor { label: Some("wgpu-ragged"), layout, entries: &entries };
        let mut make = || {
            *made += 1;
            let advice = "This driver has no room for more. Submit the work in several parts";
            check_limit("bind groups in one recording", *made, context.most_bind_groups, advice)?;
            context.catch("binding buffers", || context.device.create_bind_group(&descriptor))
        };

        let ranges = entries.iter().map(|entry| match &entry.resource {
            BindingResource::Buffer(bound) if are_private => Some((bound.buffer.clone(), bound.offset, bound.size)),
            _ => None,
        });
        let Some(ranges) = ranges.collect() else { return make() };
        let key = Key { layout: layout.clone(), ranges, late_errors: context.late_errors.reported() };
        self.0.get_or_make(&key, make)
    }
}
