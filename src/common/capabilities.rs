//! What a backend or a kernel declares about itself, so that no other code has to know its name.

use std::fmt;

/// What an engine uses, whose code it shares, and how its cost grows.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Capabilities {
    /// Whether it spreads its work over the current rayon pool.
    pub uses_threads: bool,
    /// Whether it has a version for each instruction set.
    pub uses_simd: bool,
    /// Whether it takes many generations in one leap, so that each stop on the way is expensive.
    pub leaps: bool,
    /// The engines that it hands its work to. It cannot confirm their answers.
    pub delegates_to: &'static [&'static str],
    /// Looks for its graphics adapter, if it needs one.
    pub find_device: Option<fn() -> Option<Device>>,
    /// A rough estimate of the seconds that one thread needs. The benchmark suite uses it to leave
    /// an engine out of work that would take it too long, so a factor of two does not matter.
    pub estimate_seconds: fn(&WorkSize) -> f64,
}

impl Capabilities {
    /// One thread, no code in common with other engines, and fast enough for any workload.
    pub const PLAIN: Self = Self {
        uses_threads: false,
        uses_simd: false,
        leaps: false,
        delegates_to: &[],
        find_device: None,
        estimate_seconds: |_| 0.0,
    };

    /// The same, but with threads and vectors.
    pub const PARALLEL: Self = Self { uses_threads: true, uses_simd: true, ..Self::PLAIN };
}

/// The measures of a piece of work that an engine's time can follow. Those that do not apply are 0.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct WorkSize {
    /// The cells of the pattern's box, added up over all generations. A cell in 3D counts as
    /// several, because it has more neighbours.
    pub box_updates: f64,
    /// The live cells, added up over all generations.
    pub live_updates: f64,
    /// The same for the cells that are left at the end, as if they had been there throughout.
    pub lasting_updates: f64,
    /// The live cells of a soup times the generations until it settles. HashLife cannot skip these.
    pub chaotic_updates: f64,
    pub vertices: f64,
    pub arcs: f64,
}

/// The graphics adapter behind a backend. See [`Backend::device`](crate::Backend::device).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Device {
    pub(crate) name: String,
    pub(crate) is_software: bool,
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
