//! From arcs in any order to rows.

use bytemuck::Zeroable;
use rayon::prelude::*;

use super::Rows;
use crate::common::error::{Error, Result};
use crate::common::memory::{prefer_huge_pages, zeroed};
use crate::graph::Vertex;
use crate::kernel::prefetch;

/// Each thread that fills rows goes through all the arcs, so more would gain little.
const MOST_SHARES: usize = 4;
const FEWEST_SHARED_VERTICES: usize = 1 << 14;
const BATCH: usize = 128;

/// Arcs in any order, on their way into a [`Graph`](super::Graph).
#[derive(Default)]
pub struct ArcList {
    pub ends: Vec<[Vertex; 2]>,
    /// Beside the ends, or empty.
    pub weights: Vec<i64>,
    /// Whether each arc also stands for its opposite.
    pub is_mirrored: bool,
}

impl ArcList {
    pub(super) fn checked(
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

/// Arcs that can be gone through again and again.
pub(super) trait Unsorted: Sync {
    /// Calls `visit` with each tail, head and index of a weight.
    fn for_each(&self, visit: impl FnMut(Vertex, Vertex, usize));
}

impl Unsorted for ArcList {
    fn for_each(&self, mut visit: impl FnMut(Vertex, Vertex, usize)) {
        for (index, &[tail, head]) in self.ends.iter().enumerate() {
            visit(tail, head, index);
            if self.is_mirrored && tail != head {
                visit(head, tail, index);
            }
        }
    }
}

pub(super) struct Reversed<'a>(pub &'a Rows);

impl Unsorted for Reversed<'_> {
    fn for_each(&self, mut visit: impl FnMut(Vertex, Vertex, usize)) {
        for tail in 0..self.0.starts.len() as Vertex - 1 {
            self.0.row(tail).iter().for_each(|&head| visit(head, tail, 0));
        }
    }
}

/// A counting sort, which keeps the order of each vertex's arcs.
pub(super) fn sort_by_tail(
    vertices: usize,
    weights: &[i64],
    arcs: &impl Unsorted,
) -> Result<(Rows, Vec<i64>)> {
    // Row v is filled at starts[v + 1], which so moves from the row's start to its end.
    let mut starts = table::<u32>(vertices + 1)?;
    arcs.for_each(|tail, _, _| starts[tail as usize + 1] += 1);
    let mut count = 0;
    for start in &mut starts {
        count += std::mem::replace(start, count);
    }
    let mut entries = table(count as usize)?;
    let mut sorted_weights = table(if weights.is_empty() { 0 } else { count as usize })?;
    let size = vertices.div_ceil(rayon::current_num_threads().min(MOST_SHARES));
    let size = size.max(FEWEST_SHARED_VERTICES);
    let (mut rest, mut rest_weights, mut shares) =
        (&mut entries[..], &mut sorted_weights[..], vec![]);
    for (number, cursors) in starts[1..].chunks_mut(size).enumerate().rev() {
        let start = cursors[0] as usize;
        let entries = rest.split_off_mut(start..).unwrap_or_default();
        let weights = rest_weights.split_off_mut(start..).unwrap_or_default();
        shares.push(Share { first: (number * size) as Vertex, start, cursors, entries, weights });
    }
    shares.into_par_iter().for_each(|share| share.fill(arcs, weights));
    Ok((Rows { starts, entries }, sorted_weights))
}

/// The rows from vertex `first` on, which begin at entry `start`.
struct Share<'a> {
    first: Vertex,
    start: usize,
    /// Where each row's next entry goes.
    cursors: &'a mut [u32],
    entries: &'a mut [Vertex],
    weights: &'a mut [i64],
}

impl Share<'_> {
    /// Picks out its own arcs with no branch to mispredict, a batch at a time.
    fn fill(mut self, arcs: &impl Unsorted, weights: &[i64]) {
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

    /// Takes each row, head and index of a weight. In three loops, their cache misses overlap.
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

/// Zeros that will be read and written in no order.
pub(super) fn table<T: Zeroable>(len: usize) -> Result<Vec<T>> {
    let mut table = zeroed(len)?;
    prefer_huge_pages(&mut table);
    Ok(table)
}
