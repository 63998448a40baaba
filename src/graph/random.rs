//! Counter-based random numbers for the generators and the games.
//!
//! Each draw is a hash of a key and of the draw's number, so any draw can be made without making
//! the ones before it. A result therefore does not depend on how work is divided among threads.
//! The values are part of the documented behaviour and must not change between releases.

use crate::common::random::mix;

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
