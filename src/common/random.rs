//! Random numbers that can be drawn in any order, and never change between releases.

use std::ops::RangeInclusive;

/// Output number `counter` of Steele, Lea and Flood's SplitMix64, started from `key`.
pub(crate) fn mix(key: u64, counter: u64) -> u64 {
    let mut z = key.wrapping_add(counter.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15));
    z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ (z >> 31)
}

/// A sequence of random numbers that depends only on its seed.
pub(crate) struct Rng {
    seed: u64,
    draws: u64,
}

impl Rng {
    pub fn new(seed: u64) -> Self {
        Self { seed, draws: 0 }
    }

    /// Draws 64 random bits.
    pub fn word(&mut self) -> u64 {
        self.draws += 1;
        mix(self.seed, self.draws)
    }

    /// Draws a number from `range`, each with the same chance.
    pub fn within(&mut self, range: RangeInclusive<i64>) -> i64 {
        let choices = u128::from(range.end().abs_diff(*range.start())) + 1;
        range.start().wrapping_add(((u128::from(self.word()) * choices) >> 64) as i64)
    }

    /// Draws a number from 1 to `most`. Each length in binary digits is about equally likely, so
    /// small sizes come up as often as large ones.
    pub fn size_up_to(&mut self, most: i64) -> i64 {
        let least = 1 << self.within(0..=most.ilog2().into());
        self.within(least..=most.min(least - 1 + least))
    }

    /// Returns true with a chance of 1 in `odds`.
    pub fn one_in(&mut self, odds: i64) -> bool {
        self.within(1..=odds) == 1
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.within(0..=choices.len() as i64 - 1) as usize]
    }
}
