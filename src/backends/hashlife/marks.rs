//! The items of a table that survive a collection, and their new numbers.

use crate::life::set_bits;

pub struct Marks {
    words: Vec<u64>,
    /// How many are marked before each word, once [`Self::count`] has been called.
    before: Vec<u32>,
}

impl Marks {
    pub fn new(items: usize) -> Self {
        Self { words: vec![0; items.div_ceil(64)], before: Vec::new() }
    }

    /// Returns whether the mark is new.
    pub fn mark(&mut self, number: u32) -> bool {
        let is_new = !self.has(number);
        self.words[number as usize / 64] |= 1 << (number % 64);
        is_new
    }

    pub fn has(&self, number: u32) -> bool {
        self.words[number as usize / 64] >> (number % 64) & 1 == 1
    }

    /// Ends the marking, and returns how many are marked.
    pub fn count(&mut self) -> usize {
        let mut total = 0;
        let running = self.words.iter().map(|word| {
            total += word.count_ones();
            total - word.count_ones()
        });
        self.before = running.collect();
        total as usize
    }

    /// The marked items keep their order, and are numbered from 1.
    pub fn renumbered(&self, number: u32) -> u32 {
        let word = number as usize / 64;
        self.before[word] + (self.words[word] << (63 - number % 64)).count_ones()
    }

    pub fn iter(&self) -> impl Iterator<Item = usize> + '_ {
        let words = self.words.iter().enumerate();
        words.flat_map(|(index, &word)| set_bits(word).map(move |bit| 64 * index + bit as usize))
    }
}
