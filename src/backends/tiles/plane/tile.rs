//! One tile of the plane: 56 x 56 cells and a halo of four, which fit eight vector registers.
//!
//! The rows lie as [`step_square`] wants them. Lanes 0 to 6 hold the tile's own. Lane 7 holds the
//! four rows below the tile and then the four above it, which is where they belong when the lanes
//! wrap round. Bits 4 to 59 are the tile's own columns.
//!
//! Each generation spoils one more ring of the halo, so a pass takes at most four.

use bytemuck::{Pod, Zeroable};

use super::super::atlas::directions;
use super::fold::{narrow_start, step_folded};
use crate::kernel::{Circuit, Lanes, SquareScratch, Vector, each, step_square};

pub const SIDE: usize = 56;
pub const HALO: u32 = 4;

const OWN_COLUMNS: u64 = ((1 << SIDE) - 1) << HALO;
const WEST_COLUMNS: u64 = 0xf << HALO;
const EAST_COLUMNS: u64 = 0xf << SIDE;
const HALO_LANE: Lanes = Lanes([0, 0, 0, 0, 0, 0, 0, u64::MAX]);
const FIRST_FOUR_LANES: Lanes = Lanes([u64::MAX, u64::MAX, u64::MAX, u64::MAX, 0, 0, 0, 0]);

/// The halo is left as the last pass spoiled it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub struct Tile(pub [Lanes; 8]);

/// What a tile's neighbours read in its place, so that it can be stepped while they do.
#[derive(Clone, Copy, Zeroable)]
pub struct Border {
    /// The top four rows and then the bottom four.
    ends: Lanes,
    /// The four columns at each side. Vector j's are rotated by j bytes, which keeps all sixteen
    /// groups apart: the west ones land in the high halves of bytes, the east ones in the low.
    sides: Lanes,
}

impl Tile {
    pub fn row(&self, y: usize) -> u64 {
        (self.0[y % 8].0[y / 8] & OWN_COLUMNS) >> HALO
    }

    pub fn set_row(&mut self, y: usize, row: u64) {
        self.0[y % 8].0[y / 8] = row << HALO;
    }

    #[inline(always)]
    pub fn vectors<V: Vector>(&self) -> [V; 8] {
        bytemuck::cast(*self)
    }

    /// Takes `generations` steps, given the lanes in which the last pass changed it or its halo.
    /// Returns [`lanes_seeing`] its changes.
    #[inline(always)]
    pub fn pass<V: Vector, C: Circuit>(
        &mut self,
        around: [&Border; 9],
        border: &mut Border,
        changed_lanes: u8,
        generations: u32,
        phases: [C; 2],
        scratch: &mut SquareScratch<V>,
    ) -> [u8; 9] {
        let rows = self.with_halo::<V>(around);
        let rows = match narrow_start::<V>(changed_lanes) {
            Some(first) => step_folded(rows, first, generations, phases, scratch),
            None => step_square(rows, generations, phases, scratch),
        };
        let changes = each(
            #[inline(always)]
            |j| rows[j].xor(V::load(self.0[j])),
        );
        *self = bytemuck::cast(rows);
        *border = Border::of(&rows);
        lanes_seeing(&changes)
    }

    #[inline(always)]
    fn with_halo<V: Vector>(&self, around: [&Border; 9]) -> [V; 8] {
        let [north_west, north, north_east, west, _, east, south_west, south, south_east] = around;
        let corners = V::splat(0xf).select(
            halo_rows::<V>(north_west, south_west).shr(SIDE as u32),
            halo_rows::<V>(north_east, south_east).shl(SIDE as u32),
        );
        let ends = V::splat(OWN_COLUMNS).select(halo_rows(north, south), corners).lanes();
        // A column is one byte from where the tile beside it wants it, going round the word.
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
    pub fn of<V: Vector>(rows: &[V; 8]) -> Self {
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

/// For this tile and each around it, the lanes in which it has any of these cells. The bits in this
/// tile's own halo do not count.
#[inline(always)]
fn lanes_seeing<V: Vector>(cells: &[V; 8]) -> [u8; 9] {
    let [upper, lower] = halves(cells);
    let mut lanes = [0; 9];
    each::<(), 3>(
        #[inline(always)]
        |x| {
            let columns = V::splat([WEST_COLUMNS, OWN_COLUMNS, EAST_COLUMNS][x]);
            let (upper, lower) = (upper.lanes_meeting(columns), lower.lanes_meeting(columns));
            lanes[x] = (upper << 7) as u8;
            lanes[3 + x] = (upper | lower) as u8 & 0x7f;
            lanes[6 + x] = (lower << 1) as u8 & 0x80;
        },
    );
    lanes
}

/// The directions of the tiles that have any of these cells, the middle among them.
pub fn directions_seeing<V: Vector>(cells: &[V; 8]) -> u32 {
    directions(lanes_seeing(cells))
}
