//! A finished shader.

use super::source::Joined;
use crate::error::Error;

pub(crate) struct Shader {
    pub(super) joined: Joined,
    /// To be dispatched in this order.
    pub entry_points: Vec<String>,
    pub overrides: Vec<(String, f64)>,
    /// Whether every loop is known to end.
    pub loops_end: bool,
}

impl Shader {
    pub fn text(&self) -> &str {
        &self.joined.text
    }

    /// The first error that another compiler found in the text, shown at the user's line.
    pub fn locate(&self, info: &wgpu::CompilationInfo) -> Option<Error> {
        let error = info.messages.iter().find(|message| message.message_type == wgpu::CompilationMessageType::Error)?;
        let place = error.location.map(|at| at.offset as usize..(at.offset + at.length.max(1)) as usize)?;
        Some(self.joined.error(&error.message, vec![(place, String::new())], Vec::new()))
    }

    #[cfg(test)]
    pub fn with_replaced(mut self, old: &str, new: &str) -> Self {
        self.joined.text = self.joined.text.replace(old, new);
        self
    }
}
