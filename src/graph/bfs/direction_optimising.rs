//! Direction-optimising breadth-first search of a graph, after Beamer, Asanović and Patterson,
//! "Direction-Optimizing Breadth-First Search" (2012).
//!
//! It returns the level of each vertex, or `u32::MAX` if no path leads there. Each level is found
//! by one of three kinds of step:
//!
//! - A *narrow top-down* step has each frontier vertex visit its heads, as in the textbook search.
//!   Each thread takes one part of the frontier. The order is kept, so on a mesh a thread stays
//!   with the same stretch of the front, and finds it in its cache.
//! - A *wide top-down* step divides a large frontier among the threads, which mark the new heads in
//!   a shared bitmap.
//! - A *bottom-up* step is taken once the frontier has over a twentieth of the arcs that are left.
//!   Each unreached vertex looks for a tail that has been reached. It can stop at the first one, so
//!   most arcs are never read. This needs [`Arcs::tails`].
//!
//! The last two are the *wide* steps. They keep sets as bitmaps with a bit for each vertex, and
//! finish with a sweep in which each thread writes the levels of its own range of vertices. A sweep
//! touches the whole bitmap, so it pays only for a large frontier.
//!
//! The kernel departs from the paper in trying each vertex's tail of highest degree first. That
//! tail is read from a flat array, and usually settles the vertex without a look at its row.

use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};

use crossbeam_utils::CachePadded;
use rayon::prelude::*;

use super::{UNREACHED, Watch};
use crate::common::bits::set_bits;
use crate::common::error::Result;
use crate::common::memory::resize;
use crate::graph::atomics::share_levels;
use crate::graph::{Arcs, Vertex};

/// Bottom-up steps start when the frontier's arcs exceed the remaining arcs divided by this.
const BOTTOM_UP_DIVISOR: usize = 20;
/// A wide step needs more frontier arcs than the graph's vertices divided by this. Bottom-up steps
/// go on while each reaches more vertices than that.
const WIDE_DIVISOR: usize = 32;
/// A top-down step over fewer arcs is not worth a sweep.
const MIN_PARALLEL_ARCS: usize = 1 << 15;
/// The number of frontier vertices whose degrees are sampled. Counting all the arcs of a narrow
/// frontier would be a second pass of cache misses.
const SAMPLE: usize = 64;
/// The fewest frontier vertices that are worth a thread in a narrow step.
const MIN_PART: usize = 200;
/// A narrow step prefetches the heads of the vertex this many places ahead in the frontier.
const PREFETCH_DISTANCE: usize = 6;
/// The number of vertices that a thread takes at a time in a sweep.
const CHUNK: usize = 1 << 12;

#[derive(Default)]
pub struct DirectionOptimising {
    frontier: Vec<Vertex>,
    next: Vec<Vertex>,
    /// What each thread adds to `next` in a narrow step.
    parts: Vec<CachePadded<Vec<Vertex>>>,
    /// A bit for each vertex that has a level. Narrow steps do not update it, so it is rebuilt
    /// before a wide step that follows one.
    reached: Vec<u64>,
    /// A bit for each vertex that the current wide step has reached. Threads either only set bits
    /// or keep to their own words, and none depends on another's bits until all have joined, so
    /// relaxed ordering is enough.
    discovered: Vec<AtomicU64>,
}

impl DirectionOptimising {
    pub fn search(
        &mut self,
        graph: &impl Arcs,
        sources: &[Vertex],
        levels: &mut [u32],
        watch: &mut Watch<'_>,
    ) -> Result<()> {
        let (vertices, words) = (levels.len(), levels.len().div_ceil(64));
        levels.fill(UNREACHED);
        resize(&mut self.reached, words, 0)?;
        self.discovered.resize_with(words, AtomicU64::default);
        self.next.clear();
        sources.iter().for_each(|&source| visit(source, 0, share_levels(levels), &mut self.next));

        let (mut level, mut arcs_left, mut was_wide) = (1, graph.arc_count(), false);
        while !self.next.is_empty() {
            std::mem::swap(&mut self.frontier, &mut self.next);
            self.next.clear();
            let arcs = self.frontier_arcs(graph);
            watch.count(self.frontier.len() + arcs)?;
            let goes_bottom_up = graph.knows_tails() && arcs > arcs_left / BOTTOM_UP_DIVISOR;
            let is_wide =
                arcs > vertices / WIDE_DIVISOR && (goes_bottom_up || arcs >= MIN_PARALLEL_ARCS);
            if is_wide {
                if !was_wide {
                    self.mark_reached(levels);
                }
                if goes_bottom_up {
                    while self.bottom_up(graph, level, levels) > vertices / WIDE_DIVISOR {
                        watch.count(vertices)?;
                        level += 1;
                    }
                } else {
                    self.wide_top_down(graph, level, levels);
                }
                self.list_discovered();
            } else {
                self.narrow_top_down(graph, level, levels);
            }
            (level, arcs_left, was_wide) = (level + 1, arcs_left.saturating_sub(arcs), is_wide);
        }
        Ok(())
    }

    /// The number of arcs out of the frontier. It is estimated from a sample, and counted exactly
    /// only if the estimate is large enough for a wide step.
    fn frontier_arcs(&self, graph: &impl Arcs) -> usize {
        let count = |every: usize| {
            let sample = self.frontier.iter().step_by(every);
            every * sample.map(|&tail| graph.degree(tail)).sum::<usize>()
        };
        let estimate = count(self.frontier.len().div_ceil(SAMPLE));
        if estimate > graph.vertex_count() / WIDE_DIVISOR { count(1) } else { estimate }
    }

    fn narrow_top_down(&mut self, graph: &impl Arcs, level: u32, levels: &mut [u32]) {
        let (Self { frontier, next, parts, .. }, levels) = (self, share_levels(levels));
        let count = (frontier.len() / MIN_PART).min(rayon::current_num_threads());
        if count < 2 {
            return visit_heads(graph, frontier, level, levels, next);
        }
        parts.resize_with(parts.len().max(count), CachePadded::default);
        let tails = frontier.par_chunks(frontier.len().div_ceil(count));
        tails
            .zip(&mut parts[..count])
            .for_each(|(tails, part)| visit_heads(graph, tails, level, levels, part));
        parts[..count].iter_mut().for_each(|part| next.append(part));
    }

    fn mark_reached(&mut self, levels: &[u32]) {
        let words = self.reached.par_iter_mut().zip(levels.par_chunks(64));
        words.with_min_len(CHUNK).for_each(|(word, levels)| {
            *word =
                levels.iter().rfold(0, |word, &level| word << 1 | u64::from(level != UNREACHED));
        });
    }

    fn wide_top_down(&mut self, graph: &impl Arcs, level: u32, levels: &mut [u32]) {
        let Self { frontier, reached, discovered, .. } = self;
        discovered.iter_mut().for_each(|word| *word.get_mut() = 0);
        frontier.par_iter().for_each(|&tail| {
            for head in graph.heads(tail).filter(|&head| !contains(reached, head)) {
                let (word, bit) = (&discovered[head as usize / 64], 1 << (head % 64));
                if word.load(Relaxed) & bit == 0 {
                    word.fetch_or(bit, Relaxed);
                }
            }
        });
        self.sweep(level, levels, |_, _, discovered| discovered);
    }

    /// Takes a bottom-up step, and returns how many vertices it reached.
    fn bottom_up(&mut self, graph: &impl Arcs, level: u32, levels: &mut [u32]) -> usize {
        let vertices = levels.len();
        // A tail that has been reached is on the frontier, or its head would have been reached too.
        self.sweep(level, levels, |reached, first, _| {
            let existing = u64::MAX >> 64usize.saturating_sub(vertices - first as usize);
            let (mut found, mut has_tails) = (0, 0);
            // Testing the likeliest tail needs no branch, and settles most vertices.
            for bit in set_bits(existing & !reached[first as usize / 64]) {
                let tail = graph.likeliest_tail(first + bit);
                found |= u64::from(contains(reached, tail.unwrap_or(first + bit))) << bit;
                has_tails |= u64::from(tail.is_some()) << bit;
            }
            for bit in set_bits(has_tails & !found) {
                found |=
                    u64::from(graph.tails(first + bit).any(|tail| contains(reached, tail))) << bit;
            }
            found
        })
    }

    /// Gives `level` to the vertices that `find` picks, and returns their number. `find` is called
    /// for each 64 vertices with the bitmap `reached`, the first of the 64 and their word of
    /// `discovered`. It returns a bit for each vertex that it picks.
    fn sweep(
        &mut self,
        level: u32,
        levels: &mut [u32],
        find: impl Fn(&[u64], Vertex, u64) -> u64 + Sync,
    ) -> usize {
        let Self { reached, discovered, .. } = self;
        let chunks = levels.par_chunks_mut(CHUNK).zip(discovered.par_chunks_mut(CHUNK / 64));
        chunks.enumerate().for_each(|(chunk, (levels, discovered))| {
            for (index, (levels, discovered)) in levels.chunks_mut(64).zip(discovered).enumerate() {
                let discovered = discovered.get_mut();
                *discovered = find(reached, (chunk * CHUNK + index * 64) as Vertex, *discovered);
                set_bits(*discovered).for_each(|bit| levels[bit as usize] = level);
            }
        });
        let merge = |(reached, discovered): (&mut u64, &mut AtomicU64)| {
            *reached |= *discovered.get_mut();
            discovered.get_mut().count_ones() as usize
        };
        reached.iter_mut().zip(discovered).map(merge).sum()
    }

    fn list_discovered(&mut self) {
        for (index, word) in self.discovered.iter_mut().enumerate() {
            self.next.extend(set_bits(*word.get_mut()).map(|bit| index as Vertex * 64 + bit));
        }
    }
}

/// If it were inlined, its loop would have to keep its variables on the stack.
#[inline(never)]
fn visit_heads(
    graph: &impl Arcs,
    tails: &[Vertex],
    level: u32,
    levels: &[AtomicU32],
    next: &mut Vec<Vertex>,
) {
    let mut found = std::mem::take(next);
    for (index, &tail) in tails.iter().enumerate() {
        if let Some(&later) = tails.get(index + PREFETCH_DISTANCE) {
            graph.prefetch_heads(later);
        }
        graph.heads(tail).for_each(|head| visit(head, level, levels, &mut found));
    }
    *next = found;
}

/// Two threads may both find a vertex unreached. They give it the same level, and the frontier has
/// it twice, which does no harm.
#[inline]
fn visit(vertex: Vertex, level: u32, levels: &[AtomicU32], next: &mut Vec<Vertex>) {
    if levels[vertex as usize].load(Relaxed) == UNREACHED {
        levels[vertex as usize].store(level, Relaxed);
        next.push(vertex);
    }
}

#[inline]
fn contains(bitmap: &[u64], vertex: Vertex) -> bool {
    bitmap[vertex as usize / 64] >> (vertex % 64) & 1 == 1
}
