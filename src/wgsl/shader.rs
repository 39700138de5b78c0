//! A finished shader.

use std::hash::{Hash, Hasher};

use super::source::Joined;
use crate::error::Error;

pub(crate) struct Shader {
    pub(super) joined: Joined,
    /// To be dispatched in this order.
    pub entry_points: Vec<String>,
    pub overrides: Vec<(String, f64)>,
}

impl PartialEq for Shader {
    fn eq(&self, other: &Self) -> bool {
        (self.text(), &self.entry_points, &self.overrides) == (other.text(), &other.entry_points, &other.overrides)
    }
}

/// naga refuses an override that is NaN.
impl Eq for Shader {}

impl Hash for Shader {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.text().len().hash(state);
        self.overrides.iter().for_each(|(_, value)| (*value as i64).hash(state));
    }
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
