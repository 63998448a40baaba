//! A rectangular map of free cells and obstacles, which can be searched as a graph.

use std::f64::consts::SQRT_2;

use seq_macro::seq;

use super::csr::check_size;
use super::{Arcs, Scale, Vertex};
use crate::common::error::{Error, Result};
use crate::common::memory::zeroed;

/// The decimal places of the weights, if steps differ in weight.
const DECIMALS: u32 = 9;
/// The weights of a straight and of a diagonal step under [`Moves::Octile`].
pub(super) const OCTILE_WEIGHTS: [i64; 2] = [10_i64.pow(DECIMALS), diagonal(10_i64.pow(DECIMALS))];

/// The weight of a diagonal step, to the nearest unit, where a straight one weighs `straight`.
const fn diagonal(straight: i64) -> i64 {
    (straight as f64 * SQRT_2 + 0.5) as i64
}

/// The steps that lead from a cell to its neighbours. Each has length 1, except under `Octile`.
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
    /// The rules of the Moving AI benchmarks. The steps are those of `Eight`, but a diagonal one
    /// has length √2. Water is free too, though no step leads between water and land.
    Octile,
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
    /// Bit `v` is set if vertex `v` is free land. There is a spare word at the end, so that any 64
    /// consecutive bits can be read from two words.
    land: Vec<u64>,
    /// The same for water. It is empty if there is none.
    water: Vec<u64>,
    /// The weight of a straight step into each cell, and its scale, if the cells have costs.
    costs: Option<(Vec<i64>, Scale)>,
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
        let mut land = zeroed::<u64>(width * height / 64 + 2)?;
        for y in 0..height {
            for x in 0..width {
                let cell = y * width + x;
                land[cell / 64] |= u64::from(is_free(x, y)) << (cell % 64);
            }
        }
        let (width, height) = (width as u32, height as u32);
        Ok(Self { width, height, moves: Moves::Four, land, water: Vec::new(), costs: None })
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

    /// Gives each cell a cost, in reading order. A step then weighs its length times the cost of
    /// the cell that it enters. An infinite cost makes a cell an obstacle.
    ///
    /// Costs are rounded to 9 decimal places. They get more if the least is below 0.1, and fewer if
    /// a path could otherwise overflow. It fails if there is not one for each cell, if one is
    /// negative, or if they are so far apart that one would change by over a part in a thousand.
    pub fn set_costs(&mut self, costs: &[f64]) -> Result<()> {
        if costs.len() != self.vertex_count() || !costs.iter().all(|&cost| cost >= 0.0) {
            return Err(Error::invalid("each cell needs one cost, of 0 or more"));
        }
        let finite = || costs.iter().map(|&cost| if cost.is_finite() { cost } else { 0.0 });
        // A shortest path enters each cell at most once.
        let sum: f64 = finite().sum();
        let least = finite().filter(|&cost| cost > 0.0).fold(1.0, f64::min);
        let wanted = (DECIMALS + -least.log10() as u32).min(300);
        let fits = |&places: &u32| sum * 10_f64.powi(places as i32) <= 6e18;
        let places = (0..=wanted).rfind(fits).unwrap_or(0);
        let unit = 10_f64.powi(places as i32);
        let is_kept = |cost: f64| ((cost * unit).round() - cost * unit).abs() <= cost * unit / 1e3;
        if !fits(&places) || !finite().all(is_kept) {
            return Err(Error::limit(
                "the costs are too large or too far apart to add up in 64 bits; the cost of an \
                 obstacle is inf",
            ));
        }
        self.costs =
            Some((finite().map(|cost| (cost * unit).round() as i64).collect(), Scale(places)));
        for (cell, _) in (0..).zip(costs).filter(|(_, cost)| cost.is_infinite()) {
            self.set_free(cell, false);
        }
        Ok(())
    }

    pub(super) fn has_costs(&self) -> bool {
        self.costs.is_some()
    }

    /// Whether its steps can differ in weight, because of [`Moves::Octile`] or of costs.
    pub fn is_weighted(&self) -> bool {
        self.moves == Moves::Octile || self.has_costs()
    }

    /// The decimal places of its weights, and so of the distances that a search by weight finds.
    pub fn scale(&self) -> Scale {
        let without_costs = Scale(if self.is_weighted() { DECIMALS } else { 0 });
        self.costs.as_ref().map_or(without_costs, |&(_, scale)| scale)
    }

    /// The number of free cells.
    pub fn free_count(&self) -> usize {
        self.land.iter().chain(self.open_water()).map(|word| word.count_ones() as usize).sum()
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
        contains(&self.land, vertex) || contains(self.open_water(), vertex)
    }

    pub(super) fn is_water(&self, vertex: Vertex) -> bool {
        contains(&self.water, vertex)
    }

    /// Turns an obstacle into water.
    pub(super) fn add_water(&mut self, vertex: Vertex) {
        self.water.resize(self.land.len(), 0);
        self.water[vertex as usize / 64] |= 1 << (vertex % 64);
    }

    /// The bitmap of the water that counts as free. It is empty if there is none.
    #[inline]
    pub(super) fn open_water(&self) -> &[u64] {
        if self.moves == Moves::Octile { &self.water } else { &[] }
    }

    /// Clears a cell or puts an obstacle on it.
    ///
    /// # Panics
    /// If the vertex is not on the grid.
    pub fn set_free(&mut self, vertex: Vertex, is_free: bool) {
        assert!((vertex as usize) < self.vertex_count(), "vertex {vertex} is not on the grid");
        let (index, bit) = (vertex as usize / 64, vertex % 64);
        self.land[index] = self.land[index] & !(1 << bit) | u64::from(is_free) << bit;
        self.water.get_mut(index).into_iter().for_each(|word| *word &= !(1 << bit));
    }

    /// A bit for each of the 64 cells from `x, y` rightwards, lowest bit first, which is set if the
    /// cell is free land. Cells off the grid are not free. `x` must be above -64 and below the
    /// width.
    #[inline]
    pub(super) fn free_bits(&self, x: isize, y: isize) -> u64 {
        if !(0..self.height as isize).contains(&y) {
            return 0;
        }
        let first = x.max(0) as usize;
        let cell = y as usize * self.width() + first;
        let pair = u128::from(self.land[cell / 64]) | u128::from(self.land[cell / 64 + 1]) << 64;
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
    pub(super) fn neighbours(&self, cell: Vertex) -> [(Vertex, bool); 8] {
        let alike = if contains(self.open_water(), cell) { &self.water } else { &self.land };
        let (x, y, is_free) = (cell % self.width, cell / self.width, contains(alike, cell));
        let (above, below) = (cell.wrapping_sub(self.width), cell.wrapping_add(self.width));
        let step = |to: Vertex, is_allowed: bool| (to, is_allowed && contains(alike, to));
        let (has_above, has_below) = (is_free && y > 0, is_free && y + 1 < self.height);
        let (has_left, has_right) = (is_free && x > 0, is_free && x + 1 < self.width);
        let (up, down) = (step(above, has_above), step(below, has_below));
        let (left, right) = (step(cell.wrapping_sub(1), has_left), step(cell + 1, has_right));
        let [upwards, leftwards, rightwards, downwards] = match self.moves {
            Moves::Four => [false; 4],
            Moves::Eight | Moves::Octile => [up.1, left.1, right.1, down.1],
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

#[inline]
fn contains(bitmap: &[u64], cell: Vertex) -> bool {
    bitmap.get(cell as usize / 64).is_some_and(|word| word >> (cell % 64) & 1 == 1)
}

impl Arcs for Grid {
    #[inline]
    fn vertex_count(&self) -> usize {
        self.width() * self.height()
    }

    #[inline(always)]
    fn arcs(&self, tail: Vertex) -> impl Iterator<Item = (Vertex, i64)> {
        let is_octile = self.moves == Moves::Octile;
        let plain = if is_octile { OCTILE_WEIGHTS[0] } else { 1 };
        let item = move |head: Vertex, is_diagonal: bool| {
            let cost = self.costs.as_ref().map_or(plain, |(costs, _)| costs[head as usize]);
            (head, if is_octile && is_diagonal { diagonal(cost) } else { cost })
        };
        Steps { neighbours: self.neighbours(tail), next: 0, item }
    }

    #[inline(always)]
    fn heads(&self, tail: Vertex) -> impl Iterator<Item = Vertex> {
        Steps { neighbours: self.neighbours(tail), next: 0, item: |head, _| head }
    }

    fn negative_arcs(&self) -> Option<usize> {
        Some(0)
    }

    fn as_grid(&self) -> Option<&Grid> {
        Some(self)
    }
}

/// Iterates over the neighbours that a step can be taken to.
struct Steps<I> {
    neighbours: [(Vertex, bool); 8],
    next: usize,
    /// Makes an item from a neighbour, and whether the step to it is diagonal.
    item: I,
}

impl<T, I: Fn(Vertex, bool) -> T> Iterator for Steps<I> {
    type Item = T;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        self.next += 1 + self.neighbours[self.next..].iter().position(|&(_, is_open)| is_open)?;
        Some((self.item)(self.neighbours[self.next - 1].0, self.next > 4))
    }

    /// The loop is unrolled, so that `for_each` compiles to eight tests in a row.
    #[inline(always)]
    fn fold<B, F: FnMut(B, Self::Item) -> B>(self, mut folded: B, mut fold: F) -> B {
        seq!(STEP in 0..8 {
            if let (head, true) = self.neighbours[STEP] && (self.next..).contains(&STEP) {
                folded = fold(folded, (self.item)(head, (4..).contains(&STEP)));
            }
        });
        folded
    }
}
