//! `sparse-set`: a hash set of the live cells.
//!
//! Only a live cell or a neighbour of one can be alive in the next generation. A step collects
//! those candidates in a second set, and then looks up the neighbours of each. The time is
//! proportional to the population, however far apart the cells are.

use ahash::HashSet;

use super::classic::{Algorithm, BATCH, Driver, RuleTable, expected_population, table_bytes};
use super::{Backend, Storage};
use crate::common::capabilities::Capabilities;
use crate::{Area, Cell, Cells, Count, MemoryLimit, Pattern, Result, Visit};

pub(super) const BACKEND: Backend = Backend {
    name: "sparse-set",
    description: "a hash set of the live cells",
    capabilities: Capabilities {
        is_classic: true,
        estimate_seconds: |work| work.live_updates * 850e-9,
        ..Capabilities::PLAIN
    },
    storage: Storage::LiveCells,
    can_run: |_| true,
    build: Driver::<SparseSet>::build,
};

#[derive(Default)]
struct SparseSet {
    live: HashSet<Cell>,
    /// This set and `next` are kept between steps only to reuse their memory.
    candidates: HashSet<Cell>,
    next: HashSet<Cell>,
}

fn check_memory(entries: usize, memory: MemoryLimit) -> Result<()> {
    memory.check(table_bytes::<()>(entries), "the sets of `sparse-set`")
}

impl Algorithm for SparseSet {
    fn load(cells: &dyn Cells, _: &RuleTable, memory: MemoryLimit) -> Result<Self> {
        // Every live cell is also a candidate.
        check_memory(expected_population(cells)?.saturating_mul(2), memory)?;
        let mut live = HashSet::default();
        cells.blocks(Area::EVERYWHERE, &mut |block| {
            live.extend(block.cells());
            check_memory(live.len(), memory)
        })?;
        Ok(Self { live, ..Self::default() })
    }

    fn step(&mut self, rule: &RuleTable, memory: MemoryLimit) -> Result<()> {
        let Self { live, candidates, next } = self;
        candidates.clear();
        let mut unvisited = live.iter();
        while unvisited.len() > 0 {
            // Every candidate could come alive, and then it is in two sets.
            let added = unvisited.len().min(BATCH) * (1 + rule.neighbours.len());
            check_memory(live.len() + 2 * (candidates.len() + added), memory)?;
            for &cell in unvisited.by_ref().take(BATCH) {
                candidates.insert(cell);
                rule.for_each_affected(cell, |affected, _| _ = candidates.insert(affected));
            }
        }

        next.clear();
        for &cell in candidates.iter() {
            let tally = rule.tally(cell, |neighbour| live.contains(&neighbour));
            let by_own_state = || rule.next(live.contains(&cell), tally);
            if rule.next_for_any_cell(tally).unwrap_or_else(by_own_state) {
                next.insert(cell);
            }
        }
        std::mem::swap(live, next);

        // Clearing and scanning a table take time in proportion to its capacity.
        candidates.shrink_to(2 * candidates.len());
        live.shrink_to(2 * live.len());
        Ok(())
    }

    fn is_empty(&self) -> bool {
        self.live.is_empty()
    }
}

impl Cells for SparseSet {
    fn blocks(&self, area: Area, visit: &mut Visit<'_>) -> Result<()> {
        Pattern::stream(self.live.iter().copied(), area, visit)
    }

    fn population(&self) -> Result<Count> {
        Ok((self.live.len() as u64).into())
    }

    fn bytes_held(&self) -> u64 {
        table_bytes::<()>(self.live.len() + self.candidates.len() + self.next.len()) as u64
    }
}
