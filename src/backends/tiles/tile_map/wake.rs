//! The set of tiles that the next pass must step.
//!
//! The set has one byte for each tile, which is 0 while the tile sleeps. On the plane, bit `i` of
//! that byte means that lane `i` is *dirty*: the last pass changed that group of eight rows, in the
//! tile or in its halo. Bricks only use 0 and [`ALL_LANES`].

use bytemuck::Zeroable;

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

/// Marks every lane of a tile as dirty.
const ALL_LANES: u8 = u8::MAX;

/// The set of directions that have any dirty lanes.
#[inline(always)]
pub fn directions<const N: usize>(dirty_lanes: [u8; N]) -> u32 {
    (0..N).map(|direction| u32::from(dirty_lanes[direction] != 0) << direction).sum()
}

/// The tiles that one thread has woken. Each thread has its own set, so no atomic operations are
/// needed.
#[derive(Default)]
#[repr(align(64))]
pub struct WakeSet {
    /// A byte of dirty lanes for each tile. It is stored in whole cache lines, so that no two
    /// threads' sets share one.
    woken: Vec<Lanes>,
    /// Pairs of a tile's id and the directions in which it needs neighbours to be created.
    pub wanted: Vec<(u32, u32)>,
}

impl WakeSet {
    pub fn resize(&mut self, tiles: usize) -> Result<()> {
        grow(&mut self.woken, tiles.div_ceil(size_of::<Lanes>()))
    }

    /// Wakes all of the tiles that lie in `directions`.
    #[inline(always)]
    pub fn wake<const N: usize>(&mut self, links: &Links<N>, directions: u32) {
        self.wake_lanes(links, std::array::from_fn(|at| (directions >> at & 1) as u8 * ALL_LANES));
    }

    /// Adds `dirty_lanes[d]` to the tile in each direction `d`. A byte of 0 does not wake its tile.
    #[inline(always)]
    pub fn wake_lanes<const N: usize>(&mut self, links: &Links<N>, dirty_lanes: [u8; N]) {
        let woken = self.bytes();
        for (&id, lanes) in links.ids.iter().zip(dirty_lanes) {
            woken[id as usize] |= lanes;
        }
        // The bytes for tiles that do not exist have gone to tile 0.
        if std::mem::take(&mut woken[0]) != 0 {
            self.wanted
                .push((links.ids[Links::<N>::MIDDLE], directions(dirty_lanes) & links.missing));
        }
    }

    pub fn wake_one(&mut self, id: usize) {
        self.bytes()[id] = ALL_LANES;
    }

    pub fn is_woken(&self, id: usize) -> bool {
        self.dirty_lanes()[id] != 0
    }

    /// Moves everything in `other` into this set.
    pub fn absorb(&mut self, other: &mut Self) {
        for (line, theirs) in self.woken.iter_mut().zip(&mut other.woken).filter(|l| any(l.1)) {
            line.0.iter_mut().zip(std::mem::take(theirs).0).for_each(|(word, more)| *word |= more);
        }
        self.wanted.append(&mut other.wanted);
    }

    /// Empties this set. The ids of its tiles go to `ids`, in order, and their dirty lanes go to
    /// `woken_by`.
    pub fn drain_into(&mut self, ids: &mut Vec<u32>, woken_by: &mut Self) {
        const LOW_SEVEN: u64 = 0x7f7f_7f7f_7f7f_7f7f;
        ids.clear();
        let lines = self.woken.iter_mut().zip(&mut woken_by.woken);
        for (first, (line, woken_by)) in (0..).step_by(64).zip(lines).filter(|l| any(l.1.0)) {
            *woken_by = std::mem::take(line);
            // The sum sets the top bit of each byte that is not 0, and the product gathers those.
            let bits = u64::from_le_bytes(woken_by.0.map(u64::from_le).map(|word| {
                let tops = (((word & LOW_SEVEN) + LOW_SEVEN) | word) & !LOW_SEVEN;
                (tops.wrapping_mul(0x0002_0408_1020_4081) >> 56) as u8
            }));
            ids.extend(set_bits(bits).map(|bit| first + bit));
        }
    }

    /// The dirty lanes of each tile, by id.
    pub fn dirty_lanes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.woken)
    }

    #[inline(always)]
    fn bytes(&mut self) -> &mut [u8] {
        bytemuck::cast_slice_mut(&mut self.woken)
    }
}

fn any(line: &Lanes) -> bool {
    line.0.iter().fold(0, |any, word| any | word) != 0
}
