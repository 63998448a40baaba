//! Breadth-first search (BFS), which counts the arcs on a path and ignores their weights.
//!
//! A vertex's *level* is its distance from the nearest source, and the *frontier* is the set of
//! vertices at the latest level. There are two kernels: `queue` is the textbook search, and
//! `parallel` picks one of the other algorithms in this folder to suit its input.

mod direction_optimising;
mod lanes;
mod maze;
pub(super) mod parallel;
pub(super) mod queue;
mod tiles;

use super::{Arcs, Distances, Totals, Vertex, check_stop};
use crate::Control;
use crate::common::error::Result;

/// A breadth-first search kernel, which owns its scratch memory. Keep it between searches, so that
/// they reuse that memory.
pub trait Bfs<G: Arcs>: Send + Sync {
    /// Finds how many arcs each vertex is from the nearest source.
    ///
    /// It fails if a source is not a vertex or is an obstacle, or if memory cannot be allocated.
    fn search(&mut self, graph: &G, sources: &[Vertex], found: &mut Distances<u32>) -> Result<()>;

    /// Like [`Self::search`], but it also fails if `control` stops it, and then leaves `found`
    /// empty.
    ///
    /// The built-in kernels look at the control as they go. Unless you override this method, your
    /// own looks only before it starts.
    fn search_with(
        &mut self,
        graph: &G,
        sources: &[Vertex],
        found: &mut Distances<u32>,
        control: &Control,
    ) -> Result<()> {
        check_stop(control).inspect_err(|_| found.clear())?;
        self.search(graph, sources, found)
    }

    /// Searches from each source on its own, and returns their totals in order.
    fn search_each(&mut self, graph: &G, sources: &[Vertex]) -> Result<Vec<Totals>> {
        one_by_one(self, graph, sources)
    }
}

fn one_by_one<G: Arcs>(
    kernel: &mut (impl Bfs<G> + ?Sized),
    graph: &G,
    sources: &[Vertex],
) -> Result<Vec<Totals>> {
    let mut found = Distances::new();
    let search = |&source| kernel.search(graph, &[source], &mut found).map(|()| found.totals());
    sources.iter().map(search).collect()
}

const UNREACHED: u32 = u32::MAX;

/// Looks at a [`Control`] now and then, because a look at its clock costs as much as a small level.
struct Watch<'a> {
    control: Option<&'a Control>,
    /// The vertices that may still be visited before the next look.
    left: usize,
}

impl<'a> Watch<'a> {
    fn new(control: Option<&'a Control>) -> Self {
        Self { control, left: 0 }
    }

    /// Counts `vertices` that are about to be visited. It fails if the search has been stopped.
    #[inline]
    fn count(&mut self, vertices: usize) -> Result<()> {
        self.left = self.left.saturating_sub(vertices);
        if self.left > 0 {
            return Ok(());
        }
        self.left = 1 << 14;
        self.control.map_or(Ok(()), check_stop)
    }
}
