//! Generators of random grids and graphs, and of random sources.
//!
//! Each random number is a hash of the seed, its purpose and its index, so the result is the same
//! on any machine and any number of threads.

use std::ops::RangeInclusive;

use rayon::prelude::*;

use super::csr::ArcList;
use super::{Arcs, BfsKernel, Distances, Graph, Grid, Tree, Vertex};
use crate::common::error::{Error, Result};
use crate::common::memory::{reserve, zeroed};
use crate::common::random::RandomStream;

/// The number of edges per vertex in a Kronecker graph.
pub(super) const KRONECKER_EDGES: u64 = 16;
const PLANTED_CYCLE_ARCS: usize = 8;

/// What random numbers are drawn for. Each purpose has its own stream. The order of the variants
/// decides the streams, so it must not change.
#[derive(Clone, Copy)]
enum Purpose {
    Obstacles,
    Ends,
    Labels,
    Weights,
    Potential,
    Cycle,
    Sources,
}

impl Purpose {
    fn stream(self, seed: u64) -> RandomStream {
        RandomStream::new(0).substream(seed).substream(self as u64)
    }
}

/// A grid in which each cell is an obstacle with probability `obstacles`.
pub(super) fn grid(width: usize, height: usize, obstacles: f64, seed: u64) -> Result<Grid> {
    const CERTAIN: u64 = 1 << 32;
    let (random, blocked) = (Purpose::Obstacles.stream(seed), (obstacles * CERTAIN as f64) as u64);
    Grid::from_fn(width, height, |x, y| random.below((y * width + x) as u64, CERTAIN) >= blocked)
}

/// An edge between each two cells that share a side.
pub(super) fn mesh(width: u32, height: u32) -> Vec<[Vertex; 2]> {
    let edges = |at: Vertex| {
        let right = (at % width + 1 < width).then(|| [at, at + 1]);
        right.into_iter().chain((at / width + 1 < height).then(|| [at, at + width]))
    };
    (0..width * height).flat_map(edges).collect()
}

/// Returns `arcs` arcs whose ends are drawn uniformly from `0..vertices`.
pub(super) fn uniform(vertices: u64, arcs: usize, seed: u64) -> Result<Vec<[Vertex; 2]>> {
    let random = Purpose::Ends.stream(seed);
    filled(arcs, |arc| [0, 1].map(|end| random.below(2 * arc as u64 + end, vertices) as Vertex))
}

/// Graph500's generator. Each bit of an edge's two ends picks a quadrant of the adjacency matrix,
/// with probabilities of 57%, 19%, 19% and 5%. The vertices are then shuffled, except that vertex
/// 0, which has the highest expected degree, keeps its number.
pub(super) fn kronecker(scale: u32, seed: u64) -> Result<Vec<[Vertex; 2]>> {
    let (random, shuffle) = (Purpose::Ends.stream(seed), Purpose::Labels.stream(seed));
    let mut labels = Vec::from_iter(0..(1 as Vertex) << scale);
    for last in 2..labels.len() {
        labels.swap(last, 1 + shuffle.index(last as u64, last));
    }
    let [a, b, c] = [57, 76, 95].map(|hundredths| (hundredths << 16) / 100);
    filled((KRONECKER_EDGES << scale) as usize, |edge| {
        let (mut tail, mut head, mut bits) = (0, 0, 0);
        for bit in 0..scale {
            // One draw serves four bits.
            bits = if bit % 4 == 0 {
                random.word(8 * edge as u64 + u64::from(bit / 4))
            } else {
                bits >> 16
            };
            let quadrant: usize =
                [a, b, c].map(|bound| usize::from(bits & 0xffff >= bound)).iter().sum();
            (tail, head) = (tail << 1 | quadrant >> 1, head << 1 | quadrant & 1);
        }
        [labels[tail], labels[head]]
    })
}

/// Computes `make(index)` for each index below `len`, in parallel.
fn filled<T: bytemuck::Zeroable + Send>(
    len: usize,
    make: impl Fn(usize) -> T + Sync,
) -> Result<Vec<T>> {
    let mut values = zeroed(len)?;
    values.par_iter_mut().enumerate().for_each(|(index, value)| *value = make(index));
    Ok(values)
}

/// How a generated graph's arcs are weighted.
pub(super) struct Weighting {
    pub range: RangeInclusive<i64>,
    /// Each vertex gets a random height from 0 to `potential`, and each arc's weight grows by the
    /// height of its tail less that of its head. That makes negative arcs, but no negative cycle.
    pub potential: u64,
    /// Whether to add an arc that closes a negative cycle.
    pub has_cycle: bool,
    /// Whether the caller has no use for weights, so that none need be drawn.
    pub is_ignored: bool,
}

impl Weighting {
    pub fn build(&self, vertices: usize, mut list: ArcList, seed: u64) -> Result<Graph> {
        if !self.is_ignored {
            let (random, lightest) = (Purpose::Weights.stream(seed), *self.range.start());
            let choices = self.range.end().abs_diff(lightest) + 1;
            list.weights = filled(list.ends.len(), |edge| {
                lightest + random.below(edge as u64, choices) as i64
            })?;
        }
        let mut graph = Graph::build(vertices, &list)?;
        drop(list);
        if self.potential > 0 {
            let heights = Purpose::Potential.stream(seed);
            graph.add_potential(|vertex| heights.below(vertex.into(), self.potential + 1) as i64);
        }
        if self.has_cycle {
            plant_cycle(&mut graph, seed)?;
        }
        Ok(graph)
    }
}

/// Adds an arc that closes a short path into a cycle of weight -1, somewhere that vertex 0 reaches.
fn plant_cycle(graph: &mut Graph, seed: u64) -> Result<()> {
    let mut found = Distances::new();
    BfsKernel::Queue.build().search(graph, &[0], &mut found)?;
    let reached =
        Vec::from_iter((0..graph.vertex_count() as Vertex).filter(|&at| found.reaches(at)));
    let last = reached[Purpose::Cycle.stream(seed).index(0, reached.len())];
    let (tree, mut first, mut weight) = (Tree::of(graph, &found)?, last, 0);
    for _ in 1..PLANTED_CYCLE_ARCS {
        let Some(parent) = tree.parent(first) else { break };
        weight +=
            graph.arcs(parent).filter(|arc| arc.0 == first).map(|arc| arc.1).min().unwrap_or(0);
        first = parent;
    }
    graph.insert_arc(last, first, -weight - 1);
    Ok(())
}

/// Draws `count` different vertices from those that have an outgoing arc or, on a grid, are free.
pub fn random_sources(graph: &impl Arcs, count: usize, seed: u64) -> Result<Vec<Vertex>> {
    let can_start = |&vertex: &Vertex| match graph.as_grid() {
        Some(grid) => grid.is_free(vertex),
        None => graph.heads(vertex).next().is_some(),
    };
    let mut vertices = Vec::new();
    reserve(&mut vertices, graph.vertex_count())?;
    vertices.extend((0..graph.vertex_count() as Vertex).filter(can_start));
    let (random, candidates) = (Purpose::Sources.stream(seed), vertices.len());
    if count > candidates {
        return Err(Error::invalid(format!(
            "cannot draw {count} sources, because a search can start from only {candidates} \
             vertices"
        )));
    }
    for next in 0..count {
        vertices.swap(next, next + random.index(next as u64, candidates - next));
    }
    Ok(vertices[..count].to_vec())
}
