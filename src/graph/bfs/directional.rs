//! Direction-optimising search, after Beamer, Asanović and Patterson.
//!
//! While the frontier is small, its vertices claim their heads (top-down). Once it holds a good
//! share of the arcs, it is cheaper for each vertex that is left to look for a tail that has been
//! reached (bottom-up), because it can stop at the first.
//!
//! Wide steps work on bitmaps, and each thread writes the levels of its own range of vertices.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use rayon::prelude::*;

use super::UNREACHED;
use crate::common::bits::set_bits;
use crate::common::error::Result;
use crate::common::memory::resize;
use crate::graph::{Arcs, Vertex};

/// Bottom-up starts when the frontier has more than one arc in this many of those left.
const BOTTOM_UP_SHARE: usize = 20;
/// A step that sweeps the bitmaps must have at least one arc or vertex in this many to work on.
const WIDE_SHARE: usize = 32;
/// A top-down step over fewer arcs is not worth handing to other threads.
const FEWEST_SHARED_ARCS: usize = 1 << 15;
/// Counting all the arcs of a narrow frontier would be a second pass of cache misses.
const SAMPLE: usize = 64;
/// A top-down step asks for the heads of the vertex so many places on.
const LOOK_AHEAD: usize = 6;
/// The vertices in a thread's piece of a sweep.
const PIECE: usize = 1 << 12;

#[derive(Default)]
pub struct Directional {
    frontier: Vec<Vertex>,
    next: Vec<Vertex>,
    /// A bit for each vertex that has a level. Narrow steps let it fall behind.
    reached: Vec<u64>,
    /// What a wide step has reached. Threads only add bits to it or keep to their own words, and
    /// nobody acts on another's bits until they have all joined, so relaxed ordering is enough.
    fresh: Vec<AtomicU64>,
}

impl Directional {
    pub fn search(
        &mut self,
        graph: &impl Arcs,
        sources: &[Vertex],
        levels: &mut [u32],
    ) -> Result<()> {
        let (vertices, words) = (levels.len(), levels.len().div_ceil(64));
        levels.fill(UNREACHED);
        resize(&mut self.reached, words, 0)?;
        self.fresh.resize_with(words, AtomicU64::default);
        self.next.clear();
        sources.iter().for_each(|&source| claim(source, 0, levels, &mut self.next));

        let (mut level, mut arcs_left, mut was_wide) = (1, graph.arc_count(), false);
        while !self.next.is_empty() {
            std::mem::swap(&mut self.frontier, &mut self.next);
            self.next.clear();
            let arcs = self.frontier_arcs(graph);
            let goes_bottom_up = graph.knows_tails() && arcs > arcs_left / BOTTOM_UP_SHARE;
            let is_wide =
                arcs > vertices / WIDE_SHARE && (goes_bottom_up || arcs >= FEWEST_SHARED_ARCS);
            if is_wide {
                if !was_wide {
                    self.mark_reached(levels);
                }
                if goes_bottom_up {
                    while self.bottom_up(graph, level, levels) > vertices / WIDE_SHARE {
                        level += 1;
                    }
                } else {
                    self.wide_top_down(graph, level, levels);
                }
                self.list_fresh();
            } else {
                self.top_down(graph, level, levels);
            }
            (level, arcs_left, was_wide) = (level + 1, arcs_left.saturating_sub(arcs), is_wide);
        }
        Ok(())
    }

    /// An estimate from a sample, unless that is large enough for a wide step.
    fn frontier_arcs(&self, graph: &impl Arcs) -> usize {
        let count = |stride: usize| {
            let sample = self.frontier.iter().step_by(stride);
            stride * sample.map(|&tail| graph.degree(tail)).sum::<usize>()
        };
        let estimate = count(self.frontier.len().div_ceil(SAMPLE));
        if estimate > graph.vertex_count() / WIDE_SHARE { count(1) } else { estimate }
    }

    /// Inlined, it would have to keep its variables on the stack.
    #[inline(never)]
    fn top_down(&mut self, graph: &impl Arcs, level: u32, levels: &mut [u32]) {
        let (frontier, mut next) = (&self.frontier[..], std::mem::take(&mut self.next));
        for (index, &tail) in frontier.iter().enumerate() {
            if let Some(&later) = frontier.get(index + LOOK_AHEAD) {
                graph.prefetch_heads(later);
            }
            graph.heads(tail).for_each(|head| claim(head, level, levels, &mut next));
        }
        self.next = next;
    }

    fn mark_reached(&mut self, levels: &[u32]) {
        let words = self.reached.par_iter_mut().zip(levels.par_chunks(64));
        words.with_min_len(PIECE).for_each(|(word, levels)| {
            *word =
                levels.iter().rfold(0, |word, &level| word << 1 | u64::from(level != UNREACHED));
        });
    }

    fn wide_top_down(&mut self, graph: &impl Arcs, level: u32, levels: &mut [u32]) {
        let Self { frontier, reached, fresh, .. } = self;
        fresh.iter_mut().for_each(|word| *word.get_mut() = 0);
        frontier.par_iter().for_each(|&tail| {
            for head in graph.heads(tail).filter(|&head| !has(reached, head)) {
                let (word, bit) = (&fresh[head as usize / 64], 1 << (head % 64));
                if word.load(Relaxed) & bit == 0 {
                    word.fetch_or(bit, Relaxed);
                }
            }
        });
        self.sweep(level, levels, |_, _, fresh| fresh);
    }

    /// Returns how many vertices it reached.
    fn bottom_up(&mut self, graph: &impl Arcs, level: u32, levels: &mut [u32]) -> usize {
        let vertices = levels.len();
        // A tail that has been reached is on the frontier, or its head would have been reached too.
        self.sweep(level, levels, |reached, first, _| {
            let real = u64::MAX >> 64usize.saturating_sub(vertices - first as usize);
            let (mut found, mut doubtful) = (0, 0);
            // Asking the likeliest tail takes no branch, and settles most vertices.
            for bit in set_bits(real & !reached[first as usize / 64]) {
                let tail = graph.likeliest_tail(first + bit);
                found |= u64::from(has(reached, tail.unwrap_or(first + bit))) << bit;
                doubtful |= u64::from(tail.is_some()) << bit;
            }
            for bit in set_bits(doubtful & !found) {
                found |= u64::from(graph.tails(first + bit).any(|tail| has(reached, tail))) << bit;
            }
            found
        })
    }

    /// Gives `level` to the vertices that `find` picks, 64 at a time, and returns their number.
    /// `find` gets the vertices reached before, the first of the 64, and their word of `fresh`.
    fn sweep(
        &mut self,
        level: u32,
        levels: &mut [u32],
        find: impl Fn(&[u64], Vertex, u64) -> u64 + Sync,
    ) -> usize {
        let Self { reached, fresh, .. } = self;
        let pieces = levels.par_chunks_mut(PIECE).zip(fresh.par_chunks_mut(PIECE / 64));
        pieces.enumerate().for_each(|(piece, (levels, fresh))| {
            for (index, (levels, fresh)) in levels.chunks_mut(64).zip(fresh).enumerate() {
                let fresh = fresh.get_mut();
                *fresh = find(reached, (piece * PIECE + index * 64) as Vertex, *fresh);
                set_bits(*fresh).for_each(|bit| levels[bit as usize] = level);
            }
        });
        let merge = |(reached, fresh): (&mut u64, &mut AtomicU64)| {
            *reached |= *fresh.get_mut();
            fresh.get_mut().count_ones() as usize
        };
        reached.iter_mut().zip(fresh).map(merge).sum()
    }

    fn list_fresh(&mut self) {
        for (index, word) in self.fresh.iter_mut().enumerate() {
            self.next.extend(set_bits(*word.get_mut()).map(|bit| index as Vertex * 64 + bit));
        }
    }
}

#[inline]
fn claim(vertex: Vertex, level: u32, levels: &mut [u32], next: &mut Vec<Vertex>) {
    if levels[vertex as usize] == UNREACHED {
        levels[vertex as usize] = level;
        next.push(vertex);
    }
}

#[inline]
fn has(bitmap: &[u64], vertex: Vertex) -> bool {
    bitmap[vertex as usize / 64] >> (vertex % 64) & 1 == 1
}
