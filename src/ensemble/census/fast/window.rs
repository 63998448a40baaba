//! Steps up to 64 x 128 cells of the board through one pass, in registers.
//!
//! Only the cells of a *zone* may change. After every second generation, all the others are put
//! back as they were. That is exact as long as the two cells around the zone would not have changed
//! either, which is checked. Those two need two more around them as their input:
//!
//! ```text
//!   . . . . . . . . . . .
//!   . . . . . . . . . . .      z  the zone
//!   . . c c c c c c c . .      c  computed, and checked to be unchanged
//!   . . c c c c c c c . .      .  only read
//!   . . c c z z z c c . .
//! ```
//!
//! A zone that does not fit one window is covered by several. Errors spread from where a window
//! cuts the zone, by one cell a generation. So those windows overlap, and each *owns* only its
//! middle.

use super::board::Board;
use super::rect::{Rect, bits_between};
use super::{GAP, PASS};
use crate::Simd;
use crate::kernel::{self, Lanes, Vector, VectorKernel, each, step_life_rows};

/// The cells around a zone that its windows read.
pub const RIM: i32 = 4;

pub struct Window {
    /// The top-left cell.
    origin: [i32; 2],
    /// The height, in vectors of eight rows.
    vectors: usize,
    /// The cells that the pass has changed, in plain rows.
    flips: [Lanes; 16],
    /// Boxes around the cells that its last two generations have changed.
    pub regions: Vec<Rect>,
}

/// The heights that a window can have, in vectors. Each is compiled separately.
const HEIGHTS: [i32; 8] = [4, 5, 6, 7, 8, 10, 12, 16];
/// Plain words take longest to compile and are seldom used, so they get only multiples of this.
const SCALAR_HEIGHT: usize = 8;
pub const LARGEST: [i32; 2] = [64, 8 * HEIGHTS[HEIGHTS.len() - 1]];

/// The number of rows of the lowest window that has at least `rows`, or of the tallest.
#[inline(always)]
pub fn height_for(rows: i32) -> i32 {
    HEIGHTS
        .iter()
        .rev()
        .fold(LARGEST[1], |best, &vectors| if 8 * vectors >= rows { 8 * vectors } else { best })
}

/// A window of `N` vectors has a bit of a word for each group of this many rows.
const fn rows_per_bit(vectors: usize) -> usize {
    vectors.div_ceil(8)
}

/// The vector whose lanes are `lane(0)`, `lane(1)` and so on. The compiler turns the simple
/// functions that this file passes into a few vector instructions.
#[inline(always)]
fn from_lanes<V: Vector>(lane: impl FnMut(usize) -> u64) -> V {
    V::load(Lanes(each(lane)))
}

#[inline(always)]
fn or_of_lanes<V: Vector>(vector: V) -> u64 {
    vector.lanes().0.into_iter().fold(0, |all, lane| all | lane)
}

/// The bit of each row in vector `j` of `N`.
#[inline(always)]
fn row_bits<V: Vector, const N: usize>(j: usize) -> V {
    from_lanes(
        #[inline(always)]
        |lane| 1 << ((lane * N + j) / rows_per_bit(N)),
    )
}

/// The cells of `rect`, whose origin is that of the window.
#[inline(always)]
fn mask<V: Vector, const N: usize>(rect: Rect) -> [V; N] {
    let [top, bottom] = [rect.start()[1], rect.end()[1]].map(|y| y >> rows_per_bit(N).ilog2());
    let (columns, rows) = (rect.columns(0), bits_between(top, bottom));
    each(
        #[inline(always)]
        |j| V::splat(columns).where_intersecting(V::splat(rows), row_bits::<V, N>(j)),
    )
}

/// The rows of `cells` that have a cell in `columns`.
#[inline(always)]
fn rows_of<V: Vector, const N: usize>(cells: &[V; N], columns: u64) -> u64 {
    let mut rows = V::zeroed();
    each::<(), N>(
        #[inline(always)]
        |j| rows = rows.or(row_bits::<V, N>(j).where_intersecting(cells[j], V::splat(columns))),
    );
    or_of_lanes(rows)
}

/// The columns of `cells` that have a cell in `rows`.
#[inline(always)]
fn columns_of<V: Vector, const N: usize>(cells: &[V; N], rows: u64) -> u64 {
    let mut columns = V::zeroed();
    each::<(), N>(
        #[inline(always)]
        |j| columns = columns.or(cells[j].where_intersecting(V::splat(rows), row_bits::<V, N>(j))),
    );
    or_of_lanes(columns)
}

/// Moves row y from lane y % 8 of vector y / 8 to where [`step_life_rows`] wants it, or back.
#[inline(always)]
fn reordered<V: Vector, const N: usize>(vectors: [V; N], is_to_plain: bool) -> [V; N] {
    let words: &[u64] = bytemuck::cast_slice(&vectors);
    each(
        #[inline(always)]
        |j| {
            from_lanes(
                #[inline(always)]
                |lane| {
                    let y = 8 * j + lane;
                    words[if is_to_plain { y % N * 8 + y / N } else { lane * N + j }]
                },
            )
        },
    )
}

impl Window {
    pub const EMPTY: Self =
        Self { origin: [0; 2], vectors: 0, flips: [Lanes([0; 8]); 16], regions: Vec::new() };

    /// Steps the window whose cells are `frame`, and keeps the result for those of `owned`. It
    /// fails with a box around the changes that have left `zone`, if any have. If it has over 64
    /// rows, the top and bottom of all three must be an even number of rows apart.
    #[inline(always)]
    pub fn step(
        &mut self,
        simd: Simd,
        board: &Board,
        frame: Rect,
        zone: Rect,
        owned: Rect,
    ) -> Result<(), Rect> {
        (self.origin, self.vectors) = (frame.start(), height_for(frame.size()[1]) as usize / 8);
        if simd == Simd::Scalar {
            self.vectors = self.vectors.next_multiple_of(SCALAR_HEIGHT);
        }
        let [zone, owned] = [zone, owned].map(|rect| rect.moved(self.origin.map(|at| -at)));
        let (vectors, mut outcome) = (self.vectors, Ok(()));
        seq_macro::seq!(INDEX in 0..8 {
            if vectors == HEIGHTS[INDEX] as usize {
                let (window, outcome) = (&mut *self, &mut outcome);
                kernel::run(simd, Step::<{ HEIGHTS[INDEX] as usize }> { window, board, zone, owned, outcome });
            }
        });
        outcome
    }

    #[inline(always)]
    fn step_in<V: Vector, const N: usize>(
        &mut self,
        board: &Board,
        zone: Rect,
        owned: Rect,
    ) -> Result<(), Rect> {
        let start = reordered::<V, N>(board.read_rows(self.origin[0], self.origin[1]), false);
        let free = mask::<V, N>(zone);
        let (mut cells, mut before, mut touched) = (start, start, [V::zeroed(); N]);
        for _ in 0..PASS / 2 {
            before = cells;
            step_life_rows(&mut cells);
            step_life_rows(&mut cells);
            each::<(), N>(
                #[inline(always)]
                |j| {
                    let changes = cells[j].xor(start[j]);
                    touched[j] = touched[j].or(changes);
                    cells[j] = start[j].xor(changes.and(free[j]));
                },
            );
        }
        let (kept, mut columns) = (mask::<V, N>(owned.intersection(zone.padded(2))), V::zeroed());
        let leaks: [V; N] = each(
            #[inline(always)]
            |j| {
                let leaks = touched[j].and(kept[j]).and(free[j].not());
                columns = columns.or(leaks);
                leaks
            },
        );
        if !columns.is_zero() {
            return Err(self.box_of::<N>(or_of_lanes(columns), rows_of(&leaks, u64::MAX)));
        }
        let flips = reordered::<V, N>(
            each(
                #[inline(always)]
                |j| cells[j].xor(start[j]).and(kept[j]),
            ),
            true,
        );
        each::<(), N>(
            #[inline(always)]
            |j| self.flips[j] = flips[j].lanes(),
        );
        self.find_regions::<V, N>(&each(
            #[inline(always)]
            |j| cells[j].xor(before[j]).and(kept[j]),
        ));
        Ok(())
    }

    /// The box on the board of some `columns` and `rows` of the window.
    #[inline(always)]
    fn box_of<const N: usize>(&self, columns: u64, rows: u64) -> Rect {
        let (rect, group) = (Rect::of_bits([0; 2], columns, rows), rows_per_bit(N) as i32);
        let ([left, top], [right, bottom]) = (rect.start(), rect.end());
        Rect::new([left, group * top], [right, group * bottom]).moved(self.origin)
    }

    /// Makes boxes around the `active` cells. They are split at any gap of [`GAP`] rows or columns.
    #[inline(always)]
    fn find_regions<V: Vector, const N: usize>(&mut self, active: &[V; N]) {
        self.regions.clear();
        let group = rows_per_bit(N) as i32;
        for rows in runs(rows_of(active, u64::MAX), GAP / group as u32) {
            let all = columns_of(active, rows);
            for columns in runs(all, GAP) {
                let rows = if columns == all { rows } else { rows & rows_of(active, columns) };
                for rows in runs(rows, GAP / group as u32) {
                    self.regions.push(self.box_of::<N>(columns, rows));
                }
            }
        }
    }

    /// Writes the result to the board.
    #[inline(always)]
    pub fn write<V: Vector>(&self, board: &mut Board) {
        board.flip::<V>(
            self.origin[0],
            self.origin[1],
            bytemuck::cast_slice(&self.flips[..self.vectors]),
        );
    }
}

/// Each height is a kernel of its own, because one function with all of them takes minutes to
/// compile.
struct Step<'a, const N: usize> {
    window: &'a mut Window,
    board: &'a Board,
    zone: Rect,
    owned: Rect,
    outcome: &'a mut Result<(), Rect>,
}

impl<const N: usize> VectorKernel for Step<'_, N> {
    #[inline(always)]
    fn run<V: Vector>(self) {
        if const { V::Part::LANES > 1 || N.is_multiple_of(SCALAR_HEIGHT) } {
            *self.outcome = self.window.step_in::<V, N>(self.board, self.zone, self.owned);
        }
    }
}

/// Splits the set bits of `bits` wherever `gap` or more clear ones lie between them.
#[inline(always)]
fn runs(mut bits: u64, gap: u32) -> impl Iterator<Item = u64> {
    let (mut filled, mut length) = (bits, 1);
    while length < gap {
        let step = length.min(gap - length);
        (filled, length) = (filled | filled << step, length + step);
    }
    std::iter::from_fn(move || {
        // Adding its lowest bit carries through the lowest run of ones, and so clears it.
        filled &= filled.wrapping_add(filled & filled.wrapping_neg());
        let run = bits & !filled;
        bits &= filled;
        (run != 0).then_some(run)
    })
}
