//! Moves a vector to a larger buffer, with its elements.

use super::context::Context;
use super::encode::Encoder;
use super::storage::Storage;
use crate::error::Result;

impl Storage {
    /// Makes room for `capacity` elements, and keeps those that it has. Call it between submissions.
    pub fn grow(&self, context: &Context, capacity: u64) -> Result<()> {
        self.enlarge(context, capacity, |old, new| {
            let mut commands = context.command_encoder("wgpu-ragged growth");
            commands.copy_buffer_to_buffer(&old.buffer, 0, &new.buffer, 0, old.bytes());
            Encoder::new(context, &mut commands, false).note_growth(self, [old.capacity, new.capacity])?;
            context.catch("growing a vector", || context.queue.submit([commands.finish()])).map(drop)
        })
    }
}
