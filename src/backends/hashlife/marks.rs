//! The items of a table that survive a collection, and their new numbers.

use bitvec::vec::BitVec;

pub struct Marks {
    bits: BitVec,
    /// How many are marked before each word, once [`Self::count`] has been called.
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

    /// The marked items keep their order, and are numbered from 1.
    pub fn renumbered(&self, number: u32) -> u32 {
        let (word, bit) = ((number / usize::BITS) as usize, number % usize::BITS);
        self.before[word] + (self.bits.as_raw_slice()[word] << (usize::BITS - 1 - bit)).count_ones()
    }

    pub fn iter(&self) -> impl Iterator<Item = usize> + '_ {
        self.bits.iter_ones()
    }
}
