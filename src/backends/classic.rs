//! What the four classic backends share: `dense`, `sparse-set`, `sparse-count` and `changes`.
//!
//! Each of them implements [`Algorithm`], which loads cells and steps one generation. [`Driver`]
//! adds the loop over generations and the limit on coordinates. [`RuleTable`] hides the lattice and
//! the edges, so that each algorithm is written once for every rule.

use std::array::from_fn;

use super::Options;
use crate::life::{Transition, WrapsCells, out_of_coordinates};
use crate::{
    Area, Cell, Cells, Control, Count, MemoryLimit, Result, Stepper, Topology, Universe,
    advance_by_strides,
};

/// A way of storing cells and of computing their next generation.
pub(super) trait Algorithm: Cells + Sized + 'static {
    /// Copies `cells`, which are inside the grid.
    fn load(cells: &dyn Cells, rule: &RuleTable, memory: MemoryLimit) -> Result<Self>;

    /// Steps one generation. On an error the cells must stay as they were.
    ///
    /// The driver guarantees that coordinates do not overflow within [`MARGIN`] cells of a live
    /// cell.
    fn step(&mut self, rule: &RuleTable, memory: MemoryLimit) -> Result<()>;

    fn is_empty(&self) -> bool;
}

/// A step looks at the neighbours of the neighbours of the live cells.
const MARGIN: u64 = 2;

/// Turns an [`Algorithm`] into a [`Stepper`].
pub(super) struct Driver<A> {
    pub algorithm: A,
    /// The tables for this generation and the next. They differ under most rules with birth on 0.
    rules: [Box<RuleTable>; 2],
    memory: MemoryLimit,
    /// The number of generations for which the coordinates are known not to overflow.
    safe_generations: u64,
}

impl<A: Algorithm> Driver<A> {
    pub fn new(universe: &Universe, options: &Options) -> Result<Self> {
        let phases = universe.rule.phases(&universe.generation);
        let (alternates, topology) = (phases[0] != phases[1], *universe.rule.topology());
        let rules =
            phases.map(|transition| Box::new(RuleTable::new(&transition, alternates, topology)));
        let memory = options.memory.less(universe.cells.bytes_held());
        let outline = universe.cells.outline()?;
        let safe_generations = safe_generations(outline.hull)?;
        let algorithm = A::load(&*universe.cells, &rules[0], memory)?;
        Ok(Self { algorithm, rules, memory, safe_generations })
    }

    pub fn build(universe: &Universe, options: &Options) -> Result<Box<dyn Stepper>> {
        Ok(Box::new(Self::new(universe, options)?))
    }

    fn stride(&mut self, left: u64) -> Result<u64> {
        // Neither table has birth on 0, so an empty universe stays empty.
        if self.algorithm.is_empty() {
            return Ok(left);
        }
        if self.safe_generations == 0 {
            self.safe_generations = safe_generations(self.algorithm.outline()?.hull)?;
        }
        self.algorithm.step(&self.rules[0], self.memory)?;
        self.safe_generations -= 1;
        self.rules.swap(0, 1);
        Ok(1)
    }
}

/// The number of generations that the cells in `hull` can take before a coordinate could overflow.
///
/// A pattern grows by at most one cell a generation. It can jump across a grid whose edges are
/// joined, but no finite grid comes within 2^62 cells of the limit.
fn safe_generations(hull: Option<Area>) -> Result<u64> {
    let corners = hull.into_iter().flat_map(|hull| [hull.min(), hull.max()]);
    let room = |at: i64| at.abs_diff(i64::MIN).min(at.abs_diff(i64::MAX));
    let least = corners.flat_map(Cell::to_array).map(room).fold(1 << 62, u64::min);
    if least < MARGIN { Err(out_of_coordinates()) } else { Ok(least - MARGIN + 1) }
}

impl<A: Algorithm> Stepper for Driver<A> {
    fn advance(&mut self, generations: &Count, control: &Control) -> Result<Count> {
        advance_by_strides(generations, control, |left| self.stride(left))
    }
}

impl<A: Algorithm> WrapsCells for Driver<A> {
    fn inner(&self) -> &dyn Cells {
        &self.algorithm
    }
}

/// How many live cells a hash backend works through between two checks of its memory.
pub(super) const BATCH: usize = 64;

/// The most bytes that a `Vec` of `cells` cells takes, given that it doubles when it is full.
pub(super) fn list_bytes(cells: usize) -> u128 {
    cells as u128 * size_of::<Cell>() as u128 * 2
}

/// The most bytes that a hash table of `entries` cells takes. The table has one control byte for
/// each slot and grows when it is 7/8 full. While it grows, it holds the old slots and twice as
/// many new ones.
pub(super) fn table_bytes<Value>(entries: usize) -> u128 {
    entries as u128 * ((size_of::<(Cell, Value)>() + 1) * 3 * 8).div_ceil(7) as u128
}

/// The population of `cells`, or an estimate of it. It lets a backend refuse a huge soup before the
/// soup is generated.
pub(super) fn expected_population(cells: &dyn Cells) -> Result<usize> {
    Ok(cells.outline()?.population.try_into().unwrap_or(usize::MAX))
}

/// One generation of a rule, as a table from a cell and its *tally* to the next state.
///
/// The tally is the sum of the weights of the live neighbours. Under a totalistic rule such as
/// B3/S23 every weight is 1, so the tally is their number. Under other rules each neighbour has a
/// bit of its own, so the tally tells which of them are alive.
pub(super) struct RuleTable {
    /// Each neighbour's offset and weight.
    pub neighbours: Vec<(Cell, u8)>,
    /// `outcomes[tally][alive]` is the next state. A dead cell with a tally of 0 stays dead.
    pub outcomes: [[bool; 2]; 256],
    /// Whether every weight is 1, so that a tally is at most 26.
    pub is_totalistic: bool,
    /// Whether odd and even generations have different tables, as under most rules with birth on 0.
    pub alternates: bool,
    pub topology: Topology,
    /// The distance to the furthest neighbour along each axis.
    pub reach: Cell,
}

impl RuleTable {
    fn new(transition: &Transition, alternates: bool, topology: Topology) -> Self {
        Self {
            neighbours: transition.weights().collect(),
            outcomes: from_fn(|tally| {
                [false, true].map(|alive| transition.next(alive, tally as u8))
            }),
            is_totalistic: transition.is_totalistic(),
            alternates,
            topology,
            reach: transition.neighbourhood().reach(),
        }
    }

    pub fn next(&self, alive: bool, tally: u8) -> bool {
        self.outcomes[usize::from(tally)][usize::from(alive)]
    }

    /// The next state, if `tally` gives the same state to a live cell and a dead one. That saves
    /// looking the cell up.
    pub fn next_for_any_cell(&self, tally: u8) -> Option<bool> {
        let [if_dead, if_alive] = self.outcomes[usize::from(tally)];
        (if_dead == if_alive).then_some(if_dead)
    }

    /// Computes the tally of `cell` by asking `is_alive` about each neighbour.
    pub fn tally(&self, cell: Cell, is_alive: impl Fn(Cell) -> bool) -> u8 {
        let around = self.neighbours.iter().map(|&(offset, weight)| (cell.plus(offset), weight));
        if self.is_interior(cell) {
            return around.map(|(place, weight)| u8::from(is_alive(place)) * weight).sum();
        }
        let live = around.filter(|&(place, _)| self.topology.resolve(place).is_some_and(&is_alive));
        live.map(|(_, weight)| weight).sum()
    }

    /// Calls `visit` for each cell that has `cell` as a neighbour, with the weight that `cell` adds
    /// to that cell's tally.
    #[inline(always)]
    pub fn for_each_affected(&self, cell: Cell, mut visit: impl FnMut(Cell, u8)) {
        if self.is_interior(cell) {
            for &(offset, weight) in &self.neighbours {
                visit(cell.minus(offset), weight);
            }
        } else {
            self.for_each_affected_at_edge(cell, &mut visit);
        }
    }

    /// A cell at an edge also stands at the places outside the grid that are joined to it.
    #[cold]
    fn for_each_affected_at_edge(&self, cell: Cell, visit: &mut dyn FnMut(Cell, u8)) {
        let mut places = vec![cell];
        self.topology.add_ghosts(cell, &mut places);
        for place in places {
            for &(offset, weight) in &self.neighbours {
                if self.topology.area().contains(place.minus(offset)) {
                    visit(place.minus(offset), weight);
                }
            }
        }
    }

    /// Whether all neighbours of `cell` are inside the grid, so that the edges do not matter.
    fn is_interior(&self, cell: Cell) -> bool {
        self.topology.is_unbounded()
            || self.topology.area().encloses(Area::from(cell).padded(self.reach))
    }
}
