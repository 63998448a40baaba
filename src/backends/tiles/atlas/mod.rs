//! The bookkeeping of a sparse layout: which tiles exist, who borders whom, and who is awake.
//!
//! A tile sleeps when neither it nor the cells that it can see changed in the last pass, because
//! the next pass would then give the same result again. A tile that does not exist is an empty
//! sleeper. Tiles are numbered, and the hash map is touched only to create and free them.

mod alarms;
mod exchange;
mod tiling;

use ahash::AHashMap;
use bytemuck::Zeroable;
use rayon::prelude::*;

use crate::error::{Error, Result};
use crate::life::{Cell, out_of_coordinates, set_bits};
use crate::memory::{MemoryLimit, refused_by_system};
pub use alarms::{Alarms, Links};
pub use tiling::Tiling;

/// The cells of the tiles, by number.
pub trait Store: Default {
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
    tiling: Tiling,
    memory: MemoryLimit,
    ids: AHashMap<Cell, u32>,
    places: Vec<Cell>,
    links: Vec<Links<N>>,
    /// Unused numbers, the lowest last.
    free: Vec<u32>,
    /// One for each thread. Between passes, all calls are in the first.
    alarms: Vec<Alarms>,
    /// The tiles of the coming pass, in order.
    awake: Vec<u32>,
}

/// One thread's part of a pass: it alone writes to the tiles from `first` on that `tiles` holds.
pub struct Share<'a, T, const N: usize> {
    pub awake: &'a [u32],
    pub first: usize,
    pub tiles: T,
    pub places: &'a [Cell],
    pub links: &'a [Links<N>],
    pub alarms: &'a mut Alarms,
}

/// Writable tiles, which can be dealt out to threads.
pub trait Divisible: Send {
    /// Gives away the first `count` tiles.
    fn take_front(&mut self, count: usize) -> Self;
}

impl<T: Send> Divisible for &mut [T] {
    fn take_front(&mut self, count: usize) -> Self {
        self.split_off_mut(..count).expect("awake tiles exist")
    }
}

impl<A: Divisible, B: Divisible> Divisible for (A, B) {
    fn take_front(&mut self, count: usize) -> Self {
        (self.0.take_front(count), self.1.take_front(count))
    }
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
            alarms: vec![Alarms::default()],
            awake: Vec::new(),
        };
        atlas.grow(tiles.saturating_add(1))?;
        Ok(atlas)
    }

    pub fn tiling(&self) -> Tiling {
        self.tiling
    }

    /// The number and place of each tile that exists.
    pub fn tiles(&self) -> impl Iterator<Item = (usize, Cell)> + '_ {
        let exists = |&(id, _): &(usize, Cell)| self.links[id].ids[Links::<N>::MIDDLE] != 0;
        self.places.iter().copied().enumerate().filter(exists)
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
        self.alarms[0].wake(id);
        Ok(id)
    }

    /// Wakes the tiles that lie in `directions` from a tile.
    pub fn wake_around(&mut self, id: usize, directions: u32) {
        self.alarms[0].ring(&self.links[id], directions);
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
    pub fn make_wanted_tiles(&mut self) -> Result<()> {
        while let Some(&(id, directions)) = self.alarms[0].wanted.last() {
            for direction in set_bits(directions.into()) {
                let step = Links::<N>::step(direction as usize);
                if let Some(place) = self.tiling.beside(self.places[id as usize], step) {
                    self.wake_at(place)?;
                }
            }
            self.alarms[0].wanted.pop();
        }
        Ok(())
    }

    /// Has `step` work through the tiles that are awake, and returns how many there were.
    ///
    /// `split` divides the store into what all threads read and what each writes a part of.
    /// A thread gets at least `least_share` tiles, since fewer are not worth the hand-over.
    pub fn pass<'a, R: Sync, W: Divisible>(
        &'a mut self,
        least_share: usize,
        split: impl FnOnce(&'a mut S) -> (R, W),
        step: impl Fn(&R, Share<'_, W, N>) + Sync,
    ) -> Result<usize> {
        self.make_wanted_tiles()?;
        self.add_alarms(self.ids.len() / least_share)?;
        self.alarms[0].drain_into(&mut self.awake);
        let (awake, places, links) = (&self.awake[..], &self.places[..], &self.links[..]);
        let (shared, mut tiles) = split(&mut self.store);
        let threads = (awake.len() / least_share).min(self.alarms.len());
        if threads < 2 {
            let alarms = &mut self.alarms[0];
            step(&shared, Share { awake, first: 0, tiles, places, links, alarms });
            return Ok(awake.len());
        }
        let mut end = 0;
        let lists = awake.chunks(awake.len().div_ceil(threads)).zip(&mut self.alarms);
        let shares = lists.map(|(awake, alarms)| {
            let first = std::mem::replace(&mut end, awake[awake.len() - 1] as usize + 1);
            Share { awake, first, tiles: tiles.take_front(end - first), places, links, alarms }
        });
        shares.collect::<Vec<_>>().into_par_iter().for_each(|share| step(&shared, share));
        let (all, others) = self.alarms[..threads].split_at_mut(1);
        others.iter_mut().for_each(|other| all[0].absorb(other));
        Ok(awake.len())
    }

    /// Provides for as many threads as the current pool has, up to `useful`.
    fn add_alarms(&mut self, useful: usize) -> Result<()> {
        // Asking for the pool's size starts the global pool, which a small pattern never needs.
        let threads = if useful < 2 { 1 } else { useful.min(rayon::current_num_threads()) };
        self.alarms.truncate(threads);
        while self.alarms.len() < threads {
            let mut alarms = Alarms::default();
            alarms.resize(self.links.len())?;
            self.alarms.push(alarms);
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
                let affordable = room.saturating_sub(tiles).max(tiles + tiles / 16 + 1);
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
            if !self.alarms[0].is_woken(id) && self.occupied(id) == 0 {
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

    fn grow(&mut self, tiles: u64) -> Result<()> {
        // The old cells are held until they have been copied.
        let held = self.links.len();
        let bytes = (u128::from(tiles) + held as u128) * Self::BYTES_PER_TILE as u128;
        self.memory.check(bytes, "the tiles")?;
        let end = u32::try_from(tiles).map_err(|_| Error::limit("there are over 2^32 tiles"))?;
        let tiles = end as usize;
        self.store.grow(tiles)?;
        self.alarms.iter_mut().try_for_each(|alarms| alarms.resize(tiles))?;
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
