//! Shortest paths, worked out from the distances.

use std::collections::VecDeque;
use std::iter;

use super::{Arcs, Distance, Distances, NO_VERTEX, Vertex};
use crate::common::error::{Error, Result};
use crate::common::memory::refill;

/// A shortest path to every vertex that a search reached: the BFS tree, or the shortest-path tree.
///
/// It depends only on the graph, the sources and the distances, so it is the same for every kernel
/// and thread count. Of a vertex's shortest paths it holds one with the fewest arcs.
#[derive(Clone, Debug, Default)]
pub struct Tree {
    /// A root is its own parent.
    parents: Vec<Vertex>,
    queue: VecDeque<Vertex>,
}

impl Tree {
    /// The tree of a search of `graph`. It fails if the search was of a graph of another size.
    pub fn of<D: Distance>(graph: &impl Arcs, distances: &Distances<D>) -> Result<Self> {
        let mut tree = Self::default();
        tree.rebuild(graph, distances)?;
        Ok(tree)
    }

    /// Becomes the tree of another search, in the same memory.
    pub fn rebuild<D: Distance>(&mut self, graph: &impl Arcs, found: &Distances<D>) -> Result<()> {
        if ![0, graph.vertex_count()].contains(&found.as_slice().len()) {
            return Err(Error::invalid("the distances are those of another graph"));
        }
        // Choosing any tight arc into each vertex could go round a cycle of weight 0. Walking
        // outwards along the tight arcs cannot.
        let distance = |vertex| found.distance(vertex).map(|distance| i128::from(distance.into()));
        let Self { parents, queue } = self;
        refill(parents, graph.vertex_count(), NO_VERTEX)?;
        queue.clear();
        // A negative path from one source to another keeps the second from being a root.
        for &source in found.sources() {
            if distance(source) == Some(0) && parents[source as usize] == NO_VERTEX {
                parents[source as usize] = source;
                queue.push_back(source);
            }
        }
        while let Some(tail) = queue.pop_front() {
            for (head, weight) in graph.arcs(tail) {
                let through_tail = distance(tail).map(|so_far| so_far + D::length(weight) as i128);
                if parents[head as usize] == NO_VERTEX && distance(head) == through_tail {
                    parents[head as usize] = tail;
                    queue.push_back(head);
                }
            }
        }
        Ok(())
    }

    /// Whether a path leads to a vertex.
    pub fn contains(&self, vertex: Vertex) -> bool {
        self.parents.get(vertex as usize).is_some_and(|&parent| parent != NO_VERTEX)
    }

    /// The vertex before this one on its path. There is none where a path starts, or none leads.
    pub fn parent(&self, vertex: Vertex) -> Option<Vertex> {
        let parent = *self.parents.get(vertex as usize)?;
        (parent != NO_VERTEX && parent != vertex).then_some(parent)
    }

    /// The path from a source to `target`, with both ends.
    pub fn path_to(&self, target: Vertex) -> Option<Vec<Vertex>> {
        self.contains(target).then(|| {
            let mut path = Vec::from_iter(iter::successors(Some(target), |&at| self.parent(at)));
            path.reverse();
            path
        })
    }
}
