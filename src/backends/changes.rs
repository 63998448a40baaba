//! `changes`: neighbour counts that are kept up to date, and a list of the cells that may change.
//!
//! A cell can change only if it or one of its neighbours changed in the last generation. A step
//! looks at those *candidates* alone, and updates the counts around each birth and death. The time
//! is proportional to the number of changes, so still lifes cost nothing.

use std::fmt;

use ahash::HashMap;

use super::classic::{Algorithm, Driver, RuleTable, expected_population, list_bytes, table_bytes};
use super::{Backend, Options, Storage, validate};
use crate::common::capabilities::Capabilities;
use crate::life::WrapsCells;
use crate::{
    Area, Cell, Cells, Control, Count, MemoryLimit, Pattern, Result, Stepper, Universe, Visit,
};

pub(super) const BACKEND: Backend = Backend {
    name: "changes",
    description: "neighbour counts, updated around each change",
    capabilities: Capabilities {
        is_classic: true,
        estimate_seconds: |work| work.live_updates * 350e-9,
        ..Capabilities::PLAIN
    },
    storage: Storage::LiveCells,
    can_run: |_| true,
    build: Driver::<Changes>::build,
};

#[derive(Default)]
struct Changes {
    /// The state of each live cell, each neighbour of one, and each candidate.
    states: HashMap<Cell, State>,
    /// The cells that may change in the next step, each once.
    candidates: Vec<Cell>,
    births: Vec<Cell>,
    deaths: Vec<Cell>,
    population: u64,
}

#[derive(Default)]
struct State {
    alive: bool,
    tally: u8,
    is_candidate: bool,
}

/// The most bytes that `states` entries take. Each may also be in three lists: the candidates, the
/// changes of this step and those of the last.
fn bytes_for(states: usize) -> u128 {
    table_bytes::<State>(states) + 3 * list_bytes(states)
}

fn check_memory(states: usize, memory: MemoryLimit) -> Result<()> {
    memory.check(bytes_for(states), "the map and lists of `changes`")
}

impl Changes {
    /// Flips `cell` to `alive` and updates the tallies of its neighbours. All of them become
    /// candidates.
    fn set(&mut self, cell: Cell, alive: bool, rule: &RuleTable) {
        self.add_candidate(cell).alive = alive;
        self.population = if alive { self.population + 1 } else { self.population - 1 };
        rule.for_each_affected(cell, |affected, weight| {
            let tally = &mut self.add_candidate(affected).tally;
            *tally = if alive { *tally + weight } else { *tally - weight };
        });
    }

    #[inline(always)]
    fn add_candidate(&mut self, cell: Cell) -> &mut State {
        let state = self.states.entry(cell).or_default();
        if !state.is_candidate {
            state.is_candidate = true;
            self.candidates.push(cell);
        }
        state
    }

    /// Returns the next births and deaths. Those cells stay candidates, and the others are removed
    /// from the list.
    fn find_changes(&mut self, rule: &RuleTable) -> (Vec<Cell>, Vec<Cell>) {
        let (mut births, mut deaths) = (Vec::new(), Vec::new());
        self.candidates.retain(|&cell| {
            let state = self.states.get_mut(&cell).expect("a candidate has a state");
            state.is_candidate = rule.next(state.alive, state.tally) != state.alive;
            let changes = state.is_candidate;
            match (changes, state.alive) {
                (true, false) => births.push(cell),
                (true, true) => deaths.push(cell),
                (false, false) if state.tally == 0 => _ = self.states.remove(&cell),
                (false, _) => {}
            }
            changes
        });
        (births, deaths)
    }
}

impl Algorithm for Changes {
    fn load(cells: &dyn Cells, rule: &RuleTable, memory: MemoryLimit) -> Result<Self> {
        check_memory(expected_population(cells)?, memory)?;
        let mut changes = Self::default();
        cells.blocks(Area::EVERYWHERE, &mut |block| {
            block.cells().for_each(|cell| changes.set(cell, true, rule));
            check_memory(changes.states.len(), memory)
        })?;
        Ok(changes)
    }

    fn step(&mut self, rule: &RuleTable, memory: MemoryLimit) -> Result<()> {
        if rule.alternates {
            // A cell that was stable under the last table may change under this one.
            self.candidates.clear();
            self.candidates.extend(self.states.keys());
        }
        let (births, deaths) = self.find_changes(rule);
        // A step cannot be left half done, so the memory is checked for the worst case.
        check_memory(self.states.len() + births.len() * rule.neighbours.len(), memory)?;
        births.iter().for_each(|&cell| self.set(cell, true, rule));
        deaths.iter().for_each(|&cell| self.set(cell, false, rule));
        (self.births, self.deaths) = (births, deaths);
        // Scanning a table takes time in proportion to its capacity.
        self.states.shrink_to(4 * self.states.len());
        Ok(())
    }

    fn is_empty(&self) -> bool {
        self.states.is_empty()
    }
}

impl Cells for Changes {
    fn blocks(&self, area: Area, visit: &mut Visit<'_>) -> Result<()> {
        let live = self.states.iter().filter(|(_, state)| state.alive);
        Pattern::stream(live.map(|(&cell, _)| cell), area, visit)
    }

    fn population(&self) -> Result<Count> {
        Ok(self.population.into())
    }

    fn bytes_held(&self) -> u64 {
        bytes_for(self.states.len()) as u64
    }
}

/// The `changes` backend, as a stepper that also lists the births and deaths of its last
/// generation.
///
/// ```
/// use lifebench::{Cell, ChangeList, Options, Pattern, Rule, Stepper, Universe};
///
/// let blinker = Universe::new(Pattern::from_iter([(-1, 0), (0, 0), (1, 0)]), Rule::life());
/// let mut life = ChangeList::new(&blinker, &Options::default())?;
/// life.step(1)?;
/// assert_eq!(life.births(), [Cell::new(0, -1), Cell::new(0, 1)]);
/// assert_eq!(life.deaths(), [Cell::new(-1, 0), Cell::new(1, 0)]);
/// # Ok::<(), lifebench::Error>(())
/// ```
pub struct ChangeList(Driver<Changes>);

impl ChangeList {
    /// Starts from a copy of `universe`. The lists of births and deaths are empty until the first
    /// step.
    pub fn new(universe: &Universe, options: &Options) -> Result<Self> {
        validate(universe, options)?;
        Driver::new(universe, options).map(Self)
    }

    /// The cells that came alive in the last generation, in reading order.
    pub fn births(&self) -> &[Cell] {
        &self.0.algorithm.births
    }

    /// The cells that died in the last generation, in reading order.
    pub fn deaths(&self) -> &[Cell] {
        &self.0.algorithm.deaths
    }
}

impl Stepper for ChangeList {
    fn advance(&mut self, generations: &Count, control: &Control) -> Result<Count> {
        let done = self.0.advance(generations, control);
        self.0.algorithm.births.sort_unstable();
        self.0.algorithm.deaths.sort_unstable();
        done
    }
}

impl WrapsCells for ChangeList {
    fn inner(&self) -> &dyn Cells {
        &self.0
    }
}

impl fmt::Debug for ChangeList {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ChangeList({} births, {} deaths)", self.births().len(), self.deaths().len())
    }
}
