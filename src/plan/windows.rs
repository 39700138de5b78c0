//! Cuts a call on vectors that are longer than a binding into windows, each with dispatches of its own.

use super::choose::require;
use super::{Carry, Force, Plan, tuning};
use crate::error::Result;

/// Windows start at multiples of this many elements, which suits any element and any device's alignment.
const ALIGNMENT: u32 = 256;

/// A vector's capacity, and how much of it a binding shows.
#[derive(Clone, Copy)]
pub(crate) struct Span {
    pub len: u32,
    pub reach: u32,
}

pub(crate) struct WindowJob {
    /// The items, with a result that has an element for each.
    pub items: Span,
    /// A result whose positions only the GPU knows.
    pub packed: Option<Span>,
    /// Whether that has at most one element for each item.
    pub only_shrinks: bool,
}

/// What one set of dispatches sees. Each range is a start and an end.
#[derive(Clone, Copy)]
pub(crate) struct Window {
    pub items: u32,
    pub first_item: u32,
    pub tiles: [u32; 2],
    pub output: [u32; 2],
    /// Whether the same items have come before, with another part of the output. Their totals are known then.
    pub is_repeat: bool,
}

impl Window {
    pub fn whole(items: u32) -> Self {
        Self { items, first_item: 0, tiles: [0; 2], output: [0, u32::MAX], is_repeat: false }
    }
}

impl WindowJob {
    /// Only reduce-then-scan knows where results go before it makes them.
    pub fn restrict(&self, force: &Force) -> Force {
        let repeats = self.packed.is_some_and(|packed| packed.len > packed.reach);
        let is_small =
            force.carry.map_or(self.items.len <= tuning::ONE_WORKGROUP_ITEMS, |it| it == Carry::OneWorkgroup);
        let carry = if repeats || is_small { Some(Carry::ReduceThenScan) } else { force.carry };
        Force { carry, stall_every: None, ..*force }
    }

    /// Also sets the plan's chunks to those of one window.
    pub fn cut(&self, plan: &mut Plan) -> Result<Vec<Window>> {
        let (Span { len, reach }, tile) = (self.items, plan.tile_items());
        let mut tiles = plan.tiles(len);
        if len > reach {
            // A single pass would be left with too few workgroups.
            plan.strides &= plan.carry.is_none();
            let chunks = (plan.max_chunks / len.div_ceil(reach.max(1))).max(tuning::WINDOW_CHUNKS.min(plan.max_chunks));
            let tiles_each = 1 << (reach / tile / chunks).max(1).ilog2();
            let unit = (ALIGNMENT >> tile.trailing_zeros()).max(tiles_each);
            tiles = reach / tile / unit * unit;
            plan.max_chunks = tiles / tiles_each;
        }
        let Span { len: room, reach: room_each } = self.packed.unwrap_or(Span { len: 0, reach: u32::MAX });
        let room_each = if room > room_each { room_each / ALIGNMENT * ALIGNMENT } else { room_each };
        require(tiles > 0 && room_each > 0, "a binding does not hold one tile")?;

        let mut windows = Vec::new();
        for first_item in (0..len.max(1)).step_by((tiles * tile) as usize) {
            let (items, first_tile) = ((len - first_item).min(tiles * tile), first_item / tile);
            let room = if self.only_shrinks { room.min(first_item + items) } else { room };
            windows.extend((0..room.max(1)).step_by(room_each as usize).map(|start| Window {
                items,
                first_item,
                tiles: [first_tile, first_tile + tiles],
                output: [start, start.saturating_add(room_each)],
                is_repeat: start > 0,
            }));
        }
        Ok(windows)
    }
}
