//! Parallel Bellman-Ford on a frontier. It returns the distances, or a negative cycle.
//!
//! Each round scans only the vertices whose distance has fallen since their last scan. The frontier
//! is kept as a list of *blocks* of 64 consecutive vertices, which the threads divide among them.
//! Within a block, a vertex needs a scan if its distance is below its `scanned_at`.
//!
//! Parents are not recorded at first, because most graphs have no negative cycle. After 16 scans
//! per vertex the kernel starts to record them, and it checks them for a cycle each time that the
//! number of scans has grown by a quarter. If there are more rounds than vertices, a cycle exists
//! for certain, and [`Tarjan`] is run to find it.
//!
//! # Why relaxed ordering is enough
//!
//! Any thread may lower any distance, with an atomic minimum, and then lists that vertex's block
//! for the next round. Within a round, only one thread scans a given block. If that thread reads a
//! distance just before it falls, the scan is merely early: the block is listed again, and the join
//! that ends the round makes the new value visible.
//!
//! # Cost
//!
//! Every improvement may take a cache line from another core. Between cores that share no cache,
//! that costs more than a second thread gains. The alternative is to give each thread its own
//! vertices and send it the improvements in batches, but that is a third slower on cores that do
//! share a cache.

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
/// The number of blocks that a thread takes at a time.
const BLOCKS_PER_TASK: usize = 32;
/// The number of scans per vertex after which a negative cycle is suspected.
const SCANS_BEFORE_CYCLE_CHECK: usize = 16;

#[derive(Default)]
pub struct Parallel {
    distances: Vec<AtomicI64>,
    /// The distance that each vertex had when it was last scanned.
    scanned_at: Vec<AtomicI64>,
    /// Empty until a cycle is suspected. When two threads race, the wrong parent may be left, so a
    /// cycle among the parents counts only if its weights do add up to less than 0.
    parents: Vec<AtomicU32>,
    walks: Vec<Vertex>,
    /// The blocks of the current round.
    blocks: Vec<u32>,
    next: BlockSet,
}

/// A set of blocks that any thread can add to.
#[derive(Default)]
struct BlockSet {
    is_listed: Vec<AtomicBool>,
    list: Vec<AtomicU32>,
    /// The length of `list`. It changes often, so it has a cache line to itself.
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

    /// Scans each vertex of `blocks` whose distance has fallen, and returns how many it scanned.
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

    /// The first call starts the recording of parents. Later calls look for a cycle among them.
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

/// Refills `atomics` with `len` copies of `value`. `refill` cannot, since atomics are not `Clone`.
fn refill_with<A: From<T>, T: Copy>(atomics: &mut Vec<A>, len: usize, value: T) -> Result<()> {
    atomics.clear();
    reserve(atomics, len)?;
    atomics.resize_with(len, || value.into());
    Ok(())
}
