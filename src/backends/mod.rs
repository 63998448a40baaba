//! The backends, and the one registry that names them.

mod auto;
mod changes;
mod dense;
mod device;
mod driver;
mod engine;
#[cfg(feature = "gpu")]
mod gpu;
mod hashlife;
mod law;
mod pacing;
mod sparse_count;
mod sparse_set;
mod tiles;

use std::fmt;
use std::str::FromStr;

use crate::error::{Error, Result, quoted};
use crate::{MemoryLimit, Rule, Simd, Stepper, Universe};
pub use changes::ChangeList;
pub use device::Device;
pub use engine::Engine;
use hashlife::HashLife;
use pacing::{advance_by_leaps, in_pool_if_long};
#[cfg(feature = "mpi")]
pub(crate) use tiles::slab::{Neighbours, Slab};

/// A backend that is listed here is tested, checked, benchmarked and offered by the command.
const REGISTRY: &[Backend] = &[
    Backend::new("dense", "a byte a cell, over the box of the live cells", dense::build),
    Backend::new("sparse-set", "a hash set of the live cells", sparse_set::build),
    Backend::new(
        "sparse-count",
        "a hash map of neighbour counts, made afresh",
        sparse_count::build,
    ),
    Backend::new("changes", "neighbour counts, updated around each change", changes::build),
    Backend::new("tiles", "a bit a cell, in vectors, on every core", tiles::build)
        .with_threads_and_simd(),
    Backend {
        can_run: HashLife::can_run,
        ..Backend::new(
            "hashlife",
            "a quadtree that remembers each square's future",
            hashlife::build,
        )
        .with_threads_and_simd()
    },
    #[cfg(feature = "gpu")]
    Backend {
        find_device: Some(gpu::device),
        can_run: gpu::Gpu::can_run,
        ..Backend::new("gpu", "a bit a cell, in a compute shader", gpu::build)
    },
    AUTO,
];

const AUTO: Backend = Backend {
    draws_on: &["tiles", "hashlife", "gpu"],
    ..Backend::new("auto", "the default: the fastest of the tuned backends", auto::build)
        .with_threads_and_simd()
};

type Build = fn(&Universe, &Options) -> Result<Box<dyn Stepper>>;

/// One of this crate's ways of stepping a universe. It parses from its name.
///
/// ```
/// use lifebench::{Backend, Options, Pattern, Rule, Universe};
///
/// let universe = Universe::new(Pattern::from_iter([(1, 0), (2, 0), (0, 1), (1, 1), (1, 2)]), Rule::life());
/// for backend in Backend::all().filter(|backend| backend.can_run(&universe.rule)) {
///     let mut stepper = backend.build(&universe, &Options::default())?;
///     stepper.step(1103)?;
///     assert_eq!(stepper.population()?, 116);
/// }
/// # Ok::<(), lifebench::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Backend {
    name: &'static str,
    description: &'static str,
    uses_threads: bool,
    uses_simd: bool,
    /// The backends that it hands its work to. It cannot confirm their answers.
    draws_on: &'static [&'static str],
    /// Looks for the adapter, if it needs one.
    find_device: Option<fn() -> Option<Device>>,
    can_run: fn(&Rule) -> bool,
    build: Build,
}

/// What a backend may use. Its threads are those of the rayon pool that it is called in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// The limit on the backend and the cells that it starts from, together.
    pub memory: MemoryLimit,
    /// The instruction set, for a backend that has a choice.
    pub simd: Simd,
}

impl Options {
    /// The same options under another memory limit.
    #[must_use]
    pub fn with_memory(self, memory: MemoryLimit) -> Self {
        Self { memory, ..self }
    }

    /// The same options with another instruction set.
    #[must_use]
    pub fn with_simd(self, simd: Simd) -> Self {
        Self { simd, ..self }
    }
}

impl Backend {
    const fn new(name: &'static str, description: &'static str, build: Build) -> Self {
        Self {
            name,
            description,
            uses_threads: false,
            uses_simd: false,
            draws_on: &[],
            find_device: None,
            can_run: |_| true,
            build,
        }
    }

    const fn with_threads_and_simd(self) -> Self {
        Self { uses_threads: true, uses_simd: true, ..self }
    }

    /// Every backend, from the plainest to the most tuned.
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        REGISTRY.iter().copied()
    }

    /// The name that `--backend` takes.
    pub fn name(self) -> &'static str {
        self.name
    }

    /// How it holds the cells, in a few words.
    pub fn description(self) -> &'static str {
        self.description
    }

    /// Whether it spreads its work over the current rayon pool.
    pub fn uses_threads(self) -> bool {
        self.uses_threads
    }

    /// Whether [`Options::simd`] changes how it works.
    pub fn uses_simd(self) -> bool {
        self.uses_simd
    }

    /// Whether it runs on a graphics adapter and not on the processor.
    pub fn uses_device(self) -> bool {
        self.find_device.is_some()
    }

    /// The adapter that it runs on, or `None` if it uses none or the machine has none.
    ///
    /// The first call starts the driver, which can take a second.
    pub fn device(self) -> Option<Device> {
        self.find_device?()
    }

    /// Whether it takes this rule, with its lattice and edges, and has any adapter that it needs.
    /// If not, [`Self::build`] says why.
    pub fn can_run(self, rule: &Rule) -> bool {
        (self.can_run)(rule)
    }

    /// A stepper that starts from a copy of `universe`.
    ///
    /// Fails if the cells do not fit the memory limit or lie outside the rule's grid, or if the
    /// backend or the processor cannot do what is asked.
    pub fn build(self, universe: &Universe, options: &Options) -> Result<Box<dyn Stepper>> {
        validate(universe, options)?;
        (self.build)(universe, options).map_err(|error| {
            let is_tree =
                universe.cells.as_quadtree().is_some() && HashLife::can_run(&universe.rule);
            match is_tree && !["hashlife", "auto"].contains(&self.name) {
                true => error.with_advice_at_limit("hashlife runs it without expanding it"),
                false => error,
            }
        })
    }
}

/// Refuses what no backend can run.
pub(crate) fn validate(Universe { cells, rule, .. }: &Universe, options: &Options) -> Result<()> {
    options.simd.require()?;
    if cells.as_quadtree().is_some() && rule.topology().is_unbounded() {
        return Ok(());
    }
    // Dropping the cells outside the grid would silently run a different pattern.
    match cells.outline()?.hull {
        Some(hull) if !rule.topology().area().encloses(hull) => Err(Error::invalid(format!(
            "the pattern spans {} to {}, which is not all inside the grid of {rule}",
            hull.min(),
            hull.max()
        ))),
        _ => Ok(()),
    }
}

/// `auto`.
impl Default for Backend {
    fn default() -> Self {
        AUTO
    }
}

impl FromStr for Backend {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::all().find(|backend| backend.name.eq_ignore_ascii_case(text)).ok_or_else(|| {
            if text.eq_ignore_ascii_case("gpu") {
                return Error::invalid("this build has no gpu backend; build with --features gpu");
            }
            let names = Self::all().map(Self::name).collect::<Vec<_>>().join(", ");
            Error::invalid(format!("{} is not one of {names}", quoted(text)))
        })
    }
}

impl PartialEq for Backend {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for Backend {}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name)
    }
}

impl fmt::Debug for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Backend({self})")
    }
}
