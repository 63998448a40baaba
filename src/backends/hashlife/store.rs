//! Every distinct square, stored once, with its remembered future.
//!
//! There are two tables. A *branch* is three words, and a *leaf* is sixteen:
//!
//! ```text
//! branch  word 0: the ids of the north-west and north-east quarters
//!         word 1: the ids of the south-west and south-east quarters
//!         word 2: a FutureKey in the high half, and the id of that future in the low half
//!
//! leaf    word            0   1   2   3    4   5   6   7   ...  15
//!         row, low half   0   8  16  24    2  10  18  26   ...  30
//!         row, high half  1   9  17  25    3  11  19  27   ...  31
//! ```
//!
//! A leaf's rows are in that order so that four adjacent words fill four lanes of the vectors that
//! `step_square` works on.
//!
//! When a table is full, the store grows while the memory limit allows. After that it collects
//! garbage by marking and compacting, which renumbers the squares.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::{Mutex, MutexGuard};

use ahash::AHashMap;

use super::table::{Claim, Full, Marks, Table};
use crate::common::threads::lock;
use crate::kernel::prefetch;
use crate::life::quadtree::PopulationCache;
use crate::{Area, Block, Cell, Count, Digest, Error, MemoryLimit, Result, Summary};

/// Identifies a square. The level is not stored, because it follows from where the id is found.
pub type Id = u32;

/// The empty square of any level. No other square is empty.
pub const EMPTY: Id = 0;

/// Set in the id of a leaf, so that squares of different levels never have the same quarters.
const LEAF: Id = 1 << 31;

/// The table of a square, in the order of [`Store::sizes`], and its number in that table.
pub fn table_and_number(id: Id) -> [usize; 2] {
    [(id & LEAF != 0).into(), (id & !LEAF) as usize]
}

/// North-west, north-east, south-west and south-east.
pub type Quarters = [Id; 4];

pub const LEAF_LEVEL: u32 = 5;
pub const LEAF_SIDE: usize = 1 << LEAF_LEVEL;

/// 32 x 32 cells, with two rows in each word. The top of this file shows their order.
pub type Leaf = [u64; 16];

/// The word that holds row `y`, and the row's shift in it.
fn place_of(y: usize) -> (usize, usize) {
    (y % 8 / 2 * 4 + y / 8, y % 2 * 32)
}

pub fn row(leaf: &Leaf, y: usize) -> u32 {
    let (word, shift) = place_of(y);
    (leaf[word] >> shift) as u32
}

/// Brings the live cells of `row` to life in row `y`.
pub fn add_row(leaf: &mut Leaf, y: usize, row: u32) {
    let (word, shift) = place_of(y);
    leaf[word] |= u64::from(row) << shift;
}

/// The level whose quarters are leaves.
pub const BASE_LEVEL: u32 = LEAF_LEVEL + 1;

/// A square of side 2^`level`, centred on the origin, that holds every live cell.
#[derive(Clone, Copy)]
pub struct Root {
    pub id: Id,
    pub level: u32,
}

/// Identifies one of a square's possible futures: how many generations ahead it is, and in which
/// phase of the rule it starts. It is never 0.
pub type FutureKey = u32;

/// What is known of a square's future for some [`FutureKey`]. A square remembers one future at a
/// time.
pub enum Future {
    Unknown,
    /// Some thread is computing it. This only steers other threads to other work first.
    Begun,
    Known(Id),
}

/// A branch has two words of quarters, which are its key, and one word for its future.
type Branches = Table<2, 3>;
type Leaves = Table<16, 16>;
const FUTURE_WORD: usize = 2;
const BEGUN: u64 = 1;

pub struct Store {
    branches: Branches,
    leaves: Leaves,
    /// The cached population of each square. Like `summaries`, it is kept between generations, so
    /// that counting again costs only the new squares.
    weights: Mutex<PopulationCache>,
    summaries: Mutex<Summaries>,
}

/// The slots that one thread has reserved for its new squares. They are valid until the store is
/// next resized.
#[derive(Default)]
pub struct Claims {
    branches: Claim,
    leaves: Claim,
}

impl Store {
    pub fn weights(&self) -> MutexGuard<'_, PopulationCache> {
        lock(&self.weights)
    }

    pub fn summaries(&self) -> MutexGuard<'_, Summaries> {
        lock(&self.summaries)
    }

    pub fn cache_bytes(&self) -> u64 {
        self.weights().bytes() + self.summaries().bytes()
    }

    /// Drops the cached populations and summaries if they take more than `bytes`.
    pub fn drop_caches_over(&mut self, bytes: u64) {
        if self.cache_bytes() > bytes {
            (self.weights, self.summaries) = Default::default();
        }
    }

    #[inline(always)]
    pub fn quarters(&self, branch: Id) -> Quarters {
        bytemuck::cast(self.branches.key(branch))
    }

    #[inline(always)]
    pub fn leaf(&self, leaf: Id) -> Leaf {
        self.leaves.key(leaf & !LEAF)
    }

    #[inline(always)]
    pub fn prefetch_leaf(&self, leaf: Id) {
        let words = self.leaves.item(leaf & !LEAF);
        [0, 8, 15].into_iter().for_each(|word| prefetch(&words[word]));
    }

    /// Finds or makes the squares that have these quarters. They are looked up side by side, so
    /// that their cache misses overlap.
    #[inline(always)]
    pub fn join_all<const N: usize>(
        &self,
        squares: &[Quarters; N],
        claims: &mut Claims,
    ) -> Result<[Id; N], Full> {
        let mut ids = [EMPTY; N];
        let keys: [[u64; 2]; N] = bytemuck::cast(*squares);
        intern_all::<2, 3, N>(&self.branches, &keys, &mut claims.branches, &mut ids)?;
        Ok(ids)
    }

    pub fn join(&self, quarters: Quarters, claims: &mut Claims) -> Result<Id, Full> {
        self.join_all(&[quarters], claims).map(|[id]| id)
    }

    /// Finds or adds up to `N` leaves, and returns their ids.
    #[inline(always)]
    pub fn add_leaves<const N: usize>(
        &self,
        leaves: &[Leaf],
        claims: &mut Claims,
    ) -> Result<[Id; N], Full> {
        let mut ids = [EMPTY; N];
        intern_all(&self.leaves, leaves, &mut claims.leaves, &mut ids)?;
        Ok(ids.map(|number| if number == EMPTY { EMPTY } else { number | LEAF }))
    }

    #[inline(always)]
    pub fn future(&self, branch: Id, key: FutureKey) -> Future {
        match self.branches.item(branch)[FUTURE_WORD].load(Acquire) {
            _ if branch == EMPTY => Future::Known(EMPTY),
            word if word >> 32 == u64::from(key) => Future::Known(word as Id),
            BEGUN => Future::Begun,
            _ => Future::Unknown,
        }
    }

    /// Marks `branch` as begun. This may overwrite a future that another thread has just found,
    /// which is then computed again.
    #[inline(always)]
    pub fn begin(&self, branch: Id) {
        self.branches.item(branch)[FUTURE_WORD].store(BEGUN, Relaxed);
    }

    #[inline(always)]
    pub fn remember(&self, branch: Id, key: FutureKey, future: Id) {
        let word = u64::from(key) << 32 | u64::from(future);
        self.branches.item(branch)[FUTURE_WORD].store(word, Release);
    }

    /// The future that a branch remembers, whatever its key.
    fn any_future(&self, branch: Id) -> Id {
        let word = self.branches.item(branch)[FUTURE_WORD].load(Acquire);
        if word == BEGUN { EMPTY } else { word as Id }
    }
}

/// Finds or adds each of `keys`, and writes its number to `numbers`. A key of all zeros is the
/// empty square, and its entry is left as 0.
#[inline(always)]
fn intern_all<const KEY: usize, const WORDS: usize, const N: usize>(
    table: &Table<KEY, WORDS>,
    keys: &[[u64; KEY]],
    claim: &mut Claim,
    numbers: &mut [u32; N],
) -> Result<(), Full> {
    let mut hashes = [0; N];
    hashes.iter_mut().zip(keys).for_each(|(hash, key)| *hash = table.locate(key));
    if N > 1 {
        hashes[..keys.len()].iter().for_each(|&hash| table.prefetch_likely(hash));
    }
    for ((key, hash), number) in keys.iter().zip(hashes).zip(numbers) {
        if key.iter().fold(0, |any, word| any | word) != 0 {
            *number = table.intern(key, hash, claim)?;
        }
    }
    Ok(())
}

/// A number of branches and a number of leaves.
type Sizes = [usize; 2];

/// With this many free slots, a leap that starts again always gets further than it did before.
const MIN_SPARE: Sizes = [512, 64];

fn bytes([branches, leaves]: Sizes) -> u64 {
    branches as u64 * Branches::BYTES_PER_ITEM + leaves as u64 * Leaves::BYTES_PER_ITEM
}

/// The squares that a garbage collection keeps.
struct Survivors {
    branches: Marks,
    leaves: Marks,
    sizes: Sizes,
}

impl Store {
    pub fn new(memory: MemoryLimit) -> Result<Self> {
        let mut store = Self {
            branches: Branches::new(),
            leaves: Leaves::new(),
            weights: Default::default(),
            summaries: Default::default(),
        };
        store.resize(MIN_SPARE.map(|spare| 2 * spare), memory)?;
        Ok(store)
    }

    pub fn bytes(&self) -> u64 {
        bytes(self.capacities())
    }

    pub fn sizes(&self) -> Sizes {
        [self.branches.len(), self.leaves.len()]
    }

    fn capacities(&self) -> Sizes {
        [self.branches.capacity(), self.leaves.capacity()]
    }

    /// Enlarges the tables, without dropping or renumbering any square.
    pub fn grow(&mut self, memory: MemoryLimit) -> Result<()> {
        /// A store of fewer bytes than this triples, because memory is cheaper than rebuilding the
        /// index often.
        const SMALL: u64 = 8 << 20;
        let (sizes, capacities) = (self.sizes(), self.capacities());
        let grown = [0, 1].map(|table| match capacities[table] {
            capacity if sizes[table] < capacity / 8 * 7 => capacity,
            capacity if self.bytes() < SMALL => capacity * 3,
            capacity => capacity / 2 * 3,
        });
        if bytes(grown) <= memory.bytes() {
            return self.resize(grown, memory);
        }
        self.fill(sizes, memory)
    }

    /// Makes space in a full store by growing it or by collecting garbage. It keeps `root`, and the
    /// squares `in_use` with their futures. It may renumber them all.
    pub fn make_room(&mut self, root: &mut Id, in_use: &[Id], memory: MemoryLimit) -> Result<()> {
        let demand = self.sizes();
        if bytes(demand) <= memory.bytes() / 5 * 4 {
            return self.grow(memory);
        }
        let futures = in_use.iter().map(|&id| self.any_future(id));
        let roots: Vec<Id> = in_use.iter().copied().chain(futures).chain([*root]).collect();
        let mut survivors = self.mark(&roots, true);
        if bytes(survivors.sizes) > memory.bytes() / 2 {
            survivors = self.mark(&roots, false);
        }
        self.compact(&survivors, root);
        self.fill(demand, memory)
    }

    /// Drops every square that is not part of `root`, and frees the memory.
    pub fn shrink_to(&mut self, root: &mut Id, memory: MemoryLimit) -> Result<()> {
        let survivors = self.mark(&[*root], false);
        self.compact(&survivors, root);
        self.resize([0, 1].map(|table| survivors.sizes[table] + MIN_SPARE[table]), memory)
    }

    /// Shares all of the spare memory between the tables, in proportion to `demand`.
    fn fill(&mut self, demand: Sizes, memory: MemoryLimit) -> Result<()> {
        // With less than an eighth to spare, nearly all of the time would go into collecting.
        let sizes = self.sizes();
        let least = [0, 1].map(|table| sizes[table] + sizes[table] / 8 + MIN_SPARE[table]);
        let scale = memory.bytes().saturating_sub(bytes(least)) as f64 / bytes(demand) as f64;
        self.resize(
            [0, 1].map(|table| least[table] + (demand[table] as f64 * scale) as usize),
            memory,
        )
    }

    /// Whether a table has lost its index, because a resize failed.
    pub fn lacks_index(&self) -> bool {
        !(self.branches.is_searchable() && self.leaves.is_searchable())
    }

    fn resize(&mut self, capacities: Sizes, memory: MemoryLimit) -> Result<()> {
        memory.check(bytes(capacities).into(), "the tree")?;
        if self.sizes().iter().any(|&size| size + MIN_SPARE[0] > Branches::MAX_ITEMS) {
            return Err(Error::limit("the tree has reached the limit of 2^31 squares"));
        }
        let [branches, leaves] = capacities.map(|capacity| capacity.min(Branches::MAX_ITEMS));
        // Whichever shrinks goes first, so that the two together stay within the limit.
        if leaves < self.leaves.capacity() {
            self.leaves.resize(leaves)?;
        }
        if branches != self.branches.capacity() || !self.branches.is_searchable() {
            self.branches.resize(branches)?;
        }
        if leaves != self.leaves.capacity() || !self.leaves.is_searchable() {
            self.leaves.resize(leaves)?;
        }
        Ok(())
    }

    fn mark(&self, roots: &[Id], with_futures: bool) -> Survivors {
        let [mut branches, mut leaves] = self.sizes().map(Marks::new);
        let mut waiting = roots.to_vec();
        while let Some(id) = waiting.pop() {
            if id & LEAF != 0 {
                leaves.mark(id & !LEAF);
            } else if id != EMPTY && branches.mark(id) {
                waiting.extend(self.quarters(id));
                waiting.extend(with_futures.then(|| self.any_future(id)));
            }
        }
        let sizes = [branches.count() + 1, leaves.count() + 1];
        Survivors { branches, leaves, sizes }
    }

    fn compact(&mut self, survivors: &Survivors, root: &mut Id) {
        let renumbered = |id| survivors.renumbered(id).expect("a survivor's quarters survive");
        self.drop_caches_over(0);
        self.leaves.compact(&survivors.leaves, |leaf| leaf);
        self.branches.compact(&survivors.branches, |mut branch| {
            let quarters: &mut Quarters =
                bytemuck::from_bytes_mut(bytemuck::cast_slice_mut(&mut branch[..FUTURE_WORD]));
            *quarters = quarters.map(renumbered);
            let (key, future) = (branch[FUTURE_WORD] >> 32, branch[FUTURE_WORD] as Id);
            let future = if key == 0 { None } else { survivors.renumbered(future) };
            branch[FUTURE_WORD] = future.map_or(0, |future| key << 32 | u64::from(future));
            branch
        });
        *root = renumbered(*root);
    }
}

impl Survivors {
    fn renumbered(&self, id: Id) -> Option<Id> {
        let (marks, number) =
            (if id & LEAF == 0 { &self.branches } else { &self.leaves }, id & !LEAF);
        (id == EMPTY || marks.has(number)).then(|| marks.renumbered(number) | id & LEAF)
    }
}

/// The summary of a square's cells, as if its top-left corner were the origin.
#[derive(Clone, Copy)]
struct SquareSummary {
    population: u128,
    digest: Digest,
    bounds: Area,
}

/// A cache of the squares that have been summarised. It is valid until they are renumbered.
#[derive(Default)]
pub struct Summaries(AHashMap<Id, SquareSummary>);

impl Summaries {
    pub fn bytes(&self) -> u64 {
        (self.0.capacity() * (size_of::<(Id, SquareSummary)>() + 1)) as u64
    }

    /// The population, bounds and digest of `root`. Returns `None` if the root is empty or at least
    /// 2^64 cells wide, or if the cache would need more than `room` bytes.
    pub fn summary(&mut self, store: &Store, root: Root, room: u64) -> Option<Summary> {
        if root.id == EMPTY || root.level >= 64 {
            return None;
        }
        let Some(whole) = self.part(store, root.id, root.level, room) else {
            *self = Self::default();
            return None;
        };
        let half = 1 << (root.level - 1);
        let SquareSummary { population, digest, bounds } = whole.moved(Cell::new(-half, 1 - half));
        Some(Summary { population: Count(population.into()), bounds: Some(bounds.into()), digest })
    }

    fn part(&mut self, store: &Store, id: Id, level: u32, room: u64) -> Option<SquareSummary> {
        if let Some(&known) = self.0.get(&id) {
            return Some(known);
        }
        let part = if level == LEAF_LEVEL {
            SquareSummary::of_leaf(&store.leaf(id))?
        } else {
            let (half, mut sum) = (1 << (level - 1), None::<SquareSummary>);
            for (index, quarter) in (0..).zip(store.quarters(id)).filter(|&(_, id)| id != EMPTY) {
                let corner = Cell::new((index & 1) * half, (index >> 1) * half);
                let part = self.part(store, quarter, level - 1, room)?.moved(corner);
                sum = Some(sum.map_or(part, |sum| sum.joined(part)));
            }
            sum?
        };
        // While the table grows, it holds the old slots and twice as many new ones.
        let has_room = self.0.len() < self.0.capacity() || 4 * self.bytes() <= room;
        has_room.then(|| *self.0.entry(id).or_insert(part))
    }
}

impl SquareSummary {
    fn of_leaf(leaf: &Leaf) -> Option<Self> {
        let mut block = Block::covering(Cell::default());
        (0..LEAF_SIDE).for_each(|y| block.rows_mut()[y] = row(leaf, y).into());
        let (population, digest) = (block.population().into(), Digest::of_rows(block.rows()));
        Some(Self { population, digest, bounds: block.bounds()? })
    }

    fn moved(self, by: Cell) -> Self {
        let bounds = Area::new(self.bounds.min().plus(by), self.bounds.max().plus(by));
        Self { digest: self.digest.translated(by), bounds, ..self }
    }

    fn joined(self, other: Self) -> Self {
        Self {
            population: self.population + other.population,
            digest: self.digest + other.digest,
            bounds: self.bounds.hull(other.bounds),
        }
    }
}
