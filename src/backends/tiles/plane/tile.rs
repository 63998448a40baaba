//! One tile of the plane, and its pass.
//!
//! **A tile stays in registers for four generations.** It is 56 x 56 cells. With a halo of four
//! cells that makes a *window* of 64 x 64 bits, which is eight vectors. Each generation makes one
//! more layer of the halo wrong, so after four the tile's own cells are still right.
//!
//! Row y of the window is lane y / 8 of vector y % 8, as [`step_square`] requires. The tile's own
//! rows and columns are counted from 0, so the window starts at -4:
//!
//! ```text
//!             lane 0   lane 1  ...  lane 6   lane 7
//! vector 0    row -4   row 4        row 44   row 52
//!   ...
//! vector 3    row -1   row 7        row 47   row 55
//! vector 4    row 0    row 8        row 48   row 56
//!   ...
//! vector 7    row 3    row 11       row 51   row 59
//!
//! one lane    | bits 0 to 3 | bits 4 to 59    | bits 60 to 63 |
//!             | west halo   | columns 0 to 55 | east halo     |
//! ```
//!
//! **Neighbours read a border, not the tile.** Each tile publishes its outer four rows and columns
//! as a [`Border`] of two cache lines. Borders are double-buffered and tiles are stepped in place,
//! so threads need no locks. A tile keeps its halo between passes, so it reads and writes borders
//! only while something changes near them.
//!
//! **Only the part around the changes is stepped.** A cell comes out of a pass as it came out of the
//! last one, unless it is within four cells of a change. So if all changes lie in two adjacent rows
//! of [squares](super::squares), four such rows are enough, which is half of each vector. If they
//! also lie in two adjacent columns, as a glider's do, 32 x 32 cells are enough. With AVX-512 only
//! B3/S23 gains from this, because other rules are compiled for whole registers.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::squares::{Dirty, Squares, enough_for};
use crate::backends::tiles::low_bits;
use crate::kernel::{CompiledRule, Lanes, Portable, SquareScratch, Vector, each, step_square};

pub const SIDE: usize = 56;
pub const HALO: u32 = 4;

const OWN_COLUMNS: u64 = ((1 << SIDE) - 1) << HALO;
const WEST_COLUMNS: u64 = 0xf << HALO;
const EAST_COLUMNS: u64 = 0xf << SIDE;
const ALL: u64 = u64::MAX;
/// The lane that is halo in the first four vectors, and in the last four.
const HALO_LANES: [Lanes; 2] =
    [Lanes([ALL, 0, 0, 0, 0, 0, 0, 0]), Lanes([0, 0, 0, 0, 0, 0, 0, ALL])];
const FIRST_FOUR_LANES: Lanes = Lanes([ALL, ALL, ALL, ALL, 0, 0, 0, 0]);

/// A window, laid out as the top of this file shows.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub struct Tile([Lanes; 8]);

/// A copy of a tile's outer cells. The neighbours read it, so the tile itself can be stepped
/// meanwhile.
#[derive(Clone, Copy, Zeroable)]
pub struct Border {
    /// The bottom four rows and then the top four.
    ends: Lanes,
    /// The four columns at each side. Those of vector j are rotated left by j bytes, so that all
    /// sixteen groups of four bits fit one vector. The west columns land in the high halves of
    /// bytes, and the east columns in the low halves.
    sides: Lanes,
}

/// The population of a tile after each generation of a pass.
pub type Counts = [u16; HALO as usize];

/// What is the same for all tiles of a pass.
pub struct Stepping<'a, V: Vector> {
    pub generations: u32,
    pub rule: &'a CompiledRule,
    pub scratch: SquareScratch<V>,
    pub half_scratch: SquareScratch<V::Half>,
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
        let y = y + HALO as usize;
        (self.0[y % 8].0[y / 8] & OWN_COLUMNS) >> HALO
    }

    pub fn set_row(&mut self, y: usize, row: u64) {
        *self.window_row(y as i64) = row << HALO;
    }

    /// A whole row of the window, for a `y` from -4 to 59. Bit 0 is column -4.
    pub fn window_row(&mut self, y: i64) -> &mut u64 {
        let y = (y + i64::from(HALO)) as usize;
        &mut self.0[y % 8].0[y / 8]
    }

    /// A mask of the part of the window that has these columns and rows.
    #[inline(always)]
    pub fn mask(xs: Range<i64>, ys: Range<i64>) -> Self {
        let bits = |range: Range<i64>| {
            let below = |at: i64| low_bits((at + i64::from(HALO)) as u32);
            below(range.end) & !below(range.start)
        };
        let (columns, rows) = (bits(xs), bits(ys));
        let mut mask = Self::zeroed();
        for (j, vector) in mask.0.iter_mut().enumerate() {
            for (lane, row) in vector.0.iter_mut().enumerate() {
                *row = (rows >> (8 * lane + j) & 1).wrapping_neg() & columns;
            }
        }
        mask
    }

    /// The cells in which two tiles differ.
    #[inline(always)]
    pub fn difference(&self, other: &Self) -> Self {
        Self(each(|j| Portable::load(self.0[j]).xor(Portable::load(other.0[j])).lanes()))
    }

    /// Whether the whole window is empty.
    pub fn is_blank(&self) -> bool {
        union(&self.vectors::<Portable>()).is_zero()
    }

    #[inline(always)]
    pub fn population(&self) -> u32 {
        population(&self.vectors::<Portable>())
    }

    /// The squares in which the tile has live cells of its own.
    pub fn occupied(&self) -> Squares {
        Squares(union(&own_cells(&self.vectors::<Portable>())).nonzero_bytes())
    }

    #[inline(always)]
    fn vectors<V: Vector>(&self) -> [V; 8] {
        bytemuck::cast(*self)
    }

    /// Fills in the halo from the borders `around` the tile.
    #[inline(always)]
    pub fn read_halo<V: Vector>(&mut self, around: [&Border; 9]) {
        let [north_west, north, north_east, west, _, east, south_west, south, south_east] = around;
        let corners = V::splat(0xf).select(
            halo_rows::<V>(north_west, south_west).shr(SIDE as u32),
            halo_rows::<V>(north_east, south_east).shl(SIDE as u32),
        );
        let ends = V::splat(OWN_COLUMNS).select(halo_rows(north, south), corners).lanes();
        // Rotating by one byte moves a neighbour's columns to where this tile's halo is.
        let sides = V::splat(0x0f0f_0f0f_0f0f_0f0f)
            .select(V::load(west.sides).rotate_left(8), V::load(east.sides).rotate_left(56));
        each::<(), 8>(
            #[inline(always)]
            |j| {
                let sides = sides.rotate_left(64 - 8 * j as u32);
                let rows = V::splat(OWN_COLUMNS).select(V::load(self.0[j]), sides);
                self.0[j] = V::load(HALO_LANES[j / 4]).select(V::splat(ends.0[j]), rows).lanes();
            },
        );
    }

    #[inline(always)]
    pub fn border<V: Vector>(&self) -> Border {
        let ends = each(
            #[inline(always)]
            |j| self.0[j].0[if j < 4 { 7 } else { 0 }],
        );
        let columns = V::splat(WEST_COLUMNS | EAST_COLUMNS);
        let sides = each(
            #[inline(always)]
            |j| V::load(self.0[j]).and(columns).rotate_left(8 * j as u32),
        );
        Border { ends: Lanes(ends), sides: union(&sides).lanes() }
    }

    /// Steps as little of the window as its `dirty` squares allow, and returns the squares that have
    /// changed. It returns `None`, and does nothing, if that would be the whole window.
    #[inline(always)]
    pub fn step_part<V: Vector>(
        &mut self,
        dirty: Dirty,
        stepping: &mut Stepping<V>,
    ) -> Option<Squares> {
        let Stepping { generations, rule, half_scratch: scratch, .. } = stepping;
        let [left, top] = enough_for(dirty);
        let top = top.filter(|_| V::Part::LANES <= V::Half::LANES || rule.is_life())?;
        let rows: [V::Half; 8] = each(
            #[inline(always)]
            |j| V::Half::read(&self.0[j].0[top..]),
        );
        // Four cells along each side of the part come out wrong, and keep their old states.
        let good_rows = [V::Half::read(&[0, ALL, ALL, ALL]), V::Half::read(&[ALL, ALL, ALL, 0])];
        let changes: [V::Half; 8] = match left {
            Some(left) => {
                let (shift, good_columns) = (8 * left as u32, V::Half::splat(0x0fff_fff0));
                let before: [V::Half; 4] = each(
                    #[inline(always)]
                    |j| {
                        V::Half::splat(u32::MAX.into())
                            .select(rows[j].shr(shift), rows[j + 4].shl(32 - shift))
                    },
                );
                let after = step_square(before, 0..*generations, rule, scratch);
                each(
                    #[inline(always)]
                    |j| {
                        let changed = after[j % 4].xor(before[j % 4]).shr(32 * (j as u32 / 4));
                        changed.and(good_columns.and(good_rows[j / 4])).shl(shift)
                    },
                )
            }
            None => {
                let after = step_square(rows, 0..*generations, rule, scratch);
                each(
                    #[inline(always)]
                    |j| {
                        after[j].xor(rows[j]).and(V::Half::splat(OWN_COLUMNS).and(good_rows[j / 4]))
                    },
                )
            }
        };
        each::<(), 8>(
            #[inline(always)]
            |j| V::flip_half(&mut self.0[j], top, changes[j]),
        );
        Some(Squares(union(&changes).nonzero_bytes() << (8 * top)))
    }

    /// Like [`Self::step_whole`], for a tile that has an `outside` or must fill in its `counts`.
    #[inline(always)]
    pub fn step_specially<V: Vector>(
        &mut self,
        outside: Option<&Outside>,
        mut counts: Option<&mut Counts>,
        Stepping { generations, rule, scratch, .. }: &mut Stepping<V>,
    ) -> Squares {
        let mut rows = self.vectors::<V>();
        if let Some(ghosts) = outside.and_then(|outside| outside.ghosts) {
            rows = each(
                #[inline(always)]
                |j| rows[j].or(V::load(ghosts.0[j])),
            );
        }
        let needs_each = counts.is_some() || outside.is_some_and(|outside| outside.is_dead);
        let (mut done, at_once) = (0, if needs_each { 1 } else { *generations });
        while done < *generations {
            rows = step_square(rows, done..done + at_once, rule, scratch);
            done += at_once;
            let mut inside = rows;
            if let Some(outside) = outside {
                inside = each(
                    #[inline(always)]
                    |j| rows[j].and(V::load(outside.inside.0[j])),
                );
                if outside.is_dead || done == *generations {
                    rows = inside;
                }
            }
            if let Some(counts) = &mut counts {
                counts[done as usize - 1] = population(&inside) as u16;
            }
        }
        self.replace(rows)
    }

    /// Steps the whole window, and returns the squares that have changed.
    #[inline(always)]
    pub fn step_whole<V: Vector>(&mut self, stepping: &mut Stepping<V>) -> Squares {
        let Stepping { generations, rule, scratch, .. } = stepping;
        self.replace(step_square(self.vectors::<V>(), 0..*generations, rule, scratch))
    }

    /// Takes over the own cells of `rows`, and returns the squares that have changed.
    #[inline(always)]
    fn replace<V: Vector>(&mut self, rows: [V; 8]) -> Squares {
        let mut changed = V::zeroed();
        each::<(), 8>(
            #[inline(always)]
            |j| {
                let changes = rows[j].xor(V::load(self.0[j])).and(own_mask(j));
                self.0[j] = V::load(self.0[j]).xor(changes).lanes();
                changed = changed.or(changes);
            },
        );
        Squares(changed.nonzero_bytes())
    }
}

/// The bits of vector `j` that are not halo.
#[inline(always)]
fn own_mask<V: Vector>(j: usize) -> V {
    V::splat(OWN_COLUMNS).and(V::load(HALO_LANES[j / 4]).not())
}

/// A window without its halo.
#[inline(always)]
fn own_cells<V: Vector>(rows: &[V; 8]) -> [V; 8] {
    each(
        #[inline(always)]
        |j| rows[j].and(own_mask(j)),
    )
}

#[inline(always)]
fn population<V: Vector>(rows: &[V; 8]) -> u32 {
    let mut count = 0;
    for word in bytemuck::cast::<_, [u64; 64]>(own_cells(rows)) {
        count += u64::from(word.count_ones());
    }
    count as u32
}

#[inline(always)]
fn union<V: Vector>([a, b, c, d, e, f, g, h]: &[V; 8]) -> V {
    a.or(*b).or(c.or(*d)).or(e.or(*f).or(g.or(*h)))
}

/// The four rows above a tile and then the four below it.
#[inline(always)]
fn halo_rows<V: Vector>(above: &Border, below: &Border) -> V {
    V::load(FIRST_FOUR_LANES).select(V::load(above.ends), V::load(below.ends))
}
