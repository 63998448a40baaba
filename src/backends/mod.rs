//! The backends, and the registry that lists them.
//!
//! To add a backend, write one file with a `BACKEND` constant and add that constant to
//! [`REGISTRY`]. `sparse_count.rs` is the shortest example. `docs/backends.md` compares the
//! backends.

mod auto;
mod changes;
pub(crate) mod class;
mod classic;
mod dense;
mod engine;
#[cfg(feature = "gpu")]
mod gpu;
mod hashlife;
pub(crate) mod replay;
mod short_run;
mod simulation;
mod sparse_count;
mod sparse_set;
mod tiles;

use std::fmt;
use std::str::FromStr;

use crate::common::capabilities::Capabilities;
use crate::common::names::find_by_name;
use crate::{Control, Count, Device, Error, MemoryLimit, Result, Rule, Simd, Stepper, Universe};
pub use changes::ChangeList;
pub use engine::Engine;
pub use simulation::Simulation;
#[cfg(feature = "mpi")]
pub(crate) use tiles::slab::{HaloExchange, build_slab};
pub(crate) use tiles::{SharedGrids, SmallGrid};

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

/// The backends that only some builds have. Each needs the Cargo feature of the same name.
pub(crate) const OPTIONAL: &[&str] = &["gpu"];

/// The plainest backend and the most tuned one. They share no stepping code, so together they can
/// outvote an engine that is under test.
pub(crate) const JUDGES: [Backend; 2] = [dense::BACKEND, tiles::BACKEND];

/// The plain backends that check a small window of a soak. `dense` is the fastest, but it must
/// store the whole box around the window. The other two can handle a window that wraps around a
/// large grid.
pub(crate) const REFEREES: [Backend; 3] =
    [dense::BACKEND, sparse_set::BACKEND, sparse_count::BACKEND];

/// The backend whose code runs when several MPI ranks share a grid.
pub(crate) const DISTRIBUTED: Backend = tiles::BACKEND;

type Build = fn(&Universe, &Options) -> Result<Box<dyn Stepper>>;

/// One of this crate's algorithms for stepping a universe. Parse a name such as `"tiles"` to get
/// one.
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
    storage: Storage,
    can_run: fn(&Rule) -> bool,
    build: Build,
}

/// What a backend's memory grows with.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Storage {
    /// Every cell of a box, dead or alive.
    EveryCell,
    /// The live cells and their surroundings.
    LiveCells,
    /// The distinct squares of a quadtree, whose coordinates have no limit.
    Quadtree,
}

/// The resources that a backend may use. There is no option for threads: a backend uses the rayon
/// pool that it is called in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// The memory limit. It covers the backend and the cells that it starts from, together.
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

    /// The backend's name, such as `tiles`.
    pub fn name(self) -> &'static str {
        self.name
    }

    /// A few words on how the backend stores the cells.
    pub fn description(self) -> &'static str {
        self.description
    }

    /// Whether the backend spreads its work over the current rayon pool.
    pub fn uses_threads(self) -> bool {
        self.capabilities.uses_threads
    }

    /// Whether the backend has a version for each instruction set, chosen by [`Options::simd`].
    pub fn uses_simd(self) -> bool {
        self.capabilities.uses_simd
    }

    /// Whether the backend runs on a graphics adapter instead of the processor.
    pub fn uses_device(self) -> bool {
        self.capabilities.find_device.is_some()
    }

    /// The graphics adapter that the backend runs on, or `None` if it uses none or the machine has
    /// none.
    ///
    /// The first call starts the driver, which can take a second.
    pub fn device(self) -> Option<Device> {
        self.capabilities.find_device?()
    }

    /// Whether the backend supports `rule`, with its lattice and edges, and has any adapter that it
    /// needs. If not, the error from [`Self::build`] gives the reason.
    pub fn can_run(self, rule: &Rule) -> bool {
        (self.can_run)(rule)
    }

    /// Whether the backend stores the dead cells between the live ones too.
    #[doc(hidden)]
    pub fn holds_every_cell(self) -> bool {
        self.storage == Storage::EveryCell
    }

    /// Whether the backend can hold a regular pattern of any size, at any coordinates.
    #[doc(hidden)]
    pub fn holds_quadtrees(self) -> bool {
        self.storage == Storage::Quadtree
    }

    /// Makes a stepper that starts from a copy of `universe`.
    ///
    /// This fails if the cells do not fit the memory limit or lie outside the rule's grid, if the
    /// backend does not support the rule, or if the processor lacks the instruction set.
    pub fn build(self, universe: &Universe, options: &Options) -> Result<Box<dyn Stepper>> {
        validate(universe, options)?;
        (self.build)(universe, options).map_err(|error| {
            let is_tree =
                universe.cells.as_quadtree().is_some() && hashlife::BACKEND.can_run(&universe.rule);
            match is_tree && !self.holds_quadtrees() {
                true => error.with_advice_at_limit("hashlife runs it without expanding it"),
                false => error,
            }
        })
    }
}

/// Refuses an instruction set that the processor lacks, and cells outside the rule's grid.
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

/// The default backend is `auto`.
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

/// Runs `work` on a thread of the rayon pool, unless there are only a few `generations` to step.
///
/// Starting parallel work costs microseconds from outside the pool, and far less from inside it, so
/// a long call moves into the pool once.
fn in_pool_if_long<T: Send>(generations: &Count, work: impl FnOnce() -> T + Send) -> T {
    const LONG_CALL: u64 = 32;
    match generations.to_u64() {
        Some(..LONG_CALL) => work(),
        _ => rayon::scope(|_| work()),
    }
}

/// Like [`advance_by_strides`](crate::advance_by_strides), but for counts of any size. `leap` is
/// given the number of generations that are left, and returns how many it took.
fn advance_by_leaps(
    generations: &Count,
    control: &Control,
    mut leap: impl FnMut(&Count) -> Result<Count>,
) -> Result<Count> {
    let mut done = Count::ZERO;
    control.set_progress(0.0);
    while done < *generations && !control.should_stop() {
        let left = Count(&generations.0 - &done.0);
        done += &leap(&left).map_err(|error| error.after_generations(done.clone()))?;
        control.set_progress(done.to_f64());
    }
    Ok(done)
}
