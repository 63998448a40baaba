//! The bookkeeping of a sparse layout: which tiles exist, who borders whom, and who is awake.
//!
//! A tile sleeps when neither it nor the cells that it can see changed in the last pass, because
//! the next pass would then give the same result again. A tile that does not exist is an empty
//! sleeper. Tiles are numbered, and the hash map is touched only to create and free them.

mod alarms;
mod exchange;
mod pass;
mod sample;
mod tiling;

use std::ops::Range;
use std::sync::Mutex;

use ahash::AHashMap;
use bytemuck::Zeroable;

use crate::common::bits::set_bits;
use crate::common::error::{Error, Result};
use crate::common::memory::{MemoryLimit, refused_by_system, return_freed_memory};
use crate::life::{Cell, out_of_coordinates};
pub use alarms::{Alarms, Links, directions};
pub use pass::Share;
pub use tiling::Tiling;

/// The cells of the tiles, by number.
pub trait Store: Default + Sync {
    const BYTES_PER_TILE: usize;

    /// Adds empty tiles until there are `tiles`.
    fn grow(&mut self, tiles: usize) -> Result<()>;

    /// Bit `x` is the cell at (x, y, z) from the tile's corner.
    fn row(&self, id: usize, y: usize, z: usize) -> u64;

    fn set_row(&mut self, id: usize, y: usize, z: usize, row: u64);

    /// The directions in which a tile of this size has live cells in sight of the tile there.
    /// The middle is among them unless it is empty.
    fn occupied(&self, id: usize, size: Cell) -> u32;
}

/// Tiles with `N - 1` neighbours each.
pub struct Atlas<S, const N: usize> {
    pub store: S,
    pub memory: MemoryLimit,
    tiling: Tiling,
    ids: AHashMap<Cell, u32>,
    places: Vec<Cell>,
    links: Vec<Links<N>>,
    /// Unused numbers, the lowest last.
    free: Vec<u32>,
    /// The calls for the next pass.
    alarms: Alarms,
    /// One for each thread of a parallel pass, emptied into `alarms` at its end.
    thread_alarms: Vec<Mutex<Alarms>>,
    /// The tiles of the coming pass, in order.
    awake: Vec<u32>,
    /// The calls that woke them.
    answered: Alarms,
}

impl<S: Store, const N: usize> Atlas<S, N> {
    /// A tile's cells, its links and place, its entry in a half-full map, and two list entries.
    pub const BYTES_PER_TILE: usize = S::BYTES_PER_TILE
        + size_of::<Links<N>>()
        + size_of::<Cell>()
        + 2 * size_of::<(Cell, u32)>()
        + 2 * size_of::<u32>();

    fn with_room(tiling: Tiling, tiles: u64, memory: MemoryLimit) -> Result<Self> {
        let mut atlas = Self {
            store: S::default(),
            tiling,
            memory,
            ids: AHashMap::new(),
            places: Vec::new(),
            links: Vec::new(),
            free: Vec::new(),
            alarms: Alarms::default(),
            thread_alarms: Vec::new(),
            awake: Vec::new(),
            answered: Alarms::default(),
        };
        // With some to spare, so that the first growth does not at once copy them all.
        atlas.grow(tiles.saturating_add(tiles / 16 + 1))?;
        Ok(atlas)
    }

    pub fn tiling(&self) -> Tiling {
        self.tiling
    }

    /// The number and place of each tile that exists.
    pub fn tiles(&self) -> impl Iterator<Item = (usize, Cell)> + '_ {
        self.tiles_among(0..self.links.len())
    }

    fn tiles_among(&self, ids: Range<usize>) -> impl Iterator<Item = (usize, Cell)> + '_ {
        let exists = |&id: &usize| self.links[id].ids[Links::<N>::MIDDLE] != 0;
        ids.filter(exists).map(|id| (id, self.places[id]))
    }

    pub fn bytes_in_use(&self) -> u64 {
        (self.ids.len() * Self::BYTES_PER_TILE) as u64
    }

    pub fn bytes_held(&self) -> u64 {
        (self.links.len() * Self::BYTES_PER_TILE) as u64
    }

    /// The tile at `place`, made if need be, and awake in the next pass.
    pub fn wake_at(&mut self, place: Cell) -> Result<usize> {
        let id = match self.ids.get(&place) {
            Some(&id) => id as usize,
            None => self.create(place)?,
        };
        self.alarms.wake(id);
        Ok(id)
    }

    /// Wakes the tiles that lie in `directions` from a tile.
    pub fn wake_around(&mut self, id: usize, directions: u32) {
        self.alarms.ring(&self.links[id], directions);
    }

    /// Wakes every tile that holds or can see a live cell.
    pub fn wake_all(&mut self) {
        for id in 1..self.links.len() {
            self.wake_around(id, self.occupied(id));
        }
    }

    fn occupied(&self, id: usize) -> u32 {
        self.store.occupied(id, self.tiling.size(self.places[id]))
    }

    /// Makes the tiles that the next pass needs. Nothing is lost if that fails.
    fn make_wanted_tiles(&mut self) -> Result<()> {
        while let Some(&(id, directions)) = self.alarms.wanted.last() {
            for direction in set_bits(directions.into()) {
                let step = Links::<N>::step(direction as usize);
                if let Some(place) = self.tiling.beside(self.places[id as usize], step) {
                    self.wake_at(place)?;
                }
            }
            self.alarms.wanted.pop();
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

    /// Sleepers cost no time, so the empty ones are freed only when their room is needed.
    fn unused_id(&mut self) -> Result<u32> {
        if self.free.is_empty() {
            self.free_empty_sleepers();
            // Growing while a quarter is free keeps these sweeps to a constant cost for each tile.
            let tiles = self.links.len() as u64;
            if self.free.len() as u64 <= tiles / 4 {
                let room = self.memory.bytes() / Self::BYTES_PER_TILE as u64;
                let affordable = room.saturating_sub(self.copied()).max(tiles + tiles / 16 + 1);
                match self.grow((tiles * 3 / 2 + 16).min(affordable)) {
                    Err(error) if self.free.len() as u64 <= tiles / 64 => return Err(error),
                    _ => {}
                }
            }
        }
        Ok(self.free.pop().expect("a tile was freed or added"))
    }

    fn free_empty_sleepers(&mut self) {
        for id in (1..self.links.len()).rev() {
            if !self.alarms.is_woken(id) && self.occupied(id) == 0 {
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

    /// The arrays grow one at a time, so only the largest is ever held twice. In tiles' worth:
    fn copied(&self) -> u64 {
        self.links.len() as u64 * 3 / 5
    }

    fn grow(&mut self, tiles: u64) -> Result<()> {
        let held = self.links.len();
        let bytes = (u128::from(tiles) + u128::from(self.copied())) * Self::BYTES_PER_TILE as u128;
        self.memory.check(bytes, "the tiles")?;
        let end = u32::try_from(tiles).map_err(|_| Error::limit("there are over 2^32 tiles"))?;
        let tiles = end as usize;
        self.store.grow(tiles)?;
        return_freed_memory(self.bytes_held());
        self.alarms.resize(tiles)?;
        self.answered.resize(tiles)?;
        self.thread_alarms.clear();
        let unused = tiles - self.ids.len();
        self.ids.try_reserve(unused).map_err(|_| refused_by_system())?;
        self.places.try_reserve_exact(tiles - held).map_err(|_| refused_by_system())?;
        grow(&mut self.links, tiles)?;
        self.places.resize(tiles, Cell::default());
        self.free.splice(..0, (held.max(1) as u32..end).rev());
        Ok(())
    }
}

/// Adds zeros to `values` until there are `len`, or fails where `resize` would abort.
pub fn grow<T: Zeroable + Clone>(values: &mut Vec<T>, len: usize) -> Result<()> {
    let added = len.saturating_sub(values.len());
    values.try_reserve_exact(added).map_err(|_| refused_by_system())?;
    values.resize(values.len() + added, T::zeroed());
    Ok(())
}
