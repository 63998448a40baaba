//! Shortest paths by weight, where arcs may be negative.

mod auto;
mod classic;
mod cycle;
mod parallel;
mod tarjan;

use super::{Arcs, Distances, Vertex};
use crate::Control;
use crate::common::error::{Error, Result};
pub(super) use auto::Auto;
pub(super) use classic::Classic;
pub use cycle::NegativeCycle;
pub(super) use parallel::Parallel;
pub(super) use tarjan::Tarjan;

/// A shortest-path search, with the memory that it works in. Keep it to search without allocating.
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

/// How a [`BellmanFord`] search ended, if it did not fail. There is no third way.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub enum Outcome {
    /// The distances are final.
    Settled,
    /// There are no shortest paths, because the sources reach this cycle.
    NegativeCycle(NegativeCycle),
}

const UNREACHED: i64 = i64::MAX;

/// Why an algorithm gave up.
pub(super) enum Halt {
    Cycle(NegativeCycle),
    /// A sum passed 64 bits, though perhaps not on a shortest path.
    Overflow,
    Failed(Error),
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

/// An algorithm. What is the same for all of them is in the one implementation of [`BellmanFord`].
pub(super) trait Relax: Send + Sync {
    /// Writes every one of `distances`.
    fn relax(
        &mut self,
        graph: &impl Arcs,
        sources: &[Vertex],
        distances: &mut [i64],
        control: &Control,
    ) -> Result<(), Halt>;
}

pub(super) struct Kernel<R>(pub R);

impl<G: Arcs, R: Relax> BellmanFord<G> for Kernel<R> {
    fn search(
        &mut self,
        graph: &G,
        sources: &[Vertex],
        found: &mut Distances<i64>,
        control: &Control,
    ) -> Result<Outcome> {
        let distances = found.start(graph, sources)?;
        let ending = match self.0.relax(graph, sources, distances, control) {
            // Which sums an algorithm tries is its own affair, and must not change the answer.
            Err(Halt::Overflow) => tarjan::relax_in_128_bits(graph, sources, distances, control),
            ending => ending,
        };
        match ending.inspect_err(|_| found.clear()) {
            Ok(()) => Ok(Outcome::Settled),
            Err(Halt::Cycle(cycle)) => Ok(Outcome::NegativeCycle(cycle)),
            Err(Halt::Overflow) => {
                Err(Error::limit("a distance does not fit in 64 bits; scale the weights down"))
            }
            Err(Halt::Failed(error)) => Err(error),
        }
    }
}

#[inline]
fn extended(distance: i64, weight: i64) -> Result<i64, Halt> {
    distance.checked_add(weight).filter(|&sum| sum != UNREACHED).ok_or(Halt::Overflow)
}

fn obey(control: &Control) -> Result<()> {
    if control.should_stop() { Err(Error::limit("the search was stopped")) } else { Ok(()) }
}
