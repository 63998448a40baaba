//! The bookkeeping that the plane and the bricks share: which tiles exist, which are neighbours,
//! and which are awake.
//!
//! Only *awake* tiles are stepped. A tile *sleeps* when the last pass changed neither the tile nor
//! its halo, because the next pass would then give the same result again. A tile that does not
//! exist counts as empty and asleep. It is created when a neighbour tries to wake it.
//!
//! Each tile has a number, its *id*, and stores the ids of its neighbours. So a pass uses no hash
//! map, except to create and free tiles.
//!
//! A pass lists the awake tiles in order of id, and cuts that list into chunks for the threads.
//! Each chunk then lies in its own range of the arrays, so the borrow checker proves that no two
//! threads write to one tile. The result cannot depend on the number of threads.

mod read;
mod wake;

use std::ops::{Range, RangeInclusive};
use std::sync::{Mutex, PoisonError};

use ahash::AHashMap;
use bytemuck::Zeroable;
use rayon::prelude::*;

use super::tiling::Tiling;
use super::{grow, low_bits, shifted};
use crate::common::bits::set_bits;
use crate::common::memory::{refused_by_system, return_freed_memory};
use crate::life::out_of_coordinates;
use crate::{Area, Block, Cell, Cells, Error, MemoryLimit, Result, Topology};
use wake::{ALL_PARTS, Links, WakeSet};

/// The storage for the cells of all tiles, indexed by id.
pub trait TileCells: Default + Send + Sync {
    const BYTES_PER_TILE: usize;

    /// Adds empty tiles until there are `tiles`.
    fn grow(&mut self, tiles: usize) -> Result<()>;

    /// One row of a tile. Bit `x` is the cell at (x, y, z), counted from the tile's corner.
    fn row(&self, id: usize, y: usize, z: usize) -> u64;

    fn set_row(&mut self, id: usize, y: usize, z: usize, row: u64);

    fn population(&self, id: usize) -> u64;

    /// The set of directions whose tiles have a live cell of this tile in their halo. The middle
    /// direction is in the set unless the tile is empty. `size` is the size of this tile.
    fn occupied(&self, id: usize, size: Cell) -> u32;
}

/// A sparse set of tiles that have `N - 1` neighbours each: `N` is 9 in 2D and 27 in 3D.
pub struct TileMap<S, const N: usize> {
    pub store: S,
    pub memory: MemoryLimit,
    /// The part of the limit that the layout uses for something else.
    reserved: u64,
    pub tiling: Tiling,
    /// The whole grid. Every live cell is inside it.
    pub grid: Area,
    ids: AHashMap<Cell, u32>,
    places: Vec<Cell>,
    links: Vec<Links<N>>,
    /// The unused ids, with the lowest last.
    free: Vec<u32>,
    /// The tiles that the next pass must step.
    wake_set: WakeSet,
    /// Each thread of a parallel pass has its own set. They are merged into `wake_set` after the
    /// pass.
    thread_wake_sets: Vec<Mutex<WakeSet>>,
    /// The tiles of the current pass, in order of id, with their dirty parts.
    awake: Vec<(u32, u16)>,
}

impl<S: TileCells, const N: usize> TileMap<S, N> {
    /// A tile's cells, its links and place, its entry in a half-full map, and its list entries.
    pub const BYTES_PER_TILE: usize = S::BYTES_PER_TILE
        + size_of::<Links<N>>()
        + size_of::<Cell>()
        + 2 * size_of::<(Cell, u32)>()
        + 4 * size_of::<u32>();

    /// Copies `cells` into tiles of size `tile`, which all start awake.
    pub fn load(
        cells: &dyn Cells,
        tile: Cell,
        topology: &Topology,
        memory: MemoryLimit,
    ) -> Result<Self> {
        let tiling = Tiling::new(tile, topology);
        // Estimate the number of tiles from below, to refuse hopeless work before it starts.
        let outline = cells.outline()?;
        let hull = outline.hull.map_or(0, |hull| tiling.places(hull).volume());
        let covering = u128::from(outline.blocks) * 64 * 64 / (tile.x * tile.y * tile.z) as u128;
        let fills_hull = hull <= covering + covering / 4;
        let tiles = u64::try_from(if fills_hull { hull } else { covering }).unwrap_or(u64::MAX);
        let mut map = Self {
            store: S::default(),
            memory,
            reserved: 0,
            tiling,
            grid: topology.area(),
            ids: AHashMap::new(),
            places: Vec::new(),
            links: Vec::new(),
            free: Vec::new(),
            wake_set: WakeSet::default(),
            thread_wake_sets: Vec::new(),
            awake: Vec::new(),
        };
        // Spare tiles are added, so that the first new tile does not make the arrays move.
        map.grow(tiles.saturating_add(tiles / 16 + 1))?;
        cells.blocks(Area::EVERYWHERE, &mut |block| map.add(block))?;
        map.wake_all();
        Ok(map)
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

    /// The id and place of each tile that exists.
    pub fn tiles(&self) -> impl Iterator<Item = (usize, Cell)> + '_ {
        self.tiles_among(0..self.links.len())
    }

    fn tiles_among(&self, ids: Range<usize>) -> impl Iterator<Item = (usize, Cell)> + '_ {
        ids.filter(|&id| self.exists(id)).map(|id| (id, self.places[id]))
    }

    fn exists(&self, id: usize) -> bool {
        self.links[id].ids[Links::<N>::MIDDLE] != 0
    }

    pub fn bytes_in_use(&self) -> u64 {
        (self.ids.len() * Self::BYTES_PER_TILE) as u64
    }

    /// Sets `bytes` of the memory limit aside for the layout's own use.
    pub fn reserve_for(&mut self, bytes: u64) -> Result<()> {
        self.reserved = bytes;
        self.memory.check(self.bytes_held().into(), "the tiles")
    }

    /// Wakes the tile at `place`, creating it if necessary, and returns its id.
    pub fn wake_at(&mut self, place: Cell) -> Result<usize> {
        let id = match self.ids.get(&place) {
            Some(&id) => id as usize,
            None => self.create(place)?,
        };
        self.wake_set.wake_one(id, ALL_PARTS);
        Ok(id)
    }

    /// Wakes the tiles that lie in `directions` from a tile.
    pub fn wake_around(&mut self, id: usize, directions: u32) {
        self.wake_set.wake(&self.links[id], directions);
    }

    /// Wakes every tile that has a live cell in it or in its halo.
    pub fn wake_all(&mut self) {
        for id in 1..self.links.len() {
            self.wake_around(id, self.occupied(id));
        }
    }

    fn occupied(&self, id: usize) -> u32 {
        self.store.occupied(id, self.tiling.size(self.places[id]))
    }

    /// Creates the tiles that the next pass needs. If that fails, the requests are kept.
    fn make_wanted_tiles(&mut self) -> Result<()> {
        while let Some(&(id, directions)) = self.wake_set.wanted.last() {
            for direction in set_bits(directions.into()) {
                let step = Links::<N>::step(direction as usize);
                if let Some(place) = self.tiling.beside(self.places[id as usize], step) {
                    self.wake_at(place)?;
                }
            }
            self.wake_set.wanted.pop();
        }
        Ok(())
    }

    fn create(&mut self, place: Cell) -> Result<usize> {
        if !self.tiling.has_coordinates(place) {
            return Err(out_of_coordinates());
        }
        let id = self.unused_id()?;
        self.ids.insert(place, id);
        self.places[id as usize] = place;
        for direction in 0..N {
            let Some(there) = self.tiling.beside(place, Links::<N>::step(direction)) else {
                continue;
            };
            let other = self.ids.get(&there).copied().unwrap_or(0);
            self.link(id, direction, other);
            self.link(other, Links::<N>::opposite(direction), id);
        }
        Ok(id as usize)
    }

    fn link(&mut self, from: u32, direction: usize, to: u32) {
        if from != 0 {
            let links = &mut self.links[from as usize];
            links.ids[direction] = to;
            links.missing = links.missing & !(1 << direction) | u32::from(to == 0) << direction;
        }
    }

    /// Finds an id for a new tile. Sleeping tiles cost no time, so the empty ones are freed only
    /// here, when the ids have run out.
    fn unused_id(&mut self) -> Result<u32> {
        if self.free.is_empty() {
            self.free_empty_tiles();
            // Growing unless over a quarter was freed keeps the cost of these scans constant for
            // each new tile.
            let tiles = self.links.len() as u64;
            if self.free.len() as u64 <= tiles / 4 {
                let room = self.memory.less(self.reserved).bytes() / Self::BYTES_PER_TILE as u64;
                let affordable = room.saturating_sub(self.copied()).max(tiles + tiles / 16 + 1);
                match self.grow((tiles * 3 / 2 + 16).min(affordable)) {
                    Err(error) if self.free.len() as u64 <= tiles / 64 => return Err(error),
                    _ => {}
                }
            }
        }
        Ok(self.free.pop().expect("a tile was freed or added"))
    }

    fn free_empty_tiles(&mut self) {
        for id in (1..self.links.len()).rev() {
            if !self.wake_set.is_woken(id) && self.occupied(id) == 0 {
                let links = std::mem::replace(&mut self.links[id], Links::zeroed());
                for (direction, other) in links.ids.into_iter().enumerate() {
                    if other as usize != id {
                        self.link(other, Links::<N>::opposite(direction), 0);
                    }
                }
                self.ids.remove(&self.places[id]);
                self.free.push(id as u32);
            }
        }
    }

    /// The extra memory that growing takes, counted in tiles. The arrays grow one at a time, so
    /// only the largest is ever held twice.
    fn copied(&self) -> u64 {
        self.links.len() as u64 * 3 / 5
    }

    fn grow(&mut self, tiles: u64) -> Result<()> {
        let held = self.links.len();
        let bytes = (u128::from(tiles) + u128::from(self.copied())) * Self::BYTES_PER_TILE as u128;
        self.memory.check(bytes + u128::from(self.reserved), "the tiles")?;
        let end = u32::try_from(tiles).map_err(|_| Error::limit("there are over 2^32 tiles"))?;
        let tiles = end as usize;
        self.store.grow(tiles)?;
        return_freed_memory(self.bytes_held());
        self.wake_set.resize(tiles)?;
        self.thread_wake_sets.clear();
        let unused = tiles - self.ids.len();
        self.ids.try_reserve(unused).map_err(|_| refused_by_system())?;
        self.places.try_reserve_exact(tiles - held).map_err(|_| refused_by_system())?;
        grow(&mut self.links, tiles)?;
        self.places.resize(tiles, Cell::default());
        self.free.splice(..0, (held.max(1) as u32..end).rev());
        Ok(())
    }
}

/// The rows of `block` that run through `tile`.
fn shared_rows(block: &Block, tile: Area) -> RangeInclusive<i64> {
    let top = block.corner().y;
    (tile.min().y - top).max(0)..=(tile.max().y - top).min(Block::SIDE - 1)
}

/// With several chunks for each thread, a fast thread can take work from a slow one.
const MAX_CHUNKS_PER_THREAD: usize = 8;
/// A chunk that changes threads also moves between caches. So threads get extra chunks only if each
/// is this many times the minimum size.
const SPARE_CHUNK_FACTOR: usize = 4;

/// The work that one thread does at a time in a pass.
pub struct Chunk<'a, W, const N: usize> {
    /// The id of each tile to step, and the parts of it that the last pass has made dirty.
    pub awake: &'a [(u32, u16)],
    /// The tiles that this chunk may write to. The first of them has the id `first`.
    pub tiles: W,
    pub first: usize,
    pub places: &'a [Cell],
    pub links: &'a [Links<N>],
    pub wake_set: &'a mut WakeSet,
}

/// Mutable slices of tiles, which can be split between chunks.
pub trait SplitTiles: Send {
    /// Splits off the first `count` tiles, and returns them.
    fn take_front(&mut self, count: usize) -> Self;
}

impl<T: Send> SplitTiles for &mut [T] {
    fn take_front(&mut self, count: usize) -> Self {
        self.split_off_mut(..count).expect("awake tiles exist")
    }
}

impl<A: SplitTiles, B: SplitTiles> SplitTiles for (A, B) {
    fn take_front(&mut self, count: usize) -> Self {
        (self.0.take_front(count), self.1.take_front(count))
    }
}

impl<S: TileCells, const N: usize> TileMap<S, N> {
    /// Calls `step` on chunks of the awake tiles, and returns the number of those tiles.
    ///
    /// `split` divides the store into the data that all threads read and the data that is split
    /// between the chunks. Work is only shared out in chunks of about `min_chunk` tiles or more,
    /// because fewer are not worth handing to another thread.
    #[inline]
    pub fn pass<'a, R: Sync, W: SplitTiles>(
        &'a mut self,
        min_chunk: usize,
        split: impl FnOnce(&'a mut S) -> (R, W),
        step: impl Fn(&R, Chunk<'_, W, N>) + Sync,
    ) -> Result<usize> {
        if !self.wake_set.wanted.is_empty() {
            self.make_wanted_tiles()?;
        }
        // Asking for the pool's size starts the global pool, which a small pattern never needs.
        let is_small = self.ids.len() < 2 * min_chunk;
        let threads = if is_small { 1 } else { rayon::current_num_threads() };
        while threads > 1 && self.thread_wake_sets.len() < threads {
            let mut wake_set = WakeSet::default();
            wake_set.resize(self.links.len())?;
            self.thread_wake_sets.push(Mutex::new(wake_set));
        }
        self.awake.clear();
        self.wake_set.drain(|id, dirty| self.awake.push((id, dirty)));

        let (awake, places, links) = (&self.awake[..], &self.places[..], &self.links[..]);
        let (shared, mut tiles) = split(&mut self.store);
        if threads == 1 || awake.len() < 2 * min_chunk {
            let wake_set = &mut self.wake_set;
            step(&shared, Chunk { awake, tiles, first: 0, places, links, wake_set });
            return Ok(awake.len());
        }
        let useful = awake.len() / min_chunk;
        let per_thread = (useful / threads / SPARE_CHUNK_FACTOR).clamp(1, MAX_CHUNKS_PER_THREAD);
        let mut end = 0;
        let chunks = awake.chunks(awake.len().div_ceil(useful.min(threads * per_thread)));
        let chunks = chunks.map(|awake| {
            let first = std::mem::replace(&mut end, awake[awake.len() - 1].0 as usize + 1);
            (awake, tiles.take_front(end - first), first)
        });
        let chunks = chunks.collect::<Vec<_>>().into_par_iter().with_max_len(1);
        chunks.for_each(|(awake, tiles, first)| {
            // Only this thread takes this lock, so it never waits.
            let own = &self.thread_wake_sets[rayon::current_thread_index().unwrap_or(0)];
            let wake_set = &mut *own.lock().unwrap_or_else(PoisonError::into_inner);
            step(&shared, Chunk { awake, tiles, first, places, links, wake_set });
        });
        for wake_set in &mut self.thread_wake_sets {
            self.wake_set.absorb(wake_set.get_mut().unwrap_or_else(PoisonError::into_inner));
        }
        Ok(awake.len())
    }
}
