//! Records calls into a command encoder.

use std::sync::Arc;

use wgpu::BindingResource;

use super::call::{Call, Effect, Handle, Planned};
use super::compile::Program;
use super::context::Context;
use super::download::Download;
use super::loop_grids::{Grid, LoopGrids};
use super::stamps::Stamps;
use super::status::next_serial;
use super::storage::Storage;
use super::workspace::{PARAMETER_ALIGNMENT, Slot, Workspace};
use crate::error::{Result, Stage, check_limit};
use crate::plan::{Carry, Force, Plan};
use crate::wgsl::Binding;
use crate::wgsl::records::{self, Params, PerArena, Settlement};

/// A dispatch that nothing can go wrong with any more.
struct Dispatch {
    pipeline: wgpu::ComputePipeline,
    group: wgpu::BindGroup,
    /// Empty if the parameters are in a buffer.
    immediates: Vec<u8>,
    grid: Grid,
}

pub(crate) struct Encoder<'a> {
    context: &'a Context,
    commands: &'a mut wgpu::CommandEncoder,
    /// All calls share one pass, as each new pass costs wgpu two command buffers.
    pass: Option<wgpu::ComputePass<'static>>,
    workspace: Option<Workspace>,
    /// Whether a call that fails closes the gate.
    watched: bool,
    /// That of the latest call, which the copies that undo it share.
    serial: u32,
    groups_made: u64,
    loop_grids: LoopGrids,
    /// While calls are timed, each has a pass of its own.
    stamps: Option<Stamps>,
}

fn workspace<'w>(kept: &'w mut Option<Workspace>, context: &Context) -> Result<&'w mut Workspace> {
    match kept {
        Some(workspace) => Ok(workspace),
        None => Ok(kept.insert(context.workspaces.borrow(context)?)),
    }
}

/// At least `workgroups`, as rows of equal width.
fn grid(context: &Context, workgroups: u32) -> Result<Grid> {
    let most = context.limits.max_compute_workgroups_per_dimension;
    check_limit("workgroups", workgroups.into(), u64::from(most).pow(2), "Split the input")?;
    let rows = workgroups.div_ceil(most);
    Ok((workgroups.div_ceil(rows), rows))
}

/// Adds the parameters that are not about the vectors.
fn params(of_vectors: Params, call: &Call, plan: &Plan, (serial, epoch): (u32, u32)) -> Params {
    let mut params = Params {
        range_len: call.items.capacity(),
        stage: call.stage_number,
        serial,
        epoch,
        max_chunks: plan.max_chunks,
        polls: plan.polls,
        stall_every: plan.stall_every,
        two: 2,
        ..of_vectors
    };
    if let Some(scratch) = plan.scratch {
        (params.most_in_pool, params.arena_words) = (scratch.most_in_pool, scratch.arena_words);
        (params.stretches_in_group, params.stretch_words) = scratch.stretches;
    }
    params
}

/// Joins the `parts`, as immediates or else in a slot. Immediates save an upload, and let calls share a bind group.
fn place_parameters(
    context: &Context,
    workspace: &mut Workspace,
    program: &Program,
    parts: [&[u8]; 2],
) -> Result<(Vec<u8>, Option<Slot>)> {
    let mut bytes = parts.concat();
    bytes.resize(bytes.len().next_multiple_of(PARAMETER_ALIGNMENT), 0);
    Ok(if program.takes_immediates { (bytes, None) } else { (Vec::new(), Some(workspace.parameter(context, &bytes)?)) })
}

impl<'a> Encoder<'a> {
    pub fn new(context: &'a Context, commands: &'a mut wgpu::CommandEncoder, watched: bool) -> Self {
        Self {
            context,
            commands,
            pass: None,
            workspace: None,
            watched,
            serial: 0,
            groups_made: 0,
            loop_grids: LoopGrids::default(),
            stamps: None,
        }
    }

    /// Returns false if it has been started already.
    pub fn start_timing(&mut self) -> bool {
        let is_new = self.stamps.is_none();
        self.stamps.get_or_insert_default();
        is_new
    }

    pub fn finish_timing(&mut self) -> Result<(Vec<Stage>, Download)> {
        self.pass = None;
        self.stamps.take().unwrap_or_default().fetch(self.context, self.commands)
    }

    /// A state that no other pending loop has.
    pub fn loop_state(&mut self) -> Result<Arc<Storage>> {
        workspace(&mut self.workspace, self.context)?.loop_state(self.context)
    }

    /// Records the call, or nothing if it fails. Returns its plan and its serial.
    pub fn encode(&mut self, call: &Call, force: &Force) -> Result<(Plan, u32)> {
        let (context, kernel) = (self.context, &call.kernel);
        let planned = call.plan(context, force)?;
        let variant = call.variant(context, &planned, self.watched);
        let Planned { plan, scratch_bytes, bound, windows, most_needed, .. } = planned;
        let program = context.pipelines.get(context, call.stage.operation, kernel, &variant)?;

        self.serial = if kernel.undoes { self.serial } else { next_serial() };
        let (serial, (scratch, epoch)) = (self.serial, self.scratch(&plan, scratch_bytes)?);
        let workspace = workspace(&mut self.workspace, context)?;
        let order = kernel.sorts_by_size().then(|| workspace.order(context, call.items.reach())).transpose()?;
        workspace.claims.extend(bound.blocks().filter_map(|(_, block)| block.claim.clone()));
        let mut dispatches = Vec::new();
        for window in &windows {
            let params = params(bound.params(call, window), call, &plan, (serial, epoch));
            let parts = [bytemuck::bytes_of(&params), &call.uniforms];
            let (immediates, slot) = place_parameters(context, workspace, &program, parts)?;
            let resources = kernel.bindings(&variant).filter_map(|binding| match binding {
                Binding::Params => slot.as_ref().map(Slot::binding),
                Binding::Gate => Some(workspace.gate.as_entire_binding()),
                Binding::Scratch => Some(scratch.as_entire_binding()),
                Binding::Order => order.as_ref().map(wgpu::Buffer::as_entire_binding),
                Binding::SourceHeader => call.items.storage().map(|storage| storage.header.as_entire_binding()),
                Binding::OutputHeader(index) => Some(call.outputs[index].storage.header.as_entire_binding()),
                Binding::NamedHeader(index) => Some(call.named[index].header.as_entire_binding()),
                Binding::Source | Binding::Output(_) | Binding::Named(_) => {
                    bound.binding(context, call, binding, window).map(BindingResource::Buffer)
                }
                Binding::Handle(index) => Some(match &call.handles[index] {
                    Handle::Texture(view) => BindingResource::TextureView(view),
                    Handle::Sampler(sampler) => BindingResource::Sampler(sampler),
                }),
            });
            let group = context.bind_groups.get(
                context,
                &program,
                resources,
                bound.is_private(context),
                &mut self.groups_made,
            )?;
            for (position, pipeline) in program.pipelines.iter().enumerate().skip(window.is_repeat.into()) {
                dispatches.push(Dispatch {
                    pipeline: pipeline.clone(),
                    group: group.clone(),
                    immediates: immediates.clone(),
                    grid: grid(context, plan.dispatch(position, call.work, window.items))?,
                });
            }
        }
        if !variant.binds_headers && !kernel.undoes {
            dispatches.extend(self.settlements(call, &scratch, most_needed)?);
        }

        if let Some(stamps) = &mut self.stamps {
            let timestamp_writes = Some(stamps.writes(context, call.stage)?);
            self.pass = None;
            let descriptor = wgpu::ComputePassDescriptor { label: Some(call.stage.operation), timestamp_writes };
            self.pass = Some(self.commands.begin_compute_pass(&descriptor).forget_lifetime());
        }
        for dispatch @ Dispatch { grid, .. } in &dispatches {
            match self.loop_grids.place(context, call, *grid) {
                Some((buffer, offset)) => self.pass(dispatch).dispatch_workgroups_indirect(&buffer, offset),
                None => self.pass(dispatch).dispatch_workgroups(grid.0, grid.1, 1),
            }
        }
        Ok((plan, serial))
    }

    /// The scratch for a plan, and the epoch that tags its entries.
    fn scratch(&mut self, plan: &Plan, cell_bytes: u64) -> Result<(wgpu::Buffer, u32)> {
        let workspace = workspace(&mut self.workspace, self.context)?;
        if plan.carry != Some(Carry::LookBack) {
            return Ok((workspace.plain_scratch(self.context, cell_bytes)?, 0));
        }
        let scratch = workspace.tagged_scratch(self.context, cell_bytes)?;
        let (epoch, wraps) = workspace.next_epoch();
        if wraps {
            self.pass = None;
            self.commands.clear_buffer(&scratch, 0, None);
        }
        Ok((scratch, epoch))
    }

    /// The dispatches that move the call's outcome from scratch to its vectors' headers.
    fn settlements(&mut self, call: &Call, scratch: &wgpu::Buffer, most_needed: PerArena) -> Result<Vec<Dispatch>> {
        let (arenas, count) = (call.arenas().count() as u32, call.settlements().count());
        (call.settlements().zip(1..))
            .map(|((storage, slot, effect), number)| {
                let (effect, arena) = match effect {
                    Effect::KeepsLen => (records::KEEPS_LEN, 0),
                    Effect::SetsLen if self.watched && call.names(storage) => (records::SETS_LEN_IF_DONE, 0),
                    Effect::SetsLen => (records::SETS_LEN, 0),
                    Effect::Shortens => (records::SHORTENS, 0),
                    Effect::ForgetsOverflow => (records::FORGETS_OVERFLOW, 0),
                    Effect::Extends(arena) => (records::EXTENDS, arena),
                };
                let (serial, watched, is_last) = (self.serial, self.watched.into(), (number == count).into());
                let settlement = Settlement {
                    most_needed,
                    slot,
                    serial,
                    effect,
                    watched,
                    arena,
                    arenas,
                    is_last,
                    ..Default::default()
                };
                self.settling(&settlement, scratch, storage)
            })
            .collect()
    }

    fn settling(&mut self, settlement: &Settlement, scratch: &wgpu::Buffer, storage: &Storage) -> Result<Dispatch> {
        let (context, program) = (self.context, self.context.pipelines.settle(self.context)?);
        let workspace = workspace(&mut self.workspace, context)?;
        let (immediates, slot) = place_parameters(context, workspace, &program, [bytemuck::bytes_of(settlement), &[]])?;
        let buffers = [scratch, &storage.header, &workspace.gate].map(wgpu::Buffer::as_entire_binding);
        let resources = buffers.into_iter().chain(slot.as_ref().map(Slot::binding));
        let group = context.bind_groups.get(context, &program, resources, true, &mut self.groups_made)?;
        Ok(Dispatch { pipeline: program.pipelines[0].clone(), group, immediates, grid: (1, 1) })
    }

    /// Makes the vector's length hold for the larger buffer that its elements were copied to.
    pub fn note_growth(&mut self, storage: &Storage, [old_capacity, new_capacity]: [u32; 2]) -> Result<()> {
        let scratch = workspace(&mut self.workspace, self.context)?.plain_scratch(self.context, 0)?;
        let settlement = Settlement { effect: records::HAS_GROWN, old_capacity, new_capacity, ..Default::default() };
        let settling = self.settling(&settlement, &scratch, storage)?;
        self.pass(&settling).dispatch_workgroups(1, 1, 1);
        Ok(())
    }

    /// The pass, ready for a dispatch.
    fn pass(&mut self, Dispatch { pipeline, group, immediates, .. }: &Dispatch) -> &mut wgpu::ComputePass<'static> {
        let descriptor = wgpu::ComputePassDescriptor { label: Some("wgpu-ragged"), timestamp_writes: None };
        let pass = self.pass.get_or_insert_with(|| self.commands.begin_compute_pass(&descriptor).forget_lifetime());
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, group, &[]);
        if !immediates.is_empty() {
            pass.set_immediates(0, immediates);
        }
        pass
    }

    /// Copies the gate to `destination`, and opens it for the workspace's next user.
    pub fn take_gate(&mut self, destination: &wgpu::Buffer) -> Result<()> {
        let gate = &workspace(&mut self.workspace, self.context)?.gate;
        self.pass = None;
        self.commands.copy_buffer_to_buffer(gate, 0, destination, 0, gate.size());
        self.commands.clear_buffer(gate, 0, None);
        Ok(())
    }
}

impl Drop for Encoder<'_> {
    fn drop(&mut self) {
        (self.pass, self.loop_grids) = (None, LoopGrids::default());
        if let Some(workspace) = self.workspace.take() {
            self.context.workspaces.release_after(self.context, workspace, self.commands);
        }
    }
}
