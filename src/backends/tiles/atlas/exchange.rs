//! Copies cells between tiles and the blocks in which the rest of the crate sees them.

use rayon::prelude::*;

use super::{Atlas, Store, Tiling};
use crate::backends::tiles::{low_bits, shifted};
use crate::common::error::Result;
use crate::common::memory::MemoryLimit;
use crate::life::{Area, Block, Cell, Cells, Summary, SummaryBuilder, Visit, out_of_coordinates};

impl<S: Store, const N: usize> Atlas<S, N> {
    /// Tiles that hold `cells`, all awake.
    pub fn load(cells: &dyn Cells, tiling: Tiling, memory: MemoryLimit) -> Result<Self> {
        // About the fewest tiles that could do, so that hopeless work is refused before it starts.
        let outline = cells.outline()?;
        let hull = outline.hull.map_or(0, |hull| tiling.places(hull).volume());
        let tile = tiling.tile();
        let covering = u128::from(outline.blocks) * 64 * 64 / (tile.x * tile.y * tile.z) as u128;
        let fills_hull = hull <= covering + covering / 4;
        let tiles = u64::try_from(if fills_hull { hull } else { covering }).unwrap_or(u64::MAX);
        let mut atlas = Self::with_room(tiling, tiles, memory)?;
        cells.blocks(Area::EVERYWHERE, &mut |block| atlas.add(block))?;
        atlas.wake_all();
        Ok(atlas)
    }

    fn add(&mut self, block: &Block) -> Result<()> {
        let Some(bounds) = block.bounds() else { return Ok(()) };
        for place in self.tiling.places(bounds).cells() {
            if !self.tiling.has_coordinates(place) {
                return Err(out_of_coordinates());
            }
            let tile = self.tiling.area(place);
            let columns = low_bits(tile.size()[0] as u32);
            let offset = block.corner().minus(tile.min());
            let mut id = None;
            for y in shared_rows(block, tile) {
                let row = shifted(block.rows()[y as usize], offset.x) & columns;
                if row != 0 {
                    let id = *id.insert(id.map_or_else(|| self.wake_at(place), Ok)?);
                    let (y, z) = ((y + offset.y) as usize, offset.z as usize);
                    self.store.set_row(id, y, z, self.store.row(id, y, z) | row);
                }
            }
        }
        Ok(())
    }

    /// The tiles that meet `area`, each with the cells that it covers. All are inside `grid`.
    pub fn tiles_in(&self, grid: Area, area: Area) -> impl Iterator<Item = (usize, Area)> {
        /// Looking up a place costs as much as passing over this many tiles.
        const LOOK_UP: usize = 8;
        let places = area.intersection(grid).map(|inside| self.tiling.places(inside));
        let few = places.filter(|places| places.volume() < (self.ids.len() / LOOK_UP) as u128);
        let looked_up = (few.into_iter().flat_map(Area::cells))
            .filter_map(|place| Some((*self.ids.get(&place)? as usize, place)));
        let all = few.is_none().then(|| self.tiles()).into_iter().flatten();
        let tiles = looked_up.chain(all).map(|(id, place)| (id, self.tiling.area(place)));
        tiles.filter(move |(_, tile)| tile.intersection(area).is_some())
    }

    /// Implements [`Cells::blocks`]. All live cells are inside `grid`.
    pub fn blocks(&self, grid: Area, area: Area, visit: &mut Visit<'_>) -> Result<()> {
        let wanted = self
            .tiles_in(grid, area)
            .filter_map(|(id, tile)| tile.intersection(area).filter(|_| self.occupied(id) != 0));
        let mut corners: Vec<Cell> = wanted.flat_map(Block::corners_in).collect();
        corners.sort_unstable();
        corners.dedup();
        for corner in corners {
            let block = self.block(corner, grid);
            if !block.is_empty() {
                visit(&block)?;
            }
        }
        Ok(())
    }

    /// Implements [`Cells::summary`]. Each layer of a tile is summed up where it lies, without
    /// being cut into blocks.
    pub fn summary(&self) -> Summary {
        /// Fewer tiles are not worth a thread.
        const SHARE: usize = 128;
        let of_share = |first: usize| {
            let mut tally = SummaryBuilder::default();
            for (id, place) in self.tiles_among(first..self.links.len().min(first + SHARE)) {
                let (corner, size) = (self.tiling.area(place).min(), self.tiling.size(place));
                let mut layer = Block::covering(Cell::default());
                for z in 0..size.z {
                    for (y, row) in layer.rows_mut()[..size.y as usize].iter_mut().enumerate() {
                        *row = self.store.row(id, y, z as usize);
                    }
                    tally.add_moved(&layer, corner.plus(Cell::new_3d(0, 0, z)));
                }
            }
            Summary::from(tally)
        };
        if self.links.len() <= SHARE {
            return of_share(0);
        }
        let firsts = (0..self.links.len()).into_par_iter().step_by(SHARE);
        firsts.map(of_share).reduce(Summary::default, Summary::merged)
    }

    fn block(&self, corner: Cell, grid: Area) -> Block {
        let mut block = Block::covering(corner);
        let places = block.area().intersection(grid).map(|inside| self.tiling.places(inside));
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
}

/// The rows of `block` that run through `tile`.
fn shared_rows(block: &Block, tile: Area) -> std::ops::RangeInclusive<i64> {
    let top = block.corner().y;
    (tile.min().y - top).max(0)..=(tile.max().y - top).min(Block::SIDE - 1)
}
