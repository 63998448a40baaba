//! One tile of the plane, and its pass.
//!
//! **A tile stays in registers for four generations.** It is 56 x 56 cells. With a halo of four
//! cells that makes a *window* of 64 x 64 bits, which is eight vectors. Each generation makes one
//! more layer of the halo wrong, so after four the tile's own cells are still right.
//!
//! Row y is lane y / 8 of vector y % 8, as [`step_square`] requires. The lanes wrap around, so lane
//! 7 can hold the halo both below and above the tile:
//!
//! ```text
//!             lane 0   lane 1  ...  lane 6   lane 7
//! vector 0    row 0    row 8        row 48   row 56  \
//!   ...                                               | the halo below
//! vector 3    row 3    row 11       row 51   row 59  /
//! vector 4    row 4    row 12       row 52   row -4  \
//!   ...                                               | the halo above
//! vector 7    row 7    row 15       row 55   row -1  /
//!
//! one lane    | bits 0 to 3 | bits 4 to 59    | bits 60 to 63 |
//!             | west halo   | columns 0 to 55 | east halo     |
//! ```
//!
//! **Neighbours read a border, not the tile.** Each tile publishes its outer four rows and columns
//! as a [`Border`] of two cache lines. Borders are double-buffered and tiles are stepped in place,
//! so threads need no locks.
//!
//! **A tile with few changes is folded in half.** A cell comes out of a pass as it came out of the
//! last one, unless it is within four rows of a change. If all changes lie in two adjacent lanes,
//! then those and one lane on each side are enough to compute the rest. Where a vector takes
//! several registers, which is everywhere but on AVX-512, [`step_folded`] packs these four lanes
//! into half a vector and steps 32 rows instead of 64.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use crate::backends::tiles::low_bits;
use crate::backends::tiles::tile_map::directions;
use crate::kernel::{Circuit, Lanes, Portable, SquareScratch, Vector, each, step_square};

pub const SIDE: usize = 56;
pub const HALO: u32 = 4;

const OWN_COLUMNS: u64 = ((1 << SIDE) - 1) << HALO;
const WEST_COLUMNS: u64 = 0xf << HALO;
const EAST_COLUMNS: u64 = 0xf << SIDE;
const HALO_LANE: Lanes = Lanes([0, 0, 0, 0, 0, 0, 0, u64::MAX]);
const FIRST_FOUR_LANES: Lanes = Lanes([u64::MAX, u64::MAX, u64::MAX, u64::MAX, 0, 0, 0, 0]);

/// The rows of a tile, laid out as the top of this file shows. Between passes the halo holds
/// garbage.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub struct Tile([Lanes; 8]);

/// A copy of a tile's outer cells. The neighbours read it, so the tile itself can be stepped
/// meanwhile.
#[derive(Clone, Copy, Zeroable)]
pub struct Border {
    /// The top four rows and then the bottom four.
    ends: Lanes,
    /// The four columns at each side. Those of vector j are rotated left by j bytes, so that all
    /// sixteen groups of four bits fit one vector. The west columns land in the high halves of
    /// bytes, and the east columns in the low halves.
    sides: Lanes,
}

/// The population of a tile after each generation of a pass.
pub type Counts = [u16; HALO as usize];

/// What is the same for all tiles of a pass.
pub struct Stepping<V: Vector, C> {
    pub generations: u32,
    pub phases: [C; 2],
    pub scratch: SquareScratch<V>,
}

/// What the edges of the grid mean for a tile whose window crosses them.
pub struct Outside<'a> {
    /// A mask of the part of the window that is in the grid.
    pub inside: Tile,
    /// The cells that are seen in the rest of the window, if there are any.
    pub ghosts: Option<&'a Tile>,
    /// Whether the rest stays dead. Otherwise it is stepped like any halo.
    pub is_dead: bool,
}

impl Tile {
    pub fn row(&self, y: usize) -> u64 {
        (self.0[y % 8].0[y / 8] & OWN_COLUMNS) >> HALO
    }

    pub fn set_row(&mut self, y: usize, row: u64) {
        self.0[y % 8].0[y / 8] = row << HALO;
    }

    /// A whole row of the window, for a `y` from -4 to 59. Bit 0 is column -4.
    pub fn window_row(&mut self, y: i64) -> &mut u64 {
        let y = y.rem_euclid(64) as usize;
        &mut self.0[y % 8].0[y / 8]
    }

    /// A mask of the part of the window that has these columns and rows.
    #[inline(always)]
    pub fn mask(xs: Range<i64>, ys: Range<i64>) -> Self {
        let bits = |range: Range<i64>| {
            let below = |at: i64| low_bits((at + i64::from(HALO)) as u32);
            below(range.end) & !below(range.start)
        };
        let (columns, rows) = (bits(xs), bits(ys).rotate_right(HALO));
        let mut mask = Self::zeroed();
        for (j, vector) in mask.0.iter_mut().enumerate() {
            for (lane, row) in vector.0.iter_mut().enumerate() {
                *row = (rows >> (8 * lane + j) & 1).wrapping_neg() & columns;
            }
        }
        mask
    }

    /// Whether the whole window is empty.
    pub fn is_blank(&self) -> bool {
        bytemuck::cast_ref::<_, [u64; 64]>(self).iter().fold(0, |any, row| any | row) == 0
    }

    #[inline(always)]
    pub fn population(&self) -> u32 {
        let mut count = 0;
        for vector in &self.0 {
            for (row, halo) in vector.0.into_iter().zip(HALO_LANE.0) {
                count += (row & OWN_COLUMNS & !halo).count_ones();
            }
        }
        count
    }

    pub fn border(&self) -> Border {
        Border::of(&self.vectors::<Portable>())
    }

    /// The set of directions whose tiles have any of these cells in their window.
    pub fn seen_from(&self) -> u32 {
        directions(lanes_seeing(&self.vectors::<Portable>()))
    }

    #[inline(always)]
    fn vectors<V: Vector>(&self) -> [V; 8] {
        bytemuck::cast(*self)
    }

    /// Steps the tile, writes its new `border` and any `counts`, and returns the cells that have
    /// changed. `dirty_lanes` are the lanes in which the last pass changed its window.
    #[inline(always)]
    pub fn pass<V: Vector, C: Circuit>(
        &mut self,
        around: [&Border; 9],
        border: &mut Border,
        dirty_lanes: u8,
        outside: Option<&Outside>,
        mut counts: Option<&mut Counts>,
        Stepping { generations, phases, scratch }: &mut Stepping<V, C>,
    ) -> [V; 8] {
        let mut rows = self.with_halo::<V>(around);
        if let Some(ghosts) = outside.and_then(|outside| outside.ghosts) {
            rows = each(
                #[inline(always)]
                |j| rows[j].or(V::load(ghosts.0[j])),
            );
        }
        let is_plain = outside.is_none() && counts.is_none();
        let rows = match first_dirty_lane::<V>(dirty_lanes).filter(|_| is_plain) {
            Some(first) => step_folded(rows, first, *generations, *phases, scratch),
            None => step_square(
                rows,
                *generations,
                *phases,
                scratch,
                #[inline(always)]
                |generation, rows| {
                    if is_plain {
                        return;
                    }
                    let mut own = *rows;
                    if let Some(outside) = outside {
                        own = each(
                            #[inline(always)]
                            |j| own[j].and(V::load(outside.inside.0[j])),
                        );
                        if outside.is_dead || generation + 1 == *generations as usize {
                            *rows = own;
                        }
                    }
                    if let Some(counts) = &mut counts {
                        counts[generation] = bytemuck::cast::<_, Self>(own).population() as u16;
                    }
                },
            ),
        };
        let changes = each(
            #[inline(always)]
            |j| rows[j].xor(V::load(self.0[j])),
        );
        *self = bytemuck::cast(rows);
        *border = Border::of(&rows);
        changes
    }

    /// The tile's rows, with the halo filled in from the borders `around` it.
    #[inline(always)]
    fn with_halo<V: Vector>(&self, around: [&Border; 9]) -> [V; 8] {
        let [north_west, north, north_east, west, _, east, south_west, south, south_east] = around;
        let corners = V::splat(0xf).select(
            halo_rows::<V>(north_west, south_west).shr(SIDE as u32),
            halo_rows::<V>(north_east, south_east).shl(SIDE as u32),
        );
        let ends = V::splat(OWN_COLUMNS).select(halo_rows(north, south), corners).lanes();
        // Rotating by one byte moves a neighbour's columns to where this tile's halo is.
        let sides = V::splat(0x0f0f_0f0f_0f0f_0f0f)
            .select(V::load(west.sides).rotate_left(8), V::load(east.sides).rotate_left(56));
        each(
            #[inline(always)]
            |j| {
                let sides = sides.rotate_left(64 - 8 * j as u32);
                let rows = V::splat(OWN_COLUMNS).select(V::load(self.0[j]), sides);
                V::load(HALO_LANE).select(V::splat(ends.0[j]), rows)
            },
        )
    }
}

/// The four rows below a tile and then the four above it.
#[inline(always)]
fn halo_rows<V: Vector>(above: &Border, below: &Border) -> V {
    V::load(FIRST_FOUR_LANES).select(V::load(below.ends), V::load(above.ends))
}

impl Border {
    #[inline(always)]
    fn of<V: Vector>(rows: &[V; 8]) -> Self {
        let ends = each(
            #[inline(always)]
            |j| rows[j].lanes().0[if j < 4 { 0 } else { 6 }],
        );
        let columns = V::splat(WEST_COLUMNS | EAST_COLUMNS);
        let sides: [V; 8] = each(
            #[inline(always)]
            |j| rows[j].and(columns).rotate_left(8 * j as u32),
        );
        let [first, second] = halves(&sides);
        Self { ends: Lanes(ends), sides: first.or(second).lanes() }
    }
}

/// The union of the first four vectors, and that of the last four.
#[inline(always)]
fn halves<V: Vector>([a, b, c, d, e, f, g, h]: &[V; 8]) -> [V; 2] {
    [a.or(*b).or(*c).or(*d), e.or(*f).or(*g).or(*h)]
}

/// For each direction, the lanes in which the tile there has any of `cells`, as its own cells or in
/// its halo. Bits of `cells` that lie in this tile's halo are ignored.
#[inline(always)]
pub fn lanes_seeing<V: Vector>(cells: &[V; 8]) -> [u8; 9] {
    let [upper, lower] = halves(cells);
    let mut lanes = [0; 9];
    each::<(), 3>(
        #[inline(always)]
        |x| {
            let columns = V::splat([WEST_COLUMNS, OWN_COLUMNS, EAST_COLUMNS][x]);
            let (upper, lower) =
                (upper.lanes_intersecting(columns), lower.lanes_intersecting(columns));
            lanes[x] = (upper << 7) as u8;
            lanes[3 + x] = (upper | lower) as u8 & 0x7f;
            lanes[6 + x] = (lower << 1) as u8 & 0x80;
        },
    );
    lanes
}

/// Entry `i` is a mask of lane `i` and the two lanes after it, wrapping around.
static THREE_LANES: [Lanes; 8] = {
    let (mut masks, mut i) = ([Lanes([0; 8]); 8], 0);
    while i < 24 {
        masks[i / 3].0[(i / 3 + i % 3) % 8] = u64::MAX;
        i += 1;
    }
    masks
};

/// If a tile with these dirty `lanes` can be folded, the first of the two adjacent lanes that hold
/// them all.
#[inline(always)]
fn first_dirty_lane<V: Vector>(lanes: u8) -> Option<usize> {
    let first = if lanes == 0b1000_0001 { 7 } else { lanes.trailing_zeros() };
    (V::Half::LANES < V::LANES && lanes.rotate_right(first) <= 0b11).then_some(first as usize)
}

/// Gives the result of [`step_square`] with half of the work, if only lane `first` and the next are
/// dirty.
///
/// Any four consecutive lanes keep their order when one half of a vector is laid over the other,
/// because the lanes wrap around.
#[inline(always)]
fn step_folded<V: Vector, C: Circuit>(
    rows: [V; 8],
    first: usize,
    generations: u32,
    phases: [C; 2],
    scratch: &mut SquareScratch<V>,
) -> [V; 8] {
    // Four rows at each end come out wrong: the upper rows of the lane before the dirty ones, and
    // the lower rows of the lane after them. Those rows keep their old values.
    let [good_upper, good_lower] = [first % 8, (first + 7) % 8].map(|i| V::load(THREE_LANES[i]));
    let from_first_half: V::Half = good_upper.or(good_lower).part(0);
    let folded = each(
        #[inline(always)]
        |j| from_first_half.select(rows[j].part(0), rows[j].part(1)),
    );
    let stepped = step_square::<V::Half>(folded, generations, phases, scratch, |_, _| {});
    each(
        #[inline(always)]
        |j| {
            let mut twice = rows[j];
            twice.set_part(0, stepped[j]);
            twice.set_part(1, stepped[j]);
            if j < 4 { good_upper } else { good_lower }.select(twice, rows[j])
        },
    )
}
