//! `sparse-count`: a hash map of neighbour counts, made afresh in each generation.
//!
//! Every live cell adds itself to the count of each of its neighbours. A scan of the map then finds
//! the next generation. This takes one hash for each neighbour of a live cell, where `sparse-set`
//! also hashes the neighbours of every dead candidate.

use ahash::{HashMap, HashMapExt};

use super::classic::{
    Algorithm, BATCH, Driver, RuleTable, expected_population, list_bytes, table_bytes,
};
use super::{Backend, Storage};
use crate::common::capabilities::Capabilities;
use crate::{Area, Cell, Cells, Count, MemoryLimit, Pattern, Result, Visit};

pub(super) const BACKEND: Backend = Backend {
    name: "sparse-count",
    description: "a hash map of neighbour counts, made afresh",
    capabilities: Capabilities {
        is_classic: true,
        estimate_seconds: |work| work.live_updates * 350e-9,
        ..Capabilities::PLAIN
    },
    storage: Storage::LiveCells,
    can_run: |_| true,
    build: Driver::<SparseCount>::build,
};

struct SparseCount {
    /// The live cells. A step lists them in the order of the map, which suits the cache.
    live: Vec<Cell>,
    /// The live cells and their neighbours. It is kept between steps only to reuse its memory.
    counts: HashMap<Cell, Counted>,
}

#[derive(Default)]
struct Counted {
    alive: bool,
    tally: u8,
}

/// The most bytes that `counted` entries take. Each may come alive and need a place in the list
/// too.
fn bytes_for(counted: usize) -> u128 {
    table_bytes::<Counted>(counted) + list_bytes(counted)
}

fn check_memory(counted: usize, memory: MemoryLimit) -> Result<()> {
    memory.check(bytes_for(counted), "the map of `sparse-count`")
}

impl Algorithm for SparseCount {
    fn load(cells: &dyn Cells, _: &RuleTable, memory: MemoryLimit) -> Result<Self> {
        check_memory(expected_population(cells)?, memory)?;
        let mut live = Vec::new();
        cells.blocks(Area::EVERYWHERE, &mut |block| {
            live.extend(block.cells());
            check_memory(live.len(), memory)
        })?;
        Ok(Self { counts: HashMap::with_capacity(live.len()), live })
    }

    fn step(&mut self, rule: &RuleTable, memory: MemoryLimit) -> Result<()> {
        let Self { live, counts } = self;
        counts.clear();
        for batch in live.chunks(BATCH) {
            check_memory(counts.len() + batch.len() * (1 + rule.neighbours.len()), memory)?;
            for &cell in batch {
                counts.entry(cell).or_default().alive = true;
                rule.for_each_affected(cell, |affected, weight| {
                    counts.entry(affected).or_default().tally += weight;
                });
            }
        }

        live.clear();
        let alive_next = counts.iter().filter(|(_, it)| rule.next(it.alive, it.tally));
        live.extend(alive_next.map(|(&cell, _)| cell));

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

    fn population(&self) -> Result<Count> {
        Ok((self.live.len() as u64).into())
    }

    fn bytes_held(&self) -> u64 {
        bytes_for(self.counts.len().max(self.live.len())) as u64
    }
}
