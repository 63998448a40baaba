//! The backends, and the one registry that names them.

mod auto;
mod changes;
mod dense;
mod driver;
mod engine;
#[cfg(feature = "gpu")]
mod gpu;
mod hashlife;
mod law;
mod pacing;
mod simulation;
mod sparse_count;
mod sparse_set;
mod tiles;

use std::fmt;
use std::str::FromStr;

use crate::common::capabilities::Capabilities;
use crate::common::error::{Error, Result};
use crate::common::names::find_by_name;
use crate::{Device, MemoryLimit, Rule, Simd, Stepper, Universe};
pub use changes::ChangeList;
pub use engine::Engine;
use hashlife::HashLife;
use pacing::{advance_by_leaps, in_pool_if_long};
pub use simulation::Simulation;
#[cfg(feature = "mpi")]
pub(crate) use tiles::slab::{Neighbours, Slab};

/// A backend that is listed here is tested, checked, benchmarked and offered by the command.
const REGISTRY: &[Backend] = &[
    dense::BACKEND,
    sparse_set::BACKEND,
    sparse_count::BACKEND,
    changes::BACKEND,
    tiles::BACKEND,
    hashlife::BACKEND,
    #[cfg(feature = "gpu")]
    gpu::BACKEND,
    auto::BACKEND,
];

/// The backends that only some builds have, each with the Cargo feature of the same name.
pub(crate) const OPTIONAL: &[&str] = &["gpu"];

/// The plainest backend and the most tuned one. They share no stepping code, so together they can
/// outvote an engine that is under test.
pub(crate) const JUDGES: [Backend; 2] = [dense::BACKEND, tiles::BACKEND];

/// The plain backends that check a small window of a soak. The first is faster, but has to span
/// the window's whole grid. The others cope with a window that wraps around a large one.
pub(crate) const REFEREES: [Backend; 3] =
    [dense::BACKEND, sparse_set::BACKEND, sparse_count::BACKEND];

/// The backend whose code runs when several MPI ranks share a grid.
pub(crate) const DISTRIBUTED: Backend = tiles::BACKEND;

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
    pub(crate) capabilities: Capabilities,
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
    /// Every backend, from the plainest to the most tuned.
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        REGISTRY.iter().copied()
    }

    /// Its name, such as `tiles`.
    pub fn name(self) -> &'static str {
        self.name
    }

    /// How it holds the cells, in a few words.
    pub fn description(self) -> &'static str {
        self.description
    }

    /// Whether it spreads its work over the current rayon pool.
    pub fn uses_threads(self) -> bool {
        self.capabilities.uses_threads
    }

    /// Whether [`Options::simd`] changes how it works.
    pub fn uses_simd(self) -> bool {
        self.capabilities.uses_simd
    }

    /// Whether it runs on a graphics adapter and not on the processor.
    pub fn uses_device(self) -> bool {
        self.capabilities.find_device.is_some()
    }

    /// The adapter that it runs on, or `None` if it uses none or the machine has none.
    ///
    /// The first call starts the driver, which can take a second.
    pub fn device(self) -> Option<Device> {
        self.capabilities.find_device?()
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
            match is_tree && ![hashlife::BACKEND, auto::BACKEND].contains(&self) {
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
        auto::BACKEND
    }
}

impl FromStr for Backend {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        find_by_name(Self::all(), Self::name, text).map_err(|error| {
            match OPTIONAL.iter().find(|name| name.eq_ignore_ascii_case(text)) {
                Some(name) => Error::invalid(format!(
                    "this build has no {name} backend; build with --features {name}"
                )),
                None => error,
            }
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
