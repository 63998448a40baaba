//! `tiles`: one bit for each cell, 512 cells in each operation, on every core.
//!
//! No single memory layout suits all work, so this backend chooses one of four:
//!
//! | Layout | Used for |
//! |---|---|
//! | [`bands`] | a box or torus that is small or well filled |
//! | [`plane`] | the unbounded plane |
//! | [`edged`] | twisted or infinite edges, and large grids that are nearly empty |
//! | [`bricks`] | 3D |
//!
//! Each steps in *passes*. A pass visits the cells once and takes one or more generations. A *halo*
//! is a copy of the cells around a region, which lets the region take one generation for each cell
//! of the halo's depth without any other input.

mod bands;
mod bricks;
mod edged;
mod plane;
#[cfg(feature = "mpi")]
pub(super) mod slab;
mod tile_map;
mod tiling;

use bytemuck::Zeroable;

use super::{Backend, Options, Storage, in_pool_if_long};
use crate::common::capabilities::Capabilities;
use crate::common::memory::refused_by_system;
use crate::life::{Transition, WrapsCells};
use crate::{
    Cells, Control, Count, MemoryLimit, Result, Rule, Stepper, Universe, advance_by_strides,
};
use bands::Bands;
use bricks::Bricks;
use edged::Edged;
use plane::Plane;

/// One way of laying the cells out in memory.
trait Layout: Cells {
    /// Takes from 1 to `most` generations, and returns how many. It returns soon enough for a stop
    /// to feel immediate. If it fails, it has taken none.
    fn stride(&mut self, most: u64) -> Result<u64>;

    /// Raises the memory limit after `auto` has changed backend. That only ever happens on the
    /// plane.
    fn set_memory(&mut self, _: MemoryLimit) {}

    /// The bytes in use, if this layout could move to bands once its grid has filled up.
    fn sparse_bytes(&self) -> Option<u64> {
        None
    }
}

pub(super) struct Tiles {
    layout: Box<dyn Layout>,
    rule: Rule,
    /// The transitions of the next generation and of the one after it.
    phases: [Transition; 2],
    options: Options,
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
        let sparse_bytes = cells.outline()?.blocks.saturating_mul(plane::BYTES_PER_BLOCK);
        let layout: Box<dyn Layout> = if rule.dimensions() == 3 {
            Box::new(Bricks::new(cells, topology, &phases, &options)?)
        } else if topology.is_unbounded() {
            Box::new(Plane::new(cells, &phases, &options)?)
        } else if Bands::are_better(topology, sparse_bytes, options.memory) {
            Box::new(Bands::new(cells, topology, &phases, &options)?)
        } else {
            Box::new(Edged::new(Plane::new(cells, &phases, &options)?, *topology))
        };
        Ok(Self { layout, rule: rule.clone(), phases, options })
    }

    pub fn set_memory(&mut self, memory: MemoryLimit) {
        self.layout.set_memory(memory);
    }

    /// See [`Layout::stride`].
    pub fn stride(&mut self, most: u64) -> Result<u64> {
        self.move_to_bands_if_crowded()?;
        let taken = self.layout.stride(most)?;
        self.phases.rotate_left((taken % 2) as usize);
        Ok(taken)
    }

    fn move_to_bands_if_crowded(&mut self) -> Result<()> {
        let Some(sparse_bytes) = self.layout.sparse_bytes() else { return Ok(()) };
        let options = self.options.with_memory(self.options.memory.less(self.bytes_held()));
        let topology = self.rule.topology();
        if Bands::are_better(topology, sparse_bytes, options.memory) {
            self.layout = Box::new(Bands::new(&*self.layout, topology, &self.phases, &options)?);
        }
        Ok(())
    }
}

impl Stepper for Tiles {
    fn advance(&mut self, generations: &Count, control: &Control) -> Result<Count> {
        in_pool_if_long(generations, || {
            advance_by_strides(generations, control, |most| self.stride(most))
        })
    }
}

impl WrapsCells for Tiles {
    fn inner(&self) -> &dyn Cells {
        &*self.layout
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
