//! Bit-parallel breadth-first search of a grid.
//!
//! It returns the level of each cell, or `u32::MAX` if no path leads there.
//!
//! # The plain algorithm
//!
//! Keep sets of cells as bitmaps, with a word for a run of cells in a row. Shifting a word moves
//! its cells sideways, so one level of a search with four-way moves is:
//!
//! ```text
//! grown    = set | set << 1 | set >> 1 | row_above(set) | row_below(set)
//! frontier = grown & free & !reached
//! reached |= frontier
//! ```
//!
//! This handles 512 cells with a few vector operations, and has no queue and no branches. But it
//! sweeps the whole grid for every level, although the frontier is a thin line. It also makes the
//! threads meet after every level, and must write each new cell's level bit by bit. The following
//! steps remove those costs.
//!
//! # 1. Tiles, so that only the frontier costs time
//!
//! The grid is cut into tiles of 48 x 48 cells. A tile is *awake* only while the frontier is in it
//! or within 8 cells of it. A tile that the search never wakes is never loaded.
//!
//! # 2. A halo, so that eight levels stay in registers
//!
//! A tile works on a *window* of 64 x 64 cells: its own, and a *halo* of 8 cells from its
//! neighbours on every side. A row is a 64-bit lane, with the leftmost cell in bit 0. Eight rows
//! are a vector, so the window is eight vectors.
//!
//! ```text
//!            bit 0      8                      56     63
//!               +------+----------------------+------+
//! vector 0      |      |   the tile above     |      |  rows 0-7
//!               +------+----------------------+------+
//! vector 1      | the  |                      | the  |  rows 8-15
//!   ...         | tile |   the tile's own     | tile |
//!   ...         | to   |   48 x 48 cells      | to   |
//! vector 6      | left |                      | right|  rows 48-55
//!               +------+----------------------+------+
//! vector 7      |      |   the tile below     |      |  rows 56-63
//!               +------+----------------------+------+
//! ```
//!
//! The frontier moves one cell per level, so nothing outside the window can affect the tile's own
//! cells within 8 levels. A tile therefore takes 8 levels, called a *pass*, without reading its
//! neighbours again, and the threads meet once per pass. Pass 0 finds level 0, and pass `p` finds
//! the levels `8p - 7` to `8p`.
//!
//! Within a pass the set only grows, and `reached` is applied once at the end. The set may flow
//! back over old cells, but it cannot get anywhere sooner that way.
//!
//! # 3. Bit planes, so that levels are recorded with vectors too
//!
//! A tile stores a *code* for each cell, with bit `b` of all codes in bitmap `b`, called a *plane*.
//! Recording a pass then takes a few operations per plane, however many cells are new.
//!
//! ```text
//!  planes 3 and up                  planes 2, 1, 0
//! +--------------------------------+--------------------------+
//! | pass - tile's first pass + 1   | step within the pass - 1 |
//! +--------------------------------+--------------------------+
//! ```
//!
//! Code 0 means unreached, and any other code plus [`Tile::base`] is the level. Passes are counted
//! from the tile's first, so that most tiles need only six or seven planes, however long the search
//! is. At the end, [`Unpack`] transposes the planes into a `u32` for each cell.
//!
//! # 4. Two sets of frontiers, so that threads need no locks
//!
//! A pass reads the frontiers of the pass before and writes a second set. The awake tiles are
//! sorted and split into ranges, and each thread gets the only mutable slice of its range. The
//! result therefore cannot depend on the number of threads.

use rayon::prelude::*;

use super::{UNREACHED, Watch};
use crate::Simd;
use crate::common::bits::set_bits;
use crate::common::error::Result;
use crate::common::memory::resize;
use crate::graph::{Grid, Moves, Vertex};
use crate::kernel::{self, Lanes, Vector, VectorKernel, each, prefetch};

/// The width and height of a tile, in cells.
const SIDE: usize = 48;
/// The width of the halo, which is also the number of levels in a pass.
const HALO: usize = 8;
/// The bits of a window's row that are the tile's own cells.
const OWN_BITS: u64 = ((1 << SIDE) - 1) << HALO;

/// A set of a tile's own cells, laid out as vectors 1 to 6 of its window.
type CellSet = [Lanes; SIDE / 8];
const NO_CELLS: CellSet = [Lanes([0; 8]); _];

/// A set of the 3 x 3 tiles centred on one tile, with a bit for each in reading order.
type TileSet = u16;
const CENTRE: usize = 4;

/// The least work that is worth a thread: tiles of a pass, and cells to write out.
const MIN_TILES_PER_TASK: usize = 24;
const MIN_CELLS_PER_TASK: usize = 1 << 16;

#[derive(Default)]
pub struct Tiles {
    /// In reading order.
    tiles: Vec<Tile>,
    /// Each tile's part of the frontier. A pass reads the first set and writes the second.
    frontiers: [Vec<CellSet>; 2],
    /// For each tile, the tiles around it whose frontier lies in its window in the next pass. Only
    /// those frontiers are current.
    woken_by: Vec<TileSet>,
    awake: Vec<Visit>,
    /// The tiles whose `woken_by` is not empty.
    woken: Vec<u32>,
}

/// The work on one tile in one pass.
struct Visit {
    tile: usize,
    woken_by: TileSet,
    /// The result: the tiles whose windows the new frontier lies in.
    wakes: TileSet,
}

/// What the visits of a pass share.
#[derive(Clone, Copy)]
struct Pass<'a> {
    number: u32,
    grid: &'a Grid,
    simd: Simd,
    /// What to add to a tile's index to get the index of each of the 3 x 3 tiles centred on it.
    offsets: [isize; 9],
    frontiers: &'a [CellSet],
}

/// A sorted range of visits, with exclusive access to their tiles and to those tiles' next
/// frontiers. Both slices start at the tile with index `first`.
struct Partition<'a> {
    pass: Pass<'a>,
    visits: &'a mut [Visit],
    first: usize,
    tiles: &'a mut [Tile],
    frontiers: &'a mut [CellSet],
}

impl Tiles {
    pub fn search(
        &mut self,
        grid: &Grid,
        sources: &[Vertex],
        simd: Simd,
        levels: &mut [u32],
        watch: &mut Watch<'_>,
    ) -> Result<()> {
        let columns = grid.width().div_ceil(SIDE);
        let offsets = std::array::from_fn(|place| {
            (place as isize / 3 - 1) * columns as isize + place as isize % 3 - 1
        });
        self.reset(columns * grid.height().div_ceil(SIDE))?;
        self.place_sources(grid, sources, columns);
        for number in 0.. {
            if self.awake.is_empty() {
                break;
            }
            watch.count(self.awake.len() * SIDE * HALO)?;
            let [frontiers, next_frontiers] = &mut self.frontiers;
            let pass = Pass { number, grid, simd, offsets, frontiers };
            let (visits, tiles) = (&mut self.awake[..], &mut self.tiles[..]);
            Partition { pass, visits, first: 0, tiles, frontiers: next_frontiers }
                .split_among(rayon::current_num_threads());
            self.frontiers.swap(0, 1);
            self.wake_neighbours(offsets);
        }
        self.write_out(grid.width(), simd, levels);
        Ok(())
    }

    fn reset(&mut self, count: usize) -> Result<()> {
        resize(&mut self.tiles, count, Tile::default())?;
        self.tiles.iter_mut().for_each(Tile::unload);
        resize(&mut self.woken_by, count, 0)?;
        self.frontiers.iter_mut().try_for_each(|frontiers| resize(frontiers, count, NO_CELLS))
    }

    /// Makes `sources` the frontier that pass 0 reads, and wakes their tiles.
    fn place_sources(&mut self, grid: &Grid, sources: &[Vertex], columns: usize) {
        // Computing a batch of positions before using any lets the divisions overlap.
        let mut places = [(0, 0, 0); 64];
        for sources in sources.chunks(places.len()) {
            for (place, &source) in places.iter_mut().zip(sources) {
                let (x, y) = grid.cell(source);
                *place = (y / SIDE * columns + x / SIDE, x % SIDE, y % SIDE);
            }
            for &(tile, x, y) in &places[..sources.len()] {
                if self.woken_by[tile] == 0 {
                    self.wake(tile, CENTRE);
                    self.frontiers[0][tile] = NO_CELLS;
                }
                add_cell(&mut self.frontiers[0][tile], x, y);
            }
        }
        self.list_woken();
    }

    fn wake_neighbours(&mut self, offsets: [isize; 9]) {
        for index in 0..self.awake.len() {
            let Visit { tile, wakes, .. } = self.awake[index];
            for place in set_bits(wakes.into()).map(|place| place as usize) {
                // Seen from the woken tile, this tile is on the opposite side.
                self.wake(tile.wrapping_add_signed(offsets[place]), 8 - place);
            }
        }
        self.list_woken();
    }

    #[inline]
    fn wake(&mut self, tile: usize, from: usize) {
        if self.woken_by[tile] == 0 {
            self.woken.push(tile as u32);
        }
        self.woken_by[tile] |= 1 << from;
    }

    /// Turns the woken tiles into the next pass's visits. They are sorted only if they are enough
    /// to be split among threads.
    fn list_woken(&mut self) {
        if self.woken.len() >= 2 * MIN_TILES_PER_TASK {
            self.woken.sort_unstable();
        }
        self.awake.clear();
        self.awake.extend(self.woken.drain(..).map(|tile| {
            let tile = tile as usize;
            Visit { tile, woken_by: std::mem::take(&mut self.woken_by[tile]), wakes: 0 }
        }));
    }

    fn write_out(&self, width: usize, simd: Simd, levels: &mut [u32]) {
        let bands = levels.par_chunks_mut(SIDE * width);
        bands
            .zip(self.tiles.par_chunks(width.div_ceil(SIDE)))
            .with_min_len(MIN_CELLS_PER_TASK.div_ceil(SIDE * width))
            .for_each(|(levels, tiles)| kernel::run(simd, Unpack { tiles, levels, width }));
    }
}

impl Partition<'_> {
    fn split_among(self, threads: usize) {
        if threads < 2 || self.visits.len() < 2 * MIN_TILES_PER_TASK {
            return kernel::run(self.pass.simd, self);
        }
        let Self { pass, visits, first, tiles, frontiers } = self;
        let (early, late) = visits.split_at_mut(visits.len() * (threads / 2) / threads);
        let middle = late[0].tile;
        let (tiles, late_tiles) = tiles.split_at_mut(middle - first);
        let (frontiers, late_frontiers) = frontiers.split_at_mut(middle - first);
        let early = Partition { pass, visits: early, first, tiles, frontiers };
        let late = Partition {
            pass,
            visits: late,
            first: middle,
            tiles: late_tiles,
            frontiers: late_frontiers,
        };
        rayon::join(|| early.split_among(threads / 2), || late.split_among(threads.div_ceil(2)));
    }
}

impl VectorKernel for Partition<'_> {
    #[inline(always)]
    fn run<V: Vector>(self) {
        let Pass { number, grid, offsets, frontiers, .. } = self.pass;
        for index in 0..self.visits.len() {
            if let Some(next) = self.visits.get(index + 1) {
                self.tiles[next.tile - self.first].prefetch();
            }
            let visit = &mut self.visits[index];
            let tile = &mut self.tiles[visit.tile - self.first];
            let frontier = &mut self.frontiers[visit.tile - self.first];
            if !tile.is_loaded() {
                tile.load(grid, visit.tile, number);
            }
            if number == 0 {
                *frontier = frontiers[visit.tile];
                visit.wakes = tile.record_sources::<V>(frontier);
                continue;
            }
            let mut around = [&NO_CELLS; 9];
            for place in 0..9 {
                let neighbour = frontiers.get(visit.tile.wrapping_add_signed(offsets[place]));
                around[place] =
                    neighbour.filter(|_| visit.woken_by >> place & 1 == 1).unwrap_or(&NO_CELLS);
            }
            visit.wakes = match grid.moves() {
                Moves::Four => tile.advance::<V>(Moves::Four, around, number, frontier),
                moves => tile.advance::<V>(moves, around, number, frontier),
            };
        }
    }
}

fn add_cell(cells: &mut CellSet, x: usize, y: usize) {
    cells[y / 8].0[y % 8] |= 1 << (x + HALO);
}

#[derive(Clone, Default)]
struct Tile {
    /// The free cells of the window.
    free: [Lanes; 8],
    reached: CellSet,
    /// Plane `b` holds bit `b` of each cell's code. A tile that is not loaded has no planes.
    planes: Vec<CellSet>,
    first_pass: u32,
    /// Which of the 3 x 3 tiles centred on this one are on the grid.
    neighbours: TileSet,
}

impl Tile {
    fn unload(&mut self) {
        self.planes.clear();
    }

    #[inline(always)]
    fn is_loaded(&self) -> bool {
        !self.planes.is_empty()
    }

    /// What to add to a code to get its level, modulo 2^32. Pass `p` ends with level `8p`, and the
    /// tile's first pass has the codes 8 to 15.
    #[inline(always)]
    fn base(&self) -> u32 {
        (HALO as u32).wrapping_mul(self.first_pass).wrapping_sub(15)
    }

    /// Copies the tile's window from `grid`. This is done the first time that a search wakes it.
    fn load(&mut self, grid: &Grid, index: usize, pass: u32) {
        let columns = grid.width().div_ceil(SIDE);
        let (left, top) = (index % columns * SIDE, index / columns * SIDE);
        let rows = self.free.iter_mut().flat_map(|lanes| &mut lanes.0);
        for (y, row) in (top as isize - HALO as isize..).zip(rows) {
            *row = grid.free_bits(left as isize - HALO as isize, y);
        }
        self.reached = NO_CELLS;
        self.planes.reserve_exact(8);
        self.planes.resize(3, NO_CELLS);
        self.first_pass = pass;
        let sides = |start, end| u16::from(start > 0) | 0b010 | u16::from(start + SIDE < end) << 2;
        let (across, down) = (sides(left, grid.width()), sides(top, grid.height()));
        self.neighbours = (0..3).map(|row| (across * (down >> row & 1)) << (3 * row)).sum();
    }

    /// Prefetches what a pass reads, and the planes that it most often writes.
    #[inline(always)]
    fn prefetch(&self) {
        self.free.iter().chain(&self.reached).for_each(prefetch);
        self.planes.iter().take(4).flatten().for_each(prefetch);
    }

    /// Takes pass 0, in which `sources` count as reached at the last step. Returns the tiles to
    /// wake.
    #[inline(always)]
    fn record_sources<V: Vector>(&mut self, sources: &CellSet) -> TileSet {
        let sources: [V; 6] = each(
            #[inline(always)]
            |row| V::load(sources[row]),
        );
        self.record(sources, [sources; 3], 0);
        self.tiles_to_wake(sources)
    }

    /// Takes eight levels, starting from the frontiers of the nine tiles `around`, and writes this
    /// tile's new `frontier`. Returns the tiles to wake.
    ///
    /// Only the cells that were not reached before are recorded.
    #[inline(always)]
    fn advance<V: Vector>(
        &mut self,
        moves: Moves,
        around: [&CellSet; 9],
        pass: u32,
        frontier: &mut CellSet,
    ) -> TileSet {
        let mut within = window::<V>(around);
        // `steps` works out, in binary, the step at which each cell first appears in `within`, less
        // one. That is the number of steps 1 to 7 at which the cell is missing. Bit b of that
        // number flips at each multiple of 2^b at which the cell is missing. There is an odd number
        // of such multiples, so it is the same to start at 1 and flip where the cell is present,
        // which needs no negation.
        let mut steps = [[V::splat(u64::MAX); 6]; 3];
        for step in 1..HALO + 1 {
            within = grow(moves, within, &self.free);
            for (bit, plane) in steps.iter_mut().enumerate() {
                if step % (1 << bit) == 0 && step < HALO {
                    for row in 0..6 {
                        plane[row] = plane[row].xor(within[row + 1]);
                    }
                }
            }
        }
        let (mut fresh, mut last) = ([V::zeroed(); 6], [V::zeroed(); 6]);
        for row in 0..6 {
            fresh[row] =
                within[row + 1].and(V::splat(OWN_BITS)).and(V::load(self.reached[row]).not());
            last[row] = fresh[row].and(steps[0][row]).and(steps[1][row]).and(steps[2][row]);
            frontier[row] = last[row].lanes();
        }
        // Behind the frontier there is often nothing new.
        if fresh[0].or(fresh[1]).or(fresh[2]).or(fresh[3]).or(fresh[4]).or(fresh[5]).is_zero() {
            return 0;
        }
        self.record(fresh, steps, pass);
        self.tiles_to_wake(last)
    }

    /// Writes the codes of the `fresh` cells, which were reached in `pass`. `steps` holds the three
    /// low bits of their codes.
    #[inline(always)]
    fn record<V: Vector>(&mut self, fresh: [V; 6], steps: [[V; 6]; 3], pass: u32) {
        let mut passes = pass - self.first_pass + 1;
        let planes = 4 + passes.ilog2() as usize;
        if self.planes.len() < planes {
            self.planes.resize(planes, NO_CELLS);
        }
        add_intersection(&mut self.reached, fresh, fresh);
        for (plane, bits) in self.planes.iter_mut().zip(steps) {
            add_intersection(plane, fresh, bits);
        }
        while passes != 0 {
            add_intersection(&mut self.planes[3 + passes.trailing_zeros() as usize], fresh, fresh);
            passes &= passes - 1;
        }
    }

    /// The tiles that have some of `frontier` in their window.
    #[inline(always)]
    fn tiles_to_wake<V: Vector>(&self, frontier: [V; 6]) -> TileSet {
        let [top, a, b, c, d, bottom] = frontier;
        let all = top.or(a).or(b).or(c).or(d).or(bottom);
        self.neighbours
            & (columns_to_wake(top) | columns_to_wake(all) << 3 | columns_to_wake(bottom) << 6)
    }
}

/// Three bits, which tell whether `cells` has any in the left neighbour's halo, any at all, and any
/// in the right neighbour's halo.
#[inline(always)]
fn columns_to_wake<V: Vector>(cells: V) -> TileSet {
    let left = cells.lanes_intersecting(V::splat(0xff << HALO)) != 0;
    let right = cells.lanes_intersecting(V::splat(0xff << SIDE)) != 0;
    u16::from(left) | u16::from(!cells.is_zero()) << 1 | u16::from(right) << 2
}

/// Adds to `cells` those that are in both `these` and `those`.
#[inline(always)]
fn add_intersection<V: Vector>(cells: &mut CellSet, these: [V; 6], those: [V; 6]) {
    for row in 0..6 {
        cells[row] = V::load(cells[row]).or(these[row].and(those[row])).lanes();
    }
}

/// The cells of nine tiles that lie in the window of the middle one.
#[inline(always)]
fn window<V: Vector>(around: [&CellSet; 9]) -> [V; 8] {
    each(
        #[inline(always)]
        |vector| {
            let (first, row) = match vector {
                0 => (0, 5),
                7 => (6, 0),
                _ => (3, vector - 1),
            };
            let left = V::load(around[first][row]).shr(SIDE as u32);
            let right = V::load(around[first + 2][row]).shl(SIDE as u32);
            left.or(V::load(around[first + 1][row])).or(right)
        },
    )
}

/// The free cells that are at most one move from `cells`.
#[inline(always)]
fn grow<V: Vector>(moves: Moves, cells: [V; 8], free: &[Lanes; 8]) -> [V; 8] {
    macro_rules! rows {
        (|$row:ident| $value:expr) => {
            each::<V, 8>(
                #[inline(always)]
                |$row| $value,
            )
        };
    }
    let free = rows!(|row| V::load(free[row]));
    let (left, right) = (rows!(|row| cells[row].shr(1)), rows!(|row| cells[row].shl(1)));
    let wide = rows!(|row| left[row].or(cells[row]).or(right[row]));
    let reach = match moves {
        Moves::Four => rows!(|row| wide[row].or(up(&cells, row)).or(down(&cells, row))),
        Moves::EightCuttingCorners => {
            rows!(|row| wide[row].or(up(&wide, row)).or(down(&wide, row)))
        }
        // A diagonal step is allowed only if both ways round its corner are free: sideways and then
        // vertically, and vertically and then sideways.
        Moves::Eight | Moves::Octile => {
            let left = rows!(|row| left[row].and(free[row]));
            let right = rows!(|row| right[row].and(free[row]));
            rows!(|row| {
                let (above, below) =
                    (up(&cells, row).and(free[row]), down(&cells, row).and(free[row]));
                let upwards =
                    above.shr(1).and(up(&left, row)).or(above.shl(1).and(up(&right, row)));
                let downwards =
                    below.shr(1).and(down(&left, row)).or(below.shl(1).and(down(&right, row)));
                wide[row].or(above).or(below).or(upwards).or(downwards)
            })
        }
    };
    rows!(|row| reach[row].and(free[row]))
}

/// Vector `row` of the window, after all its cells have moved up by one row.
#[inline(always)]
fn up<V: Vector>(cells: &[V; 8], row: usize) -> V {
    cells[row].next_lanes(if row < 7 { cells[row + 1] } else { V::zeroed() })
}

#[inline(always)]
fn down<V: Vector>(cells: &[V; 8], row: usize) -> V {
    cells[row].previous_lanes(if row > 0 { cells[row - 1] } else { V::zeroed() })
}

/// Converts the planes of one row of tiles into a level for each cell.
struct Unpack<'a> {
    tiles: &'a [Tile],
    levels: &'a mut [u32],
    width: usize,
}

/// A byte for each cell of eight rows: word `k` of a row has the cells from bit `8k` on.
type Bytes = [Lanes; 8];

impl VectorKernel for Unpack<'_> {
    #[inline(always)]
    fn run<V: Vector>(self) {
        let Self { tiles, levels, width } = self;
        let mut bytes = [Bytes::default(); 4];
        for (vector, rows) in levels.chunks_mut(8 * width).enumerate() {
            for (index, tile) in tiles.iter().enumerate() {
                if let Some(later) = tiles.get(index + 2) {
                    later.planes.iter().for_each(|plane| prefetch(&plane[vector]));
                }
                let groups = tile.planes.len().div_ceil(8);
                for (bytes, planes) in bytes.iter_mut().zip(tile.planes.chunks(8)) {
                    *bytes = transposed::<V>(planes, vector);
                }
                for (row, levels) in rows.chunks_exact_mut(width).enumerate() {
                    let levels = &mut levels[index * SIDE..];
                    if let Some(whole) = levels.first_chunk_mut() {
                        write_row(whole, &bytes[..groups], row, tile.base());
                    } else {
                        let mut whole = [0; SIDE];
                        write_row(&mut whole, &bytes[..groups], row, tile.base());
                        levels.copy_from_slice(&whole[..levels.len()]);
                    }
                }
            }
        }
    }
}

#[inline(always)]
fn write_row(levels: &mut [u32; SIDE], groups: &[Bytes], row: usize, base: u32) {
    for (word, levels) in (1..).zip(levels.as_chunks_mut::<8>().0) {
        let mut codes = [0; 8];
        for bytes in groups.iter().rev() {
            let bytes: [u8; 8] = bytemuck::cast_ref::<_, [[u8; 8]; 8]>(&bytes[word])[row];
            for cell in 0..8 {
                codes[cell] = codes[cell] << 8 | u32::from(bytes[cell]);
            }
        }
        for (level, code) in levels.iter_mut().zip(codes) {
            *level = if code == 0 { UNREACHED } else { base.wrapping_add(code) };
        }
    }
}

/// Transposes one vector from each of up to eight planes into a byte for each cell.
///
/// Within a row, a bit is addressed by its plane, its byte and its position in that byte, which are
/// three binary digits each. The first three rounds swap the plane with the position, and the last
/// three swap the result with the byte. That leaves the eight bits of each cell in one byte.
#[inline(always)]
fn transposed<V: Vector>(planes: &[CellSet], vector: usize) -> Bytes {
    let mut words: [V; 8] = each(
        #[inline(always)]
        |plane| if plane < planes.len() { V::load(planes[plane][vector]) } else { V::zeroed() },
    );
    for (apart, shift) in [(1, 1), (2, 2), (4, 4), (1, 8), (2, 16), (4, 32)] {
        let low = V::splat(u64::MAX / ((1 << shift) + 1));
        words = each(
            #[inline(always)]
            |word| match word & apart {
                0 => low.select(words[word], words[word ^ apart].shl(shift)),
                _ => low.select(words[word ^ apart].shr(shift), words[word]),
            },
        );
    }
    each(
        #[inline(always)]
        |word| words[word].lanes(),
    )
}
