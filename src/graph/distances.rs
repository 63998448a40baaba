//! The result of a search: the distances, their totals, and the tree of shortest paths.

use std::collections::VecDeque;
use std::fmt::Debug;
use std::iter::{self, Sum};

use super::{Arcs, Grid, NO_VERTEX, Vertex};
use crate::common::error::{Error, Result};
use crate::common::memory::{refill, resize};

/// The length of a path: `u32` counts its arcs, and `i64` adds up their weights.
pub trait Distance:
    Copy + Debug + Default + Ord + Into<i64> + Send + Sync + sealed::Sealed
{
    /// The distance of a vertex that no path leads to: the largest value.
    const UNREACHED: Self;
}

pub(super) mod sealed {
    pub trait Sealed {
        const ADDS_WEIGHTS: bool;

        /// What an arc of this weight adds to a path.
        fn length(weight: i64) -> i64 {
            if Self::ADDS_WEIGHTS { weight } else { 1 }
        }
    }
}

impl Distance for u32 {
    const UNREACHED: Self = Self::MAX;
}

impl sealed::Sealed for u32 {
    const ADDS_WEIGHTS: bool = false;
}

impl Distance for i64 {
    const UNREACHED: Self = Self::MAX;
}

impl sealed::Sealed for i64 {
    const ADDS_WEIGHTS: bool = true;
}

/// Each vertex's distance from the nearest source. Searches fill it, and reuse its memory.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Distances<D> {
    values: Vec<D>,
    sources: Vec<Vertex>,
}

/// A summary of the vertices that a search reached.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Totals {
    /// The number of vertices reached, including the sources.
    pub reached: u64,
    /// The largest of their distances, or 0 if there are none.
    pub max: i64,
    /// The sum of their distances.
    pub sum: i128,
}

/// The totals of several searches together.
impl Sum for Totals {
    fn sum<I: Iterator<Item = Self>>(searches: I) -> Self {
        let both = |a: Self, b: Self| Self {
            reached: a.reached + b.reached,
            max: a.max.max(b.max),
            sum: a.sum + b.sum,
        };
        searches.filter(|totals| totals.reached > 0).reduce(both).unwrap_or_default()
    }
}

impl<D: Distance> Distances<D> {
    /// Distances that no search has filled yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Begins a search; a kernel calls this first. It checks and records `sources`, and returns a
    /// slot for each vertex. The slots hold old values, so the kernel must write every one.
    pub fn start(&mut self, graph: &impl Arcs, sources: &[Vertex]) -> Result<&mut [D]> {
        check_sources(graph, sources)
            .and_then(|()| resize(&mut self.values, graph.vertex_count(), D::default()))
            .inspect_err(|_| self.clear())?;
        sources.clone_into(&mut self.sources);
        Ok(&mut self.values)
    }

    /// Forgets the last search, so that no vertex is reached.
    pub fn clear(&mut self) {
        self.values.clear();
        self.sources.clear();
    }

    /// The sources of the last search.
    pub fn sources(&self) -> &[Vertex] {
        &self.sources
    }

    /// The distance of a vertex, if a path leads there from a source.
    #[inline]
    pub fn distance(&self, vertex: Vertex) -> Option<D> {
        self.values.get(vertex as usize).copied().filter(|&distance| distance != D::UNREACHED)
    }

    /// Whether a path leads to a vertex from a source.
    pub fn reaches(&self, vertex: Vertex) -> bool {
        self.distance(vertex).is_some()
    }

    /// The distance of every vertex, with [`Distance::UNREACHED`] where there is none.
    pub fn as_slice(&self) -> &[D] {
        &self.values
    }

    pub(super) fn into_vec(self) -> Vec<D> {
        self.values
    }

    /// The count, the largest and the sum of the distances.
    pub fn totals(&self) -> Totals {
        let mut totals = Totals { max: i64::MIN, ..Totals::default() };
        for &distance in self.values.iter().filter(|&&distance| distance != D::UNREACHED) {
            totals.reached += 1;
            totals.max = totals.max.max(distance.into());
            totals.sum += i128::from(distance.into());
        }
        if totals.reached == 0 { Totals::default() } else { totals }
    }

    /// A shortest path from a source to `target`, with both ends. For many paths, keep a [`Tree`].
    pub fn path_to(&self, graph: &impl Arcs, target: Vertex) -> Result<Option<Vec<Vertex>>> {
        Ok(Tree::of(graph, self)?.path_to(target))
    }

    /// The first neighbour of the cell `from` that is nearer to a source and lies on a shortest
    /// path from one, if it has one.
    pub fn downhill(&self, grid: &Grid, from: Vertex) -> Option<Vertex> {
        let here: i64 = self.distance(from)?.into();
        let is_tight = |next, fall| {
            !(D::ADDS_WEIGHTS && grid.is_weighted())
                || grid.arcs(next).any(|arc| arc == (from, fall))
        };
        let fall_to = |next| Some(here - self.distance(next)?.into()).filter(|&fall| fall > 0);
        grid.heads(from).find(|&next| fall_to(next).is_some_and(|fall| is_tight(next, fall)))
    }
}

/// Fails if a source is not a vertex of `graph`, or is an obstacle.
pub(crate) fn check_sources(graph: &impl Arcs, sources: &[Vertex]) -> Result<()> {
    let vertices = graph.vertex_count();
    for &source in sources {
        if source as usize >= vertices {
            let cause = format!("the source {source} is outside a graph of {vertices} vertices");
            return Err(Error::invalid(cause));
        }
        if let Some(grid) = graph.as_grid().filter(|grid| !grid.is_free(source)) {
            let (x, y) = grid.cell(source);
            return Err(Error::invalid(format!("the source {x},{y} is on an obstacle")));
        }
    }
    Ok(())
}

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
    /// Builds the tree from the `distances` of a search of `graph`. It fails if they belong to a
    /// graph of another size.
    pub fn of<D: Distance>(graph: &impl Arcs, distances: &Distances<D>) -> Result<Self> {
        let mut tree = Self::default();
        tree.rebuild(graph, distances)?;
        Ok(tree)
    }

    pub(super) fn from_parents(parents: Vec<Vertex>) -> Self {
        Self { parents, queue: VecDeque::new() }
    }

    /// Like [`Self::of`], but reuses this tree's memory.
    pub fn rebuild<D: Distance, G: Arcs>(&mut self, graph: &G, found: &Distances<D>) -> Result<()> {
        if ![0, graph.vertex_count()].contains(&found.as_slice().len()) {
            return Err(Error::invalid("the distances are those of another graph"));
        }
        // An arc is tight if its head's distance is its tail's plus its length. Giving each vertex
        // any tight arc as its parent could close a cycle of weight 0. A breadth-first walk from
        // the sources along tight arcs cannot.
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
                let through_tail = distance(tail).map(|so_far| match G::HAS_FLOAT_BITS {
                    true => super::float::add_bits(so_far as i64, weight).into(),
                    false => so_far + D::length(weight) as i128,
                });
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

    /// The vertex before `vertex` on its shortest path. It is `None` at the start of a path, and
    /// for a vertex that was not reached.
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
