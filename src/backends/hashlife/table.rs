//! An interning table: it gives each distinct key a small number, and threads add keys without
//! locks.
//!
//! Items lie in an array in order of creation, so those that were made together are fetched
//! together. A separate open-addressed index finds them by hash.
//!
//! A thread writes a new item into a slot that it alone has claimed, and then publishes the item's
//! number in the index with `Release`. Every way of learning a number passes through an `Acquire`,
//! so the key itself can be read with `Relaxed`. Items move only under `&mut`.

use std::ops::Range;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU32, AtomicU64, AtomicUsize};

use bitvec::vec::BitVec;
use crossbeam_utils::CachePadded;

use crate::Result;
use crate::common::memory::{prefer_huge_pages, refused_by_system, return_freed_memory, zeroed};
use crate::kernel::prefetch;

/// There is no room for another item.
pub struct Full;

/// The slots that one thread has reserved for new items.
pub type Claim = Range<usize>;

/// An item is `WORDS` words, of which the first `KEY` are its key. A key is never all zeros, and no
/// item has the number 0.
pub struct Table<const KEY: usize, const WORDS: usize> {
    items: Vec<[AtomicU64; WORDS]>,
    /// An entry holds an item's number in the bits of `number_mask`, and part of its hash in the
    /// others. That tag saves most reads of a wrong item. An entry of 0 is free.
    index: Vec<AtomicU32>,
    number_mask: u32,
    /// The first slot that no thread has claimed. It is often written, so it is kept off the cache
    /// line of the other fields, which are always read.
    claimed: CachePadded<AtomicUsize>,
}

/// The index is at most half full.
const SLOTS_PER_ITEM: usize = 2;

impl<const KEY: usize, const WORDS: usize> Table<KEY, WORDS> {
    /// The item itself, its entries in the index, and its share of the marks of a garbage
    /// collection.
    pub const BYTES_PER_ITEM: u64 = (8 * WORDS + 4 * SLOTS_PER_ITEM + 1) as u64;
    pub const MAX_ITEMS: usize = 1 << 31;

    /// A table with no room, until it is resized.
    pub fn new() -> Self {
        let claimed = CachePadded::new(AtomicUsize::new(1));
        Self { items: Vec::new(), index: Vec::new(), number_mask: 0, claimed }
    }

    pub fn capacity(&self) -> usize {
        self.items.len()
    }

    /// The number of slots in use, including those that were claimed and never filled.
    pub fn len(&self) -> usize {
        self.claimed.load(Relaxed).min(self.capacity().max(1))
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

    /// Returns the hash of `key`, and prefetches its entry in the index.
    #[inline(always)]
    pub fn locate(&self, key: &[u64; KEY]) -> u64 {
        let hash = hash(key);
        prefetch(&self.index[self.home(hash)]);
        hash
    }

    /// Prefetches the item that a search for `hash` will try first.
    #[inline(always)]
    pub fn prefetch_likely(&self, hash: u64) {
        let entry = self.index[self.home(hash)].load(Relaxed);
        let is_likely = (entry ^ hash as u32) & !self.number_mask == 0;
        prefetch(self.item(if is_likely { entry & self.number_mask } else { 0 }));
    }

    /// The entry of the index at which a search for `hash` starts.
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

    /// Adds `key` at entry `slot` of the index. Returns `None` if another thread takes that entry
    /// first.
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
        // Claims are small, so that the slots that threads leave unfilled are never much of the
        // table.
        let size = (self.capacity() / 4096).clamp(1, 256);
        let start = self.claimed.fetch_add(size, Relaxed);
        (start < self.capacity()).then(|| start..(start + size).min(self.capacity())).ok_or(Full)
    }

    /// Moves the marked items to their new numbers, passing each through `rewrite`, and drops the
    /// rest. The table must be resized before it is searched again.
    pub fn compact(&mut self, marks: &Marks, rewrite: impl Fn([u64; WORDS]) -> [u64; WORDS]) {
        let mut len = 1;
        for old in marks.iter() {
            let words = self.items[old].each_mut().map(|word| *word.get_mut());
            self.items[len] = rewrite(words).map(AtomicU64::new);
            len += 1;
        }
        self.items.truncate(len);
        *self.claimed.get_mut() = len;
        self.index = Vec::new();
    }

    /// Sets the capacity, which must be at least `len`, and rebuilds the index. If the system
    /// refuses the memory, the items can still be read but not searched.
    pub fn resize(&mut self, capacity: usize) -> Result<()> {
        let (len, held) = (self.len(), self.capacity() as u64 * Self::BYTES_PER_ITEM);
        *self.claimed.get_mut() = len;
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

        /// This many entries are prefetched at once, which hides their cache misses.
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

/// Hashes a key by multiplying its words in pairs. The products are independent, so the processor
/// overlaps them, which it cannot do in a general-purpose hasher.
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

/// The items of a table that survive a garbage collection, and their new numbers.
pub struct Marks {
    bits: BitVec,
    /// For each word of `bits`, the number of marks before it. [`Self::count`] fills this in.
    before: Vec<u32>,
}

impl Marks {
    pub fn new(items: usize) -> Self {
        Self { bits: BitVec::repeat(false, items), before: Vec::new() }
    }

    /// Returns whether the mark is new.
    pub fn mark(&mut self, number: u32) -> bool {
        !self.bits.replace(number as usize, true)
    }

    pub fn has(&self, number: u32) -> bool {
        self.bits[number as usize]
    }

    /// Ends the marking, and returns how many are marked.
    pub fn count(&mut self) -> usize {
        let mut total = 0;
        let running = self.bits.as_raw_slice().iter().map(|word| {
            total += word.count_ones();
            total - word.count_ones()
        });
        self.before = running.collect();
        total as usize
    }

    /// The new number of a marked item. The marked items keep their order, and are numbered from 1.
    pub fn renumbered(&self, number: u32) -> u32 {
        let (word, bit) = ((number / usize::BITS) as usize, number % usize::BITS);
        self.before[word] + (self.bits.as_raw_slice()[word] << (usize::BITS - 1 - bit)).count_ones()
    }

    pub fn iter(&self) -> impl Iterator<Item = usize> + '_ {
        self.bits.iter_ones()
    }
}
