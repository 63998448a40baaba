//! Up to 256 separate breadth-first searches at once, after Then and others, "The More the Merrier:
//! Efficient Multi-Source Graph Traversal" (2014).
//!
//! It returns the [`Totals`] of each search, and never stores a distance. Each search owns one bit,
//! its *lane*, of a 256-bit [`Mask`]. Every vertex has a mask of the searches that have reached it,
//! so one look at an arc advances all of them:
//!
//! ```text
//! arriving[head] |= frontier[tail] & !reached[head]
//! ```
//!
//! As in a direction-optimising search, a step can go either way. A small frontier *pushes* its
//! masks along its arcs, on one thread. With a large frontier, every vertex *pulls* from its tails
//! in parallel, and stops as soon as it misses no search. After each step, the number of new
//! vertices in each lane is added to that search's totals.

use std::array;

use bytemuck::Zeroable;
use rayon::prelude::*;

use crate::common::bits::set_bits;
use crate::common::error::Result;
use crate::common::memory::refill;
use crate::graph::{Arcs, Totals, Vertex};

const WORDS: usize = 4;
pub const LANES: usize = 64 * WORDS;
/// A step pulls when the frontier's arcs exceed the graph's arcs (or vertices, if there are more of
/// those) divided by this.
const PULL_DIVISOR: usize = 6;
/// The number of vertices that a thread takes at a time in a step that pulls.
const CHUNK: usize = 1 << 11;

/// A bit for each search.
#[derive(Clone, Copy, Zeroable)]
#[repr(align(32))]
struct Mask([u64; WORDS]);

impl Mask {
    #[inline]
    fn union(self, other: Self) -> Self {
        Self(array::from_fn(|word| self.0[word] | other.0[word]))
    }

    #[inline]
    fn minus(self, other: Self) -> Self {
        Self(array::from_fn(|word| self.0[word] & !other.0[word]))
    }

    #[inline]
    fn is_empty(self) -> bool {
        self.0.iter().fold(0, |any, word| any | word) == 0
    }

    fn add(&mut self, lane: usize) {
        self.0[lane / 64] |= 1 << (lane % 64);
    }
}

#[derive(Default)]
pub struct Lanes {
    /// The searches that have reached each vertex.
    reached: Vec<Mask>,
    /// The searches that reach each vertex in the current step. Empty between steps.
    arriving: Vec<Mask>,
    frontier: Vec<(Vertex, Mask)>,
    /// The vertices whose `arriving` mask is not empty.
    touched: Vec<Vertex>,
}

impl Lanes {
    pub fn search_each(&mut self, graph: &impl Arcs, sources: &[Vertex]) -> Result<Vec<Totals>> {
        let mut totals = vec![Totals::default(); sources.len()];
        refill(&mut self.arriving, graph.vertex_count(), Mask::zeroed())?;
        for (sources, totals) in sources.chunks(LANES).zip(totals.chunks_mut(LANES)) {
            refill(&mut self.reached, graph.vertex_count(), Mask::zeroed())?;
            self.search_batch(graph, sources, totals);
        }
        Ok(totals)
    }

    fn search_batch(&mut self, graph: &impl Arcs, sources: &[Vertex], totals: &mut [Totals]) {
        for (lane, &source) in sources.iter().enumerate() {
            self.arriving[source as usize].add(lane);
        }
        self.touched.extend(sources);
        let pull_threshold = graph.arc_count().max(graph.vertex_count()) / PULL_DIVISOR;
        for level in 0.. {
            let (counts, arcs) = self.settle_arrivals(graph);
            let mut running = Mask::zeroed();
            for (lane, totals) in
                totals.iter_mut().enumerate().filter(|&(lane, _)| counts[lane] > 0)
            {
                running.add(lane);
                totals.reached += u64::from(counts[lane]);
                totals.sum += i128::from(counts[lane]) * i128::from(level);
                totals.max = level;
            }
            if running.is_empty() {
                break;
            } else if graph.knows_tails() && arcs > pull_threshold {
                self.pull(graph, running);
            } else {
                self.push(graph);
            }
        }
    }

    /// Makes the arrivals the new frontier. Returns the number of its vertices in each lane, and
    /// the number of arcs out of it.
    fn settle_arrivals(&mut self, graph: &impl Arcs) -> ([u32; LANES], usize) {
        self.frontier.clear();
        let mut arcs = 0;
        for vertex in self.touched.drain(..) {
            let fresh = std::mem::replace(&mut self.arriving[vertex as usize], Mask::zeroed());
            self.reached[vertex as usize] = self.reached[vertex as usize].union(fresh);
            self.frontier.push((vertex, fresh));
            arcs += graph.degree(vertex);
        }
        (count_by_lane(&self.frontier), arcs)
    }

    fn push(&mut self, graph: &impl Arcs) {
        for &(tail, searches) in &self.frontier {
            for head in graph.heads(tail) {
                let fresh = searches.minus(self.reached[head as usize]);
                if !fresh.is_empty() {
                    let arriving = &mut self.arriving[head as usize];
                    if arriving.is_empty() {
                        self.touched.push(head);
                    }
                    *arriving = arriving.union(fresh);
                }
            }
        }
    }

    fn pull(&mut self, graph: &impl Arcs, running: Mask) {
        let reached = &self.reached[..];
        self.arriving.par_chunks_mut(CHUNK).enumerate().for_each(|(chunk, arriving)| {
            for (head, arriving) in (chunk * CHUNK..).zip(arriving) {
                let wanted = running.minus(reached[head]);
                let mut missing = wanted;
                for tail in graph.tails(head as Vertex) {
                    if missing.is_empty() {
                        break;
                    }
                    missing = missing.minus(reached[tail as usize]);
                }
                *arriving = wanted.minus(missing);
            }
        });
        let heads = (0..).zip(&self.arriving).filter(|(_, arriving)| !arriving.is_empty());
        self.touched.extend(heads.map(|(head, _)| head));
    }
}

/// Counts, for each lane, the masks in `frontier` that have its bit set.
fn count_by_lane(frontier: &[(Vertex, Mask)]) -> [u32; LANES] {
    const LOW_BITS: u64 = 0x0101_0101_0101_0101;
    let mut counts = [0; LANES];
    // Each word of `bytes` holds eight one-byte counters, so a group has at most 255 masks.
    for group in frontier.chunks(u8::MAX.into()) {
        let mut bytes = [[0; WORDS]; 8];
        let mut any = Mask::zeroed();
        for (_, mask) in group {
            any = any.union(*mask);
            for (bit, bytes) in bytes.iter_mut().enumerate() {
                (0..WORDS).for_each(|word| bytes[word] += mask.0[word] >> bit & LOW_BITS);
            }
        }
        for word in 0..WORDS {
            for bit in set_bits(any.0[word]).map(|bit| bit as usize) {
                counts[64 * word + bit] += u32::from(bytes[bit % 8][word].to_le_bytes()[bit / 8]);
            }
        }
    }
    counts
}
