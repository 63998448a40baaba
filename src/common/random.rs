//! Counter-based random numbers for soups, graph generators, games and random checks.
//!
//! Each draw is a hash of a key and of the draw's number, so any draw can be made without making
//! the ones before it. A result therefore does not depend on how work is divided among threads.
//! The values are part of the documented behaviour and must not change between releases.

use std::ops::RangeInclusive;

/// Output number `counter` of Steele, Lea and Flood's SplitMix64, started from `key`.
pub(crate) fn mix(key: u64, counter: u64) -> u64 {
    let mut z = key.wrapping_add(counter.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15));
    z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ (z >> 31)
}

/// An endless sequence of random numbers that can be read in any order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RandomStream(u64);

impl RandomStream {
    pub fn new(seed: u64) -> Self {
        Self(seed)
    }

    /// A stream that is unrelated to the substream of any other `key`.
    pub fn substream(self, key: u64) -> Self {
        Self(self.word(key))
    }

    /// All 64 bits of draw number `draw`.
    #[inline]
    pub fn word(self, draw: u64) -> u64 {
        mix(self.0, draw)
    }

    /// Draw number `draw`, scaled to `0..bound`. Its bias is less than `bound` in 2^64.
    #[inline]
    pub fn below(self, draw: u64, bound: u64) -> u64 {
        ((u128::from(self.word(draw)) * u128::from(bound)) >> 64) as u64
    }

    /// Draw number `draw`, as an index into a list of `len` items.
    #[inline]
    pub fn index(self, draw: u64, len: usize) -> usize {
        self.below(draw, len as u64) as usize
    }
}

/// Draws the numbers of a [`RandomStream`] one after another.
pub(crate) struct Rng {
    stream: RandomStream,
    draws: u64,
}

impl Rng {
    pub fn new(seed: u64) -> Self {
        Self { stream: RandomStream::new(seed), draws: 0 }
    }

    /// Draws 64 random bits.
    pub fn word(&mut self) -> u64 {
        self.draws += 1;
        self.stream.word(self.draws)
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
