//! The default Bellman-Ford kernel, which runs either [`Tarjan`] or [`Parallel`].
//!
//! Where shortest paths have many arcs, as on roads and meshes, Tarjan's algorithm saves about nine
//! scans in ten. Where they have few arcs there is little to save, and the frontier is wide enough
//! to divide among threads. A short breadth-first search from the first few sources tells the two
//! cases apart.

use ahash::AHashSet;

use super::parallel::Parallel;
use super::tarjan::Tarjan;
use super::{Abort, Algorithm};
use crate::Control;
use crate::graph::{Arcs, Vertex};

/// Paths count as short if more than this many vertices lie within `RADIUS` arcs of a source. A
/// mesh has about 300 within that radius, and a cubic lattice about 2,600.
const MIN_NEARBY_VERTICES: usize = 4096;
const RADIUS: usize = 12;
/// The number of sources that are tried, in case the first one lies in a corner of the graph.
const PROBES: usize = 4;

#[derive(Default)]
pub struct Auto {
    tarjan: Tarjan,
    parallel: Parallel,
    seen: AHashSet<Vertex>,
    queue: Vec<(Vertex, usize)>,
}

impl Algorithm for Auto {
    fn relax(
        &mut self,
        graph: &impl Arcs,
        sources: &[Vertex],
        distances: &mut [i64],
        control: &Control,
    ) -> Result<(), Abort> {
        let is_large = graph.vertex_count() > MIN_NEARBY_VERTICES;
        if is_large
            && sources.iter().take(PROBES).any(|&source| self.has_short_paths(graph, source))
        {
            self.parallel.relax(graph, sources, distances, control)
        } else {
            self.tarjan.relax(graph, sources, distances, control)
        }
    }
}

impl Auto {
    fn has_short_paths(&mut self, graph: &impl Arcs, source: Vertex) -> bool {
        let Self { seen, queue, .. } = self;
        seen.clear();
        queue.clear();
        queue.push((source, 0));
        for next in 0.. {
            match queue.get(next) {
                Some(&(tail, arcs)) if arcs < RADIUS && queue.len() <= MIN_NEARBY_VERTICES => {
                    let heads = graph.heads(tail).filter(|&head| seen.insert(head));
                    queue.extend(heads.take(MIN_NEARBY_VERTICES).map(|head| (head, arcs + 1)));
                }
                _ => break,
            }
        }
        queue.len() > MIN_NEARBY_VERTICES
    }
}
