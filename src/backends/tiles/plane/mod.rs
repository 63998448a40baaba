//! The unbounded plane: tiles where there is life, of which only the changing ones are stepped.

mod fold;
mod tile;

use super::atlas::{Atlas, Share, Store, Tiling, grow};
use super::{Layout, Options};
use crate::common::error::Result;
use crate::common::memory::MemoryLimit;
use crate::kernel::{Circuit, CompiledRule, Portable, RuleJob, Vector, square_scratch};
use crate::life::{Area, Cell, Cells, Count, Density, Summary, Topology, Transition, Visit};
use tile::{Border, Tile, directions_seeing};
pub use tile::{HALO, SIDE};

/// What the cells of one full block cost here.
pub const BYTES_PER_BLOCK: u64 = (PlaneAtlas::BYTES_PER_TILE * 64 * 64 / (SIDE * SIDE)) as u64;

/// At best a tile's pass takes a twentieth of a microsecond, and a hand-over a few microseconds.
const LEAST_SHARE: usize = 56;

type PlaneAtlas = Atlas<TileStore, 9>;

#[derive(Default)]
struct TileStore {
    tiles: Vec<Tile>,
    /// The borders of the current generation, which a pass only reads.
    borders: Vec<Border>,
    /// Those that it writes. A tile sleeps only after a pass that left it the same, so a sleeper
    /// has the same border in both.
    next_borders: Vec<Border>,
}

pub struct Plane {
    atlas: PlaneAtlas,
    rule: CompiledRule,
    /// The length of the last pass, which is the period that the sleepers are known to have.
    last_pass: u32,
}

impl Plane {
    pub fn new(cells: &dyn Cells, phases: &[Transition; 2], options: &Options) -> Result<Self> {
        let tile = Cell::new_3d(SIDE as i64, SIDE as i64, 1);
        let tiling = Tiling::new(tile, &Topology::unbounded(2));
        let mut atlas = PlaneAtlas::load(cells, tiling, options.memory)?;
        (0..atlas.store.tiles.len()).for_each(|id| atlas.store.publish(id));
        let rule = CompiledRule::new(phases, options.simd);
        Ok(Self { atlas, rule, last_pass: HALO })
    }

    /// Takes up to [`HALO`] generations, and returns how many tiles were awake.
    pub fn pass(&mut self, generations: u32) -> Result<usize> {
        let same_phase = !self.rule.alternates() || self.last_pass.is_multiple_of(2);
        if !(same_phase && generations.is_multiple_of(self.last_pass)) {
            self.atlas.wake_all();
        }
        let rule = &self.rule;
        let awake = self.atlas.pass(
            LEAST_SHARE / rule.cost(),
            |store| (&store.borders[..], (&mut store.tiles[..], &mut store.next_borders[..])),
            |borders, share| rule.run(Pass { borders, share, generations }),
        )?;
        let store = &mut self.atlas.store;
        std::mem::swap(&mut store.borders, &mut store.next_borders);
        self.rule.count(generations.into());
        self.last_pass = generations;
        Ok(awake)
    }

    /// A stride that stays within `safe` generations, at least [`HALO`], unless all tiles sleep.
    pub fn stride_at_most(&mut self, most: u64, safe: u64) -> Result<u64> {
        /// Enough that looking at the clock between strides costs nothing.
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
        self.atlas.tiles().map(|(id, place)| {
            let tile = &self.atlas.store.tiles[id];
            (self.atlas.tiling().area(place), (0..SIDE).map(|y| tile.row(y)))
        })
    }

    /// Flips a cell between passes. It fails only if it needs a new tile.
    pub fn toggle(&mut self, cell: Cell) -> Result<()> {
        let tiling = self.atlas.tiling();
        let place = tiling.places(cell.into()).min();
        let id = self.atlas.wake_at(place)?;
        let Cell { x, y, .. } = cell.minus(tiling.area(place).min());
        let mut change: Tile = bytemuck::Zeroable::zeroed();
        change.set_row(y as usize, 1 << x);
        let tile = &mut self.atlas.store.tiles[id];
        tile.set_row(y as usize, tile.row(y as usize) ^ 1 << x);
        self.atlas.store.publish(id);
        self.atlas.wake_around(id, directions_seeing(&change.vectors::<Portable>()));
        Ok(())
    }

    pub fn bytes_in_use(&self) -> u64 {
        self.atlas.bytes_in_use()
    }
}

impl Layout for Plane {
    fn stride(&mut self, most: u64) -> Result<u64> {
        self.stride_at_most(most, most)
    }

    fn set_memory(&mut self, memory: MemoryLimit) {
        self.atlas.memory = memory;
    }
}

impl Cells for Plane {
    fn blocks(&self, area: Area, visit: &mut Visit<'_>) -> Result<()> {
        self.atlas.blocks(Area::EVERYWHERE, area, visit)
    }

    fn population(&self) -> Result<Count> {
        let rows = self.tiles().flat_map(|(_, rows)| rows);
        Ok(rows.map(|row| u64::from(row.count_ones())).sum::<u64>().into())
    }

    fn summary(&self) -> Result<Summary> {
        Ok(self.atlas.summary())
    }

    fn density(&self, area: Area, scale: u32) -> Result<Density> {
        self.atlas.density(Area::EVERYWHERE, area, scale)
    }

    fn bytes_held(&self) -> u64 {
        self.atlas.bytes_held()
    }
}

struct Pass<'a> {
    borders: &'a [Border],
    share: Share<'a, (&'a mut [Tile], &'a mut [Border]), 9>,
    generations: u32,
}

impl RuleJob for Pass<'_> {
    #[inline(always)]
    fn run<V: Vector, C: Circuit>(self, phases: [C; 2]) {
        let Share { awake, first, tiles: (tiles, next_borders), links, calls, alarms, .. } =
            self.share;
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
                calls[id as usize],
                self.generations,
                phases,
                &mut scratch,
            );
            alarms.ring_with(links, changed);
        }
    }
}

impl TileStore {
    fn publish(&mut self, id: usize) {
        self.borders[id] = Border::of(&self.tiles[id].vectors::<Portable>());
    }
}

impl Store for TileStore {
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

    fn occupied(&self, id: usize, _: Cell) -> u32 {
        directions_seeing(&self.tiles[id].vectors::<Portable>())
    }
}
