//! The witness that there are no shortest paths.

use std::iter;

use crate::graph::{Arcs, NO_VERTEX, Vertex};

/// A cycle whose weights add up to less than 0.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NegativeCycle {
    vertices: Vec<Vertex>,
    weight: i128,
}

impl NegativeCycle {
    /// The cycle through `vertices` by the lightest arcs, if they are there and it is negative.
    pub fn through(graph: &impl Arcs, mut vertices: Vec<Vertex>) -> Option<Self> {
        let lowest = (0..vertices.len()).min_by_key(|&index| vertices[index])?;
        vertices.rotate_left(lowest);
        let lightest = |(&tail, &head): (&Vertex, &Vertex)| {
            let arcs = ((tail as usize) < graph.vertex_count()).then(|| graph.arcs(tail))?;
            arcs.filter(|arc| arc.0 == head).map(|arc| i128::from(arc.1)).min()
        };
        let arcs = vertices.iter().zip(vertices.iter().cycle().skip(1));
        let weight = arcs.map(lightest).sum::<Option<i128>>()?;
        (weight < 0).then_some(Self { vertices, weight })
    }

    /// Its vertices in order, each once, starting with the lowest.
    pub fn vertices(&self) -> &[Vertex] {
        &self.vertices
    }

    /// The sum of its weights.
    pub fn weight(&self) -> i128 {
        self.weight
    }

    /// Looks for one by following each vertex's `parent`, which may be `NO_VERTEX`.
    /// `walks` is scratch memory.
    pub(super) fn among_parents(
        graph: &impl Arcs,
        parent: impl Fn(Vertex) -> Vertex,
        walks: &mut Vec<Vertex>,
    ) -> Option<Self> {
        walks.clear();
        walks.resize(graph.vertex_count(), NO_VERTEX);
        (0..graph.vertex_count() as Vertex).find_map(|start| {
            let mut at = start;
            while walks.get(at as usize) == Some(&NO_VERTEX) {
                walks[at as usize] = start;
                at = parent(at);
            }
            // A walk that runs into itself has gone round.
            (walks.get(at as usize) == Some(&start)).then_some(())?;
            let back = |&vertex: &Vertex| Some(parent(vertex)).filter(|&before| before != at);
            let mut vertices = Vec::from_iter(iter::successors(Some(at), back));
            vertices.reverse();
            Self::through(graph, vertices)
        })
    }
}
