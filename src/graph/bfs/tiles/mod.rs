//! Bit-parallel search of a grid.
//!
//! A level of a search is the last one, grown by a cell each way and cut down to the free cells: a
//! few shifts and gates for 512 cells. The grid is split into tiles of 48 x 48, and only those near
//! the frontier are awake. With a rim of 8 cells from its neighbours, a tile fills eight vectors and
//! can take 8 levels in registers. So threads meet only once in 8 levels, which is a *pass*.
//!
//! Tiles keep the levels of their cells as bit planes, and write them out as numbers at the end.

mod tile;
mod unpack;

use rayon::prelude::*;

use crate::Simd;
use crate::common::bits::set_bits;
use crate::common::error::Result;
use crate::common::memory::resize;
use crate::graph::{Grid, Moves, Vertex};
use crate::kernel::{self, Job, Vector};
use tile::{Around, CENTRE, Cells, NO_CELLS, SIDE, Tile};
use unpack::Unpack;

/// A thread is given at least so many tiles of a pass, or so many cells to write out.
const FEWEST_TILES: usize = 24;
const FEWEST_CELLS: usize = 1 << 16;

#[derive(Default)]
pub struct Tiles {
    /// In reading order.
    tiles: Vec<Tile>,
    /// Each tile's part of the frontier. A pass reads the first set and writes the second.
    frontiers: [Vec<Cells>; 2],
    /// For each tile, those around it whose frontier is within its reach in the next pass.
    callers: Vec<Around>,
    awake: Vec<Visit>,
    woken: Vec<u32>,
}

/// One tile's turn in a pass.
struct Visit {
    tile: usize,
    callers: Around,
    /// The tiles that its new frontier comes near.
    calls: Around,
}

/// What the visits of a pass share.
#[derive(Clone, Copy)]
struct Pass<'a> {
    number: u32,
    grid: &'a Grid,
    simd: Simd,
    /// From a tile's index to those of the nine around it.
    offsets: [isize; 9],
    frontiers: &'a [Cells],
}

/// Some visits in order, with the only right to change the tiles from `first` on.
struct Share<'a> {
    pass: Pass<'a>,
    visits: &'a mut [Visit],
    first: usize,
    tiles: &'a mut [Tile],
    frontiers: &'a mut [Cells],
}

impl Tiles {
    pub fn search(
        &mut self,
        grid: &Grid,
        sources: &[Vertex],
        simd: Simd,
        levels: &mut [u32],
    ) -> Result<()> {
        let columns = grid.width().div_ceil(SIDE);
        let offsets = std::array::from_fn(|place| {
            (place as isize / 3 - 1) * columns as isize + place as isize % 3 - 1
        });
        self.reset(columns * grid.height().div_ceil(SIDE))?;
        self.plant(grid, sources, columns);
        for number in 0.. {
            if self.awake.is_empty() {
                break;
            }
            let [frontiers, next_frontiers] = &mut self.frontiers;
            let pass = Pass { number, grid, simd, offsets, frontiers };
            let (visits, tiles) = (&mut self.awake[..], &mut self.tiles[..]);
            Share { pass, visits, first: 0, tiles, frontiers: next_frontiers }
                .split_among(rayon::current_num_threads());
            self.frontiers.swap(0, 1);
            self.wake(offsets);
        }
        self.write_out(grid.width(), simd, levels);
        Ok(())
    }

    fn reset(&mut self, count: usize) -> Result<()> {
        resize(&mut self.tiles, count, Tile::default())?;
        self.tiles.iter_mut().for_each(Tile::forget);
        resize(&mut self.callers, count, 0)?;
        self.frontiers.iter_mut().try_for_each(|frontiers| resize(frontiers, count, NO_CELLS))
    }

    /// Makes the sources the frontier, for pass 0 to take in.
    fn plant(&mut self, grid: &Grid, sources: &[Vertex], columns: usize) {
        // Finding the places apart from setting them lets the divisions overlap.
        let mut places = [(0, 0, 0); 64];
        for sources in sources.chunks(places.len()) {
            for (place, &source) in places.iter_mut().zip(sources) {
                let (x, y) = grid.cell(source);
                *place = (y / SIDE * columns + x / SIDE, x % SIDE, y % SIDE);
            }
            for &(tile, x, y) in &places[..sources.len()] {
                if self.callers[tile] == 0 {
                    self.call(tile, CENTRE);
                    self.frontiers[0][tile] = NO_CELLS;
                }
                tile::add_cell(&mut self.frontiers[0][tile], x, y);
            }
        }
        self.list_woken();
    }

    fn wake(&mut self, offsets: [isize; 9]) {
        for index in 0..self.awake.len() {
            let Visit { tile, calls, .. } = self.awake[index];
            for place in set_bits(calls.into()).map(|place| place as usize) {
                // The caller is on the opposite side of the tile that it calls.
                self.call(tile.wrapping_add_signed(offsets[place]), 8 - place);
            }
        }
        self.list_woken();
    }

    #[inline]
    fn call(&mut self, tile: usize, from: usize) {
        if self.callers[tile] == 0 {
            self.woken.push(tile as u32);
        }
        self.callers[tile] |= 1 << from;
    }

    fn list_woken(&mut self) {
        if self.woken.len() >= 2 * FEWEST_TILES {
            self.woken.sort_unstable();
        }
        self.awake.clear();
        self.awake.extend(self.woken.drain(..).map(|tile| {
            let tile = tile as usize;
            Visit { tile, callers: std::mem::take(&mut self.callers[tile]), calls: 0 }
        }));
    }

    fn write_out(&self, width: usize, simd: Simd, levels: &mut [u32]) {
        let bands = levels.par_chunks_mut(SIDE * width);
        bands
            .zip(self.tiles.par_chunks(width.div_ceil(SIDE)))
            .with_min_len(FEWEST_CELLS.div_ceil(SIDE * width))
            .for_each(|(levels, tiles)| kernel::run(simd, Unpack { tiles, levels, width }));
    }
}

impl Share<'_> {
    fn split_among(self, threads: usize) {
        if threads < 2 || self.visits.len() < 2 * FEWEST_TILES {
            return kernel::run(self.pass.simd, self);
        }
        let Self { pass, visits, first, tiles, frontiers } = self;
        let (early, late) = visits.split_at_mut(visits.len() * (threads / 2) / threads);
        let middle = late[0].tile;
        let (tiles, late_tiles) = tiles.split_at_mut(middle - first);
        let (frontiers, late_frontiers) = frontiers.split_at_mut(middle - first);
        let early = Share { pass, visits: early, first, tiles, frontiers };
        let late = Share {
            pass,
            visits: late,
            first: middle,
            tiles: late_tiles,
            frontiers: late_frontiers,
        };
        rayon::join(|| early.split_among(threads / 2), || late.split_among(threads.div_ceil(2)));
    }
}

impl Job for Share<'_> {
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
                visit.calls = tile.take_sources::<V>(frontier);
                continue;
            }
            let mut around = [&NO_CELLS; 9];
            for place in 0..9 {
                let caller = frontiers.get(visit.tile.wrapping_add_signed(offsets[place]));
                around[place] =
                    caller.filter(|_| visit.callers >> place & 1 == 1).unwrap_or(&NO_CELLS);
            }
            visit.calls = match grid.moves() {
                Moves::Four => tile.advance::<V>(Moves::Four, around, number, frontier),
                moves => tile.advance::<V>(moves, around, number, frontier),
            };
        }
    }
}
