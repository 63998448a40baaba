//! The agents of one kind.

use rayon::prelude::*;

use crate::common::error::{Error, Result};
use crate::common::memory::reserve;
use crate::graph::Vertex;

/// Nobody gets far in so many moves, so neighbours in the list are still near each other.
const MOVES_BETWEEN_SORTS: u64 = 32;

/// It is kept roughly in reading order, so that a move goes through a field from top to bottom. In
/// the order of adding, most of a move's time would go on cache misses.
#[derive(Clone, Debug, Default)]
pub struct Crowd {
    cells: Vec<Vertex>,
    /// Beside the cells: each agent's place in the order of adding.
    indices: Vec<u32>,
    moves: u64,
}

impl Crowd {
    /// In no useful order.
    pub fn cells(&self) -> &[Vertex] {
        &self.cells
    }

    pub fn in_order_of_adding(&self) -> Vec<Vertex> {
        let mut cells = vec![0; self.cells.len()];
        self.indices.iter().zip(&self.cells).for_each(|(&at, &cell)| cells[at as usize] = cell);
        cells
    }

    /// How often they have moved.
    pub fn moves(&self) -> u64 {
        self.moves
    }

    /// Adds so many agents, each on the cell that `place` gives for its index.
    pub fn add(&mut self, count: usize, mut place: impl FnMut(u32) -> Vertex) -> Result<()> {
        let end = u32::try_from(self.cells.len().saturating_add(count)).map_err(|_| {
            Error::limit(format!("there can be at most {} of a kind; try fewer", u32::MAX))
        })?;
        // Adding one at a time must not copy them all each time.
        let room = if count == 1 { (end as usize).next_power_of_two() } else { end as usize };
        reserve(&mut self.cells, room)?;
        reserve(&mut self.indices, room)?;
        for index in self.cells.len() as u32..end {
            self.cells.push(place(index));
            self.indices.push(index);
        }
        Ok(())
    }

    /// Counts a move, and returns the cells for it to change, with the agents' indices.
    pub fn start_move(&mut self) -> (&mut [Vertex], &[u32]) {
        if self.moves.is_multiple_of(MOVES_BETWEEN_SORTS) {
            self.sort();
        }
        self.moves += 1;
        (&mut self.cells, &self.indices)
    }

    /// Counts a move that took the agents, in the order of adding, to `cells`.
    pub fn move_to(&mut self, cells: Vec<Vertex>) {
        *self = Self { indices: (0..cells.len() as u32).collect(), cells, moves: self.moves + 1 };
    }

    fn sort(&mut self) {
        let pack = |(&cell, &index)| u64::from(cell) << 32 | u64::from(index);
        let mut agents = Vec::from_iter(self.cells.iter().zip(&self.indices).map(pack));
        agents.par_sort_unstable();
        for ((cell, index), agent) in self.cells.iter_mut().zip(&mut self.indices).zip(agents) {
            (*cell, *index) = ((agent >> 32) as Vertex, agent as u32);
        }
    }
}

impl PartialEq for Crowd {
    fn eq(&self, other: &Self) -> bool {
        self.moves == other.moves && self.in_order_of_adding() == other.in_order_of_adding()
    }
}

impl Eq for Crowd {}
