//! The layout for the unbounded plane: tiles exist only where there is life, and only those that
//! are changing are stepped.
//!
//! # The plain algorithm
//!
//! Cut the plane into square tiles, and keep those that have live cells. For each generation, copy
//! a border of one cell around each tile from its eight neighbours, and step the tile.
//!
//! # The optimisations
//!
//! **A tile stays in registers for four generations.** It is 56 x 56 cells. With a halo of four
//! cells that makes 64 x 64 bits, which is eight vectors. Each generation makes one more layer of
//! the halo wrong, so after four the tile's own cells are still right.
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
//! **Settled tiles sleep.** If a pass changes neither a tile nor its halo, the tile is skipped
//! until a neighbour wakes it. A pass is four generations, so this covers still lifes and
//! oscillators of period 2 or 4. See [`TileMap`].
//!
//! **A tile with few changes is folded in half.** A cell comes out of a pass as it came out of the
//! last one, unless it is within four rows of a change. If all changes lie in two adjacent lanes,
//! then those and one lane on each side are enough to compute the rest. Where a vector takes
//! several registers, which is everywhere but on AVX-512, [`step_folded`] packs these four lanes
//! into half a vector and steps 32 rows instead of 64.

use bytemuck::{Pod, Zeroable};

use super::tile_map::{Chunk, TileCells, TileMap, directions};
use super::{Layout, Options, grow};
use crate::kernel::{
    Circuit, CompiledRule, Lanes, Portable, RuleKernel, SquareScratch, Vector, each,
    square_scratch, step_square,
};
use crate::life::{Transition, WrapsCells};
use crate::{Area, Cell, Cells, MemoryLimit, Result, Topology};

/// The bytes that a full block of 64 x 64 cells takes in this layout.
pub const BYTES_PER_BLOCK: u64 = (PlaneMap::BYTES_PER_TILE * 64 * 64 / (SIDE * SIDE)) as u64;

/// The fewest tiles that are worth giving to a thread. A tile's pass takes at least 0.05
/// microseconds, and handing work to a thread takes a few microseconds.
const MIN_CHUNK: usize = 56;

type PlaneMap = TileMap<TileStore, 9>;

#[derive(Default)]
pub struct TileStore {
    tiles: Vec<Tile>,
    /// The borders of the current generation, which a pass only reads.
    borders: Vec<Border>,
    /// The borders that a pass writes. A tile sleeps only after a pass that left it unchanged, so a
    /// sleeping tile has the same border in both arrays.
    next_borders: Vec<Border>,
}

pub struct Plane {
    pub map: PlaneMap,
    rule: CompiledRule,
    /// The generations in the last pass. The period of every sleeping tile divides this number.
    last_pass: u32,
}

impl Plane {
    pub fn new(cells: &dyn Cells, phases: &[Transition; 2], options: &Options) -> Result<Self> {
        let tile = Cell::new_3d(SIDE as i64, SIDE as i64, 1);
        let mut map = PlaneMap::load(cells, tile, &Topology::unbounded(2), options.memory)?;
        (0..map.store.tiles.len()).for_each(|id| map.store.publish(id));
        let rule = CompiledRule::new(phases, options.simd);
        Ok(Self { map, rule, last_pass: HALO })
    }

    /// Takes `generations` steps, which is at most [`HALO`], and returns the number of tiles that
    /// were awake.
    pub fn pass(&mut self, generations: u32) -> Result<usize> {
        let same_phase = !self.rule.alternates() || self.last_pass.is_multiple_of(2);
        if !(same_phase && generations.is_multiple_of(self.last_pass)) {
            self.map.wake_all();
        }
        let rule = &self.rule;
        let awake = self.map.pass(
            MIN_CHUNK / rule.cost(),
            |store| (&store.borders[..], (&mut store.tiles[..], &mut store.next_borders[..])),
            |borders, chunk| rule.run(Pass { borders, chunk, generations }),
        )?;
        let store = &mut self.map.store;
        std::mem::swap(&mut store.borders, &mut store.next_borders);
        self.rule.advance_phases(generations.into());
        self.last_pass = generations;
        Ok(awake)
    }

    /// Like [`Layout::stride`], but it takes at most `safe` generations unless all tiles are
    /// asleep. `safe` is at least [`HALO`].
    pub fn stride_at_most(&mut self, most: u64, safe: u64) -> Result<u64> {
        /// A stride steps about this many tiles, so that reading the clock between strides costs
        /// little.
        const TILES_PER_STRIDE: usize = 1024;
        let full = u64::from(HALO);
        if most < full {
            return self.pass(most as u32).map(|_| most);
        }
        let (mut taken, mut tiles) = (0, 0);
        while taken + full <= most.min(safe) && tiles < TILES_PER_STRIDE {
            match self.pass(HALO) {
                Ok(0) => return Ok(most / full * full),
                Ok(awake) => (taken, tiles) = (taken + full, tiles + awake),
                Err(error) if taken == 0 => return Err(error),
                // The next stride meets the same error, after these generations are counted.
                Err(_) => break,
            }
        }
        Ok(taken)
    }

    /// The area and the rows of each tile.
    pub fn tiles(&self) -> impl Iterator<Item = (Area, impl Iterator<Item = u64>)> {
        self.map.tiles().map(|(id, place)| {
            let tile = &self.map.store.tiles[id];
            (self.map.tiling.area(place), (0..SIDE).map(|y| tile.row(y)))
        })
    }

    /// Flips a cell between passes. It fails only if it needs a new tile.
    pub fn toggle(&mut self, cell: Cell) -> Result<()> {
        let tiling = self.map.tiling;
        let place = tiling.places(cell.into()).min();
        let id = self.map.wake_at(place)?;
        let Cell { x, y, .. } = cell.minus(tiling.area(place).min());
        let mut change = Tile::zeroed();
        change.set_row(y as usize, 1 << x);
        let tile = &mut self.map.store.tiles[id];
        tile.set_row(y as usize, tile.row(y as usize) ^ 1 << x);
        self.map.store.publish(id);
        self.map.wake_around(id, directions_seeing(&change.vectors::<Portable>()));
        Ok(())
    }
}

impl Layout for Plane {
    fn stride(&mut self, most: u64) -> Result<u64> {
        self.stride_at_most(most, most)
    }

    fn set_memory(&mut self, memory: MemoryLimit) {
        self.map.memory = memory;
    }
}

impl WrapsCells for Plane {
    fn inner(&self) -> &dyn Cells {
        &self.map
    }
}

/// One chunk of a pass.
struct Pass<'a> {
    borders: &'a [Border],
    chunk: Chunk<'a, (&'a mut [Tile], &'a mut [Border]), 9>,
    generations: u32,
}

impl RuleKernel for Pass<'_> {
    #[inline(always)]
    fn run<V: Vector, C: Circuit>(self, phases: [C; 2]) {
        let Chunk {
            awake, first, tiles: (tiles, next_borders), links, dirty_lanes, wake_set, ..
        } = self.chunk;
        let mut scratch = square_scratch::<V>(phases);
        for &id in awake {
            let (links, own) = (&links[id as usize], id as usize - first);
            let mut around = [&self.borders[0]; 9];
            for (border, id) in around.iter_mut().zip(links.ids) {
                *border = &self.borders[id as usize];
            }
            let border = &mut next_borders[own];
            let changed = tiles[own].pass::<V, C>(
                around,
                border,
                dirty_lanes[id as usize],
                self.generations,
                phases,
                &mut scratch,
            );
            wake_set.wake_lanes(links, changed);
        }
    }
}

impl TileStore {
    /// Updates a tile's border after its cells were changed between passes.
    fn publish(&mut self, id: usize) {
        self.borders[id] = Border::of(&self.tiles[id].vectors::<Portable>());
    }
}

impl TileCells for TileStore {
    const BYTES_PER_TILE: usize = size_of::<Tile>() + 2 * size_of::<Border>();

    fn grow(&mut self, tiles: usize) -> Result<()> {
        grow(&mut self.tiles, tiles)?;
        grow(&mut self.borders, tiles)?;
        grow(&mut self.next_borders, tiles)
    }

    fn row(&self, id: usize, y: usize, _: usize) -> u64 {
        self.tiles[id].row(y)
    }

    fn set_row(&mut self, id: usize, y: usize, _: usize, row: u64) {
        self.tiles[id].set_row(y, row);
    }

    fn population(&self, id: usize) -> u64 {
        (0..SIDE).map(|y| u64::from(self.tiles[id].row(y).count_ones())).sum()
    }

    fn occupied(&self, id: usize, _: Cell) -> u32 {
        directions_seeing(&self.tiles[id].vectors::<Portable>())
    }
}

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
struct Tile([Lanes; 8]);

/// A copy of a tile's outer cells. The neighbours read it, so the tile itself can be stepped
/// meanwhile.
#[derive(Clone, Copy, Zeroable)]
struct Border {
    /// The top four rows and then the bottom four.
    ends: Lanes,
    /// The four columns at each side. Those of vector j are rotated left by j bytes, so that all
    /// sixteen groups of four bits fit one vector. The west columns land in the high halves of
    /// bytes, and the east columns in the low halves.
    sides: Lanes,
}

impl Tile {
    fn row(&self, y: usize) -> u64 {
        (self.0[y % 8].0[y / 8] & OWN_COLUMNS) >> HALO
    }

    fn set_row(&mut self, y: usize, row: u64) {
        self.0[y % 8].0[y / 8] = row << HALO;
    }

    #[inline(always)]
    fn vectors<V: Vector>(&self) -> [V; 8] {
        bytemuck::cast(*self)
    }

    /// Takes `generations` steps and writes the new `border`. `dirty_lanes` are the lanes in which
    /// the last pass changed this tile or its halo. Returns the dirty lanes that this pass gives to
    /// the tile in each direction.
    #[inline(always)]
    fn pass<V: Vector, C: Circuit>(
        &mut self,
        around: [&Border; 9],
        border: &mut Border,
        dirty_lanes: u8,
        generations: u32,
        phases: [C; 2],
        scratch: &mut SquareScratch<V>,
    ) -> [u8; 9] {
        let rows = self.with_halo::<V>(around);
        let rows = match first_dirty_lane::<V>(dirty_lanes) {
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
fn lanes_seeing<V: Vector>(cells: &[V; 8]) -> [u8; 9] {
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

/// The set of directions for which [`lanes_seeing`] is not 0.
fn directions_seeing<V: Vector>(cells: &[V; 8]) -> u32 {
    directions(lanes_seeing(cells))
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
    let stepped = step_square::<V::Half>(folded, generations, phases, scratch);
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
