//! `hashlife`: a quadtree in which equal squares are stored once, and each remembers its future.
//!
//! # The plain algorithm
//!
//! This is Gosper's HashLife. A square of *level* k has a side of 2^k cells, and is made of four
//! quarters of level k - 1. A hash table ensures that equal squares have one id.
//!
//! Information moves by at most one cell a generation. So a square determines what its middle,
//! which is half as wide, will be up to 2^(k-2) generations later. That middle is the square's
//! *future*. It is computed from the futures of 13 squares of the level below (see [`evolve`]) and
//! then remembered, so a square that occurs again, anywhere and at any time, costs one look-up.
//!
//! A run is a series of *leaps* of 2^n generations. Each leap pads the root with empty space and
//! takes its future.
//!
//! # The optimisations
//!
//! - **Leaves are 32 x 32 cells.** Four of them fill eight vectors, and take up to 16 generations
//!   there on the circuits that `tiles` uses. That costs about as much as two cache misses, so it
//!   is cheaper than remembering smaller squares.
//! - **Squares are small, and lie in order of creation.** A branch is 24 bytes in an array, with a
//!   separate hash index. Squares that were made together are then fetched together. See [`store`]
//!   and [`table`].
//! - **Look-ups overlap.** The five or four squares of a round are hashed and prefetched side by
//!   side, so their cache misses overlap.
//! - **Threads share one table without locks.** No thread ever waits for another. See [`evolve`].
//! - **Leaps start short and double.** That shows progress, and loses little work to an
//!   interruption.
//!
//! # When the store is full
//!
//! Every thread returns from the leap. The store grows while the memory limit allows. After that it
//! is compacted to the current generation, the squares that were in use and, if they fit, their
//! futures. The leap then starts again, which costs little because its work is remembered.
//!
//! # Reading the cells
//!
//! Most questions go to a copy of the tree in the form that macrocell files use (see [`convert`]),
//! where they take time in proportion to the size of the tree. Population, density, and the summary
//! of a pattern under 2^64 cells wide are computed on the store itself. Their results for each
//! square are cached, so a later generation costs only its new squares. A macrocell file can be
//! written from the store too, so a result that fills the memory can still be saved.

mod convert;
mod evolve;
mod store;
mod table;

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock, PoisonError};

use num_bigint::BigUint;

use super::{Backend, Options, Storage, advance_by_leaps, in_pool_if_long};
use crate::common::capabilities::Capabilities;
use crate::kernel::CompiledRule;
use crate::life::quadtree::{MAX_LEVELS, NodeId, Nodes, Quadtree, Tree, TreeBuilder};
use crate::{
    Area, Cells, Control, Count, Density, Error, MemoryLimit, Outline, Result, Rule, Stepper,
    Summary, Universe, Visit,
};
use convert::StoredCells;
use evolve::{Halt, Leap, Worker};
use store::{BASE_LEVEL, EMPTY, Id, Root, Store};

/// A leap that fills the store this many times is computing the same squares again and again. Its
/// time would grow exponentially with its length, so it ends with a limit error.
const MAX_ATTEMPTS: usize = 1000;

/// A tree of more levels than this runs on one thread, whose stack counts against the memory limit.
const MAX_PARALLEL_LEVELS: u64 = 512;
/// The bytes of stack that the recursion takes for each level.
const STACK_PER_LEVEL: u64 = 1200;

pub(super) struct HashLife {
    store: Store,
    root: Root,
    rule: CompiledRule,
    memory: MemoryLimit,
    /// The number of generations that this stepper has taken.
    age: Count,
    /// A copy of the current generation for reading. It is made on first use.
    tree: OnceLock<Result<Quadtree>>,
}

pub(super) const BACKEND: Backend = Backend {
    name: "hashlife",
    description: "a quadtree that remembers each square's future",
    capabilities: Capabilities {
        leaps: true,
        estimate_seconds: |work| work.chaotic_updates * 0.35e-9,
        ..Capabilities::PARALLEL
    },
    storage: Storage::Quadtree,
    can_run: HashLife::can_run,
    build,
};

fn build(universe: &Universe, options: &Options) -> Result<Box<dyn Stepper>> {
    Ok(Box::new(HashLife::new(&*universe.cells, &universe.rule, &universe.generation, options)?))
}

impl HashLife {
    pub fn can_run(rule: &Rule) -> bool {
        rule.dimensions() == 2 && rule.topology().is_unbounded()
    }

    pub fn new(
        cells: &dyn Cells,
        rule: &Rule,
        generation: &Count,
        options: &Options,
    ) -> Result<Self> {
        if !Self::can_run(rule) {
            return Err(Error::unsupported(format!(
                "hashlife runs only on the unbounded plane, and {rule} is not on it; try tiles"
            )));
        }
        let memory = options.memory.less(cells.bytes_held());
        let (store, root) = convert::import(cells, memory)?;
        let rule = CompiledRule::new(&rule.phases(generation), options.simd);
        Ok(Self { store, root, rule, memory, age: Count::ZERO, tree: OnceLock::new() })
    }

    pub fn set_memory(&mut self, memory: MemoryLimit) {
        self.memory = memory;
    }

    /// The next leap towards `most` generations takes 2 to this power.
    ///
    /// The binary digits of `most` are taken from the lowest up, and a leap is at most as long as
    /// all earlier leaps together. That costs little more than one long leap would, and an
    /// interruption loses at most half of the progress.
    pub fn power_of_next_leap(&self, most: &Count) -> u64 {
        /// For a longer leap than 2 to this power, doubling up to it would take longer than the
        /// leap itself.
        const MAX_DOUBLINGS: u64 = 128;
        let lowest = most.0.trailing_zeros().unwrap_or(0);
        let longest = self.age.0.bits().saturating_sub(1).max((BASE_LEVEL - 2).into());
        if lowest > MAX_DOUBLINGS { lowest } else { lowest.min(longest) }
    }

    /// Takes one leap of up to `most` generations, and returns its length. Returns 0 if `control`
    /// stops it first.
    pub fn leap(&mut self, most: &Count, control: &Control) -> Result<Count> {
        if self.root.id == EMPTY {
            return Ok(self.record(most.clone()));
        }
        if most.0.bits().max(self.root.level.into()) + 3 > MAX_LEVELS.into() {
            return Err(Error::limit(format!(
                "the pattern could grow wider than the limit of 2^{MAX_LEVELS} cells; ask for \
                 fewer generations"
            )));
        }
        let power = self.power_of_next_leap(most) as u32;
        let memory = self.memory.less(self.excess_levels(power) * STACK_PER_LEVEL);
        self.tree.take();
        let room = memory.less(self.store.bytes()).bytes();
        self.store.drop_caches_over((self.store.bytes() / 4).min(room));
        let memory = memory.less(self.store.cache_bytes());
        if self.store.bytes() > memory.bytes() {
            self.store.shrink_to(&mut self.root.id, memory)?;
        }
        let mut in_use = Vec::new();
        if self.store.lacks_index() {
            self.store.make_room(&mut self.root.id, &in_use, memory)?;
        }
        for _ in 0..MAX_ATTEMPTS {
            match self.attempt(power, control, &mut in_use) {
                Ok(root) => {
                    self.root = root;
                    return Ok(self.record(Count(BigUint::from(1_u8) << power)));
                }
                Err(Halt::Stopped) => return Ok(Count::ZERO),
                Err(Halt::Full) => self.store.make_room(&mut self.root.id, &in_use, memory)?,
            }
        }
        Err(Error::out_of_memory(
            "hashlife has too little memory to remember its work within the limit",
        )
        .with_hint(crate::Hint::RaiseMemoryLimit))
    }

    /// The number of levels by which a leap of 2^`power` generations exceeds
    /// [`MAX_PARALLEL_LEVELS`].
    fn excess_levels(&self, power: u32) -> u64 {
        u64::from(power.max(self.root.level)).saturating_sub(MAX_PARALLEL_LEVELS)
    }

    fn record(&mut self, generations: Count) -> Count {
        self.age += &generations;
        self.rule.advance_phases(generations.is_odd().into());
        generations
    }

    /// Runs the leap on every thread. The first thread to return decides the outcome, and stops the
    /// others. After a halt, `in_use` lists the squares that a garbage collection must keep.
    fn attempt(&self, power: u32, control: &Control, in_use: &mut Vec<Id>) -> Result<Root, Halt> {
        /// With fewer branches than this, a leap is over before another thread has woken.
        const MIN_PARALLEL_BRANCHES: usize = 1 << 14;
        let (store, rule, is_over) = (&self.store, &self.rule, AtomicBool::new(false));
        let is_odd = rule.alternates && self.age.is_odd();
        let leap = Leap { store, rule, control, power, is_odd, is_over };
        in_use.clear();
        let returns = Mutex::new((Err(Halt::Stopped), in_use));
        let work = || {
            let mut worker = Worker::new(&leap);
            let outcome = worker.leap_from(self.root);
            let (first, in_use) = &mut *returns.lock().unwrap_or_else(PoisonError::into_inner);
            if !leap.is_over.swap(true, Relaxed) {
                *first = outcome;
            }
            in_use.append(&mut worker.in_use);
        };
        if store.sizes()[0] < MIN_PARALLEL_BRANCHES || self.excess_levels(power) > 0 {
            work();
        } else {
            rayon::in_place_scope(|scope| {
                (1..rayon::current_num_threads()).for_each(|_| scope.spawn(|_| work()));
                work();
            });
        }
        returns.into_inner().unwrap_or_else(PoisonError::into_inner).0
    }

    /// Ends a call to `advance` whose result is `done`. It shrinks a store that takes over half of
    /// the memory, to leave space for the copy through which the cells are read.
    pub fn finish_call(&mut self, done: Result<Count>) -> Result<Count> {
        let shrunk = match self.store.bytes() > self.memory.bytes() / 2 {
            true => self.store.shrink_to(&mut self.root.id, self.memory),
            false => Ok(()),
        };
        let done = done?;
        shrunk.map_err(|error| error.after_generations(done.clone())).map(|()| done)
    }

    fn tree(&self) -> Result<&Quadtree> {
        let export = || {
            *self.store.summaries() = Default::default();
            let held = self.store.bytes() + self.store.cache_bytes();
            let mut nodes = Nodes::new(self.memory.less(held));
            let root = self.copy_to(&mut nodes)?;
            Quadtree::new(nodes, root, self.root.level)
        };
        self.tree.get_or_init(export).as_ref().map_err(Error::clone)
    }

    /// Calls `read` on the copy of the tree, or on the store itself if the copy does not fit in
    /// memory.
    ///
    /// The copy has smaller leaves, so it is large when few squares repeat. But in that case
    /// listing every block is no more work than walking the tree.
    fn read<T>(&self, read: impl FnOnce(&dyn Cells) -> Result<T>) -> Result<T> {
        match self.tree() {
            Ok(tree) => read(tree),
            Err(error) => read(&StoredCells::new(&self.store, self.root).ok_or(error)?),
        }
    }
}

impl Stepper for HashLife {
    fn advance(&mut self, generations: &Count, control: &Control) -> Result<Count> {
        let done = in_pool_if_long(generations, || {
            advance_by_leaps(generations, control, |most| self.leap(most, control))
        });
        self.finish_call(done)
    }
}

impl Tree for HashLife {
    fn copy_to(&self, builder: &mut dyn TreeBuilder) -> Result<NodeId> {
        convert::export(&self.store, self.root, builder)
    }
}

impl Cells for HashLife {
    fn blocks(&self, area: Area, visit: &mut Visit<'_>) -> Result<()> {
        self.read(|cells| cells.blocks(area, visit))
    }

    fn population(&self) -> Result<Count> {
        let counted = self.store.weights().population(&self.store, self.root.id, self.root.level);
        counted.map_or_else(|| self.read(|cells| cells.population()), |all| Ok(Count(all.into())))
    }

    fn summary(&self) -> Result<Summary> {
        let room = self.memory.less(self.bytes_held()).bytes();
        let summary = self.store.summaries().summary(&self.store, self.root, room);
        summary.map_or_else(|| self.read(|cells| cells.summary()), Ok)
    }

    fn outline(&self) -> Result<Outline> {
        self.read(|cells| cells.outline())
    }

    fn density(&self, area: Area, scale: u32) -> Result<Density> {
        if self.root.level <= BASE_LEVEL {
            return self.read(|cells| cells.density(area, scale));
        }
        let (quarters, density) = (self.store.quarters(self.root.id), Density::new(area, scale)?);
        self.store.weights().density(&self.store, quarters, self.root.level, density)
    }

    fn bytes_held(&self) -> u64 {
        self.store.bytes()
            + self.store.cache_bytes()
            + self.tree.get().into_iter().flatten().map(Cells::bytes_held).sum::<u64>()
    }

    fn as_quadtree(&self) -> Option<&Quadtree> {
        self.tree().ok()
    }

    /// The copy makes a smaller file, because it has no two equal squares below the store's leaves.
    fn as_tree(&self) -> Option<&dyn Tree> {
        Some(self.tree().map_or(self as &dyn Tree, |copy| copy))
    }
}
