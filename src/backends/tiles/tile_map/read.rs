//! Reads the cells of a [`TileMap`]: as blocks, as a summary, or as a density for the viewer.

use rayon::prelude::*;

use super::{TileCells, TileMap, shared_rows};
use crate::backends::tiles::{low_bits, shifted};
use crate::common::random::mix;
use crate::life::SummaryBuilder;
use crate::{Area, Block, Cell, Cells, Count, Density, Result, Summary, Visit};

impl<S: TileCells, const N: usize> Cells for TileMap<S, N> {
    fn blocks(&self, area: Area, visit: &mut Visit<'_>) -> Result<()> {
        let wanted = self
            .tiles_in(area)
            .filter_map(|(id, tile)| tile.intersection(area).filter(|_| self.occupied(id) != 0));
        let mut corners: Vec<Cell> = wanted.flat_map(Block::corners_in).collect();
        corners.sort_unstable();
        corners.dedup();
        for corner in corners {
            let block = self.block(corner);
            if !block.is_empty() {
                visit(&block)?;
            }
        }
        Ok(())
    }

    fn population(&self) -> Result<Count> {
        Ok(self.tiles().map(|(id, _)| self.store.population(id)).sum::<u64>().into())
    }

    /// Each layer of a tile is summarised where it lies, without being cut into blocks.
    fn summary(&self) -> Result<Summary> {
        /// Fewer tiles are not worth a thread.
        const CHUNK: usize = 128;
        let of_chunk = |first: usize| {
            let mut builder = SummaryBuilder::default();
            for (id, place) in self.tiles_among(first..self.links.len().min(first + CHUNK)) {
                let (corner, size) = (self.tiling.area(place).min(), self.tiling.size(place));
                let mut layer = Block::covering(Cell::default());
                for z in 0..size.z {
                    for (y, row) in layer.rows_mut()[..size.y as usize].iter_mut().enumerate() {
                        *row = self.store.row(id, y, z as usize);
                    }
                    builder.add_moved(&layer, corner.plus(Cell::new_3d(0, 0, z)));
                }
            }
            Summary::from(builder)
        };
        if self.links.len() <= CHUNK {
            return Ok(of_chunk(0));
        }
        let firsts = (0..self.links.len()).into_par_iter().step_by(CHUNK);
        Ok(firsts.map(of_chunk).reduce(Summary::default, Summary::merged))
    }

    /// The cost follows the number of squares in the result, not the number of tiles.
    ///
    /// If the budget allows, this reads some rows of every tile in view. Otherwise it samples the
    /// tiles, either by place or by id, whichever reaches more of them.
    fn density(&self, area: Area, scale: u32) -> Result<Density> {
        /// Finding the tile at a place costs as much as reading this many rows.
        const LOOK_UP: u64 = 4;
        let mut density = Density::new(area, scale)?;
        let Some(area) = density.area().intersection(self.grid) else { return Ok(density) };
        let (budget, tile, slots) = (density.budget(), self.tiling.tile, self.places.len());
        // A tile may have to be searched for its one live row.
        let per_tile = ((tile.y * tile.z) as u64).div_ceil(32);
        let (places, listing) =
            (self.tiling.places(area).volume(), self.ids.len() as u64 * per_tile);
        if places.saturating_mul((LOOK_UP + per_tile).into()).min(listing.into()) <= budget.into() {
            self.add_tiles(&Vec::from_iter(self.tiles_in(area)), 1.0, &mut density);
        } else if places < u128::from(listing / LOOK_UP) {
            Density::sample(area, 64, budget / LOOK_UP).for_each(area, 0, |run, weight| {
                density.add_word(run.min(), self.word(run), weight);
            });
        } else {
            // Cut the ids into `picks` equal ranges, and take one id from each.
            let picks = budget / per_tile;
            let start = |range: u64| range * slots as u64 / picks;
            let ids = (0..picks).map(|at| start(at) + mix(0, at) % (start(at + 1) - start(at)));
            let tiles = (ids.map(|id| id as usize))
                .filter(|&id| self.exists(id))
                .map(|id| (id, self.tiling.area(self.places[id])))
                .filter(|(_, tile)| tile.intersection(area).is_some());
            density.mark_as_estimate();
            self.add_tiles(&Vec::from_iter(tiles), slots as f64 / picks as f64, &mut density);
        }
        Ok(density)
    }

    fn bytes_held(&self) -> u64 {
        (self.links.len() * Self::BYTES_PER_TILE) as u64 + self.reserved
    }
}

impl<S: TileCells, const N: usize> TileMap<S, N> {
    /// The id of each tile that meets `area`, with the cells that the tile covers.
    fn tiles_in(&self, area: Area) -> impl Iterator<Item = (usize, Area)> {
        /// Looking up a place costs as much as passing over this many tiles.
        const LOOK_UP: usize = 8;
        let places = area.intersection(self.grid).map(|inside| self.tiling.places(inside));
        let few = places.filter(|places| places.volume() < (self.ids.len() / LOOK_UP) as u128);
        let looked_up = (few.into_iter().flat_map(Area::cells))
            .filter_map(|place| Some((*self.ids.get(&place)? as usize, place)));
        let all = few.is_none().then(|| self.tiles()).into_iter().flatten();
        let tiles = looked_up.chain(all).map(|(id, place)| (id, self.tiling.area(place)));
        tiles.filter(move |(_, tile)| tile.intersection(area).is_some())
    }

    fn block(&self, corner: Cell) -> Block {
        let mut block = Block::covering(corner);
        let places = block.area().intersection(self.grid).map(|inside| self.tiling.places(inside));
        for place in places.into_iter().flat_map(Area::cells) {
            let Some(&id) = self.ids.get(&place) else { continue };
            let tile = self.tiling.area(place);
            let offset = corner.minus(tile.min());
            for y in shared_rows(&block, tile) {
                let row = self.store.row(id as usize, (y + offset.y) as usize, offset.z as usize);
                block.rows_mut()[y as usize] |= shifted(row, -offset.x);
            }
        }
        block
    }

    /// Samples each of `tiles` within an equal part of the budget, and adds it to `density` with
    /// the weight `times`.
    fn add_tiles(&self, tiles: &[(usize, Area)], times: f64, density: &mut Density) {
        // The first cell of each row of `part`, counted from the tile's corner.
        let rows_of = |part: Area, corner: Cell| {
            let [min, max] = [part.min(), part.max()].map(|at| Cell { x: 0, ..at.minus(corner) });
            Area::new(min, max)
        };
        let (area, tile) = (density.area(), self.tiling.tile);
        let depth = area.size()[2].min(tile.z as u128) as i64;
        // Reading a sampled row costs about as much as reading two rows in sequence.
        let most = density.budget() / 2 / tiles.len().max(1) as u64;
        let sample = Density::sample(Area::new((0, 0), (0, tile.y - 1, depth - 1)), 1, most);
        for &(id, tile) in tiles {
            let Some(part) = tile.intersection(area) else { continue };
            let (corner, rows) = (tile.min(), rows_of(part, tile.min()));
            let row = |at: Cell| self.store.row(id, at.y as usize, at.z as usize);
            let mut seen = 0;
            sample.for_each(
                rows,
                (corner.x ^ corner.y << 21 ^ corner.z << 42) as u64,
                |run, weight| {
                    seen |= row(run.min());
                    density.add_word(corner.plus(run.min()), row(run.min()), weight * times);
                },
            );
            // A sample must not hide a lone glider.
            if seen == 0
                && !density.is_exact()
                && let Some(at) = rows.cells().find(|&at| row(at) != 0)
            {
                density.add_word(corner.plus(at), row(at), times);
            }
        }
    }

    /// The cells of `run`, which is at most 64 cells of one row, as bits.
    fn word(&self, run: Area) -> u64 {
        let parts = self.tiling.places(run).cells().filter_map(|place| {
            let (id, at) = (*self.ids.get(&place)?, run.min().minus(self.tiling.area(place).min()));
            Some(shifted(self.store.row(id as usize, at.y as usize, at.z as usize), -at.x))
        });
        parts.fold(0, |word, part| word | part) & low_bits(run.size()[0] as u32)
    }
}
