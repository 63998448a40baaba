//! A loaded input that is either a grid or a graph, and the memory that searching it takes.

use super::{Arcs, Graph, Grid, Moves, Vertex, random_sources};
use crate::common::error::{Error, Result};
use crate::common::memory::MemoryLimit;

/// The bytes per cell for a grid, a breadth-first search of it, a path and the verifier.
pub(super) const CELL_BYTES: u128 = 16;
/// The bytes per source. It is held in a list that grows by doubling, in a queue and in the result.
pub(super) const SOURCE_BYTES: u128 = 16;
/// The bytes per vertex for a Bellman-Ford search and the verifier.
const BELLMAN_FORD_BYTES: u128 = 48;

/// A grid or a graph. No variant will be added, so you can match on it to compile a kernel for
/// each.
#[derive(Clone, Debug)]
pub enum Network {
    /// Loaded from a map file, or made by the `grid:` generator.
    Grid(Grid),
    /// Loaded from any other file, or made by any other generator.
    Graph(Graph),
}

impl Network {
    /// Calls [`Grid::set_moves`] on a grid. On a graph it fails, unless `moves` is the default.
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

    /// Whether its arcs can differ in weight.
    pub fn is_weighted(&self) -> bool {
        match self {
            Self::Grid(grid) => grid.is_weighted(),
            Self::Graph(graph) => graph.is_weighted(),
        }
    }

    /// Calls [`Graph::index_tails`] on a graph. A grid needs no index.
    pub fn index_tails(&mut self) -> Result<()> {
        match self {
            Self::Grid(_) => Ok(()),
            Self::Graph(graph) => graph.index_tails(),
        }
    }

    /// Appends `count` different random vertices to `sources`, each with an outgoing arc or, on a
    /// grid, free. If `count` is `None`, it draws one vertex only if `sources` is empty.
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

    /// Returns `memory` less what loading has set aside for this network and one search of it.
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

    /// Fails unless a Bellman-Ford search fits in `memory`. Loading leaves room for any search of a
    /// graph, but only for a breadth-first search of a grid.
    pub fn check_room_for_bellman_ford(&self, memory: MemoryLimit) -> Result<()> {
        let vertices = match self {
            Self::Grid(grid) => grid.vertex_count(),
            Self::Graph(graph) => graph.vertex_count(),
        };
        memory.check(vertices as u128 * BELLMAN_FORD_BYTES, "a search by weight")
    }
}

/// The bytes that it takes to build, search and verify a graph.
pub(super) fn graph_bytes(vertices: u128, arcs: u128, is_weighted: bool) -> u128 {
    vertices * 64 + arcs * if is_weighted { 28 } else { 16 }
}
