//! Fills the ghosts of the column layout before each generation.
//!
//! Most ghost bits are cells of the next patch. That is the same register as on the far side of
//! this patch, shifted by one bit for a ghost column, or by one lane for a ghost row.
//!
//! The other ghosts lie just outside the grid. Where opposite edges are simply joined, a few more
//! vector operations fetch them from the far edge. For any other join, the source of each ghost is
//! looked up once with [`Topology::resolve`](crate::Topology::resolve). A ghost row that comes from
//! a row is then a short list of [`Move`]s of whole words. All other ghosts are fetched bit by bit.

use std::cell::Cell;

use super::shape::{Position, Shape};
use crate::Result;
use crate::common::memory::{reserve, zeroed};
use crate::kernel::{Lanes, Vector};
use crate::life::Edge;

/// What lies beyond two opposite edges.
#[derive(Clone, Copy, PartialEq)]
enum Join {
    Dead,
    /// The other edge, in the same order.
    Straight,
    /// The other edge in reverse.
    Reversed,
    /// The other edge with an offset.
    Shifted,
    /// An edge that runs along the other axis.
    Turned,
}

impl Join {
    /// The joins of the top and bottom edges, and of the left and right ones, as they are stored.
    fn both(shape: &Shape) -> [Self; 2] {
        [0, 1].map(|stored| {
            let along = stored ^ usize::from(shape.is_transposed);
            match shape.topology.edge() {
                Edge::Dead => Self::Dead,
                Edge::Shifted { axis, .. } if axis == along => Self::Shifted,
                Edge::Klein { axis, .. } if axis == along => Self::Reversed,
                Edge::Torus | Edge::Shifted { .. } | Edge::Klein { .. } => Self::Straight,
                Edge::CrossSurface => Self::Reversed,
                Edge::Sphere => Self::Turned,
            }
        })
    }

    fn is_plain(self) -> bool {
        matches!(self, Self::Dead | Self::Straight)
    }
}

/// Copies some bits of one word into another, where they are 0 so far.
#[derive(Clone, Copy)]
struct Move {
    from: usize,
    to: usize,
    /// The source is reversed first if the join is, and is then rotated left by this many bits.
    rotation: u32,
    mask: u64,
}

impl Move {
    fn new(from: Position, to: Position, is_reversed: bool) -> Self {
        let source = if is_reversed { 63 - from.bit } else { from.bit };
        let rotation = (64 + to.bit - source) % 64;
        Self { from: from.word, to: to.word, rotation, mask: 1 << to.bit }
    }

    #[inline(always)]
    fn run_all(moves: &[Self], words: &mut [u64], reorder: impl Fn(u64) -> u64) {
        for &Self { from, to, rotation, mask } in moves {
            words[to] |= reorder(words[from]).rotate_left(rotation) & mask;
        }
    }
}

/// Where one ghost comes from: 64 times the index of a word, plus the left rotation that brings
/// the cell to the ghost's bit.
#[derive(Clone, Copy)]
struct Source(usize);

impl Source {
    fn new(from: Position, to_bit: u32) -> Self {
        Self(64 * from.word + (64 + to_bit - from.bit) as usize % 64)
    }

    #[inline(always)]
    fn fetch(self, words: &[Cell<u64>]) -> u64 {
        words[self.0 / 64].get().rotate_left(self.0 as u32)
    }
}

pub struct Ghosts {
    shape: Shape,
    /// The joins that give the ghost rows, and the ghost columns.
    joins: [Join; 2],
    /// The row and lane of the ghosts above the grid, and of those below it.
    rows: [(usize, usize); 2],
    /// The column and bit of the ghosts to its left, and of those to its right.
    columns: [(usize, u32); 2],
    /// Masks of those two lanes.
    lanes: [Lanes; 2],
    moves: Vec<Move>,
    /// For a turned join, the source of each bit of each word of the two ghost rows.
    row_sources: Vec<Source>,
    /// For a join that is not straight, the source for each word of the two ghost columns.
    column_sources: Vec<Source>,
}

impl Ghosts {
    /// The most moves that a generation makes, and the numbers of row and column sources.
    fn counts(shape: &Shape) -> [u128; 3] {
        let [rows, columns] = Join::both(shape);
        [
            if matches!(rows, Join::Reversed | Join::Shifted) {
                4 * shape.columns as u128 + 4
            } else {
                0
            },
            if rows == Join::Turned { 2 * (shape.width + shape.columns) as u128 } else { 0 },
            if columns.is_plain() { 0 } else { 2 * shape.pitch() as u128 * shape.lanes as u128 },
        ]
    }

    /// The estimated nanoseconds to fill the ghosts.
    pub fn time(shape: &Shape) -> f64 {
        let [moves, rows, columns] = Self::counts(shape).map(|count| count as f64);
        3.0 * shape.columns as f64 + shape.pitch() as f64 + 2.0 * moves + 0.6 * (rows + columns)
    }

    pub fn bytes(shape: &Shape) -> u128 {
        let [moves, rows, columns] = Self::counts(shape);
        moves * size_of::<Move>() as u128 + (rows + columns) * size_of::<Source>() as u128
    }

    pub fn new(shape: &Shape) -> Result<Self> {
        let (last_row, lane) = shape.row_and_lane(shape.height - 1);
        let (last_column, bit) = shape.column_and_bit(shape.width - 1);
        let only = |lane| Lanes(std::array::from_fn(|at| if at == lane { u64::MAX } else { 0 }));
        let mut ghosts = Self {
            shape: *shape,
            joins: Join::both(shape),
            rows: [(0, 0), (last_row + 1, lane)],
            columns: [(0, 0), (last_column + 1, bit)],
            lanes: [only(0), only(lane)],
            moves: Vec::new(),
            row_sources: Vec::new(),
            column_sources: Vec::new(),
        };
        let [moves, rows, columns] = Self::counts(shape).map(|count| count as usize);
        reserve(&mut ghosts.moves, moves)?;
        reserve(&mut ghosts.row_sources, rows)?;
        reserve(&mut ghosts.column_sources, columns)?;
        for (y, place) in [-1, shape.height as i64].into_iter().zip(ghosts.rows) {
            match ghosts.joins[0] {
                Join::Dead | Join::Straight => {}
                Join::Reversed | Join::Shifted => ghosts.add_moves(y, place)?,
                Join::Turned => ghosts.add_row_sources(y),
            }
        }
        if !ghosts.joins[1].is_plain() {
            ghosts.add_column_sources(-1, 0);
            ghosts.add_column_sources(shape.width as i64, bit);
        }
        Ok(ghosts)
    }

    /// The cell that is seen `x` from the left edge and `y` from the top.
    fn source(&self, x: i64, y: i64) -> Position {
        let shape = &self.shape;
        let ghost = shape.orientation().apply(shape.origin().plus((x, y).into()));
        shape.position(shape.topology.resolve(ghost).expect("the edge is joined"))
    }

    /// Adds the moves for the ghost row at `y`. Bits that go the same way share one move.
    fn add_moves(&mut self, y: i64, (row, lane): (usize, usize)) -> Result<()> {
        let is_reversed = self.joins[0] == Join::Reversed;
        // For each column, the number of moves that there were after its latest one was added.
        let mut latest = zeroed::<usize>(self.shape.columns + 1)?;
        for x in 0..self.shape.width {
            let (column, bit) = self.shape.column_and_bit(x);
            let to = Position { word: self.shape.word(column, row, lane), bit };
            let new = Move::new(self.source(x as i64, y), to, is_reversed);
            let moves = &mut self.moves;
            match moves[..latest[column]].last_mut() {
                Some(old) if (old.from, old.rotation) == (new.from, new.rotation) => {
                    old.mask |= new.mask;
                }
                _ => {
                    moves.push(new);
                    latest[column] = moves.len();
                }
            }
        }
        Ok(())
    }

    /// Adds the sources of the ghost row at `y`. Bits beyond the grid may be anything.
    fn add_row_sources(&mut self, y: i64) {
        let Shape { width, columns, .. } = self.shape;
        for column in 0..columns {
            for bit in 0..width.div_ceil(columns) {
                let x = (bit * columns + column).min(width);
                self.row_sources.push(Source::new(self.source(x as i64, y), bit as u32));
            }
        }
    }

    /// Adds the sources of the ghost column at `x`, including its part of the ghost rows.
    fn add_column_sources(&mut self, x: i64, bit: u32) {
        let Shape { height, rows, lanes, .. } = self.shape;
        for y in (0..rows + 2).flat_map(|first| (first..).step_by(rows).take(lanes)) {
            self.column_sources
                .push(Source::new(self.source(x, y.min(height + 1) as i64 - 1), bit));
        }
    }

    /// Rewrites all ghosts in `grid`. The columns come second, so that they fill the corners.
    #[inline(always)]
    pub fn fill<P: Vector>(&self, grid: &mut [P]) {
        self.fill_rows(grid);
        let words = bytemuck::cast_slice_mut(grid);
        match self.joins[0] {
            Join::Dead | Join::Straight => {}
            Join::Reversed => Move::run_all(&self.moves, words, u64::reverse_bits),
            Join::Shifted => Move::run_all(&self.moves, words, |word| word),
            Join::Turned => self.fetch_rows(words),
        }
        self.fill_columns(grid);
        if !self.joins[1].is_plain() {
            self.fetch_columns(bytemuck::cast_slice_mut(grid));
        }
    }

    fn fetch_rows(&self, words: &mut [u64]) {
        let words = Cell::from_mut(words).as_slice_of_cells();
        let mut sources =
            self.row_sources.chunks_exact(self.shape.width.div_ceil(self.shape.columns));
        for (row, lane) in self.rows {
            for (column, sources) in (1..=self.shape.columns).zip(&mut sources) {
                let (mut word, mut mask) = (0, 1);
                for source in sources {
                    (word, mask) = (word | source.fetch(words) & mask, mask << 1);
                }
                words[self.shape.word(column, row, lane)].set(word);
            }
        }
    }

    fn fetch_columns(&self, words: &mut [u64]) {
        let words = Cell::from_mut(words).as_slice_of_cells();
        let (left, right) = self.column_sources.split_at(self.column_sources.len() / 2);
        for (sources, (column, bit)) in [left, right].into_iter().zip(self.columns) {
            for (word, source) in words[self.shape.word(column, 0, 0)..].iter().zip(sources) {
                word.set(word.get() | source.fetch(words) & 1 << bit);
            }
        }
    }

    /// Fills the ghost rows for dead or straight edges. Under any other join, the ghosts outside
    /// the grid are left dead.
    #[inline(always)]
    fn fill_rows<P: Vector>(&self, grid: &mut [P]) {
        let (rows, pitch) = (self.shape.rows, self.shape.pitch());
        let (last_row, last_lane) = (self.rows[1].0 - 1, self.rows[1].1);
        let (top_lane, bottom_lane) = (P::read(&self.lanes[0].0), P::read(&self.lanes[1].0));
        let wraps = P::splat(if self.joins[0] == Join::Straight { u64::MAX } else { 0 });
        for index in 1..=self.shape.columns {
            let column = &mut grid[index * pitch..][..pitch];
            if self.shape.has_grid_in_each_lane {
                (column[0], column[rows + 1]) = (column[rows].and(wraps), column[1].and(wraps));
                continue;
            }
            let words: &[u64] = bytemuck::cast_slice(column);
            let first = P::splat(words[P::LANES]).and(wraps);
            let last = P::splat(words[last_row * P::LANES + last_lane]).and(wraps);
            let below = column[1].next_lanes(column[1]);
            let after_last = if last_row == rows { below } else { column[last_row + 1] };
            column[0] = top_lane.select(last, column[rows].previous_lanes(column[rows]));
            column[rows + 1] = below;
            column[last_row + 1] = bottom_lane.select(first, after_last);
        }
    }

    /// Like [`Self::fill_rows`], for the ghost columns.
    #[inline(always)]
    fn fill_columns<P: Vector>(&self, grid: &mut [P]) {
        let (columns, pitch) = (self.shape.columns, self.shape.pitch());
        // The remainder tells the compiler that the shifts need no guard.
        let (last_column, last_bit) = (self.columns[1].0 - 1, self.columns[1].1 % 64);
        // Some of these columns can be the same one.
        let grid = Cell::from_mut(grid).as_slice_of_cells();
        let column = |index: usize| &grid[index * pitch..][..pitch];
        let (left, first, end, right) =
            (column(0), column(1), column(columns), column(columns + 1));
        let (last, after_last) = (column(last_column), column(last_column + 1));
        let wraps = P::splat(u64::from(self.joins[1] == Join::Straight));
        let other_bits = P::splat(!(1 << last_bit));
        // If the cells fill every bit, a join is a rotation, which is one instruction of AVX-512.
        if (last_column, last_bit, self.joins[1]) == (columns, 63, Join::Straight) {
            for row in 0..pitch {
                left[row].set(end[row].get().rotate_left(1));
                right[row].set(first[row].get().rotate_left(63));
            }
            return;
        }
        // If the patches divide the width, the last one has no garbage, which saves a third of the
        // stores. They are what limits a small grid.
        if last_column == columns {
            for row in 0..pitch {
                let (first, end) = (first[row].get(), end[row].get());
                left[row].set(end.shl(1).or(end.shr(last_bit).and(wraps)));
                right[row].set(first.shr(1).and(other_bits).or(first.and(wraps).shl(last_bit)));
            }
            return;
        }
        for row in 0..pitch {
            let (first, last) = (first[row].get(), last[row].get());
            left[row].set(end[row].get().shl(1).or(last.shr(last_bit).and(wraps)));
            right[row].set(first.shr(1));
            let seen = first.and(wraps).shl(last_bit);
            after_last[row].set(after_last[row].get().and(other_bits).or(seen));
        }
    }
}
