//! A row of a grid, interleaved so that stepping it needs no shifts.
//!
//! In a row of n vectors, cell x is in vector x % n. Within that vector it has position x / n,
//! counting through the eight lanes first and then up the bits. This is a row of 1,536 cells, for
//! which n is 3:
//!
//! ```text
//!             -------- bit 0 --------    -------- bit 1 --------
//! lane         0    1    2   ...    7     0    1    2   ...    7    ...
//! vector 0     0    3    6         21    24   27   30         45
//! vector 1     1    4    7         22    25   28   31         46
//! vector 2     2    5    8         23    26   29   32         47
//! ```
//!
//! The left and right neighbours of the cells in vector 1 are simply vectors 0 and 2. Only the
//! first and last vectors need their neighbours moved by one position, which [`left_of_first`] and
//! [`right_of_last`] do.

use std::cell::Cell;

use crate::backends::tiles::low_bits;
use crate::common::bits::transpose;
use crate::kernel::{Lanes, Vector};

/// Where a cell is in its row.
#[derive(Clone, Copy)]
struct Position {
    vector: usize,
    lane: usize,
    bit: usize,
}

/// The layout that all rows of a grid share.
#[derive(Clone, Copy)]
pub struct RowShape {
    pub vectors: usize,
    pub seam: Option<Seam>,
    /// The number of vectors that hold one cell more than the others do.
    fuller_vectors: usize,
    /// The bits that are cells, in each of those vectors and in each of the others.
    cell_masks: [Lanes; 2],
}

/// The two ghost cells of a row, one beyond each end.
///
/// A row's bits wrap around, which is just right for a torus whose width is a multiple of 512. Any
/// other row has spare bits. The spare bit next to each end is rewritten after every generation: on
/// a torus with the cell at the other end, and in a box with 0. The remaining spare bits then
/// cannot affect the grid.
#[derive(Clone, Copy)]
pub struct Seam([Ghost; 2]);

#[derive(Clone, Copy)]
struct Ghost {
    at: Position,
    mask: Lanes,
    /// The cell that it copies, or `None` if it is dead.
    source: Option<Position>,
}

impl Seam {
    /// Rewrites both ghost cells. `row` holds the parts of the row's vectors, in order.
    #[inline(always)]
    pub fn write_ghosts<P: Vector>(&self, row: &[Cell<P>]) {
        let part_of = |at: Position| at.lane % 8 / P::LANES;
        let holding = |at: Position| &row[at.vector * P::IN_LANES + part_of(at)];
        for &Ghost { at, ref mask, source } in &self.0 {
            let state = source.map_or(0, |source| {
                let word: u64 = holding(source).get().part(source.lane % P::LANES);
                (word >> source.bit & 1).wrapping_neg()
            });
            let mask: P = bytemuck::cast_slice(std::slice::from_ref(mask))[part_of(at)];
            holding(at).set(mask.select(P::splat(state), holding(at).get()));
        }
    }
}

impl RowShape {
    /// The number of vectors in a row, including space for the ghost cells if it needs them.
    pub fn vectors_for(width: u64, wraps: bool) -> u64 {
        if wraps && width.is_multiple_of(512) { width / 512 } else { (width + 2).div_ceil(512) }
    }

    pub fn new(width: usize, wraps: bool) -> Self {
        let vectors = Self::vectors_for(width as u64, wraps) as usize;
        let position = |x: usize| Position {
            vector: x % vectors,
            lane: x / vectors % 8,
            bit: x / vectors / 8,
        };
        let ghost = |x, source| {
            let (at, mut mask) = (position(x), Lanes::default());
            mask.0[at.lane] = 1 << at.bit;
            Ghost { at, mask, source: wraps.then(|| position(source)) }
        };
        let ring = 512 * vectors;
        let seam = (width < ring).then(|| Seam([ghost(width, 0), ghost(ring - 1, width - 1)]));
        let mask = |cells: usize| {
            Lanes(std::array::from_fn(|lane| low_bits(((cells + 7 - lane) / 8) as u32)))
        };
        let cell_masks = [width / vectors + 1, width / vectors].map(mask);
        Self { vectors, seam, fuller_vectors: width % vectors, cell_masks }
    }

    /// The number of live cells in `row`, which holds the parts of its vectors in order.
    #[inline(always)]
    pub fn population<P: Vector>(&self, row: &[Cell<P>]) -> u64 {
        let mut population = 0;
        for (index, parts) in row.chunks_exact(P::IN_LANES).take(self.vectors).enumerate() {
            let mask = &self.cell_masks[usize::from(index >= self.fuller_vectors)].0;
            for (part, mask) in parts.iter().zip(mask.chunks_exact(P::LANES)) {
                let cells = part.get().and(P::read(mask));
                for lane in 0..P::LANES {
                    population += u64::from(cells.part::<u64>(lane).count_ones());
                }
            }
        }
        population
    }

    /// Whether cell `x` of an interleaved row is alive.
    pub fn is_alive(&self, row: &[Lanes], x: usize) -> bool {
        let index = x / self.vectors;
        row[x % self.vectors].0[index % 8] >> (index / 8) & 1 == 1
    }

    /// Interleaves `plain`, in which cell x is bit x % 64 of word x / 64, into `row`.
    ///
    /// Read as 64 lines of 8n cells, a plain row is the transpose of an interleaved one.
    pub fn interleave(&self, plain: &[u64], row: &mut [Lanes]) {
        let line = 8 * self.vectors;
        for start in (0..line).step_by(64) {
            let mut square = std::array::from_fn(|bit| word_at(plain, bit * line + start));
            transpose(&mut square);
            for ((vector, lane), word) in self.words_from(start).zip(square) {
                row[vector].0[lane] = word;
            }
        }
    }

    /// The inverse of [`Self::interleave`].
    pub fn deinterleave(&self, row: &[Lanes], plain: &mut [u64]) {
        plain.fill(0);
        let line = 8 * self.vectors;
        for start in (0..line).step_by(64) {
            let mut square = [0; 64];
            for ((vector, lane), word) in self.words_from(start).zip(&mut square) {
                *word = row[vector].0[lane];
            }
            transpose(&mut square);
            for (bit, word) in square.into_iter().enumerate() {
                add_word_at(plain, bit * line + start, word);
            }
        }
    }

    /// The vector and lane of the cells from `start` to the end of the first line.
    fn words_from(&self, start: usize) -> impl Iterator<Item = (usize, usize)> {
        let vectors = self.vectors;
        let first = (start % vectors, start / vectors);
        let next = move |&(vector, lane): &(usize, usize)| match vector + 1 {
            end if end == vectors => (lane < 7).then_some((0, lane + 1)),
            vector => Some((vector, lane)),
        };
        std::iter::successors(Some(first), next)
    }
}

/// The cells to the left of a row's first vector, given its last.
#[inline(always)]
pub fn left_of_first<V: Vector>(last: V) -> V {
    last.previous_lanes(last.rotate_left(1))
}

/// The cells to the right of a row's last vector, given its first.
#[inline(always)]
pub fn right_of_last<V: Vector>(first: V) -> V {
    first.next_lanes(first.rotate_left(63))
}

/// The 64 cells from `x` on. Those past the end are dead.
pub fn word_at(plain: &[u64], x: usize) -> u64 {
    let word = |index| plain.get(index).copied().unwrap_or(0_u64);
    word(x / 64) >> (x % 64) | word(x / 64 + 1) << 1 << (63 - x % 64)
}

/// Brings to life the live cells of `word`, from `x` on.
pub fn add_word_at(plain: &mut [u64], x: usize, word: u64) {
    plain[x / 64] |= word << (x % 64);
    if let Some(next) = plain.get_mut(x / 64 + 1) {
        *next |= word >> 1 >> (63 - x % 64);
    }
}
