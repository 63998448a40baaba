//! `sparse-count`: a hash map of neighbour counts, made afresh in each generation.
//!
//! Where `sparse-set` has every candidate look for its neighbours, here every live cell announces
//! itself to them. That is one hash for each neighbour of a live cell, and none for a dead one.

use ahash::HashMap;

use super::Options;
use super::driver::table::{self, Table};
use super::driver::{
    Algorithm, Driver, expected_population, for_each_cell, list_bytes, table_bytes,
};
use super::law::Law;
use crate::Backend;
use crate::common::capabilities::Capabilities;
use crate::{Area, Cell, Cells, Count, Density, MemoryLimit, Result, Stepper, Universe, Visit};

pub(super) const BACKEND: Backend = Backend {
    name: "sparse-count",
    description: "a hash map of neighbour counts, made afresh",
    capabilities: Capabilities {
        estimate_seconds: |work| work.live_updates * 350e-9,
        ..Capabilities::PLAIN
    },
    can_run: |_| true,
    build,
};

fn build(universe: &Universe, options: &Options) -> Result<Box<dyn Stepper>> {
    Ok(Box::new(Driver::<SparseCount>::new(universe, options)?))
}

struct SparseCount {
    /// In the order of the map.
    live: Vec<Cell>,
    /// Between steps it only says which cells are alive.
    counts: HashMap<Cell, Counted>,
}

#[derive(Default)]
struct Counted {
    alive: bool,
    tally: u8,
}

const ALIVE: Counted = Counted { alive: true, tally: 0 };

/// Any counted cell may come alive, and so need a place in the list too.
fn bytes_for(counted: usize) -> u128 {
    table_bytes::<Counted>(counted) + list_bytes(counted)
}

fn check_room(counted: usize, memory: MemoryLimit) -> Result<()> {
    memory.check(bytes_for(counted), "the map of `sparse-count`")
}

impl Algorithm for SparseCount {
    fn load(cells: &dyn Cells, _: &Law, memory: MemoryLimit) -> Result<Self> {
        check_room(expected_population(cells)?, memory)?;
        let mut counts = HashMap::default();
        for_each_cell(cells, |cell| {
            counts.insert(cell, ALIVE);
            check_room(counts.len(), memory)
        })?;
        Ok(Self { live: counts.keys().copied().collect(), counts })
    }

    fn step(&mut self, law: &Law, memory: MemoryLimit) -> Result<()> {
        let Self { live, counts } = self;
        counts.clear();
        for &cell in live.iter() {
            counts.entry(cell).or_default().alive = true;
            law.for_each_watcher(cell, |watcher, weight| {
                counts.entry(watcher).or_default().tally += weight;
            });
            if let Err(error) = check_room(counts.len(), memory) {
                counts.clear();
                counts.extend(live.iter().map(|&cell| (cell, ALIVE)));
                return Err(error);
            }
        }

        live.clear();
        for (&cell, counted) in counts.iter_mut() {
            counted.alive = law.next(counted.alive, counted.tally);
            if counted.alive {
                live.push(cell);
            }
        }

        // Clearing and scanning a table take time in proportion to its capacity.
        counts.shrink_to(2 * counts.len());
        Ok(())
    }

    fn is_empty(&self) -> bool {
        self.live.is_empty()
    }
}

impl Table for SparseCount {
    fn is_alive(&self, cell: Cell) -> bool {
        self.counts.get(&cell).is_some_and(|counted| counted.alive)
    }

    fn entries(&self) -> impl ExactSizeIterator<Item = (Cell, bool)> {
        self.live.iter().map(|&cell| (cell, true))
    }
}

impl Cells for SparseCount {
    fn blocks(&self, area: Area, visit: &mut Visit<'_>) -> Result<()> {
        table::blocks(self, area, visit)
    }

    fn density(&self, area: Area, scale: u32) -> Result<Density> {
        table::density(self, area, scale)
    }

    fn population(&self) -> Result<Count> {
        Ok((self.live.len() as u64).into())
    }

    fn bytes_held(&self) -> u64 {
        bytes_for(self.counts.len().max(self.live.len())) as u64
    }
}
