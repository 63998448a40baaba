//! HashLife: a quadtree in which equal squares are one, and each remembers its own future.
//!
//! A run is a series of *leaps*, each a power of two generations long. When the store fills in the
//! middle of one, every thread comes back, room is made, and the leap starts again. That costs
//! little, because all that was worked out is remembered.

mod evolve;
mod export;
mod import;
mod leaf;
mod marks;
mod room;
mod store;
mod summary;
mod table;

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock, PoisonError};

use num_bigint::BigUint;

use super::{Options, advance_by_leaps, in_pool_if_long};
use crate::Backend;
use crate::common::capabilities::Capabilities;
use crate::common::error::{Error, Result};
use crate::common::memory::MemoryLimit;
use crate::kernel::CompiledRule;
use crate::life::quadtree::{MOST_LEVELS, Quadtree};
use crate::life::{
    Area, Cells, Control, Count, Density, Outline, Rule, Stepper, Summary, Universe, Visit,
};
use evolve::{BASE_LEVEL, Halt, Leap, Root, Worker};
use export::Listed;
use store::{EMPTY, Id, Store};

/// A leap that fills the store this often is working out the same squares again and again, and its
/// time grows exponentially with its length.
const MOST_ATTEMPTS: usize = 1000;

/// A tree of more levels than this has one thread, whose stack counts against the memory limit.
const DEEP: u64 = 512;
const STACK_PER_LEVEL: u64 = 1200;

pub(super) struct HashLife {
    store: Store,
    root: Root,
    rule: CompiledRule,
    memory: MemoryLimit,
    /// The generations since it was built.
    age: Count,
    /// The current generation, once something has asked about it.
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
        let (store, root) = import::import(cells, memory)?;
        let rule = CompiledRule::new(&rule.phases(generation), options.simd);
        Ok(Self { store, root, rule, memory, age: Count::ZERO, tree: OnceLock::new() })
    }

    pub fn set_memory(&mut self, memory: MemoryLimit) {
        self.memory = memory;
    }

    /// The binary digits of `most` are taken from the lowest up, and a leap is at most as long as
    /// all before it together. That costs little more than one leap would, shows progress, and
    /// loses at most half of the way to an interruption.
    pub fn power_of_next_leap(&self, most: &Count) -> u64 {
        /// Past this, working up to a leap would take longer than the leap.
        const MOST_DOUBLINGS: u64 = 128;
        let lowest = most.0.trailing_zeros().unwrap_or(0);
        let earned = self.age.0.bits().saturating_sub(1).max((BASE_LEVEL - 2).into());
        if lowest > MOST_DOUBLINGS { lowest } else { lowest.min(earned) }
    }

    /// Takes some of `most` generations, or none if `control` stops it first.
    pub fn stride(&mut self, most: &Count, control: &Control) -> Result<Count> {
        if self.root.id == EMPTY {
            return Ok(self.count(most.clone()));
        }
        if most.0.bits().max(self.root.level.into()) + 3 > MOST_LEVELS.into() {
            return Err(Error::limit(format!(
                "the pattern could grow wider than the limit of 2^{MOST_LEVELS} cells; ask for \
                 fewer generations"
            )));
        }
        let power = self.power_of_next_leap(most) as u32;
        let memory = self.memory.less(self.deep_levels(power) * STACK_PER_LEVEL);
        self.tree.take();
        let room = memory.less(self.store.bytes()).bytes();
        self.store.forget_counts_over((self.store.bytes() / 4).min(room));
        let memory = memory.less(self.store.bytes_of_counts());
        if self.store.bytes() > memory.bytes() {
            self.store.shrink_to(&mut self.root.id, memory)?;
        }
        let mut in_use = Vec::new();
        if self.store.needs_room() {
            self.store.make_room(&mut self.root.id, &in_use, memory)?;
        }
        for _ in 0..MOST_ATTEMPTS {
            match self.attempt(power, control, &mut in_use) {
                Ok(root) => {
                    self.root = root;
                    return Ok(self.count(Count(BigUint::from(1_u8) << power)));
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

    /// How far a leap of 2^`power` generations goes past [`DEEP`].
    fn deep_levels(&self, power: u32) -> u64 {
        u64::from(power.max(self.root.level)).saturating_sub(DEEP)
    }

    fn count(&mut self, generations: Count) -> Count {
        self.age += &generations;
        self.rule.count(generations.is_odd().into());
        generations
    }

    /// The first thread to come back decides the outcome, and calls back the others.
    fn attempt(&self, power: u32, control: &Control, in_use: &mut Vec<Id>) -> Result<Root, Halt> {
        /// With fewer squares than this, a leap is over before another thread has woken.
        const LEAST_SHARED: usize = 1 << 14;
        let (store, rule, is_over) = (&self.store, &self.rule, AtomicBool::new(false));
        let is_odd = rule.alternates() && self.age.is_odd();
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
        if store.sizes()[0] < LEAST_SHARED || self.deep_levels(power) > 0 {
            work();
        } else {
            rayon::in_place_scope(|scope| {
                (1..rayon::current_num_threads()).for_each(|_| scope.spawn(|_| work()));
                work();
            });
        }
        returns.into_inner().unwrap_or_else(PoisonError::into_inner).0
    }

    /// Ends a call to `advance`, leaving memory for the copy through which the cells are read.
    pub fn rest_after(&mut self, done: Result<Count>) -> Result<Count> {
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
            let held = self.store.bytes() + self.store.bytes_of_counts();
            export::export(&self.store, self.root, self.memory.less(held))
        };
        self.tree.get_or_init(export).as_ref().map_err(Error::clone)
    }

    /// The copy has smaller leaves, so it is large when few squares repeat. But then listing the
    /// cells is no more work than the tree is.
    fn read<T>(&self, read: impl FnOnce(&dyn Cells) -> Result<T>) -> Result<T> {
        match self.tree() {
            Ok(tree) => read(tree),
            Err(error) => read(&Listed::new(&self.store, self.root).ok_or(error)?),
        }
    }
}

impl Stepper for HashLife {
    fn advance(&mut self, generations: &Count, control: &Control) -> Result<Count> {
        let done = in_pool_if_long(generations, || {
            advance_by_leaps(generations, control, |most| self.stride(most, control))
        });
        self.rest_after(done)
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
            + self.store.bytes_of_counts()
            + self.tree.get().into_iter().flatten().map(Cells::bytes_held).sum::<u64>()
    }

    fn as_quadtree(&self) -> Option<&Quadtree> {
        self.tree().ok()
    }
}
