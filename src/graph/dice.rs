//! Chance, as a tree of numbered throws. Any throw can be made without the others, so an outcome
//! depends neither on the threads nor on the release.

use crate::common::random::mix;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dice(u64);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(seed)
    }

    /// Dice whose throws are unrelated to those of any other `branch`.
    pub fn branch(self, branch: u64) -> Self {
        Self(mix(self.0, branch))
    }

    /// All 64 bits of throw number `throw`.
    #[inline]
    pub fn word(self, throw: u64) -> u64 {
        mix(self.0, throw)
    }

    /// Throw number `throw`, which is below `sides`. Its bias is under `sides` in 2^64.
    #[inline]
    pub fn below(self, throw: u64, sides: u64) -> u64 {
        ((u128::from(self.word(throw)) * u128::from(sides)) >> 64) as u64
    }

    /// [`Self::below`], for a place in a list.
    #[inline]
    pub fn throw(self, throw: u64, sides: usize) -> usize {
        self.below(throw, sides as u64) as usize
    }
}
