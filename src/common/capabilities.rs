//! What a backend or a kernel declares about itself, so that no other code has to know its name.

use std::fmt;

/// What an engine uses, whose code it shares, and how its cost grows.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Capabilities {
    /// Whether it spreads its work over the current rayon pool.
    pub uses_threads: bool,
    /// Whether it has a version for each instruction set.
    pub uses_simd: bool,
    /// Whether it takes many generations in one leap, as HashLife does, so that each pause on the
    /// way is expensive.
    pub leaps: bool,
    /// Whether it is one of the plain textbook designs, which a report also compares on their own.
    pub is_classic: bool,
    /// The engines that it hands its work to. It cannot confirm their answers.
    pub delegates_to: &'static [&'static str],
    /// Looks for its graphics adapter, if it needs one.
    pub find_device: Option<fn() -> Option<Device>>,
    /// A rough estimate of the seconds that one run takes on one thread. It is only used by
    /// `skip_slow_engines` in a workload file, so an error of a factor of two does not matter.
    pub estimate_seconds: fn(&WorkSize) -> f64,
}

impl Capabilities {
    /// One thread, no code in common with other engines, and fast enough for any workload.
    pub const PLAIN: Self = Self {
        uses_threads: false,
        uses_simd: false,
        leaps: false,
        is_classic: false,
        delegates_to: &[],
        find_device: None,
        estimate_seconds: |_| 0.0,
    };

    /// Like `PLAIN`, but it uses threads and has a version for each instruction set.
    pub const PARALLEL: Self = Self { uses_threads: true, uses_simd: true, ..Self::PLAIN };
}

/// The sizes of a piece of work from which an engine estimates its time. The sizes that do not
/// apply to its kind of work are 0.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct WorkSize {
    /// The cells of the grid or the bounding box, added up over all generations. Each cell counts
    /// as its number of neighbours divided by 8, so a cube with 26 counts as 3.25 cells.
    pub box_updates: f64,
    /// The live cells, added up over all generations.
    pub live_updates: f64,
    /// The final population times the number of generations.
    pub lasting_updates: f64,
    /// The first population times the generations in which a soup is still chaotic, which HashLife
    /// cannot skip. It is 0 for a pattern that comes as a quadtree.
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
