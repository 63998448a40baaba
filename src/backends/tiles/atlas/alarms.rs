//! Which tiles must be stepped in the next pass.

use crate::common::bits::set_bits;
use crate::common::error::Result;
use crate::kernel::Lanes;
use crate::life::Cell;

/// The tiles around a tile, and the tile itself in the middle, in reading order: 9 or 27 of them.
/// Bit `d` of a set of directions stands for `ids[d]`.
#[derive(Clone, Copy, bytemuck::Zeroable)]
pub struct Links<const N: usize> {
    /// 0, the tile that is always empty, where there is none.
    pub ids: [u32; N],
    /// The directions in which there is no tile yet, but could be.
    pub missing: u32,
}

impl<const N: usize> Links<N> {
    pub const MIDDLE: usize = N / 2;

    pub fn step(direction: usize) -> Cell {
        let [x, y, z] = [1, 3, 9].map(|unit| (direction / unit % 3) as i64 - 1);
        Cell::new_3d(x, y, if N == 27 { z } else { 0 })
    }

    pub fn opposite(direction: usize) -> usize {
        N - 1 - direction
    }
}

/// A *call* is a byte whose bits stand for the parts of a tile that have changed. This is all parts.
const WHOLE: u8 = u8::MAX;

/// The directions whose call is not 0.
#[inline(always)]
pub fn directions<const N: usize>(calls: [u8; N]) -> u32 {
    (0..N).map(|direction| u32::from(calls[direction] != 0) << direction).sum()
}

/// The wake-up calls of one thread. Each thread has its own, so none needs an atomic operation.
#[derive(Default)]
#[repr(align(64))]
pub struct Alarms {
    /// A call for each tile. Whole cache lines keep the threads' bytes apart.
    woken: Vec<Lanes>,
    /// Tiles, and the directions in which they need neighbours that do not exist yet.
    pub wanted: Vec<(u32, u32)>,
}

impl Alarms {
    pub fn resize(&mut self, tiles: usize) -> Result<()> {
        super::grow(&mut self.woken, tiles.div_ceil(size_of::<Lanes>()))
    }

    /// Wakes all of the tiles that lie in `directions`.
    #[inline(always)]
    pub fn ring<const N: usize>(&mut self, links: &Links<N>, directions: u32) {
        self.ring_with(links, std::array::from_fn(|at| (directions >> at & 1) as u8 * WHOLE));
    }

    /// Adds a call to the tile in each direction. A call of 0 leaves it asleep.
    #[inline(always)]
    pub fn ring_with<const N: usize>(&mut self, links: &Links<N>, calls: [u8; N]) {
        let woken = self.bytes();
        for (&id, call) in links.ids.iter().zip(calls) {
            woken[id as usize] |= call;
        }
        // The empty tile has taken the calls to those that do not exist.
        if std::mem::take(&mut woken[0]) != 0 {
            self.wanted.push((links.ids[Links::<N>::MIDDLE], directions(calls) & links.missing));
        }
    }

    pub fn wake(&mut self, id: usize) {
        self.bytes()[id] = WHOLE;
    }

    pub fn is_woken(&self, id: usize) -> bool {
        self.calls()[id] != 0
    }

    /// Moves the calls of `other` into these.
    pub fn absorb(&mut self, other: &mut Self) {
        for (line, theirs) in self.woken.iter_mut().zip(&mut other.woken).filter(|l| any(l.1)) {
            line.0.iter_mut().zip(std::mem::take(theirs).0).for_each(|(word, more)| *word |= more);
        }
        self.wanted.append(&mut other.wanted);
    }

    /// Lists the woken tiles in `ids`, in order, and moves their calls into `answered`.
    pub fn drain_into(&mut self, ids: &mut Vec<u32>, answered: &mut Self) {
        const LOW_SEVEN: u64 = 0x7f7f_7f7f_7f7f_7f7f;
        ids.clear();
        let lines = self.woken.iter_mut().zip(&mut answered.woken);
        for (first, (line, answered)) in (0..).step_by(64).zip(lines).filter(|l| any(l.1.0)) {
            *answered = std::mem::take(line);
            // The sum sets the top bit of each byte that is not 0, and the product gathers those.
            let bits = u64::from_le_bytes(answered.0.map(u64::from_le).map(|word| {
                let tops = (((word & LOW_SEVEN) + LOW_SEVEN) | word) & !LOW_SEVEN;
                (tops.wrapping_mul(0x0002_0408_1020_4081) >> 56) as u8
            }));
            ids.extend(set_bits(bits).map(|bit| first + bit));
        }
    }

    /// The call to each tile.
    pub fn calls(&self) -> &[u8] {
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
