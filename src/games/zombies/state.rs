//! The state of a pursuit: the grid, the agents, and all else that decides its future.

use bitvec::vec::BitVec;
use rayon::prelude::*;

use crate::common::error::{Error, Result};
use crate::common::memory::reserve;
use crate::common::random::RandomStream;
use crate::graph::{Arcs, Grid, Vertex};

/// Agents move only one cell at a time, so a sorted list stays nearly sorted for this many moves.
const MOVES_BETWEEN_SORTS: u64 = 32;

/// The two kinds of agent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// Takes one of 8 steps away from the zombies.
    Human,
    /// Takes one of 4 steps towards the humans.
    Zombie,
}

impl Kind {
    pub(super) fn other(self) -> Self {
        match self {
            Self::Human => Self::Zombie,
            Self::Zombie => Self::Human,
        }
    }

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Human => "human",
            Self::Zombie => "zombie",
        }
    }
}

/// What is on a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Content {
    /// Nothing.
    Free,
    /// An obstacle.
    Obstacle,
    /// One human or more.
    Humans,
    /// One zombie or more.
    Zombies,
    /// Humans and zombies.
    Both,
}

impl Content {
    /// Its character on a map: `.`, `#`, `H`, `Z` or `B`.
    pub fn symbol(self) -> char {
        match self {
            Self::Free => '.',
            Self::Obstacle => '#',
            Self::Humans => 'H',
            Self::Zombies => 'Z',
            Self::Both => 'B',
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct State {
    pub grid: Grid,
    pub seed: u64,
    /// The humans and the zombies, indexed by [`Kind`].
    pub agents: [Agents; 2],
    pub turns: u64,
    pub bites: u64,
}

impl State {
    /// The cells that the agents of `kind` stand on, in no particular order.
    pub fn cells(&self, kind: Kind) -> &[Vertex] {
        self.agents[kind as usize].cells()
    }

    /// Draw `i` of this stream places the agent with index `i`.
    pub fn placement_stream(&self, kind: Kind) -> RandomStream {
        RandomStream::new(self.seed).substream(kind as u64).substream(0)
    }

    /// Draw `i` of this stream breaks the tie of the agent with index `i` in the next move of
    /// `kind`.
    pub fn move_stream(&self, kind: Kind) -> RandomStream {
        RandomStream::new(self.seed)
            .substream(kind as u64)
            .substream(self.agents[kind as usize].moves() + 1)
    }

    /// The vertex at `x, y`. If that is off the grid, the error names `what` was to be put there.
    pub fn vertex_for(&self, what: &str, x: usize, y: usize) -> Result<Vertex> {
        self.grid.vertex(x, y).ok_or_else(|| {
            Error::invalid(format!(
                "the {what} at {x},{y} is off the grid, whose cells are x,y from 0,0 to {},{}",
                self.grid.width() - 1,
                self.grid.height() - 1
            ))
        })
    }

    /// A bit for each cell, set where one of this kind stands.
    pub fn occupied(&self, kind: Kind) -> BitVec {
        let mut occupied = BitVec::repeat(false, self.grid.vertex_count());
        self.cells(kind).iter().for_each(|&cell| occupied.set(cell as usize, true));
        occupied
    }

    pub fn contents(&self) -> impl ExactSizeIterator<Item = Content> {
        let (humans, zombies) = (self.occupied(Kind::Human), self.occupied(Kind::Zombie));
        (0..self.grid.vertex_count()).map(move |cell| match (humans[cell], zombies[cell]) {
            (true, true) => Content::Both,
            (true, false) => Content::Humans,
            (false, true) => Content::Zombies,
            (false, false) if self.grid.is_free(cell as Vertex) => Content::Free,
            (false, false) => Content::Obstacle,
        })
    }
}

/// The agents of one kind.
///
/// They are kept roughly sorted by cell, so that a move reads the distance field from top to
/// bottom. If they stayed in the order in which they were added, a move would spend most of its
/// time on cache misses.
#[derive(Clone, Debug, Default)]
pub(super) struct Agents {
    cells: Vec<Vertex>,
    /// For each entry of `cells`, that agent's index: its position in the order of adding.
    indices: Vec<u32>,
    moves: u64,
}

impl Agents {
    /// The cells that the agents stand on, in no particular order.
    pub fn cells(&self) -> &[Vertex] {
        &self.cells
    }

    pub fn in_order_of_adding(&self) -> Vec<Vertex> {
        let mut cells = vec![0; self.cells.len()];
        self.indices.iter().zip(&self.cells).for_each(|(&at, &cell)| cells[at as usize] = cell);
        cells
    }

    /// The number of moves that these agents have made.
    pub fn moves(&self) -> u64 {
        self.moves
    }

    /// Adds `count` agents, each on the cell that `place` returns for its index.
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

    /// Counts a move, and returns the agents' cells for the caller to update, with their indices.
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

impl PartialEq for Agents {
    fn eq(&self, other: &Self) -> bool {
        self.moves == other.moves && self.in_order_of_adding() == other.in_order_of_adding()
    }
}

impl Eq for Agents {}
