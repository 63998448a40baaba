//! Shortest paths by weight, where arcs may be negative. The kernels are Bellman-Ford and its
//! relatives, down to Dijkstra's algorithm.
//!
//! Every kernel returns either the distance of each vertex from the nearest source, or a negative
//! cycle that a source reaches. To *relax* an arc is to lower its head's distance to its tail's
//! distance plus its weight, if that is less. To *scan* a vertex is to relax all arcs out of it.
//! The kernels differ only in which vertices they scan, in what order, and how they notice a cycle.
//!
//! Each kernel implements [`Algorithm`], and [`Kernel`] wraps it with what they share. Distances
//! are `i64`, with `i64::MAX` for an unreached vertex. If any sum overflows, the wrapper repeats
//! the search in 128 bits. Paths are derived from the distances afterwards, so only the choice of
//! negative cycle can depend on the kernel or on the number of threads.

pub(super) mod auto;
pub(super) mod buckets;
pub(super) mod classic;
pub(super) mod delta_stepping;
pub(super) mod dijkstra;
pub(super) mod goldberg_radzik;
mod meter;
mod offers;
pub(super) mod parallel;
mod step;
pub(super) mod tarjan;

use std::iter;

use super::{Arcs, Distances, NO_VERTEX, Vertex};
use crate::Control;
use crate::common::error::{Error, Result};
use crate::common::memory::refill;
use meter::{Budget, Meter};

/// A shortest-path kernel, which owns its scratch memory. Keep it between searches, so that they
/// reuse that memory.
///
/// ```
/// use lifebench::Control;
/// use lifebench::graph::{BellmanFordKernel, Distances, Graph, Outcome};
///
/// let graph = Graph::from_edges(3, [(0, 1, 1), (1, 2, 2), (2, 1, -3)])?;
/// let (mut kernel, mut found) = (BellmanFordKernel::default().build(), Distances::new());
/// match kernel.search(&graph, &[0], &mut found, &Control::new())? {
///     Outcome::NegativeCycle(cycle) => assert_eq!(cycle.vertices(), [1, 2]),
///     Outcome::Settled => unreachable!("going from 1 to 2 and back weighs -1"),
/// }
/// # Ok::<(), lifebench::Error>(())
/// ```
pub trait BellmanFord<G: Arcs>: Send + Sync {
    /// Finds the weight of the lightest path to each vertex from any source.
    ///
    /// It fails if `control` stops it, or if a distance does not fit in 64 bits. Unless the outcome
    /// is [`Outcome::Settled`], `found` is left empty.
    fn search(
        &mut self,
        graph: &G,
        sources: &[Vertex],
        found: &mut Distances<i64>,
        control: &Control,
    ) -> Result<Outcome>;
}

/// How a [`BellmanFord`] search ended, if it did not fail. No variant will be added.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub enum Outcome {
    /// The distances are final.
    Settled,
    /// There are no shortest paths, because the sources reach this cycle.
    NegativeCycle(NegativeCycle),
}

/// A cycle whose weights add up to less than 0.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NegativeCycle {
    vertices: Vec<Vertex>,
    weight: i128,
}

impl NegativeCycle {
    /// The cycle that visits `vertices` in order, by the lightest arc from each to the next.
    /// Returns `None` if an arc is missing or the cycle is not negative.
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

    /// The end of a search that has found the cycle through `vertices`.
    fn found(graph: &impl Arcs, vertices: Vec<Vertex>) -> Abort {
        let changed = || Error::invalid("the graph's arcs changed during the search").into();
        Self::through(graph, vertices).map_or_else(changed, Abort::Cycle)
    }

    /// Looks for a negative cycle among the [`cycles_among_parents`].
    fn among_parents(
        graph: &impl Arcs,
        starts: impl Iterator<Item = Vertex>,
        parent: impl Fn(Vertex) -> Vertex,
        walks: &mut Vec<Vertex>,
    ) -> Option<Self> {
        cycles_among_parents(graph.vertex_count(), starts, parent, walks)
            .find_map(|vertices| Self::through(graph, vertices))
    }
}

/// The cycles that are met by following `parent` from each of `starts`. A parent may be
/// `NO_VERTEX`. `walks` is scratch memory that records which walk first visited each vertex.
pub(super) fn cycles_among_parents(
    vertices: usize,
    starts: impl Iterator<Item = Vertex>,
    parent: impl Fn(Vertex) -> Vertex,
    walks: &mut Vec<Vertex>,
) -> impl Iterator<Item = Vec<Vertex>> {
    walks.clear();
    walks.resize(vertices, NO_VERTEX);
    starts.filter_map(move |start| {
        let mut at = start;
        while walks.get(at as usize) == Some(&NO_VERTEX) {
            walks[at as usize] = start;
            at = parent(at);
        }
        // A walk that meets a vertex of its own has gone round a cycle.
        (walks.get(at as usize) == Some(&start)).then_some(())?;
        let back = |&vertex: &Vertex| Some(parent(vertex)).filter(|&before| before != at);
        let mut cycle = Vec::from_iter(iter::successors(Some(at), back));
        cycle.reverse();
        Some(cycle)
    })
}

const UNREACHED: i64 = i64::MAX;

/// Why an algorithm ended without distances.
pub(super) enum Abort {
    Cycle(NegativeCycle),
    /// A sum passed 64 bits, though perhaps not on a shortest path.
    Overflow,
    /// The algorithm does not suit the graph: it has used up its [`Meter`], or has met a negative
    /// arc that it cannot take. The caller goes on with another.
    Unsuited,
    Failed(Error),
}

impl From<Error> for Abort {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

/// One way to order the scans. [`Kernel`] turns it into a [`BellmanFord`].
pub(super) trait Algorithm: Send + Sync {
    /// Computes the distances from `sources`. It must write every element of `distances`.
    fn relax(
        &mut self,
        graph: &impl Arcs,
        sources: &[Vertex],
        distances: &mut [i64],
        meter: &mut Meter<'_>,
    ) -> Result<(), Abort>;
}

/// Checks the sources, runs an [`Algorithm`], and deals with overflow.
pub(super) struct Kernel<R>(pub R);

impl<G: Arcs, R: Algorithm> BellmanFord<G> for Kernel<R> {
    fn search(
        &mut self,
        graph: &G,
        sources: &[Vertex],
        found: &mut Distances<i64>,
        control: &Control,
    ) -> Result<Outcome> {
        let (distances, meter) = (found.start(graph, sources)?, &mut Meter::new(control));
        let result =
            meter.check_stop().and_then(|()| self.0.relax(graph, sources, distances, meter));
        let result = match result {
            // The sum may have been on a path that is not the shortest. Algorithms try different
            // paths, and all must give the same answer.
            Err(Abort::Overflow) => tarjan::relax_in_128_bits(graph, sources, distances, meter),
            result => result,
        };
        match result.inspect_err(|_| found.clear()) {
            Ok(()) => Ok(Outcome::Settled),
            Err(Abort::Cycle(cycle)) => Ok(Outcome::NegativeCycle(cycle)),
            Err(Abort::Overflow) => {
                Err(Error::limit("a distance does not fit in 64 bits; scale the weights down"))
            }
            Err(Abort::Failed(error)) => Err(error),
            Err(Abort::Unsuited) => unreachable!("this meter has no limit"),
        }
    }
}

/// Adds with a check for overflow. A sum that equals `UNREACHED` counts as an overflow too.
#[inline]
fn add_weight(distance: i64, weight: i64) -> Result<i64, Abort> {
    distance.checked_add(weight).filter(|&sum| sum != UNREACHED).ok_or(Abort::Overflow)
}

/// The tail of the arc that last lowered each vertex's distance. A cycle among these is negative.
#[derive(Default)]
struct Parents {
    tails: Vec<Vertex>,
    walks: Vec<Vertex>,
    /// The work at which to look for a cycle again.
    next_check: usize,
}

impl Parents {
    fn reset(&mut self, vertices: usize) -> Result<()> {
        self.next_check = 0;
        refill(&mut self.tails, vertices, NO_VERTEX)
    }

    /// Looks for a cycle, unless that would cost more than a part of the work since it last did.
    fn check(&mut self, graph: &impl Arcs, meter: &Meter<'_>) -> Result<(), Abort> {
        let Self { tails, walks, next_check } = self;
        if meter.spent() < *next_check + 2 * tails.len() {
            return Ok(());
        }
        *next_check = meter.spent() + meter.spent() / 4;
        let cycle = NegativeCycle::among_parents(
            graph,
            0..tails.len() as Vertex,
            |at| tails[at as usize],
            walks,
        );
        cycle.map_or(Ok(()), |cycle| Err(Abort::Cycle(cycle)))
    }
}
