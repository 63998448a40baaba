//! A map of free cells and obstacles.

use std::iter;

use super::csr::check_size;
use super::{Arcs, Vertex};
use crate::error::{Error, Result};
use crate::memory::zeroed;

/// The steps that lead from a cell to its neighbours. Each has length 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Moves {
    /// Up, left, right and down.
    #[default]
    Four,
    /// Diagonally too, where both cells beside the diagonal are free.
    Eight,
    /// Diagonally too, even between two obstacles.
    EightCuttingCorners,
}

/// A rectangle of cells, a bit each. As a graph, its obstacles are vertices without arcs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Grid {
    width: u32,
    height: u32,
    moves: Moves,
    /// Bit `v` tells whether vertex `v` is free. A spare word lets any 64 be read from two words.
    free: Vec<u64>,
}

impl Grid {
    /// A grid on which the cell in column `x` and row `y` is free if `is_free(x, y)`.
    pub fn from_fn(
        width: usize,
        height: usize,
        mut is_free: impl FnMut(usize, usize) -> bool,
    ) -> Result<Self> {
        if width == 0 || height == 0 {
            return Err(Error::invalid("a grid needs at least one row and one column"));
        }
        check_size(width as u128 * height as u128, 0)?;
        let mut free = zeroed::<u64>(width * height / 64 + 2)?;
        for y in 0..height {
            for x in 0..width {
                let cell = y * width + x;
                free[cell / 64] |= u64::from(is_free(x, y)) << (cell % 64);
            }
        }
        Ok(Self { width: width as u32, height: height as u32, moves: Moves::Four, free })
    }

    /// The number of columns.
    pub fn width(&self) -> usize {
        self.width as usize
    }

    /// The number of rows.
    pub fn height(&self) -> usize {
        self.height as usize
    }

    /// The steps that searches take.
    pub fn moves(&self) -> Moves {
        self.moves
    }

    /// Changes the steps that searches take.
    pub fn set_moves(&mut self, moves: Moves) {
        self.moves = moves;
    }

    /// The number of free cells.
    pub fn free_count(&self) -> usize {
        self.free.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// The vertex in column `x` and row `y`, if that is on the grid.
    pub fn vertex(&self, x: usize, y: usize) -> Option<Vertex> {
        (x < self.width() && y < self.height()).then(|| (y * self.width() + x) as Vertex)
    }

    /// The column and the row of a vertex.
    #[inline]
    pub fn cell(&self, vertex: Vertex) -> (usize, usize) {
        ((vertex % self.width) as usize, (vertex / self.width) as usize)
    }

    /// Whether a vertex is on the grid and no obstacle.
    #[inline]
    pub fn is_free(&self, vertex: Vertex) -> bool {
        self.free.get(vertex as usize / 64).is_some_and(|word| word >> (vertex % 64) & 1 == 1)
    }

    /// Clears a cell or puts an obstacle on it.
    ///
    /// # Panics
    /// If the vertex is not on the grid.
    pub fn set_free(&mut self, vertex: Vertex, is_free: bool) {
        assert!((vertex as usize) < self.vertex_count(), "vertex {vertex} is not on the grid");
        let word = &mut self.free[vertex as usize / 64];
        *word = *word & !(1 << (vertex % 64)) | u64::from(is_free) << (vertex % 64);
    }

    /// The 64 cells from `x, y` to the right, lowest bit first. Those off the grid are not free.
    /// `x` is above -64 and below the width.
    #[inline]
    pub(super) fn free_bits(&self, x: isize, y: isize) -> u64 {
        if !(0..self.height as isize).contains(&y) {
            return 0;
        }
        let first = x.max(0) as usize;
        let cell = y as usize * self.width() + first;
        let pair = u128::from(self.free[cell / 64]) | u128::from(self.free[cell / 64 + 1]) << 64;
        let within_row = u64::MAX >> 64usize.saturating_sub(self.width() - first);
        ((pair >> (cell % 64)) as u64 & within_row) << (first as isize - x)
    }

    /// Bit `i` tells whether step `i` of [`STEPS`] can be taken from `vertex`.
    #[inline]
    fn open_steps(&self, vertex: Vertex) -> u8 {
        if !self.is_free(vertex) {
            return 0;
        }
        // A step off the top or the bottom lands on a number that is no vertex, and so not free.
        let leads_to_free = |step: usize| {
            Vertex::try_from(self.step(vertex, step)).is_ok_and(|to| self.is_free(to))
        };
        let x = vertex % self.width;
        let (has_left, has_right) = (x > 0, x + 1 < self.width);
        let (up, down) = (leads_to_free(0), leads_to_free(3));
        let (left, right) = (has_left & leads_to_free(1), has_right & leads_to_free(2));
        let diagonals = match self.moves {
            Moves::Four => return as_bits([up, left, right, down]),
            Moves::Eight => [up & left, up & right, down & left, down & right],
            Moves::EightCuttingCorners => [has_left, has_right, has_left, has_right],
        };
        let corners = as_bits([4, 5, 6, 7].map(leads_to_free));
        as_bits([up, left, right, down]) | (as_bits(diagonals) & corners) << 4
    }

    #[inline]
    fn step(&self, vertex: Vertex, step: usize) -> i64 {
        let (right, down) = STEPS[step];
        i64::from(vertex) + right + down * i64::from(self.width)
    }
}

/// To the right and down. The straight ones come first, so paths prefer them.
const STEPS: [(i64, i64); 8] =
    [(0, -1), (-1, 0), (1, 0), (0, 1), (-1, -1), (1, -1), (-1, 1), (1, 1)];

#[inline]
fn as_bits(flags: [bool; 4]) -> u8 {
    flags.iter().rfold(0, |bits, &flag| bits << 1 | u8::from(flag))
}

impl Arcs for Grid {
    #[inline]
    fn vertex_count(&self) -> usize {
        self.width() * self.height()
    }

    #[inline]
    fn arcs(&self, tail: Vertex) -> impl Iterator<Item = (Vertex, i64)> {
        let mut open = self.open_steps(tail);
        iter::from_fn(move || {
            let step = (open != 0).then(|| open.trailing_zeros() as usize)?;
            open &= open - 1;
            Some((self.step(tail, step) as Vertex, 1))
        })
    }

    fn degree(&self, tail: Vertex) -> usize {
        self.open_steps(tail).count_ones() as usize
    }

    fn as_grid(&self) -> Option<&Grid> {
        Some(self)
    }
}
