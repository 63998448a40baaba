//! The kernel that picks an algorithm to suit the input.

use super::directional::Directional;
use super::lanes::Lanes;
use super::tiles::Tiles;
use super::{Bfs, Queue, one_by_one};
use crate::Simd;
use crate::error::Result;
use crate::graph::{Arcs, Distances, Totals, Vertex, check_sources};

/// On a narrower grid, tiles would be mostly padding.
const NARROWEST_TILED: usize = 16;

#[derive(Default)]
pub struct Parallel {
    simd: Simd,
    tiles: Tiles,
    queue: Queue,
    directional: Directional,
    lanes: Lanes,
}

impl Parallel {
    pub fn new(simd: Simd) -> Self {
        Self { simd, ..Self::default() }
    }
}

impl<G: Arcs> Bfs<G> for Parallel {
    fn search(&mut self, graph: &G, sources: &[Vertex], found: &mut Distances<u32>) -> Result<()> {
        match graph.as_grid() {
            Some(grid) if grid.width().min(grid.height()) < NARROWEST_TILED => {
                self.queue.search(graph, sources, found)
            }
            Some(grid) => self.tiles.search(grid, sources, self.simd, found.start(grid, sources)?),
            None => self.directional.search(graph, sources, found.start(graph, sources)?),
        }
    }

    fn search_each(&mut self, graph: &G, sources: &[Vertex]) -> Result<Vec<Totals>> {
        // Two searches of a grid seldom reach a cell at the same level, so lanes would share nothing.
        if graph.as_grid().is_some() {
            return one_by_one(self, graph, sources);
        }
        check_sources(graph, sources)?;
        self.lanes.search_each(graph, sources)
    }
}
