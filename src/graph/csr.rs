//! A graph in compressed sparse row (CSR) form, and the parallel counting sort that builds it.
//!
//! The heads of all arcs lie in one array, grouped by tail. A second array says where each vertex's
//! group, or *row*, starts:
//!
//! ```text
//! arcs     0 -> 1, 0 -> 2, 2 -> 0
//! starts   [0, 2, 2, 3]
//! entries  [1, 2, 0]
//! ```

use std::ops::Range;

use bytemuck::Zeroable;
use rayon::prelude::*;

use super::{Arcs, NO_VERTEX, Vertex};
use crate::common::error::{Error, Result};
use crate::common::memory::{prefer_huge_pages, zeroed};
use crate::kernel::prefetch;

/// The most threads that fill rows. Each of them reads all the arcs, so more would gain little.
const MAX_PARTITIONS: usize = 4;
const MIN_PARTITION_VERTICES: usize = 1 << 14;
/// The number of arcs whose cache misses overlap while rows are filled.
const BATCH: usize = 128;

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
    /// The weight of each entry of `outgoing`, or empty if the graph has no weights.
    weights: Vec<i64>,
    incoming: Option<Incoming>,
    /// Whether every arc has its opposite, so that `outgoing` also lists the incoming arcs.
    is_symmetric: bool,
    negative_arcs: usize,
}

/// A list of vertices for each vertex. The list of `v` is `entries[starts[v]..starts[v + 1]]`.
#[derive(Clone, Debug)]
struct Rows {
    starts: Vec<u32>,
    entries: Vec<Vertex>,
}

/// The index that [`Graph::index_tails`] builds.
#[derive(Clone, Debug)]
struct Incoming {
    /// The tails of each vertex, or `None` if the graph is symmetric.
    rows: Option<Rows>,
    /// For each vertex, its tail of highest degree, or `NO_VERTEX`. A bottom-up search usually
    /// needs no other tail, and reading this array costs a sixteenth of a cache line per vertex.
    busiest: Vec<Vertex>,
}

impl Graph {
    /// Builds a graph with an arc for each `(tail, head, weight)` in `edges`. It fails if a tail or
    /// a head is not below `vertices`.
    pub fn from_edges(
        vertices: usize,
        edges: impl IntoIterator<Item = (Vertex, Vertex, i64)>,
    ) -> Result<Self> {
        Self::build(vertices, &ArcList::checked(vertices, edges)?)
    }

    /// Like [`Self::from_edges`], but each edge becomes an arc in both directions.
    pub fn from_undirected_edges(
        vertices: usize,
        edges: impl IntoIterator<Item = (Vertex, Vertex, i64)>,
    ) -> Result<Self> {
        Self::build(vertices, &ArcList { is_mirrored: true, ..ArcList::checked(vertices, edges)? })
    }

    /// Takes over rows that are laid out as in this module's description, with a weight for each
    /// entry.
    pub(super) fn from_rows(
        starts: Vec<u32>,
        entries: Vec<Vertex>,
        weights: Vec<i64>,
    ) -> Result<Self> {
        let (vertices, arcs) = (starts.len().saturating_sub(1), entries.len());
        check_size(vertices as u128, arcs as u128)?;
        let ends = (starts.first(), starts.last());
        if ends != (Some(&0), Some(&(arcs as u32))) || !starts.is_sorted() || weights.len() != arcs
        {
            return Err(Error::invalid("the starts of the rows do not divide up the arcs"));
        }
        if entries.iter().copied().max().is_some_and(|head| head as usize >= vertices) {
            return Err(Error::invalid(format!("an arc leaves a graph of {vertices} vertices")));
        }
        let (outgoing, negative_arcs) = (Rows { starts, entries }, count_negative(&weights));
        Ok(Self { outgoing, weights, incoming: None, is_symmetric: false, negative_arcs })
    }

    pub(super) fn into_rows(self) -> (Vec<u32>, Vec<Vertex>, Vec<i64>) {
        (self.outgoing.starts, self.outgoing.entries, self.weights)
    }

    /// The places of the arcs out of `tail`, among all arcs.
    #[inline]
    pub(super) fn arc_range(&self, tail: Vertex) -> Range<usize> {
        self.outgoing.range(tail)
    }

    pub(super) fn build(vertices: usize, list: &ArcList) -> Result<Self> {
        check_size(vertices as u128, list.ends.len() as u128 * (1 + u128::from(list.is_mirrored)))?;
        let (outgoing, weights) = sort_by_tail(vertices, &list.weights, list)?;
        let (negative_arcs, is_symmetric) = (count_negative(&weights), list.is_mirrored);
        Ok(Self { outgoing, weights, incoming: None, is_symmetric, negative_arcs })
    }

    /// Whether the arcs have weights of their own.
    pub fn is_weighted(&self) -> bool {
        !self.weights.is_empty()
    }

    /// Indexes the arcs into each vertex, which lets a breadth-first search go bottom-up. That is
    /// several times faster on graphs whose paths are short. The index takes up to 8 bytes per
    /// vertex and 4 per arc.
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
        let mut busiest = random_access_array(vertices)?;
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
        self.negative_arcs = count_negative(&self.weights);
    }

    /// Adds one arc. This moves all later arcs, so it is too slow for building a graph.
    pub(super) fn insert_arc(&mut self, tail: Vertex, head: Vertex, weight: i64) {
        let place = self.outgoing.range(tail).end;
        self.weights.resize(self.arc_count(), 1);
        self.weights.insert(place, weight);
        self.outgoing.entries.insert(place, head);
        self.outgoing.starts[tail as usize + 1..].iter_mut().for_each(|start| *start += 1);
        (self.incoming, self.is_symmetric) = (None, false);
        self.negative_arcs += usize::from(weight < 0);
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

    #[inline]
    fn prefetch_arcs(&self, tail: Vertex) {
        self.prefetch_heads(tail);
        self.weights
            .get(self.outgoing.starts[tail as usize] as usize)
            .into_iter()
            .for_each(prefetch);
    }

    #[inline]
    fn prefetch_row(&self, tail: Vertex) {
        self.outgoing.starts.get(tail as usize).into_iter().for_each(prefetch);
    }

    fn negative_arcs(&self) -> Option<usize> {
        Some(self.negative_arcs)
    }
}

fn count_negative(weights: &[i64]) -> usize {
    weights.iter().filter(|weight| weight.is_negative()).count()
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

/// An unsorted list of arcs, from which a [`Graph`] is built.
#[derive(Default)]
pub struct ArcList {
    pub ends: Vec<[Vertex; 2]>,
    /// The weight of each arc in `ends`, or empty if there are no weights.
    pub weights: Vec<i64>,
    /// Whether each arc also stands for its opposite.
    pub is_mirrored: bool,
}

impl ArcList {
    fn checked(
        vertices: usize,
        edges: impl IntoIterator<Item = (Vertex, Vertex, i64)>,
    ) -> Result<Self> {
        let mut list = Self::default();
        for (tail, head, weight) in edges {
            if tail.max(head) as usize >= vertices {
                return Err(Error::invalid(format!(
                    "the edge from {tail} to {head} leaves a graph of {vertices} vertices"
                )));
            }
            list.ends.push([tail, head]);
            list.weights.push(weight);
        }
        Ok(list)
    }
}

/// Unsorted arcs that can be read several times.
trait ArcSource: Sync {
    /// Calls `visit` with each arc's tail, its head and the index of its weight.
    fn for_each(&self, visit: impl FnMut(Vertex, Vertex, usize));
}

impl ArcSource for ArcList {
    fn for_each(&self, mut visit: impl FnMut(Vertex, Vertex, usize)) {
        for (index, &[tail, head]) in self.ends.iter().enumerate() {
            visit(tail, head, index);
            if self.is_mirrored && tail != head {
                visit(head, tail, index);
            }
        }
    }
}

/// The arcs of some rows, each turned round.
struct Reversed<'a>(&'a Rows);

impl ArcSource for Reversed<'_> {
    fn for_each(&self, mut visit: impl FnMut(Vertex, Vertex, usize)) {
        for tail in 0..self.0.starts.len() as Vertex - 1 {
            self.0.row(tail).iter().for_each(|&head| visit(head, tail, 0));
        }
    }
}

/// Groups `arcs` by tail with a stable counting sort. Returns the rows, and `weights` in their
/// order.
fn sort_by_tail(
    vertices: usize,
    weights: &[i64],
    arcs: &impl ArcSource,
) -> Result<(Rows, Vec<i64>)> {
    // starts[v + 1] is the write cursor of row v. It begins at the row's start and finishes at the
    // row's end, which is the value that it must have in the result.
    let mut starts = random_access_array::<u32>(vertices + 1)?;
    arcs.for_each(|tail, _, _| starts[tail as usize + 1] += 1);
    let mut count = 0;
    for start in &mut starts {
        count += std::mem::replace(start, count);
    }
    let mut entries = random_access_array(count as usize)?;
    let mut sorted_weights =
        random_access_array(if weights.is_empty() { 0 } else { count as usize })?;
    let size = vertices.div_ceil(rayon::current_num_threads().min(MAX_PARTITIONS));
    let size = size.max(MIN_PARTITION_VERTICES);
    let (mut rest, mut rest_weights, mut partitions) =
        (&mut entries[..], &mut sorted_weights[..], vec![]);
    for (number, cursors) in starts[1..].chunks_mut(size).enumerate().rev() {
        let start = cursors[0] as usize;
        let entries = rest.split_off_mut(start..).unwrap_or_default();
        let weights = rest_weights.split_off_mut(start..).unwrap_or_default();
        partitions.push(Partition {
            first: (number * size) as Vertex,
            start,
            cursors,
            entries,
            weights,
        });
    }
    partitions.into_par_iter().for_each(|partition| partition.fill(arcs, weights));
    Ok((Rows { starts, entries }, sorted_weights))
}

/// The rows that one thread fills. They belong to consecutive vertices from `first` on, and begin
/// at entry `start` of the whole graph.
struct Partition<'a> {
    first: Vertex,
    start: usize,
    /// Where each row's next entry goes.
    cursors: &'a mut [u32],
    entries: &'a mut [Vertex],
    weights: &'a mut [i64],
}

impl Partition<'_> {
    /// Reads all of `arcs`, and stores those that belong to this partition. They are gathered in
    /// batches without a branch, because a test for each arc would often be mispredicted.
    fn fill(mut self, arcs: &impl ArcSource, weights: &[i64]) {
        let (first, rows) = (self.first, self.cursors.len());
        let (mut batch, mut count) = ([(0, 0, 0); BATCH], 0);
        arcs.for_each(|tail, head, index| {
            let row = tail.wrapping_sub(first) as usize;
            batch[count] = (row, head, index);
            count += usize::from(row < rows);
            if count == BATCH {
                self.place(&mut batch, weights);
                count = 0;
            }
        });
        self.place(&mut batch[..count], weights);
    }

    /// Stores a batch of `(row, head, weight index)`. Three separate loops let the cache misses of
    /// different arcs overlap.
    fn place(&mut self, batch: &mut [(usize, Vertex, usize)], weights: &[i64]) {
        batch.iter().for_each(|&(row, ..)| prefetch(&self.cursors[row]));
        for (row_then_place, ..) in batch.iter_mut() {
            let cursor = &mut self.cursors[*row_then_place];
            *row_then_place = *cursor as usize - self.start;
            *cursor += 1;
            prefetch(&self.entries[*row_then_place]);
        }
        for &(place, head, index) in &*batch {
            self.entries[place] = head;
            if let Some(&weight) = weights.get(index) {
                self.weights[place] = weight;
            }
        }
    }
}

/// Allocates `len` zeros on huge pages if possible, which makes random access cheaper.
pub fn random_access_array<T: Zeroable>(len: usize) -> Result<Vec<T>> {
    let mut random_access_array = zeroed(len)?;
    prefer_huge_pages(&mut random_access_array);
    Ok(random_access_array)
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
