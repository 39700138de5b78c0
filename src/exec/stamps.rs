//! Timestamps around each call of a recording.

use super::context::Context;
use super::download::Download;
use crate::error::{Result, Stage};

const CALLS_IN_SET: usize = 256;
const SET_BYTES: u64 = 16 * CALLS_IN_SET as u64;

#[derive(Default)]
pub(super) struct Stamps {
    sets: Vec<wgpu::QuerySet>,
    stages: Vec<Stage>,
}

impl Stamps {
    /// For the pass that is to hold one call.
    pub fn writes(&mut self, context: &Context, stage: Stage) -> Result<wgpu::ComputePassTimestampWrites<'_>> {
        let first = 2 * (self.stages.len() % CALLS_IN_SET) as u32;
        if first == 0 {
            let (ty, count) = (wgpu::QueryType::Timestamp, 2 * CALLS_IN_SET as u32);
            let descriptor = wgpu::QuerySetDescriptor { label: Some("wgpu-ragged"), ty, count };
            self.sets.push(context.catch("timing", || context.device.create_query_set(&descriptor))?);
        }
        self.stages.push(stage);
        Ok(wgpu::ComputePassTimestampWrites {
            query_set: self.sets.last().expect("one was just made if need be"),
            beginning_of_pass_write_index: Some(first),
            end_of_pass_write_index: Some(first + 1),
        })
    }

    /// The calls, and a buffer with a start and an end for each, which arrives after `commands` are submitted.
    pub fn fetch(self, context: &Context, commands: &mut wgpu::CommandEncoder) -> Result<(Vec<Stage>, Download)> {
        let bytes = SET_BYTES * self.sets.len().max(1) as u64;
        let usage = wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC;
        let (resolved, readable) =
            (context.buffer("wgpu-ragged stamps", bytes, usage)?, Download::buffer(context, bytes)?);
        for ((set, stages), number) in self.sets.iter().zip(self.stages.chunks(CALLS_IN_SET)).zip(0..) {
            commands.resolve_query_set(set, 0..2 * stages.len() as u32, &resolved, number * SET_BYTES);
        }
        commands.copy_buffer_to_buffer(&resolved, 0, &readable, 0, bytes);
        Ok((self.stages, Download::on_submission(context, commands, readable)))
    }
}
