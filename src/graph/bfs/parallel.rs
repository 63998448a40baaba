//! The default BFS kernel, which picks an algorithm to suit its input.
//!
//! | Input | Algorithm |
//! |---|---|
//! | a grid under 16 cells wide or high, or with water that is free | [`Queue`] |
//! | a maze with few sources | [`Maze`] |
//! | any other grid | [`Tiles`] |
//! | a graph | [`DirectionOptimising`] |
//! | many separate searches of a graph with short paths | [`Lanes`] |

use super::direction_optimising::DirectionOptimising;
use super::lanes::{LANES, Lanes};
use super::maze::Maze;
use super::queue::Queue;
use super::tiles::Tiles;
use super::{Bfs, Watch, one_by_one};
use crate::common::error::Result;
use crate::graph::{Arcs, Distances, Totals, Vertex, check_sources};
use crate::{Control, Simd};

/// On a narrower grid, tiles would be mostly padding.
const MIN_TILED_SIDE: usize = 16;

#[derive(Default)]
pub struct Parallel {
    simd: Simd,
    tiles: Tiles,
    maze: Maze,
    queue: Queue,
    direction_optimising: DirectionOptimising,
    lanes: Lanes,
}

impl Parallel {
    pub fn new(simd: Simd) -> Self {
        Self { simd, ..Self::default() }
    }

    fn run(
        &mut self,
        graph: &impl Arcs,
        sources: &[Vertex],
        levels: &mut [u32],
        watch: &mut Watch<'_>,
    ) -> Result<()> {
        match graph.as_grid() {
            Some(grid)
                if grid.width().min(grid.height()) < MIN_TILED_SIDE
                    || !grid.open_water().is_empty() =>
            {
                self.queue.run(graph, sources, levels, watch)
            }
            Some(grid) if Maze::suits(grid, sources.len()) => {
                self.maze.search(grid, sources, levels, watch)
            }
            Some(grid) => self.tiles.search(grid, sources, self.simd, levels, watch),
            None => self.direction_optimising.search(graph, sources, levels, watch),
        }
    }
}

impl<G: Arcs> Bfs<G> for Parallel {
    fn search(&mut self, graph: &G, sources: &[Vertex], found: &mut Distances<u32>) -> Result<()> {
        self.run(graph, sources, found.start(graph, sources)?, &mut Watch::new(None))
    }

    fn search_with(
        &mut self,
        graph: &G,
        sources: &[Vertex],
        found: &mut Distances<u32>,
        control: &Control,
    ) -> Result<()> {
        let watch = &mut Watch::new(Some(control));
        self.run(graph, sources, found.start(graph, sources)?, watch).inspect_err(|_| found.clear())
    }

    fn search_each(&mut self, graph: &G, sources: &[Vertex]) -> Result<Vec<Totals>> {
        check_sources(graph, sources)?;
        let (first, rest) = sources.split_at(sources.len().min(1));
        let mut each = one_by_one(self, graph, first)?;
        // Lanes save work only where several searches reach a vertex at the same level. That is
        // rare on a grid, and rare unless the searches outnumber the levels. The first search gives
        // an estimate of the number of levels.
        let depth = each.first().map_or(0, |totals| totals.max as usize);
        each.extend(match graph.as_grid() {
            None if rest.len().min(LANES) > 2 * depth => self.lanes.search_each(graph, rest)?,
            _ => one_by_one(self, graph, rest)?,
        });
        Ok(each)
    }
}
