//! A grid or a graph, and getting either ready for a search.

use super::{Arcs, Graph, Grid, Moves, Vertex, random_sources};
use crate::common::error::{Error, Result};
use crate::common::memory::MemoryLimit;

/// What a grid, a breadth-first search of it, a path and a proof take for each cell.
pub(super) const CELL_BYTES: u128 = 16;
/// A source is in a list that grows by doubling, in a queue, and in the result.
pub(super) const SOURCE_BYTES: u128 = 16;
/// What a search by weight and its proof take for each vertex.
const BELLMAN_FORD_BYTES: u128 = 48;

/// Either kind of input. There will be no third, so match on it to compile a kernel for each.
#[derive(Clone, Debug)]
pub enum Network {
    /// From a map, or `grid:`.
    Grid(Grid),
    /// From any other file or generator.
    Graph(Graph),
}

impl Network {
    /// [`Grid::set_moves`]. For a graph it fails, unless `moves` is the default.
    pub fn set_moves(&mut self, moves: Moves) -> Result<()> {
        match self {
            Self::Grid(grid) => grid.set_moves(moves),
            Self::Graph(_) if moves == Moves::default() => {}
            Self::Graph(_) => {
                return Err(Error::invalid("moves are for grids, and this is a graph"));
            }
        }
        Ok(())
    }

    /// [`Graph::index_tails`]. A grid needs no index.
    pub fn index_tails(&mut self) -> Result<()> {
        match self {
            Self::Grid(_) => Ok(()),
            Self::Graph(graph) => graph.index_tails(),
        }
    }

    /// Adds `count` [`random_sources`] to `sources`. With no count, it draws one if there are none.
    pub fn draw_sources(
        &self,
        sources: &mut Vec<Vertex>,
        count: Option<u32>,
        seed: u64,
        memory: MemoryLimit,
    ) -> Result<()> {
        let Some(count) = count.or(sources.is_empty().then_some(1)) else { return Ok(()) };
        self.memory_left(memory).check(u128::from(count) * SOURCE_BYTES, "the sources")?;
        sources.extend(match self {
            Self::Grid(grid) => random_sources(grid, count as usize, seed)?,
            Self::Graph(graph) => random_sources(graph, count as usize, seed)?,
        });
        Ok(())
    }

    /// What is left of `memory` beside the room that loading sets aside for this and a search.
    pub fn memory_left(&self, memory: MemoryLimit) -> MemoryLimit {
        memory.less(match self {
            Self::Grid(grid) => grid.vertex_count() as u128 * CELL_BYTES,
            Self::Graph(graph) => graph_bytes(
                graph.vertex_count() as u128,
                graph.arc_count() as u128,
                graph.is_weighted(),
            ),
        } as u64)
    }

    /// Fails unless a search by weight fits in `memory`. Loading leaves room for any search of a
    /// graph, but on a grid only for a breadth-first one.
    pub fn check_room_for_bellman_ford(&self, memory: MemoryLimit) -> Result<()> {
        let vertices = match self {
            Self::Grid(grid) => grid.vertex_count(),
            Self::Graph(graph) => graph.vertex_count(),
        };
        memory.check(vertices as u128 * BELLMAN_FORD_BYTES, "a search by weight")
    }
}

/// What it takes to build, search and verify a graph.
pub(super) fn graph_bytes(vertices: u128, arcs: u128, is_weighted: bool) -> u128 {
    vertices * 64 + arcs * if is_weighted { 28 } else { 16 }
}
