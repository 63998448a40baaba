//! The set of tiles that the next pass must step.
//!
//! With each tile the set stores which of its parts are *dirty*, as 16 bits whose meaning is up to
//! the layout. A bitmap lists the tiles, and a second bitmap lists the words of the first.
//! So emptying the set takes almost no time for the tiles that sleep.

use std::mem::take;

use bytemuck::{Pod, Zeroable};

use crate::backends::tiles::grow;
use crate::common::bits::set_bits;
use crate::kernel::Lanes;
use crate::{Cell, Result};

/// The ids of a tile and of those around it, in reading order: 9 in 2D, or 27 in 3D.
///
/// An index into `ids` is a *direction*, and a set of directions is a bit mask.
#[derive(Clone, Copy, Zeroable)]
pub struct Links<const N: usize> {
    /// Where there is no tile the id is 0, which is a tile that is always empty.
    pub ids: [u32; N],
    /// The directions in which no tile exists yet, but one could be created.
    pub missing: u32,
}

impl<const N: usize> Links<N> {
    pub const MIDDLE: usize = N / 2;

    /// The offset, in tiles, of the neighbour in `direction`.
    pub fn step(direction: usize) -> Cell {
        let [x, y, z] = [1, 3, 9].map(|unit| (direction / unit % 3) as i64 - 1);
        Cell::new_3d(x, y, if N == 27 { z } else { 0 })
    }

    pub fn opposite(direction: usize) -> usize {
        N - 1 - direction
    }
}

/// Marks every part of a tile as dirty.
pub const ALL_PARTS: u16 = u16::MAX;

/// The tiles that one thread has woken. Each thread has its own set, so no atomic operations are
/// needed.
#[derive(Default)]
#[repr(align(64))]
pub struct WakeSet {
    /// The dirty parts of each tile, which are none while it sleeps.
    dirty: Vec<Lanes>,
    /// A bit for each woken tile, and a bit for each word of that which is not 0.
    tiles: Vec<Lanes>,
    words: Vec<Lanes>,
    /// Pairs of a tile's id and the directions in which it needs neighbours to be created.
    pub wanted: Vec<(u32, u32)>,
}

/// The arrays of a set are whole cache lines, so that no two threads' sets share one.
#[inline(always)]
fn items<T: Pod>(lines: &mut [Lanes]) -> &mut [T] {
    bytemuck::cast_slice_mut(lines)
}

impl WakeSet {
    pub fn resize(&mut self, tiles: usize) -> Result<()> {
        grow(&mut self.dirty, tiles.div_ceil(32))?;
        grow(&mut self.tiles, tiles.div_ceil(512))?;
        grow(&mut self.words, tiles.div_ceil(64 * 512))?;
        // Waking tile 0 then does nothing, because it seems to be on the list already.
        items(&mut self.dirty)[0] = ALL_PARTS;
        Ok(())
    }

    /// Wakes all of the tiles that lie in `directions`.
    #[inline(always)]
    pub fn wake<const N: usize>(&mut self, links: &Links<N>, directions: u32) {
        self.wake_parts(links, directions, |_| ALL_PARTS);
    }

    /// Wakes the parts `dirty(d)` of the tile in each direction `d` of `directions`.
    #[inline(always)]
    pub fn wake_parts<const N: usize>(
        &mut self,
        links: &Links<N>,
        directions: u32,
        dirty: impl Fn(usize) -> u16,
    ) {
        // With a constant length the compiler unrolls this, which is faster than finding the bits.
        for direction in 0..N {
            if directions >> direction & 1 == 1 {
                self.wake_one(links.ids[direction] as usize, dirty(direction));
            }
        }
        if directions & links.missing != 0 {
            self.wanted.push((links.ids[Links::<N>::MIDDLE], directions & links.missing));
        }
    }

    /// Wakes some `parts` of a tile, which must not be none.
    #[inline(always)]
    pub fn wake_one(&mut self, id: usize, parts: u16) {
        let dirty: &mut u16 = &mut items(&mut self.dirty)[id];
        if std::mem::replace(dirty, *dirty | parts) == 0 {
            items::<u64>(&mut self.tiles)[id / 64] |= 1 << (id % 64);
            items::<u64>(&mut self.words)[id / 4096] |= 1 << (id / 64 % 64);
        }
    }

    pub fn is_woken(&self, id: usize) -> bool {
        bytemuck::cast_slice::<_, u16>(&self.dirty)[id] != 0
    }

    /// Moves everything in `other` into this set.
    pub fn absorb(&mut self, other: &mut Self) {
        other.drain(|id, parts| self.wake_one(id as usize, parts));
        self.wanted.append(&mut other.wanted);
    }

    /// Empties this set, and calls `visit` with each id and its dirty parts, in order of id.
    #[inline(always)]
    pub fn drain(&mut self, mut visit: impl FnMut(u32, u16)) {
        let (dirty, tiles) = (items::<u16>(&mut self.dirty), items::<u64>(&mut self.tiles));
        let words = &mut items::<u64>(&mut self.words)[..tiles.len().div_ceil(64)];
        for (first, words) in (0..).step_by(64).zip(words) {
            for word in set_bits(take(words)).map(|bit| first + bit) {
                for id in set_bits(take(&mut tiles[word as usize])).map(|bit| 64 * word + bit) {
                    visit(id, take(&mut dirty[id as usize]));
                }
            }
        }
    }
}
