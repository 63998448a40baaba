//! A rectangular map of free cells and obstacles, which can be searched as a graph.

use seq_macro::seq;

use super::csr::check_size;
use super::{Arcs, Vertex};
use crate::common::error::{Error, Result};
use crate::common::memory::zeroed;

/// The steps that lead from a cell to its neighbours. Each has length 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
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

impl Moves {
    /// Chooses the moves by the number of `neighbours`, which is 4 or 8. It fails for any other
    /// number, and if `cuts_corners` is set with 4.
    pub fn new(neighbours: u8, cuts_corners: bool) -> Result<Self> {
        match (neighbours, cuts_corners) {
            (4, false) => Ok(Self::Four),
            (8, false) => Ok(Self::Eight),
            (8, true) => Ok(Self::EightCuttingCorners),
            _ => Err(Error::invalid("moves are 4 or 8, and only 8 can cut corners")),
        }
    }
}

/// A rectangle of cells, stored as one bit each. As a graph, it has a vertex for every cell, and an
/// obstacle is a vertex without arcs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Grid {
    width: u32,
    height: u32,
    moves: Moves,
    /// Bit `v` is set if vertex `v` is free. There is a spare word at the end, so that any 64
    /// consecutive bits can be read from two words.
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

    /// Whether `vertex` is on the grid and is not an obstacle.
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

    /// A bit for each of the 64 cells from `x, y` rightwards, lowest bit first, which is set if the
    /// cell is free. Cells off the grid are not free. `x` must be above -64 and below the width.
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

    /// A bit for each of the 3 x 3 cells centred on `cell`, in reading order, which is set if that
    /// cell is free.
    #[inline]
    pub(crate) fn free_around(&self, cell: Vertex) -> u32 {
        let (x, y) = self.cell(cell);
        let three = |row| self.free_bits(x as isize - 1, y as isize + row - 1) as u32 & 7;
        three(0) | three(1) << 3 | three(2) << 6
    }

    /// The eight neighbours of a cell, each with whether a step can be taken to it. The straight
    /// ones come first, so paths prefer them.
    #[inline(always)]
    fn neighbours(&self, cell: Vertex) -> [(Vertex, bool); 8] {
        let (x, y, is_free) = (cell % self.width, cell / self.width, self.is_free(cell));
        let (above, below) = (cell.wrapping_sub(self.width), cell.wrapping_add(self.width));
        let step = |to: Vertex, is_allowed: bool| (to, is_allowed && self.is_free(to));
        let (has_above, has_below) = (is_free && y > 0, is_free && y + 1 < self.height);
        let (has_left, has_right) = (is_free && x > 0, is_free && x + 1 < self.width);
        let (up, down) = (step(above, has_above), step(below, has_below));
        let (left, right) = (step(cell.wrapping_sub(1), has_left), step(cell + 1, has_right));
        let [upwards, leftwards, rightwards, downwards] = match self.moves {
            Moves::Four => [false; 4],
            Moves::Eight => [up.1, left.1, right.1, down.1],
            Moves::EightCuttingCorners => [has_above, has_left, has_right, has_below],
        };
        [
            up,
            left,
            right,
            down,
            step(above.wrapping_sub(1), upwards && leftwards),
            step(above.wrapping_add(1), upwards && rightwards),
            step(below.wrapping_sub(1), downwards && leftwards),
            step(below.wrapping_add(1), downwards && rightwards),
        ]
    }
}

impl Arcs for Grid {
    #[inline]
    fn vertex_count(&self) -> usize {
        self.width() * self.height()
    }

    #[inline(always)]
    fn arcs(&self, tail: Vertex) -> impl Iterator<Item = (Vertex, i64)> {
        self.heads(tail).map(|head| (head, 1))
    }

    #[inline(always)]
    fn heads(&self, tail: Vertex) -> impl Iterator<Item = Vertex> {
        Steps { neighbours: self.neighbours(tail), next: 0 }
    }

    fn as_grid(&self) -> Option<&Grid> {
        Some(self)
    }
}

/// Iterates over the neighbours that a step can be taken to.
struct Steps {
    neighbours: [(Vertex, bool); 8],
    next: usize,
}

impl Iterator for Steps {
    type Item = Vertex;

    #[inline]
    fn next(&mut self) -> Option<Vertex> {
        self.next += 1 + self.neighbours[self.next..].iter().position(|&(_, is_open)| is_open)?;
        Some(self.neighbours[self.next - 1].0)
    }

    /// The loop is unrolled, so that `for_each` compiles to eight tests in a row.
    #[inline(always)]
    fn fold<B, F: FnMut(B, Vertex) -> B>(self, mut folded: B, mut fold: F) -> B {
        seq!(STEP in 0..8 {
            if let (head, true) = self.neighbours[STEP] && (self.next..).contains(&STEP) {
                folded = fold(folded, head);
            }
        });
        folded
    }
}
