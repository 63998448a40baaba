//! What a backend runs on, when that is not the processor.

use std::fmt;

/// The graphics adapter behind a backend. See [`Backend::device`](crate::Backend::device).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Device {
    pub(super) name: String,
    pub(super) is_software: bool,
}

impl Device {
    /// The name that its driver gives it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether the processor only imitates a GPU, so that its speed says nothing about one.
    pub fn is_software(&self) -> bool {
        self.is_software
    }
}

/// The name, with a warning if it is software.
impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let warning = if self.is_software { ", a software adapter and not a GPU" } else { "" };
        write!(f, "{}{warning}", self.name)
    }
}
