//! Steps up to 64 x 64 cells of the board through one pass, in registers.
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
//! A zone that does not fit one window is covered by several. Errors spread from where a window cuts
//! the zone, by one cell a generation. So those windows overlap, and each *owns* only its middle.

use super::PASS;
use super::board::{Board, Rect};
use crate::kernel::{Lanes, Vector, each, step_life_rows};

/// The cells around a zone that its windows read.
pub const RIM: i32 = 4;

pub struct Window {
    /// The top-left cell.
    origin: [i32; 2],
    /// The height, in vectors of eight rows.
    vectors: usize,
    /// The cells that the pass has changed, in plain rows.
    flips: [Lanes; 8],
    /// The cells that its last two generations have changed.
    active: [Lanes; 8],
}

/// Along one axis, the start of each window that covers `start..end`, and the part that it owns.
#[inline(always)]
pub fn cover(start: i32, end: i32) -> impl Iterator<Item = (i32, [i32; 2])> {
    const STRIDE: i32 = 64 - 2 * PASS;
    let last = ((end - start - 64).max(0) + STRIDE - 1) / STRIDE;
    (0..last + 1).map(move |index| {
        let first = start + index * STRIDE;
        (
            first,
            [
                if index == 0 { start } else { first + PASS },
                if index == last { end } else { first + 64 - PASS },
            ],
        )
    })
}

/// For the plain rows of vector `j`: `columns` in each row whose bit is set in `rows`.
#[inline(always)]
fn mask<V: Vector>(columns: u64, rows: u64, j: usize) -> V {
    static LANES: [Lanes; 256] = {
        let (mut table, mut at) = ([Lanes([0; 8]); 256], 0);
        while at < 2048 {
            table[at / 8].0[at % 8] = ((at as u64 / 8) >> (at % 8) & 1).wrapping_neg();
            at += 1;
        }
        table
    };
    V::load(LANES[usize::from((rows >> (8 * j)) as u8)]).and(V::splat(columns))
}

/// Moves row y from lane y % 8 of vector y / 8 to where [`step_life_rows`] wants it, or back.
#[inline(always)]
fn reordered<V: Vector, const N: usize>(vectors: [V; N], is_to_plain: bool) -> [V; N] {
    let words: &[u64] = bytemuck::cast_slice(&vectors);
    each(
        #[inline(always)]
        |j| {
            V::load(Lanes(each(
                #[inline(always)]
                |lane| {
                    let y = 8 * j + lane;
                    words[if is_to_plain { y % N * 8 + y / N } else { lane * N + j }]
                },
            )))
        },
    )
}

impl Window {
    pub const EMPTY: Self =
        Self { origin: [0; 2], vectors: 0, flips: [Lanes([0; 8]); 8], active: [Lanes([0; 8]); 8] };

    /// Steps the window at `origin`, and keeps the result for the cells of `owned`. Returns false if
    /// the changes did not stay within `zone`.
    #[inline(always)]
    pub fn step<V: Vector>(
        &mut self,
        board: &Board,
        origin: [i32; 2],
        zone: Rect,
        owned: Rect,
    ) -> bool {
        self.origin = origin;
        self.vectors = ((zone.end[1] + RIM - origin[1] + 7) as usize / 8).clamp(3, 8);
        seq_macro::seq!(N in 3..8 {
            if self.vectors == N {
                return self.step_in::<V, N>(board, zone, owned);
            }
        });
        self.step_in::<V, 8>(board, zone, owned)
    }

    #[inline(always)]
    fn step_in<V: Vector, const N: usize>(
        &mut self,
        board: &Board,
        zone: Rect,
        owned: Rect,
    ) -> bool {
        let [x, y] = self.origin;
        let start = reordered::<V, N>(
            each(
                #[inline(always)]
                |j| board.read(x, y + 8 * j as i32),
            ),
            false,
        );
        let free = reordered(self.masks::<V, N>(zone), false);
        let (mut cells, mut before, mut touched) = (start, start, [V::zeroed(); N]);
        for _ in 0..PASS / 2 {
            before = cells;
            step_life_rows(&mut cells);
            step_life_rows(&mut cells);
            each::<(), N>(
                #[inline(always)]
                |j| {
                    touched[j] = V::gate::<0xf6>(touched[j], cells[j], start[j]);
                    cells[j] = free[j].select(cells[j], start[j]);
                },
            );
        }
        let leaks = reordered::<V, N>(
            each(
                #[inline(always)]
                |j| touched[j].and(free[j].not()),
            ),
            true,
        );
        let flips = reordered::<V, N>(
            each(
                #[inline(always)]
                |j| cells[j].xor(start[j]),
            ),
            true,
        );
        let active = reordered::<V, N>(
            each(
                #[inline(always)]
                |j| cells[j].xor(before[j]),
            ),
            true,
        );
        let (kept, mut leaked) =
            (self.masks::<V, N>(owned.intersection(zone.padded(2))), V::zeroed());
        each::<(), N>(
            #[inline(always)]
            |j| {
                leaked = leaked.or(leaks[j].and(kept[j]));
                self.flips[j] = flips[j].and(kept[j]).lanes();
                self.active[j] = active[j].and(kept[j]).lanes();
            },
        );
        leaked.is_zero()
    }

    /// The cells of `rect`, in plain rows.
    #[inline(always)]
    fn masks<V: Vector, const N: usize>(&self, rect: Rect) -> [V; N] {
        let (columns, rows) = (rect.bits(0, self.origin[0]), rect.bits(1, self.origin[1]));
        each(
            #[inline(always)]
            |j| mask(columns, rows, j),
        )
    }

    /// The rows that have an active cell in `columns`.
    #[inline(always)]
    fn active_rows<V: Vector>(&self, columns: u64) -> u64 {
        let mut rows = 0;
        for (j, &cells) in self.active[..self.vectors].iter().enumerate() {
            rows |= u64::from(V::load(cells).lanes_intersecting(V::splat(columns))) << (8 * j);
        }
        rows
    }

    /// Writes the result to the board.
    #[inline(always)]
    pub fn write<V: Vector>(&self, board: &mut Board) {
        for (j, &flips) in self.flips[..self.vectors].iter().enumerate() {
            board.flip(self.origin[0], self.origin[1] + 8 * j as i32, V::load(flips));
        }
    }

    /// Appends boxes around the cells that are still changing. They are split at any gap of at least
    /// `GAP` rows or columns.
    #[inline(always)]
    pub fn find_regions<V: Vector, const GAP: u32>(&self, regions: &mut Vec<Rect>) {
        let active = &self.active[..self.vectors];
        for rows in runs::<GAP>(self.active_rows::<V>(u64::MAX)) {
            let mut columns = V::zeroed();
            for (j, &cells) in active.iter().enumerate() {
                columns = columns.or(V::load(cells).and(mask(u64::MAX, rows, j)));
            }
            let all = columns.lanes().0.into_iter().fold(0, |all, lane| all | lane);
            for columns in runs::<GAP>(all) {
                for rows in runs::<GAP>(if columns == all {
                    rows
                } else {
                    rows & self.active_rows::<V>(columns)
                }) {
                    regions.push(Rect::of_bits(self.origin, columns, rows));
                }
            }
        }
    }
}

/// Splits the set bits of `bits` wherever `GAP` or more clear ones lie between them.
#[inline(always)]
fn runs<const GAP: u32>(mut bits: u64) -> impl Iterator<Item = u64> {
    let (mut filled, mut length) = (bits, 1);
    while length < GAP {
        let step = length.min(GAP - length);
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
