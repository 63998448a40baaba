//! The density of the tiles, from so few rows that its cost follows the squares and not the tiles.

use super::{Atlas, Links, Store};
use crate::backends::tiles::{low_bits, shifted};
use crate::common::error::Result;
use crate::common::random::mix;
use crate::life::{Area, Cell, Density};

/// Finding the tile at a place costs as much as reading this many rows.
const LOOK_UP: u64 = 4;

impl<S: Store, const N: usize> Atlas<S, N> {
    /// Implements [`Cells::density`](crate::Cells::density). All live cells are inside `grid`.
    ///
    /// It reads some of each tile in view if it can. If not, it reads some of the tiles, picked by
    /// place or by number, whichever reaches the larger share of them.
    pub fn density(&self, grid: Area, area: Area, scale: u32) -> Result<Density> {
        let mut density = Density::new(area, scale)?;
        let Some(area) = density.area().intersection(grid) else { return Ok(density) };
        let (budget, tile, slots) = (density.budget(), self.tiling.tile(), self.places.len());
        // A tile may have to be searched for its one live row.
        let each = ((tile.y * tile.z) as u64).div_ceil(32);
        let (places, listing) = (self.tiling.places(area).volume(), self.ids.len() as u64 * each);
        if places.saturating_mul((LOOK_UP + each).into()).min(listing.into()) <= budget.into() {
            self.add_tiles(&Vec::from_iter(self.tiles_in(grid, area)), 1.0, &mut density);
        } else if places < u128::from(listing / LOOK_UP) {
            Density::sample(area, 64, budget / LOOK_UP).for_each(area, 0, |run, weight| {
                density.add_word(run.min(), self.word(run), weight);
            });
        } else {
            // One number from each of so many even ranges.
            let picks = budget / each;
            let start = |range: u64| range * slots as u64 / picks;
            let ids = (0..picks).map(|at| start(at) + mix(0, at) % (start(at + 1) - start(at)));
            let tiles = (ids.map(|id| id as usize))
                .filter(|&id| self.links[id].ids[Links::<N>::MIDDLE] != 0)
                .map(|id| (id, self.tiling.area(self.places[id])))
                .filter(|(_, tile)| tile.intersection(area).is_some());
            density.mark_as_estimate();
            self.add_tiles(&Vec::from_iter(tiles), slots as f64 / picks as f64, &mut density);
        }
        Ok(density)
    }

    /// Counts each of the tiles `times` over, from its share of the budget.
    fn add_tiles(&self, tiles: &[(usize, Area)], times: f64, density: &mut Density) {
        // The rows of a tile, as the first cell of each, from its corner.
        let rows_of = |part: Area, corner: Cell| {
            let [min, max] = [part.min(), part.max()].map(|at| Cell { x: 0, ..at.minus(corner) });
            Area::new(min, max)
        };
        let (area, tile) = (density.area(), self.tiling.tile());
        let depth = area.size()[2].min(tile.z as u128) as i64;
        // A row that is picked out costs about two that are read in turn.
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

    /// The cells of a run of at most 64.
    fn word(&self, run: Area) -> u64 {
        let parts = self.tiling.places(run).cells().filter_map(|place| {
            let (id, at) = (*self.ids.get(&place)?, run.min().minus(self.tiling.area(place).min()));
            Some(shifted(self.store.row(id as usize, at.y as usize, at.z as usize), -at.x))
        });
        parts.fold(0, |word, part| word | part) & low_bits(run.size()[0] as u32)
    }
}
