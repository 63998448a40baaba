//! Parallel Bellman-Ford on a frontier. It returns the distances, or a negative cycle.
//!
//! Each round scans only the vertices whose distance has fallen since their last scan. The frontier
//! is kept as a list of *blocks* of 64 consecutive vertices, which the threads divide among them.
//! Within a block, a vertex needs a scan if its distance is below its `scanned_at`.
//!
//! It looks for a cycle among the vertices' parents each time that the work has trebled or grown by a pass, or the
//! number of rounds has doubled. If there are more rounds than vertices, a cycle exists for
//! certain, and [`Tarjan`] is run to find it.
//!
//! Recording parents costs a quarter of the time. If many arcs are negative, they usually come from
//! a potential, which makes no cycle. Parents are then not recorded during the peak of the work,
//! from half a pass over the graph to three passes.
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
use super::{Abort, Algorithm, Meter, NegativeCycle, UNREACHED, add_weight};
use crate::common::bits::set_bits;
use crate::common::error::Result;
use crate::graph::atomics::{refill_with, share_distances};
use crate::graph::{Arcs, NO_VERTEX, Vertex};

/// The vertices in a block.
const BLOCK: usize = 64;
/// The number of blocks that a thread takes at a time.
const BLOCKS_PER_TASK: usize = 32;

#[derive(Default)]
pub struct Parallel {
    /// The distance that each vertex had when it was last scanned.
    scanned_at: Vec<AtomicI64>,
    /// A race or a pause in recording may leave the wrong parent, so a cycle among the parents
    /// counts only if its weights do add up to less than 0.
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
        meter: &mut Meter<'_>,
    ) -> Result<(), Abort> {
        match self.run(graph, sources, distances, distances.len(), meter) {
            // There is a negative cycle for certain, though the parents have not shown it.
            Err(Abort::Unsuited) => Tarjan::default().relax(graph, sources, distances, meter),
            result => result,
        }
    }
}

impl Parallel {
    /// Searches, and gives up after round `last_round`.
    pub fn run(
        &mut self,
        graph: &impl Arcs,
        sources: &[Vertex],
        distances: &mut [i64],
        last_round: usize,
        meter: &mut Meter<'_>,
    ) -> Result<(), Abort> {
        self.start(sources, distances)?;
        let (mut work, mut next_check) = (0, distances.len());
        let distances = share_distances(distances);
        let size = distances.len() + graph.arc_count();
        let has_many_negative = graph.negative_arcs().is_some_and(|count| count > size.isqrt());
        for round in 0..=last_round + 1 {
            self.next.move_into(&mut self.blocks);
            if self.blocks.is_empty() {
                return Ok(());
            }
            let is_peak = has_many_negative && round < 64 && (size / 2..3 * size).contains(&work);
            if !is_peak && (work > next_check || round >= 32 && round.is_power_of_two()) {
                self.check_for_cycle(graph, distances)?;
                next_check = next_check.max(work + size.min(2 * work));
            }
            let parents = if is_peak { &[] } else { &self.parents[..] };
            let scan = |blocks| self.scan(graph, distances, parents, blocks);
            let more: usize =
                self.blocks.par_chunks(BLOCKS_PER_TASK).map(scan).sum::<Result<_, _>>()?;
            work += more;
            meter.spend(more + self.blocks.len() * BLOCK / 4)?;
        }
        Err(Abort::Unsuited)
    }

    fn start(&mut self, sources: &[Vertex], distances: &mut [i64]) -> Result<()> {
        let vertices = distances.len();
        distances.fill(UNREACHED);
        refill_with(&mut self.scanned_at, vertices, UNREACHED)?;
        refill_with(&mut self.parents, vertices, NO_VERTEX)?;
        refill_with(&mut self.next.is_listed, vertices.div_ceil(BLOCK), false)?;
        refill_with(&mut self.next.list, vertices.div_ceil(BLOCK), 0)?;
        *self.next.count.get_mut() = 0;
        for &source in sources {
            distances[source as usize] = 0;
            self.next.add(source as usize / BLOCK);
        }
        Ok(())
    }

    /// The vertices of a block whose distance has fallen since their last scan.
    #[inline]
    fn due(&self, distances: &[AtomicI64], block: u32) -> impl Iterator<Item = Vertex> + use<> {
        let first = block as usize * BLOCK;
        let range = first..distances.len().min(first + BLOCK);
        let pairs = distances[range.clone()].iter().zip(&self.scanned_at[range]);
        let due = pairs.rfold(0, |due, (distance, scanned_at)| {
            due << 1 | u64::from(distance.load(Relaxed) < scanned_at.load(Relaxed))
        });
        set_bits(due).map(move |bit| first as Vertex + bit)
    }

    /// Every cycle among the parents has a vertex that is due for a scan.
    fn check_for_cycle(&mut self, graph: &impl Arcs, distances: &[AtomicI64]) -> Result<(), Abort> {
        let mut walks = std::mem::take(&mut self.walks);
        let starts = self.blocks.iter().flat_map(|&block| self.due(distances, block));
        let parent = |vertex: Vertex| self.parents[vertex as usize].load(Relaxed);
        let cycle = NegativeCycle::among_parents(graph, starts, parent, &mut walks);
        self.walks = walks;
        cycle.map_or(Ok(()), |cycle| Err(Abort::Cycle(cycle)))
    }

    /// Scans each vertex of `blocks` whose distance has fallen. Returns the number of vertices and
    /// arcs.
    fn scan(
        &self,
        graph: &impl Arcs,
        distances: &[AtomicI64],
        parents: &[AtomicU32],
        blocks: &[u32],
    ) -> Result<usize, Abort> {
        let mut work = 0;
        for &block in blocks {
            for tail in self.due(distances, block) {
                work += 1;
                let so_far = distances[tail as usize].load(Relaxed);
                self.scanned_at[tail as usize].store(so_far, Relaxed);
                for (head, weight) in graph.arcs(tail) {
                    work += 1;
                    let (head, distance) = (head as usize, add_weight(so_far, weight)?);
                    if distance < distances[head].load(Relaxed) {
                        distances[head].fetch_min(distance, Relaxed);
                        if let Some(parent) = parents.get(head) {
                            parent.store(tail, Relaxed);
                        }
                        self.next.add(head / BLOCK);
                    }
                }
            }
        }
        Ok(work)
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
