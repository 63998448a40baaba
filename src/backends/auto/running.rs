//! Whichever of the two backends holds the cells.

use crate::backends::Options;
use crate::backends::hashlife::HashLife;
use crate::backends::tiles::Tiles;
use crate::common::error::Result;
use crate::common::memory::MemoryLimit;
use crate::life::{Cells, Count, Rule};

pub enum Running {
    Tiles(Box<Tiles>),
    HashLife(Box<HashLife>),
}

impl Running {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Tiles(_) => "tiles",
            Self::HashLife(_) => "hashlife",
        }
    }

    pub fn cells(&self) -> &dyn Cells {
        match self {
            Self::Tiles(tiles) => &**tiles,
            Self::HashLife(hashlife) => &**hashlife,
        }
    }

    /// The backend that is not running, with a copy of the cells.
    pub fn other(&self, rule: &Rule, generation: &Count, options: &Options) -> Result<Self> {
        let cells = self.cells();
        Ok(match self {
            Self::Tiles(_) => {
                Self::HashLife(HashLife::new(cells, rule, generation, options)?.into())
            }
            Self::HashLife(_) => Self::Tiles(Tiles::new(cells, rule, generation, options)?.into()),
        })
    }

    pub fn set_memory(&mut self, memory: MemoryLimit) {
        match self {
            Self::Tiles(tiles) => tiles.set_memory(memory),
            Self::HashLife(hashlife) => hashlife.set_memory(memory),
        }
    }
}
