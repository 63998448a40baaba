//! `sparse-set`: a hash set of the live cells.
//!
//! Only a live cell or a neighbour of one can be alive next. A step gathers those candidates, and
//! looks up the neighbours of each. Its time follows the population, however far it is spread.

use ahash::HashSet;

use super::Options;
use super::driver::table::{self, Table};
use super::driver::{Algorithm, Driver, expected_population, for_each_cell, table_bytes};
use super::law::Law;
use crate::Backend;
use crate::common::capabilities::Capabilities;
use crate::{Area, Cell, Cells, Count, Density, MemoryLimit, Result, Stepper, Universe, Visit};

pub(super) const BACKEND: Backend = Backend {
    name: "sparse-set",
    description: "a hash set of the live cells",
    capabilities: Capabilities {
        estimate_seconds: |work| work.live_updates * 850e-9,
        ..Capabilities::PLAIN
    },
    can_run: |_| true,
    build,
};

fn build(universe: &Universe, options: &Options) -> Result<Box<dyn Stepper>> {
    Ok(Box::new(Driver::<SparseSet>::new(universe, options)?))
}

#[derive(Default)]
struct SparseSet {
    live: HashSet<Cell>,
    /// These two are kept between steps only so that their memory is reused.
    candidates: HashSet<Cell>,
    next: HashSet<Cell>,
}

fn check_room(entries: usize, memory: MemoryLimit) -> Result<()> {
    memory.check(table_bytes::<()>(entries), "the sets of `sparse-set`")
}

impl Algorithm for SparseSet {
    fn load(cells: &dyn Cells, _: &Law, memory: MemoryLimit) -> Result<Self> {
        // Every live cell is also a candidate.
        check_room(expected_population(cells)?.saturating_mul(2), memory)?;
        let mut live = HashSet::default();
        for_each_cell(cells, |cell| {
            live.insert(cell);
            check_room(live.len(), memory)
        })?;
        Ok(Self { live, ..Self::default() })
    }

    fn step(&mut self, law: &Law, memory: MemoryLimit) -> Result<()> {
        let Self { live, candidates, next } = self;
        candidates.clear();
        for &cell in live.iter() {
            candidates.insert(cell);
            law.for_each_watcher(cell, |watcher, _| _ = candidates.insert(watcher));
            check_room(live.len() + candidates.len() + next.len(), memory)?;
        }

        next.clear();
        for &cell in candidates.iter() {
            let tally = law.tally(cell, |neighbour| live.contains(&neighbour));
            let by_own_state = || law.next(live.contains(&cell), tally);
            if law.next_for_any_cell(tally).unwrap_or_else(by_own_state) {
                next.insert(cell);
                check_room(live.len() + candidates.len() + next.len(), memory)?;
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

impl Table for SparseSet {
    fn is_alive(&self, cell: Cell) -> bool {
        self.live.contains(&cell)
    }

    fn entries(&self) -> impl ExactSizeIterator<Item = (Cell, bool)> {
        self.live.iter().map(|&cell| (cell, true))
    }
}

impl Cells for SparseSet {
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
        table_bytes::<()>(self.live.len() + self.candidates.len() + self.next.len()) as u64
    }
}
