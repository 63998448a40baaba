//! A rule in the form that the classic backends use. Lattices and edges end here: the algorithms
//! see only cells, weights and tallies.

use std::array::from_fn;

use crate::life::Transition;
use crate::{Area, Cell, Topology};

/// What one generation does. A cell's *tally* is the sum of the weights of its live neighbours.
pub(super) struct Law {
    /// Each neighbour's offset and weight.
    pub neighbours: Vec<(Cell, u8)>,
    /// `outcomes[tally][alive]` is the next state. A dead cell with a tally of 0 stays dead.
    pub outcomes: [[bool; 2]; 256],
    /// Whether every weight is 1, so that a tally is at most 26.
    pub is_totalistic: bool,
    /// Whether the next generation has another law, as it does under some rules with birth on 0.
    pub alternates: bool,
    pub topology: Topology,
    /// How far a cell sees along each axis.
    pub reach: Cell,
}

impl Law {
    pub fn new(transition: &Transition, alternates: bool, topology: Topology) -> Self {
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

    /// The next state, if this tally gives the same one to live and to dead cells.
    pub fn next_for_any_cell(&self, tally: u8) -> Option<bool> {
        let [if_dead, if_alive] = self.outcomes[usize::from(tally)];
        (if_dead == if_alive).then_some(if_dead)
    }

    /// Looks at the neighbours of `cell`.
    pub fn tally(&self, cell: Cell, is_alive: impl Fn(Cell) -> bool) -> u8 {
        let around = self.neighbours.iter().map(|&(offset, weight)| (cell.plus(offset), weight));
        if self.is_inland(cell) {
            return around.map(|(place, weight)| u8::from(is_alive(place)) * weight).sum();
        }
        let live = around.filter(|&(place, _)| self.topology.resolve(place).is_some_and(&is_alive));
        live.map(|(_, weight)| weight).sum()
    }

    /// Visits each cell that has `cell` as a neighbour, with what `cell` adds to its tally.
    pub fn for_each_watcher(&self, cell: Cell, mut visit: impl FnMut(Cell, u8)) {
        let watchers_of = |place: Cell| {
            self.neighbours.iter().map(move |&(offset, weight)| (place.minus(offset), weight))
        };
        if self.is_inland(cell) {
            return watchers_of(cell).for_each(|(watcher, weight)| visit(watcher, weight));
        }
        let mut places = vec![cell];
        self.topology.add_ghosts(cell, &mut places);
        for (watcher, weight) in places.into_iter().flat_map(watchers_of) {
            if self.topology.area().contains(watcher) {
                visit(watcher, weight);
            }
        }
    }

    fn is_inland(&self, cell: Cell) -> bool {
        self.topology.is_unbounded()
            || self.topology.area().encloses(Area::from(cell).padded(self.reach))
    }
}
