//! `sparse-count`: a hash map of neighbour counts, made afresh in each generation.
//!
//! Where `sparse-set` has every candidate look for its neighbours, here every live cell announces
//! itself to them. That is one hash for each neighbour of a live cell, and none for a dead one.

use ahash::HashMap;

use super::Options;
use super::driver::{
    Algorithm, Driver, expected_population, for_each_cell, list_bytes, table_bytes,
};
use super::law::Law;
use crate::{Area, Cell, Cells, MemoryLimit, Pattern, Result, Stepper, Universe, Visit};

pub(super) fn build(universe: &Universe, options: &Options) -> Result<Box<dyn Stepper>> {
    Ok(Box::new(Driver::<SparseCount>::new(universe, options)?))
}

struct SparseCount {
    live: Vec<Cell>,
    /// Kept between steps only so that its memory is reused.
    counts: HashMap<Cell, Counted>,
}

#[derive(Default)]
struct Counted {
    alive: bool,
    tally: u8,
}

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
        let mut live = Vec::new();
        for_each_cell(cells, |cell| {
            live.push(cell);
            check_room(live.len(), memory)
        })?;
        Ok(Self { live, counts: HashMap::default() })
    }

    fn step(&mut self, law: &Law, memory: MemoryLimit) -> Result<()> {
        let Self { live, counts } = self;
        counts.clear();
        for &cell in live.iter() {
            counts.entry(cell).or_default().alive = true;
            law.for_each_watcher(cell, |watcher, weight| {
                counts.entry(watcher).or_default().tally += weight;
            });
            check_room(counts.len(), memory)?;
        }

        live.clear();
        let next = counts.iter().filter(|(_, counted)| law.next(counted.alive, counted.tally));
        live.extend(next.map(|(&cell, _)| cell));

        // Clearing and scanning a table take time in proportion to its capacity.
        counts.shrink_to(2 * counts.len());
        Ok(())
    }

    fn is_empty(&self) -> bool {
        self.live.is_empty()
    }
}

impl Cells for SparseCount {
    fn blocks(&self, area: Area, visit: &mut Visit<'_>) -> Result<()> {
        Pattern::stream(self.live.iter().copied(), area, visit)
    }

    fn bytes_held(&self) -> u64 {
        bytes_for(self.counts.len().max(self.live.len())) as u64
    }
}
