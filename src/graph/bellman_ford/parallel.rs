//! Bellman-Ford on a frontier: each round, the threads scan the vertices that have got nearer.
//!
//! Any thread may lower any distance, with an atomic minimum, and then lists that vertex's block
//! for the next round. A block belongs to one thread in a round. If that thread reads a distance
//! just before it falls, it only scans too early: the block is listed again, and the join that ends
//! the round makes the new value visible. So relaxed ordering is enough throughout.
//!
//! Every improvement may take a cache line from another core. Between cores that share no cache,
//! that costs more than a second thread gains. Giving each thread its own vertices, and sending it
//! the improvements in batches, is a third slower where they do share one.

use std::sync::atomic::{AtomicBool, AtomicI64, AtomicU32, AtomicUsize, Ordering::Relaxed};

use crossbeam_utils::CachePadded;
use rayon::prelude::*;

use super::tarjan::Tarjan;
use super::{Abort, Algorithm, NegativeCycle, UNREACHED, add_weight, check_stop};
use crate::Control;
use crate::common::bits::set_bits;
use crate::common::error::Result;
use crate::common::memory::reserve;
use crate::graph::{Arcs, NO_VERTEX, Vertex};

/// The vertices in a block.
const BLOCK: usize = 64;
/// A thread is given at least so many blocks.
const BLOCKS_PER_TASK: usize = 32;
/// A negative cycle is suspected after so many scans for each vertex.
const SCANS_BEFORE_CYCLE_CHECK: usize = 16;

#[derive(Default)]
pub struct Parallel {
    distances: Vec<AtomicI64>,
    /// The distance that each vertex had when it was last scanned.
    scanned_at: Vec<AtomicI64>,
    /// Kept only once a cycle is suspected. Two threads may leave the wrong one, so a cycle among
    /// them counts only if its arcs do add up to less than 0.
    parents: Vec<AtomicU32>,
    walks: Vec<Vertex>,
    blocks: Vec<u32>,
    next: BlockSet,
}

/// A set of blocks that any thread can add to.
#[derive(Default)]
struct BlockSet {
    is_listed: Vec<AtomicBool>,
    list: Vec<AtomicU32>,
    count: CachePadded<AtomicUsize>,
}

impl Algorithm for Parallel {
    fn relax(
        &mut self,
        graph: &impl Arcs,
        sources: &[Vertex],
        distances: &mut [i64],
        control: &Control,
    ) -> Result<(), Abort> {
        let vertices = distances.len();
        self.start(vertices, sources)?;
        let (mut scans, mut next_check) = (0, SCANS_BEFORE_CYCLE_CHECK * vertices);
        for round in 0.. {
            self.next.move_into(&mut self.blocks);
            if self.blocks.is_empty() {
                break;
            }
            check_stop(control)?;
            if round > vertices {
                // There is a negative cycle for certain, though the parents have not shown it.
                return Tarjan::default().relax(graph, sources, distances, control);
            }
            let pieces = self.blocks.par_chunks(BLOCKS_PER_TASK);
            let counts = pieces.map(|blocks| self.scan(graph, blocks));
            scans += counts.try_reduce(|| 0, |a, b| Ok(a + b))?;
            if scans > next_check {
                self.check_for_cycle(graph)?;
                next_check = scans + scans / 4;
            }
        }
        for (distance, found) in distances.iter_mut().zip(&mut self.distances) {
            *distance = *found.get_mut();
        }
        Ok(())
    }
}

impl Parallel {
    fn start(&mut self, vertices: usize, sources: &[Vertex]) -> Result<()> {
        refill_with(&mut self.distances, vertices, UNREACHED)?;
        refill_with(&mut self.scanned_at, vertices, UNREACHED)?;
        self.parents.clear();
        refill_with(&mut self.next.is_listed, vertices.div_ceil(BLOCK), false)?;
        refill_with(&mut self.next.list, vertices.div_ceil(BLOCK), 0)?;
        *self.next.count.get_mut() = 0;
        for &source in sources {
            *self.distances[source as usize].get_mut() = 0;
            self.next.add(source as usize / BLOCK);
        }
        Ok(())
    }

    /// Scans the vertices of `blocks` that have got nearer, and returns their number.
    fn scan(&self, graph: &impl Arcs, blocks: &[u32]) -> Result<usize, Abort> {
        let (distances, mut scans) = (&self.distances[..], 0);
        for first in blocks.iter().map(|&block| block as usize * BLOCK) {
            let range = first..distances.len().min(first + BLOCK);
            let block = distances[range.clone()].iter().zip(&self.scanned_at[range]);
            let nearer = block.rfold(0, |nearer, (distance, scanned_at)| {
                nearer << 1 | u64::from(distance.load(Relaxed) < scanned_at.load(Relaxed))
            });
            for tail in set_bits(nearer).map(|bit| first + bit as usize) {
                scans += 1;
                let so_far = distances[tail].load(Relaxed);
                self.scanned_at[tail].store(so_far, Relaxed);
                for (head, weight) in graph.arcs(tail as Vertex) {
                    let (head, distance) = (head as usize, add_weight(so_far, weight)?);
                    if distance < distances[head].load(Relaxed) {
                        distances[head].fetch_min(distance, Relaxed);
                        self.next.add(head / BLOCK);
                        if let Some(parent) = self.parents.get(head) {
                            parent.store(tail as Vertex, Relaxed);
                        }
                    }
                }
            }
        }
        Ok(scans)
    }

    fn check_for_cycle(&mut self, graph: &impl Arcs) -> Result<(), Abort> {
        if self.parents.is_empty() {
            return Ok(refill_with(&mut self.parents, graph.vertex_count(), NO_VERTEX)?);
        }
        let parent = |vertex: Vertex| self.parents[vertex as usize].load(Relaxed);
        let cycle = NegativeCycle::among_parents(graph, parent, &mut self.walks);
        cycle.map_or(Ok(()), |cycle| Err(Abort::Cycle(cycle)))
    }
}

impl BlockSet {
    #[inline]
    fn add(&self, block: usize) {
        // Reading first keeps the cache line shared once the block is listed.
        if !self.is_listed[block].load(Relaxed) && !self.is_listed[block].swap(true, Relaxed) {
            self.list[self.count.fetch_add(1, Relaxed)].store(block as u32, Relaxed);
        }
    }

    fn move_into(&mut self, blocks: &mut Vec<u32>) {
        let count = std::mem::take(self.count.get_mut());
        blocks.clear();
        blocks.extend(self.list[..count].iter_mut().map(|block| *block.get_mut()));
        blocks.sort_unstable();
        blocks.iter().for_each(|&block| *self.is_listed[block as usize].get_mut() = false);
    }
}

/// Atomics cannot be cloned, so they are made from a plain value.
fn refill_with<A: From<T>, T: Copy>(atomics: &mut Vec<A>, len: usize, value: T) -> Result<()> {
    atomics.clear();
    reserve(atomics, len)?;
    atomics.resize_with(len, || value.into());
    Ok(())
}
