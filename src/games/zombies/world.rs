//! Who is where: all that decides the future of a pursuit.

use bitvec::vec::BitVec;

use super::crowd::Crowd;
use crate::common::error::{Error, Result};
use crate::graph::dice::Dice;
use crate::graph::{Arcs, Grid, Vertex};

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

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct World {
    pub grid: Grid,
    pub seed: u64,
    /// By [`Kind`].
    pub crowds: [Crowd; 2],
    pub turns: u64,
    pub bites: u64,
}

impl World {
    /// In no useful order.
    pub fn cells(&self, kind: Kind) -> &[Vertex] {
        self.crowds[kind as usize].cells()
    }

    /// Throw `i` places the agent with index `i`.
    pub fn dice_for_placing(&self, kind: Kind) -> Dice {
        Dice::new(self.seed).branch(kind as u64).branch(0)
    }

    /// Throw `i` breaks the tie of the agent with index `i`, in the next move of its kind.
    pub fn dice_for_moving(&self, kind: Kind) -> Dice {
        Dice::new(self.seed).branch(kind as u64).branch(self.crowds[kind as usize].moves() + 1)
    }

    /// The cell at which `what` is to go.
    pub fn place(&self, what: &str, x: usize, y: usize) -> Result<Vertex> {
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
