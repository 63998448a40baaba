//! Fills the ghosts of the column layout before each generation.
//!
//! Most ghost bits are cells of the next patch. That is the same register as on the far side of
//! this patch, shifted by one bit for a ghost column, or by one lane for a ghost row.
//!
//! The other ghosts lie just outside the grid. Where opposite edges are simply joined, a few more
//! vector operations fetch them from the far edge. Any other join is compiled, from
//! [`Topology::resolve`](crate::Topology::resolve), into a list of [`Move`]s on single words.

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

    fn needs_moves(self) -> bool {
        !matches!(self, Self::Dead | Self::Straight)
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

pub struct Ghosts {
    shape: Shape,
    /// The joins that give the ghost rows, and the ghost columns.
    joins: [Join; 2],
    moves: [Vec<Move>; 2],
    /// The column and bit of the grid's last cells, and their row and lane.
    last_x: (usize, u32),
    last_y: (usize, usize),
    /// Masks of the first lane, and of the lane that holds the grid's last row.
    end_lanes: [Lanes; 2],
}

impl Ghosts {
    /// The most moves that a generation needs for the ghost rows, and for the ghost columns.
    pub fn count_moves(shape: &Shape) -> [usize; 2] {
        let [rows, columns] = Join::both(shape);
        let for_rows = match rows {
            Join::Dead | Join::Straight => 0,
            Join::Reversed | Join::Shifted => 4 * shape.columns,
            Join::Turned => 2 * shape.width,
        };
        [for_rows, if columns.needs_moves() { 2 * shape.pitch() * shape.lanes } else { 0 }]
    }

    pub fn bytes(shape: &Shape) -> u128 {
        Self::count_moves(shape).map(|moves| moves as u128 * size_of::<Move>() as u128).iter().sum()
    }

    pub fn new(shape: &Shape) -> Result<Self> {
        let last_y = shape.row_and_lane(shape.height - 1);
        let only = |lane| Lanes(std::array::from_fn(|at| if at == lane { u64::MAX } else { 0 }));
        let mut ghosts = Self {
            shape: *shape,
            joins: Join::both(shape),
            moves: Default::default(),
            last_x: shape.column_and_bit(shape.width - 1),
            last_y,
            end_lanes: [only(0), only(last_y.1)],
        };
        for (moves, count) in ghosts.moves.iter_mut().zip(Self::count_moves(shape)) {
            reserve(moves, count)?;
        }
        if ghosts.joins[0].needs_moves() {
            ghosts.compile_row(-1, (0, 0))?;
            ghosts.compile_row(shape.height as i64, (last_y.0 + 1, last_y.1))?;
        }
        if ghosts.joins[1].needs_moves() {
            ghosts.compile_column(-1, (0, 0));
            ghosts.compile_column(shape.width as i64, (ghosts.last_x.0 + 1, ghosts.last_x.1));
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
    fn compile_row(&mut self, y: i64, (row, lane): (usize, usize)) -> Result<()> {
        let is_reversed = self.joins[0] == Join::Reversed;
        // For each column, the number of moves that there were after its latest one was added.
        let mut latest = zeroed::<usize>(self.shape.columns + 1)?;
        for x in 0..self.shape.width {
            let (column, bit) = self.shape.column_and_bit(x);
            let to = Position { word: self.shape.word(column, row, lane), bit };
            let new = Move::new(self.source(x as i64, y), to, is_reversed);
            let moves = &mut self.moves[0];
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

    /// Adds the moves for the ghost column at `x`, including its part of the ghost rows.
    fn compile_column(&mut self, x: i64, (column, bit): (usize, u32)) {
        let shape = self.shape;
        for lane in 0..shape.lanes {
            for row in 0..shape.pitch() {
                let y = (lane * shape.rows + row) as i64 - 1;
                if y <= shape.height as i64 {
                    let to = Position { word: shape.word(column, row, lane), bit };
                    self.moves[1].push(Move::new(self.source(x, y), to, false));
                }
            }
        }
    }

    /// Rewrites all ghosts in `grid`. The columns come second, so that they fill the corners.
    #[inline(always)]
    pub fn fill<P: Vector>(&self, grid: &mut [P]) {
        self.fill_rows(grid);
        let words = bytemuck::cast_slice_mut(grid);
        match self.joins[0] {
            Join::Reversed => Move::run_all(&self.moves[0], words, u64::reverse_bits),
            _ => Move::run_all(&self.moves[0], words, |word| word),
        }
        self.fill_columns(grid);
        Move::run_all(&self.moves[1], bytemuck::cast_slice_mut(grid), |word| word);
    }

    #[inline(always)]
    fn fill_rows<P: Vector>(&self, grid: &mut [P]) {
        let (rows, pitch, (last_row, last_lane)) =
            (self.shape.rows, self.shape.pitch(), self.last_y);
        let [top_lane, bottom_lane]: [P; 2] =
            [bytemuck::cast_slice(&self.end_lanes[..1])[0], bytemuck::cast_slice(&self.end_lanes[1..])[0]];
        let wraps = P::splat(if self.joins[0] == Join::Straight { u64::MAX } else { 0 });
        for index in 1..=self.shape.columns {
            let column = &mut grid[index * pitch..][..pitch];
            let words: &[u64] = bytemuck::cast_slice(column);
            let first = P::splat(words[P::LANES]).and(wraps);
            let last = P::splat(words[last_row * P::LANES + last_lane]).and(wraps);
            column[0] = top_lane.select(last, column[rows].previous_lanes(column[rows]));
            column[rows + 1] = column[1].next_lanes(column[1]);
            column[last_row + 1] = bottom_lane.select(first, column[last_row + 1]);
        }
    }

    #[inline(always)]
    fn fill_columns<P: Vector>(&self, grid: &mut [P]) {
        let (columns, pitch, (last_column, last_bit)) =
            (self.shape.columns, self.shape.pitch(), self.last_x);
        // Some of these columns can be the same one.
        let grid = Cell::from_mut(grid).as_slice_of_cells();
        let column = |index: usize| &grid[index * pitch..][..pitch];
        let (left, first, end, right) = (column(0), column(1), column(columns), column(columns + 1));
        let (last, after_last) = (column(last_column), column(last_column + 1));
        let wraps = P::splat(u64::from(self.joins[1] == Join::Straight));
        let other_bits = P::splat(!(1 << last_bit));
        for row in 0..pitch {
            let (first, last) = (first[row].get(), last[row].get());
            left[row].set(end[row].get().shl(1).or(last.shr(last_bit).and(wraps)));
            right[row].set(first.shr(1));
            let seen = first.and(wraps).shl(last_bit);
            after_last[row].set(after_last[row].get().and(other_bits).or(seen));
        }
    }
}
