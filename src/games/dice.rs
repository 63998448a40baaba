//! Chance, as a tree of numbered throws. Any throw can be made without the others, so an outcome
//! depends neither on the threads nor on the release.

use crate::random::mix;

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

    /// Throw number `throw`, which is below `sides`. Its bias is under `sides` in 2^64.
    #[inline]
    pub fn throw(self, throw: u64, sides: usize) -> usize {
        ((u128::from(mix(self.0, throw)) * sides as u128) >> 64) as usize
    }
}
