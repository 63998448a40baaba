//! A set of fixed-size keys, each with a small number for a name, that threads add to without locks.
//!
//! Items lie in the order they were made, so those made together are fetched together. A separate
//! open-addressed index finds them. A thread writes an item in a place that it alone has claimed,
//! and then publishes it in the index with `Release`. Every way of learning a number passes through
//! an `Acquire`, so the key itself can be read relaxed. Items move only under `&mut`.

use std::ops::Range;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU32, AtomicU64, AtomicUsize};

use super::marks::Marks;
use crate::common::error::Result;
use crate::common::memory::{prefer_huge_pages, refused_by_system, return_freed_memory, zeroed};
use crate::kernel::prefetch;

/// There is no room for another item.
pub struct Full;

/// Places that one thread has claimed for new items.
pub type Claim = Range<usize>;

/// An item has `KEY` words of key, which are never all zero, and `WORDS` in all. None is number 0.
pub struct Table<const KEY: usize, const WORDS: usize> {
    items: Vec<[AtomicU64; WORDS]>,
    /// An item's number, and above it some bits of its hash, which spare most looks at a wrong item.
    index: Vec<AtomicU32>,
    number_mask: u32,
    claimed: OwnLine<AtomicUsize>,
}

/// Keeps a word that is often written away from those that are always read.
#[repr(align(64))]
struct OwnLine<T>(T);

/// The index is at most half full.
const SLOTS_PER_ITEM: usize = 2;

impl<const KEY: usize, const WORDS: usize> Table<KEY, WORDS> {
    /// The item, its slots, and its share of the marks of a collection.
    pub const BYTES_PER_ITEM: u64 = (8 * WORDS + 4 * SLOTS_PER_ITEM + 1) as u64;
    pub const MOST_ITEMS: usize = 1 << 31;

    /// A table with no room, until it is resized.
    pub fn new() -> Self {
        let claimed = OwnLine(AtomicUsize::new(1));
        Self { items: Vec::new(), index: Vec::new(), number_mask: 0, claimed }
    }

    pub fn capacity(&self) -> usize {
        self.items.len()
    }

    /// Counts places that were claimed and never filled.
    pub fn len(&self) -> usize {
        self.claimed.0.load(Relaxed).min(self.capacity().max(1))
    }

    #[inline(always)]
    pub fn item(&self, number: u32) -> &[AtomicU64; WORDS] {
        &self.items[number as usize]
    }

    #[inline(always)]
    pub fn key(&self, number: u32) -> [u64; KEY] {
        let item = self.item(number);
        std::array::from_fn(|word| item[word].load(Relaxed))
    }

    /// Hashes a key and starts to fetch its slot.
    #[inline(always)]
    pub fn locate(&self, key: &[u64; KEY]) -> u64 {
        let hash = hash(key);
        prefetch(&self.index[self.home(hash)]);
        hash
    }

    /// Starts to fetch the item that a search for this hash will try first.
    #[inline(always)]
    pub fn prefetch_likely(&self, hash: u64) {
        let entry = self.index[self.home(hash)].load(Relaxed);
        let is_likely = (entry ^ hash as u32) & !self.number_mask == 0;
        prefetch(self.item(if is_likely { entry & self.number_mask } else { 0 }));
    }

    #[inline(always)]
    fn home(&self, hash: u64) -> usize {
        ((u128::from(hash) * self.index.len() as u128) >> 64) as usize
    }

    /// The number of `key`, which is added if it is new.
    #[inline(always)]
    pub fn intern(&self, key: &[u64; KEY], hash: u64, claim: &mut Claim) -> Result<u32, Full> {
        let tag = hash as u32 & !self.number_mask;
        let mut slot = self.home(hash);
        loop {
            let entry = self.index[slot].load(Acquire);
            if entry == 0 {
                match self.add(key, tag, slot, claim)? {
                    Some(number) => return Ok(number),
                    // Another thread took the slot, perhaps for this very key.
                    None => continue,
                }
            }
            let number = entry & self.number_mask;
            let same = |(word, wanted): (&AtomicU64, &u64)| word.load(Relaxed) == *wanted;
            if entry ^ number == tag && self.item(number).iter().zip(key).all(same) {
                return Ok(number);
            }
            slot = if slot + 1 == self.index.len() { 0 } else { slot + 1 };
        }
    }

    #[inline(always)]
    fn add(
        &self,
        key: &[u64; KEY],
        tag: u32,
        slot: usize,
        claim: &mut Claim,
    ) -> Result<Option<u32>, Full> {
        if claim.start == claim.end {
            *claim = self.claim()?;
        }
        let (number, item) = (claim.start as u32, &self.items[claim.start]);
        item.iter().zip(key).for_each(|(word, &value)| word.store(value, Relaxed));
        if self.index[slot].compare_exchange(0, tag | number, Release, Relaxed).is_err() {
            item.iter().for_each(|word| word.store(0, Relaxed));
            return Ok(None);
        }
        claim.start += 1;
        Ok(Some(number))
    }

    #[cold]
    fn claim(&self) -> Result<Claim, Full> {
        // Small enough that what the threads leave unfilled is never much of the table.
        let size = (self.capacity() / 4096).clamp(1, 256);
        let start = self.claimed.0.fetch_add(size, Relaxed);
        (start < self.capacity()).then(|| start..(start + size).min(self.capacity())).ok_or(Full)
    }

    /// Moves the marked items to the numbers that `marks` gives them, through `rewrite`, and drops
    /// the rest. The table must be resized before it is searched again.
    pub fn compact(&mut self, marks: &Marks, rewrite: impl Fn([u64; WORDS]) -> [u64; WORDS]) {
        let mut len = 1;
        for old in marks.iter() {
            let words = self.items[old].each_mut().map(|word| *word.get_mut());
            self.items[len] = rewrite(words).map(AtomicU64::new);
            len += 1;
        }
        self.items.truncate(len);
        *self.claimed.0.get_mut() = len;
        self.index = Vec::new();
    }

    /// Makes room for `capacity` items, no fewer than there are. If the system refuses, the items
    /// can still be read, but not searched.
    pub fn resize(&mut self, capacity: usize) -> Result<()> {
        let (len, held) = (self.len(), self.capacity() as u64 * Self::BYTES_PER_ITEM);
        *self.claimed.0.get_mut() = len;
        self.index = Vec::new();
        self.items.truncate(len);
        self.items.shrink_to(capacity);
        let added = capacity - self.items.len();
        self.items.try_reserve_exact(added).map_err(|_| refused_by_system())?;
        return_freed_memory(held);
        prefer_huge_pages(&mut self.items);
        self.items.resize_with(capacity, bytemuck::Zeroable::zeroed);
        self.index = zeroed(capacity * SLOTS_PER_ITEM)?;
        prefer_huge_pages(&mut self.index);
        self.number_mask = capacity.next_power_of_two() as u32 - 1;

        /// Enough slots on their way at once to hide the wait for each.
        const BATCH: usize = 32;
        let mut batch = Vec::with_capacity(BATCH);
        for first in (1..len as u32).step_by(BATCH) {
            let numbers = first..(first + BATCH as u32).min(len as u32);
            let keys = numbers.map(|number| (number, self.key(number)));
            let filled = keys.filter(|(_, key)| key.iter().any(|&word| word != 0));
            batch.extend(filled.map(|(number, key)| (number, self.locate(&key))));
            for (number, hash) in batch.drain(..) {
                let mut slot = self.home(hash);
                while *self.index[slot].get_mut() != 0 {
                    slot = (slot + 1) % self.index.len();
                }
                *self.index[slot].get_mut() = hash as u32 & !self.number_mask | number;
            }
        }
        Ok(())
    }

    pub fn is_searchable(&self) -> bool {
        !self.index.is_empty()
    }
}

/// Multiplies the words in pairs. The products do not wait for each other, as those of a
/// general-purpose hasher would.
#[inline(always)]
fn hash<const KEY: usize>(key: &[u64; KEY]) -> u64 {
    const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;
    let fold = |a: u64, b: u64| {
        let product = u128::from(a) * u128::from(b);
        product as u64 ^ (product >> 64) as u64
    };
    let salted = |word: usize| key[word] ^ GOLDEN.wrapping_pow(word as u32 + 2);
    let products = (0..KEY / 2).map(|pair| fold(salted(2 * pair), salted(2 * pair + 1)));
    fold(products.fold(0, u64::wrapping_add), GOLDEN)
}
