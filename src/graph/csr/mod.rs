//! A graph in compressed sparse rows.

mod sort;

use std::ops::Range;

use rayon::prelude::*;

use super::{Arcs, NO_VERTEX, Vertex};
use crate::common::error::{Error, Result};
use crate::kernel::prefetch;
pub(super) use sort::ArcList;
use sort::{Reversed, sort_by_tail, table};

/// A directed graph whose arcs lie in one array, sorted by tail.
///
/// Repeated arcs and loops are kept. The arcs of a graph without weights weigh 1.
///
/// ```
/// use lifebench::graph::{Arcs, Graph};
///
/// let graph = Graph::from_edges(3, [(0, 1, 5), (1, 2, -3), (0, 2, 4)])?;
/// assert_eq!(Vec::from_iter(graph.arcs(0)), [(1, 5), (2, 4)]);
/// # Ok::<(), lifebench::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Graph {
    outgoing: Rows,
    /// Beside the heads, or empty.
    weights: Vec<i64>,
    incoming: Option<Incoming>,
    is_symmetric: bool,
}

/// A list of vertices for each vertex.
#[derive(Clone, Debug)]
struct Rows {
    starts: Vec<u32>,
    entries: Vec<Vertex>,
}

#[derive(Clone, Debug)]
struct Incoming {
    /// `None` if they are the outgoing ones.
    rows: Option<Rows>,
    /// Each vertex's busiest tail, or `NO_VERTEX`. A search that works backwards usually needs no
    /// other, and here it costs a sixteenth of a cache line.
    busiest: Vec<Vertex>,
}

impl Graph {
    /// A graph with an arc for each tail, head and weight. It fails if an end is no vertex.
    pub fn from_edges(
        vertices: usize,
        edges: impl IntoIterator<Item = (Vertex, Vertex, i64)>,
    ) -> Result<Self> {
        Self::build(vertices, &ArcList::checked(vertices, edges)?)
    }

    /// A graph with an arc each way for each pair of vertices and weight.
    pub fn from_undirected_edges(
        vertices: usize,
        edges: impl IntoIterator<Item = (Vertex, Vertex, i64)>,
    ) -> Result<Self> {
        Self::build(vertices, &ArcList { is_mirrored: true, ..ArcList::checked(vertices, edges)? })
    }

    pub(super) fn build(vertices: usize, list: &ArcList) -> Result<Self> {
        check_size(vertices as u128, list.ends.len() as u128 * (1 + u128::from(list.is_mirrored)))?;
        let (outgoing, weights) = sort_by_tail(vertices, &list.weights, list)?;
        Ok(Self { outgoing, weights, incoming: None, is_symmetric: list.is_mirrored })
    }

    /// Whether the arcs have weights of their own.
    pub fn is_weighted(&self) -> bool {
        !self.weights.is_empty()
    }

    /// Lists the arcs into each vertex, which lets a breadth-first search work backwards. That is
    /// several times faster where paths are short. It takes 8 bytes a vertex and 4 an arc.
    pub fn index_tails(&mut self) -> Result<()> {
        if self.incoming.is_some() {
            return Ok(());
        }
        let vertices = self.vertex_count();
        let rows = match self.is_symmetric {
            true => None,
            false => Some(sort_by_tail(vertices, &[], &Reversed(&self.outgoing))?.0),
        };
        let tails = rows.as_ref().unwrap_or(&self.outgoing);
        let mut busiest = table(vertices)?;
        busiest.par_iter_mut().enumerate().with_min_len(1 << 12).for_each(|(head, busiest)| {
            let tails = tails.row(head as Vertex).iter().copied();
            *busiest = tails.max_by_key(|&tail| self.degree(tail)).unwrap_or(NO_VERTEX);
        });
        self.incoming = Some(Incoming { rows, busiest });
        Ok(())
    }

    /// Adds `p(tail) - p(head)` to each weight, which leaves the weight of every cycle as it is.
    pub(super) fn add_potential(&mut self, p: impl Fn(Vertex) -> i64) {
        for tail in 0..self.vertex_count() as Vertex {
            let weights = self.weights.get_mut(self.outgoing.range(tail)).unwrap_or_default();
            for (weight, &head) in weights.iter_mut().zip(self.outgoing.row(tail)) {
                *weight += p(tail) - p(head);
            }
        }
    }

    /// Moves all the arcs behind it, so it is no way to build a graph.
    pub(super) fn insert_arc(&mut self, tail: Vertex, head: Vertex, weight: i64) {
        let place = self.outgoing.range(tail).end;
        self.weights.resize(self.arc_count(), 1);
        self.weights.insert(place, weight);
        self.outgoing.entries.insert(place, head);
        self.outgoing.starts[tail as usize + 1..].iter_mut().for_each(|start| *start += 1);
        (self.incoming, self.is_symmetric) = (None, false);
    }
}

impl Arcs for Graph {
    #[inline]
    fn vertex_count(&self) -> usize {
        self.outgoing.starts.len() - 1
    }

    #[inline]
    fn arcs(&self, tail: Vertex) -> impl Iterator<Item = (Vertex, i64)> {
        let weights = self.weights.get(self.outgoing.range(tail)).unwrap_or_default();
        let heads = self.outgoing.row(tail).iter().enumerate();
        heads.map(move |(index, &head)| (head, weights.get(index).copied().unwrap_or(1)))
    }

    #[inline]
    fn heads(&self, tail: Vertex) -> impl Iterator<Item = Vertex> {
        self.outgoing.row(tail).iter().copied()
    }

    #[inline]
    fn degree(&self, tail: Vertex) -> usize {
        self.outgoing.range(tail).len()
    }

    fn arc_count(&self) -> usize {
        self.outgoing.entries.len()
    }

    fn knows_tails(&self) -> bool {
        self.incoming.is_some()
    }

    #[inline]
    fn tails(&self, head: Vertex) -> impl Iterator<Item = Vertex> {
        let rows = self.incoming.as_ref().and_then(|incoming| incoming.rows.as_ref());
        rows.unwrap_or(&self.outgoing).row(head).iter().copied()
    }

    #[inline]
    fn likeliest_tail(&self, head: Vertex) -> Option<Vertex> {
        Some(self.incoming.as_ref()?.busiest[head as usize]).filter(|&tail| tail != NO_VERTEX)
    }

    #[inline]
    fn prefetch_heads(&self, tail: Vertex) {
        let Rows { starts, entries } = &self.outgoing;
        entries.get(starts[tail as usize] as usize).into_iter().for_each(prefetch);
    }
}

impl Rows {
    #[inline]
    fn range(&self, vertex: Vertex) -> Range<usize> {
        self.starts[vertex as usize] as usize..self.starts[vertex as usize + 1] as usize
    }

    #[inline]
    fn row(&self, vertex: Vertex) -> &[Vertex] {
        &self.entries[self.range(vertex)]
    }
}

/// Fails unless vertices and arcs can be numbered in 32 bits.
pub(super) fn check_size(vertices: u128, arcs: u128) -> Result<()> {
    let most = u128::from(NO_VERTEX) - 1;
    match [(vertices, "vertices"), (arcs, "arcs")].into_iter().find(|&(count, _)| count > most) {
        Some((count, what)) => Err(Error::limit(format!(
            "{count} {what} are more than the {most} that a graph can have; try a smaller one"
        ))),
        None => Ok(()),
    }
}
