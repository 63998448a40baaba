//! The tuned backend: a bit for each cell, 512 cells an operation, on every core.
//!
//! No one layout suits all work, so there are four. `docs/architecture.md` compares them.

mod atlas;
mod bands;
mod bricks;
mod edged;
mod plane;
#[cfg(feature = "mpi")]
pub(super) mod slab;

use super::{Options, in_pool_if_long};
use crate::Backend;
use crate::common::capabilities::Capabilities;
use crate::common::error::Result;
use crate::common::memory::MemoryLimit;
use crate::life::{
    Area, Cells, Control, Count, Density, Rule, Stepper, Summary, Transition, Universe, Visit,
    advance_by_strides,
};
use bands::Bands;
use bricks::Bricks;
use edged::Edged;
use plane::Plane;

/// One way of laying the cells out in memory.
trait Layout: Cells {
    /// Takes from 1 to `most` generations, soon enough for a stop to feel immediate, and returns
    /// how many. If it fails it has taken none.
    fn stride(&mut self, most: u64) -> Result<u64>;

    /// Only the plane ever takes over from another backend, and so gains memory.
    fn set_memory(&mut self, _: MemoryLimit) {}

    /// The memory in use, if this layout pays for the live cells and not for the whole grid.
    fn sparse_bytes(&self) -> Option<u64> {
        None
    }
}

pub(super) struct Tiles {
    layout: Box<dyn Layout>,
    rule: Rule,
    /// What the next generation applies, and the one after it.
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
        } else if Bands::suit(topology, sparse_bytes, options.memory) {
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
        if Bands::suit(topology, sparse_bytes, options.memory) {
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

impl Cells for Tiles {
    fn blocks(&self, area: Area, visit: &mut Visit<'_>) -> Result<()> {
        self.layout.blocks(area, visit)
    }

    fn population(&self) -> Result<Count> {
        self.layout.population()
    }

    fn summary(&self) -> Result<Summary> {
        self.layout.summary()
    }

    fn density(&self, area: Area, scale: u32) -> Result<Density> {
        self.layout.density(area, scale)
    }

    fn bytes_held(&self) -> u64 {
        self.layout.bytes_held()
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
