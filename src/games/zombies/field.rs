//! The distance from every cell to the nearest human, or zombie.

use std::time::{Duration, Instant};

use super::Kind;
use super::world::World;
use crate::Simd;
use crate::common::error::Result;
use crate::graph::{Bfs, BfsKernel, Distances, Grid};

/// The steps up, left, right and down from each cell to the nearest agent of one kind.
#[derive(Clone, Copy, Debug)]
pub struct Field<'a> {
    pub(super) grid: &'a Grid,
    pub(super) distances: &'a Distances<u32>,
}

impl<'a> Field<'a> {
    /// The distance of a cell. An obstacle, a cell that no path leads to and a place off the grid
    /// all read as height x width, which is farther than any path.
    pub fn distance(&self, x: usize, y: usize) -> u32 {
        let distance = self.grid.vertex(x, y).and_then(|cell| self.distances.distance(cell));
        distance.unwrap_or((self.grid.width() * self.grid.height()) as u32)
    }

    /// The field as the search left it, by vertex of the grid.
    pub fn distances(&self) -> &'a Distances<u32> {
        self.distances
    }
}

/// Both fields, each searched for only when it is wanted and out of date.
pub(super) struct Fields {
    choice: (BfsKernel, Simd),
    kernel: Box<dyn Bfs<Grid>>,
    distances: [Distances<u32>; 2],
    is_current: [bool; 2],
    pub search_time: Duration,
}

impl Fields {
    pub fn new(kernel: BfsKernel, simd: Simd) -> Result<Self> {
        Ok(Self {
            choice: (kernel, simd),
            kernel: kernel.build_with_simd(simd)?,
            distances: Default::default(),
            is_current: [false; 2],
            search_time: Duration::ZERO,
        })
    }

    pub fn simd(&self) -> Simd {
        self.choice.1
    }

    pub fn forget(&mut self, kind: Kind) {
        self.is_current[kind as usize] = false;
    }

    pub fn forget_both(&mut self) {
        self.is_current = [false; 2];
    }

    pub fn of(&mut self, kind: Kind, world: &World) -> Result<&Distances<u32>> {
        let distances = &mut self.distances[kind as usize];
        if !self.is_current[kind as usize] {
            let start = Instant::now();
            self.kernel.search(&world.grid, world.cells(kind), distances)?;
            self.search_time += start.elapsed();
            self.is_current[kind as usize] = true;
        }
        Ok(distances)
    }
}

/// A clone has the same kernel, and has searched nothing yet.
impl Clone for Fields {
    fn clone(&self) -> Self {
        Self::new(self.choice.0, self.choice.1).expect("the instruction set was there before")
    }
}
