//! `changes`: neighbour counts that last, and a list of where something happened.
//!
//! A cell can change only if it or a neighbour has just changed. A step looks at those cells alone
//! and updates the counts around the ones that do. Its time follows the activity: still lifes are
//! free.

use std::fmt;

use ahash::HashMap;

use super::driver::table::{self, Table};
use super::driver::{
    Algorithm, Driver, expected_population, for_each_cell, list_bytes, table_bytes,
};
use super::law::Law;
use super::{Options, validate};
use crate::Backend;
use crate::common::capabilities::Capabilities;
use crate::{
    Area, Cell, Cells, Control, Count, Density, MemoryLimit, Result, Stepper, Universe, Visit,
};

pub(super) const BACKEND: Backend = Backend {
    name: "changes",
    description: "neighbour counts, updated around each change",
    capabilities: Capabilities {
        estimate_seconds: |work| work.live_updates * 350e-9,
        ..Capabilities::PLAIN
    },
    can_run: |_| true,
    build,
};

fn build(universe: &Universe, options: &Options) -> Result<Box<dyn Stepper>> {
    Ok(Box::new(Driver::<Changes>::new(universe, options)?))
}

#[derive(Default)]
struct Changes {
    /// The live cells, their neighbours and the suspects.
    states: HashMap<Cell, State>,
    /// The cells that may change in the next step, each once.
    suspects: Vec<Cell>,
    births: Vec<Cell>,
    deaths: Vec<Cell>,
    population: u64,
}

#[derive(Default)]
struct State {
    alive: bool,
    tally: u8,
    is_suspect: bool,
}

/// Any cell with a state may be a suspect, and among the changes of this step and the last.
fn bytes_for(states: usize) -> u128 {
    table_bytes::<State>(states) + 3 * list_bytes(states)
}

fn check_room(states: usize, memory: MemoryLimit) -> Result<()> {
    memory.check(bytes_for(states), "the map and lists of `changes`")
}

impl Changes {
    /// Changes a cell, and tells its neighbours.
    fn set(&mut self, cell: Cell, alive: bool, law: &Law) {
        self.suspect(cell).alive = alive;
        self.population = if alive { self.population + 1 } else { self.population - 1 };
        law.for_each_watcher(cell, |watcher, weight| {
            let tally = &mut self.suspect(watcher).tally;
            *tally = if alive { *tally + weight } else { *tally - weight };
        });
    }

    fn suspect(&mut self, cell: Cell) -> &mut State {
        let state = self.states.entry(cell).or_default();
        if !state.is_suspect {
            state.is_suspect = true;
            self.suspects.push(cell);
        }
        state
    }

    /// The next births and deaths. They stay suspects, and the others are cleared.
    fn examine_suspects(&mut self, law: &Law) -> (Vec<Cell>, Vec<Cell>) {
        let (mut births, mut deaths) = (Vec::new(), Vec::new());
        self.suspects.retain(|&cell| {
            let state = self.states.get_mut(&cell).expect("a suspect has a state");
            state.is_suspect = law.next(state.alive, state.tally) != state.alive;
            let changes = state.is_suspect;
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
    fn load(cells: &dyn Cells, law: &Law, memory: MemoryLimit) -> Result<Self> {
        check_room(expected_population(cells)?, memory)?;
        let mut changes = Self::default();
        for_each_cell(cells, |cell| {
            changes.set(cell, true, law);
            check_room(changes.states.len(), memory)
        })?;
        Ok(changes)
    }

    fn step(&mut self, law: &Law, memory: MemoryLimit) -> Result<()> {
        if law.alternates {
            // That the last law left a cell alone says nothing about this one.
            self.suspects.clear();
            self.suspects.extend(self.states.keys());
        }
        let (births, deaths) = self.examine_suspects(law);
        // A step cannot be left half done, so there must be room for the worst case.
        check_room(self.states.len() + births.len() * law.neighbours.len(), memory)?;
        births.iter().for_each(|&cell| self.set(cell, true, law));
        deaths.iter().for_each(|&cell| self.set(cell, false, law));
        (self.births, self.deaths) = (births, deaths);
        // Scanning a table takes time in proportion to its capacity.
        self.states.shrink_to(4 * self.states.len());
        Ok(())
    }

    fn is_empty(&self) -> bool {
        self.states.is_empty()
    }
}

impl Table for Changes {
    fn is_alive(&self, cell: Cell) -> bool {
        self.states.get(&cell).is_some_and(|state| state.alive)
    }

    fn entries(&self) -> impl ExactSizeIterator<Item = (Cell, bool)> {
        self.states.iter().map(|(&cell, state)| (cell, state.alive))
    }
}

impl Cells for Changes {
    fn blocks(&self, area: Area, visit: &mut Visit<'_>) -> Result<()> {
        table::blocks(self, area, visit)
    }

    fn density(&self, area: Area, scale: u32) -> Result<Density> {
        table::density(self, area, scale)
    }

    fn population(&self) -> Result<Count> {
        Ok(self.population.into())
    }

    fn bytes_held(&self) -> u64 {
        bytes_for(self.states.len()) as u64
    }
}

/// The `changes` backend, with the births and deaths of its last generation.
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
    /// Starts from a copy of `universe`, with no births or deaths yet.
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

impl Cells for ChangeList {
    fn blocks(&self, area: Area, visit: &mut Visit<'_>) -> Result<()> {
        self.0.blocks(area, visit)
    }

    fn population(&self) -> Result<Count> {
        self.0.population()
    }

    fn density(&self, area: Area, scale: u32) -> Result<Density> {
        self.0.density(area, scale)
    }

    fn bytes_held(&self) -> u64 {
        self.0.bytes_held()
    }
}

impl fmt::Debug for ChangeList {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ChangeList({} births, {} deaths)", self.births().len(), self.deaths().len())
    }
}
