//! One generation of the column layout, cut into a *share* of the registers for each thread.
//!
//! A grid that fits the caches is written to a second copy. A larger one is stepped in place, which
//! halves its memory and saves a third of the traffic to it. Its share is cut into *chunks*, each
//! longer than a column. The next state of a chunk waits in a small buffer until the chunk after it
//! has been computed, and is then copied back. A share's first and last chunks read the shares
//! beside it, so those are computed before anything is written.

use std::ops::Range;

use rayon::prelude::*;

use super::shape::Shape;
use crate::kernel::{self, BATCH, CompiledRule, Vector, VectorKernel};

/// The words in a chunk.
fn chunk_words(shape: &Shape) -> usize {
    (shape.pitch() + 1).max(128).next_multiple_of(BATCH) * shape.lanes
}

/// The memory besides the grid: its second copy, or three buffers for each thread.
pub fn spare_bytes(shape: &Shape, threads: usize) -> u128 {
    match shape.is_in_place {
        true => 8 * 3 * threads as u128 * chunk_words(shape) as u128,
        false => shape.bytes(),
    }
}

/// Steps the registers between the ghost columns.
pub struct Shares<'a> {
    pub shape: &'a Shape,
    pub rule: &'a CompiledRule,
    pub threads: usize,
}

impl Shares<'_> {
    /// The range of words that a generation writes, and the length of a share.
    fn words(&self) -> (Range<usize>, usize) {
        let words = |registers: usize| registers.next_multiple_of(BATCH) * self.shape.lanes;
        let (first, span) = (self.shape.word(1, 1, 0), self.shape.span());
        (first..first + words(span), words(span.div_ceil(self.threads)))
    }

    /// Fills `to` with the next state of the words of `from` that begin at `start`.
    fn walk(&self, from: &[u64], start: usize, to: &mut [u64]) {
        let from = &from[start - self.shape.word(1, 1, 0)..];
        kernel::run(self.rule.simd, Walk { shares: self, from, to });
    }

    pub fn step_into(&self, grid: &[u64], next: &mut [u64]) {
        let (words, share) = self.words();
        let shares = next[words.clone()].par_chunks_mut(share).enumerate();
        shares.for_each(|(index, to)| self.walk(grid, words.start + index * share, to));
    }

    pub fn step_in_place(&self, grid: &mut [u64], buffers: &mut [u64]) {
        let ((words, share), chunk) = (self.words(), chunk_words(self.shape));
        // A short share has short ends, and nothing between them.
        let ends = |len: usize| (chunk.min(len), len.saturating_sub(chunk).max(chunk.min(len)));
        let starts = words.clone().into_par_iter().step_by(share);
        starts.zip(buffers.par_chunks_mut(3 * chunk)).for_each(|(start, buffers)| {
            let len = share.min(words.end - start);
            let (inner_start, inner_end) = ends(len);
            self.walk(grid, start, &mut buffers[..inner_start]);
            self.walk(grid, start + inner_end, &mut buffers[2 * chunk..][..len - inner_end]);
        });

        let shares = grid[words].par_chunks_mut(share);
        shares.zip(buffers.par_chunks_mut(3 * chunk)).for_each(|(share, buffers)| {
            let (inner_start, inner_end) = ends(share.len());
            let (both, last) = buffers.split_at_mut(2 * chunk);
            let (mut waiting, mut next) = both.split_at_mut(chunk);
            let mut place = 0..inner_start;
            while place.end < inner_end {
                let after = place.end..inner_end.min(place.end + chunk);
                self.walk(share, after.start, &mut next[..after.len()]);
                share[place.clone()].copy_from_slice(&waiting[..place.len()]);
                (waiting, next, place) = (next, waiting, after);
            }
            share[place.clone()].copy_from_slice(&waiting[..place.len()]);
            let end = &mut share[inner_end..];
            end.copy_from_slice(&last[..end.len()]);
        });
    }
}

/// The window for the first register of `to` starts at the first of `from`.
struct Walk<'a> {
    shares: &'a Shares<'a>,
    from: &'a [u64],
    to: &'a mut [u64],
}

impl VectorKernel for Walk<'_> {
    #[inline(always)]
    fn run<V: Vector>(self) {
        let (from, pitch): (&[V::Part], _) =
            (bytemuck::cast_slice(self.from), self.shares.shape.pitch());
        let (columns, to) =
            ([from, &from[pitch..], &from[2 * pitch..]], bytemuck::cast_slice_mut(self.to));
        self.shares.rule.circuit(0).walk(columns, to, &mut Vec::new());
    }
}
