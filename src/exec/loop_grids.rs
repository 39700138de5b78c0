//! The large dispatches inside loops. They take their grids from the loop's state, where `steer.wgsl` shrinks them
//! once it has stopped, as even workgroups that do nothing take time to start.

use std::sync::Arc;

use super::call::Call;
use super::context::Context;
use super::storage::{Contents, Storage};
use crate::error::Result;

/// The words for the grids of one loop.
pub(crate) const GRID_WORDS: usize = 3 * 64;
/// wgpu checks an indirect dispatch with one of its own, which takes about as long as this many idle workgroups.
const FEWEST_WORKGROUPS: u32 = 1 << 14;

pub(super) type Grid = (u32, u32);

/// See `steer.wgsl`.
pub(crate) fn new_loop_state(context: &Context) -> Result<Arc<Storage>> {
    Storage::allocate(context, 4, 1 + 2 * GRID_WORDS as u64, Contents::Any).map(Arc::new)
}

/// For each loop's state, the grids that it has been given.
#[derive(Default)]
pub(super) struct LoopGrids(Vec<(Arc<Storage>, Grid)>);

impl LoopGrids {
    /// The buffer and the offset to take the grid from, if that pays.
    pub fn place(&mut self, context: &Context, call: &Call, grid: Grid) -> Option<(wgpu::Buffer, u64)> {
        let state = call.loops().last().filter(|_| grid.0.saturating_mul(grid.1) >= FEWEST_WORKGROUPS)?;
        // On DX12, an indirect dispatch knows its own width only if the app has left wgpu's check of it on.
        if call.writes(state) || (grid.1 > 1 && context.target.backend == wgpu::Backend::Dx12) {
            return None;
        }
        let known = self.0.iter().filter(|(known, _)| Arc::ptr_eq(known, state)).map(|(_, grid)| *grid);
        let number = known.clone().take_while(|known| *known != grid).count();
        let (buffer, word) = (state.block().buffer, Some(3 * number).filter(|word| *word < GRID_WORDS)? + 1);
        if number == known.count() {
            self.0.push((state.clone(), grid));
            for word in [word, word + GRID_WORDS] {
                context.write_own(&buffer, 4 * word as u64, bytemuck::bytes_of(&[grid.0, grid.1, 1]));
            }
        }
        Some((buffer, 4 * word as u64))
    }
}
