//! Moves a vector to a larger buffer, with its elements.

use super::context::Context;
use super::encode::Encoder;
use super::storage::Storage;
use crate::error::Result;

const FIRST_GUESS_BYTES: u32 = 4 << 20;
const GUESS_FACTOR: u32 = 16;

impl Storage {
    /// The most to grow to for a need that may be nonsense. `None` once it cannot grow.
    pub fn next_guess(&self) -> Option<u32> {
        let guess = self.capacity().saturating_mul(GUESS_FACTOR).max(FIRST_GUESS_BYTES / self.element_bytes);
        (self.capacity() < self.max_elements).then(|| guess.min(self.max_elements))
    }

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
