//! Single searches of a whole board. For many, keep a kernel and give it the board.

use super::Board;
use crate::Control;
use crate::common::error::Result;
use crate::graph::{BellmanFordKernel, BfsKernel, Distances, Outcome, Tree, Vertex};

impl Board {
    /// The paths of fewest routes from a city.
    pub fn bfs_tree(&self, from: Vertex) -> Result<Tree> {
        let mut found = Distances::new();
        BfsKernel::Queue.build().search(self, &[from], &mut found)?;
        Tree::of(self, &found)
    }

    /// Whether routes lead from one city to another.
    pub fn is_connected(&self, from: Vertex, to: Vertex) -> Result<bool> {
        Ok(self.bfs_tree(from)?.contains(to))
    }

    /// The length of the shortest path from a city to each other, by Bellman-Ford.
    pub fn distances(&self, from: Vertex) -> Result<Distances<i64>> {
        let (mut kernel, mut found) = (BellmanFordKernel::Tarjan.build(), Distances::new());
        let outcome = kernel.search(self, &[from], &mut found, &Control::new())?;
        debug_assert_eq!(outcome, Outcome::Settled, "every length is positive");
        Ok(found)
    }

    /// The length and the cities of a shortest path, with both ends, if there is one.
    pub fn shortest_path(&self, from: Vertex, to: Vertex) -> Result<Option<(i64, Vec<Vertex>)>> {
        let found = self.distances(from)?;
        Ok(found.distance(to).zip(found.path_to(self, to)?))
    }
}
