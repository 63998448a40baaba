//! `tiles`: one bit for each cell, 512 cells in each operation, on every core.
//!
//! No single memory layout suits all work, so this backend has four:
//!
//! | Layout | Used for |
//! |---|---|
//! | [`columns`] | a busy grid that is small, thin or twisted |
//! | [`bands`] | a busy box or torus that is large |
//! | [`plane`] | the unbounded plane, and a grid that is mostly empty or settled |
//! | [`bricks`] | 3D |
//!
//! A finite grid moves between them as it settles or fills, which [`choice`] decides. Once all of
//! it repeats, [`cycle`] skips ahead.
//!
//! A layout steps in *passes*. A pass visits the cells once and takes one or more generations. A
//! *halo* is a copy of the cells around a region, which lets the region take one generation for
//! each cell of the halo's depth without any other input.

mod bands;
mod bricks;
mod choice;
mod columns;
mod cycle;
mod plane;
#[cfg(feature = "mpi")]
pub(super) mod slab;
#[cfg(test)]
mod tests;
mod tile_map;
mod tiling;

use bytemuck::Zeroable;

use super::{Backend, Options, Storage, in_pool_if_long};
use crate::common::capabilities::Capabilities;
use crate::common::memory::refused_by_system;
use crate::kernel::CompiledRule;
use crate::life::{WrapsCells, count_by_strides};
use crate::{
    Cells, Control, Count, MemoryLimit, Result, Rule, Stepper, Universe, advance_by_strides,
};
use bricks::Bricks;
use choice::Choice;
pub(crate) use columns::replay::{SharedGrids, SmallGrid};
use cycle::CycleSearch;
use plane::Plane;

/// A stride takes about this many nanoseconds, unless one pass takes longer. Looking at the clock
/// between strides then costs little.
const STRIDE_TIME: f64 = 100e3;

/// One way of laying the cells out in memory.
trait Layout: Cells {
    /// Takes from 1 to `most` generations, and returns how many. It returns soon enough for a stop
    /// to feel immediate. If it fails, it has taken none.
    fn stride(&mut self, most: u64) -> Result<u64>;

    /// Like [`Self::stride`], and appends the population after each generation to `populations`.
    fn stride_counting(&mut self, _most: u64, populations: &mut Vec<u64>) -> Result<u64> {
        self.stride(1)?;
        populations.push(self.population()?.low_bits());
        Ok(1)
    }

    /// An estimate of the nanoseconds that all strides so far would take on one thread.
    fn work(&self) -> f64;

    /// Whether a stride may start parallel work.
    fn uses_threads(&self) -> bool;

    /// Changes the limit of a layout that can grow.
    fn set_memory(&mut self, _: MemoryLimit) {}

    /// The part of [`Cells::bytes_held`] that is not spare.
    fn bytes_in_use(&self) -> u64 {
        self.bytes_held()
    }

    /// A stripe of the grid is cheap to read if it is thin along this axis.
    fn stripe_axis(&self) -> usize {
        1
    }
}

pub(super) struct Tiles {
    layout: Box<dyn Layout>,
    /// Only a finite 2D grid has a choice of layouts.
    choice: Option<Choice>,
    /// The unbounded lattice is not searched, because a glider is enough to keep it from repeating.
    cycles: Option<CycleSearch>,
    memory: MemoryLimit,
}

pub(super) const BACKEND: Backend = Backend {
    name: "tiles",
    description: "a bit a cell, in vectors, on every core",
    capabilities: Capabilities {
        estimate_seconds: |work| (work.box_updates * 0.012e-9).min(work.lasting_updates * 1.3e-9),
        ..Capabilities::PARALLEL
    },
    storage: Storage::LiveCells,
    can_run: |_| true,
    build,
};

fn build(universe: &Universe, options: &Options) -> Result<Box<dyn Stepper>> {
    Ok(Box::new(Tiles::new(&*universe.cells, &universe.rule, &universe.generation, options)?))
}

impl Tiles {
    pub fn new(
        cells: &dyn Cells,
        rule: &Rule,
        generation: &Count,
        options: &Options,
    ) -> Result<Self> {
        let (topology, phases) = (rule.topology(), rule.phases(generation));
        let options = options.with_memory(options.memory.less(cells.bytes_held()));
        let (memory, compiled) = (options.memory, || CompiledRule::new(&phases, options.simd));
        let (choice, layout): (_, Box<dyn Layout>) = if rule.dimensions() == 3 {
            (None, Box::new(Bricks::new(cells, topology, &phases, &options)?))
        } else if topology.is_finite() {
            let (choice, layout) = Choice::start(cells, topology, compiled(), memory)?;
            (Some(choice), layout)
        } else {
            (None, Box::new(Plane::new(cells, topology, &compiled(), memory)?))
        };
        let cycles = (!topology.is_unbounded()).then(CycleSearch::default);
        Ok(Self { layout, choice, cycles, memory })
    }

    /// Raises the memory limit, after `auto` has dropped another backend.
    pub fn set_memory(&mut self, memory: MemoryLimit) {
        self.memory = memory;
        self.layout.set_memory(memory);
    }

    /// See [`Layout::stride`].
    pub fn stride(&mut self, most: u64, control: &Control) -> Result<u64> {
        match self.cycles.as_ref().map_or(0, |cycles| cycles.skippable(most)) {
            0 => self.stride_with(most, control, |layout, most| layout.stride(most)),
            skipped => Ok(skipped),
        }
    }

    /// Has `stride` take some of `left` generations, in the best layout.
    #[inline]
    fn stride_with(
        &mut self,
        left: u64,
        control: &Control,
        stride: impl FnOnce(&mut dyn Layout, u64) -> Result<u64>,
    ) -> Result<u64> {
        let mut most = left.min(self.cycles.as_ref().map_or(u64::MAX, CycleSearch::horizon));
        if let Some(choice) = &mut self.choice {
            choice.review(&mut self.layout, left, self.memory, control);
            most = most.min(choice.horizon());
        }
        let work_before = self.layout.work();
        let taken = stride(&mut *self.layout, most)?;
        if let Some(choice) = &mut self.choice {
            choice.count(taken);
        }
        if let Some(cycles) = &mut self.cycles {
            let work = self.layout.work() - work_before;
            cycles.count(&*self.layout, (taken, work), left - taken, self.memory);
        }
        Ok(taken)
    }

    /// Runs `work` in the pool, if the layout would gain from that.
    fn in_pool<T: Send>(
        &mut self,
        generations: &Count,
        work: impl FnOnce(&mut Self) -> T + Send,
    ) -> T {
        match self.layout.uses_threads() {
            true => in_pool_if_long(generations, || work(self)),
            false => work(self),
        }
    }
}

impl Stepper for Tiles {
    fn advance(&mut self, generations: &Count, control: &Control) -> Result<Count> {
        self.in_pool(generations, |tiles| {
            advance_by_strides(generations, control, |most| tiles.stride(most, control))
        })
    }

    fn advance_counting(
        &mut self,
        generations: u64,
        populations: &mut Vec<u64>,
        control: &Control,
    ) -> Result<u64> {
        self.in_pool(&generations.into(), |tiles| {
            count_by_strides(generations, populations, control, |left, populations| {
                let stride =
                    |layout: &mut dyn Layout, most| layout.stride_counting(most, populations);
                tiles.stride_with(left, control, stride).map(drop)
            })
        })
    }
}

impl WrapsCells for Tiles {
    fn inner(&self) -> &dyn Cells {
        &*self.layout
    }

    fn extra_bytes(&self) -> u64 {
        self.cycles.as_ref().map_or(0, CycleSearch::bytes_held)
    }
}

/// `word` moved `by` bits towards its high end, or towards its low end if `by` is negative.
fn shifted(word: u64, by: i64) -> u64 {
    let bits = by.unsigned_abs().min(64) as u32;
    if by >= 0 { word.unbounded_shl(bits) } else { word.unbounded_shr(bits) }
}

/// A word whose lowest `count` bits, at most 64, are set.
fn low_bits(count: u32) -> u64 {
    !u64::MAX.unbounded_shl(count)
}

/// Adds zeros to `values` until there are `len`. It returns an error where `Vec::resize` would
/// abort.
fn grow<T: Zeroable + Clone>(values: &mut Vec<T>, len: usize) -> Result<()> {
    let added = len.saturating_sub(values.len());
    values.try_reserve_exact(added).map_err(|_| refused_by_system())?;
    values.resize(values.len() + added, T::zeroed());
    Ok(())
}
