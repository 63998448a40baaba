//! Which tiles must be stepped in the next pass.

use std::hint::select_unpredictable;

use crate::error::Result;
use crate::kernel::Lanes;
use crate::life::{Cell, set_bits};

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

/// The wake-up calls of one thread. Each thread has its own, so none needs an atomic operation.
#[derive(Default)]
#[repr(align(64))]
pub struct Alarms {
    /// A byte for each tile, because setting a bit would have to wait for the last one set.
    /// Whole cache lines keep the threads' bytes apart.
    woken: Vec<Lanes>,
    /// Tiles, and the directions in which they need neighbours that do not exist yet.
    pub wanted: Vec<(u32, u32)>,
}

impl Alarms {
    pub fn resize(&mut self, tiles: usize) -> Result<()> {
        super::grow(&mut self.woken, tiles.div_ceil(size_of::<Lanes>()))
    }

    /// Wakes the tiles that lie in `directions`.
    #[inline(always)]
    pub fn ring<const N: usize>(&mut self, links: &Links<N>, directions: u32) {
        let woken = self.bytes();
        // Which directions are set cannot be predicted, so the others wake the empty tile.
        for (direction, &id) in links.ids.iter().enumerate() {
            woken[select_unpredictable(directions >> direction & 1 == 1, id, 0) as usize] = 1;
        }
        if directions & links.missing != 0 {
            self.wanted.push((links.ids[Links::<N>::MIDDLE], directions & links.missing));
        }
    }

    pub fn wake(&mut self, id: usize) {
        self.bytes()[id] = 1;
    }

    pub fn is_woken(&self, id: usize) -> bool {
        bytemuck::cast_slice::<_, u8>(&self.woken)[id] != 0
    }

    /// Moves the calls of `other` into these.
    pub fn absorb(&mut self, other: &mut Self) {
        for (line, theirs) in self.woken.iter_mut().zip(&mut other.woken).filter(|l| any(l.1)) {
            line.0.iter_mut().zip(std::mem::take(theirs).0).for_each(|(word, more)| *word |= more);
        }
        self.wanted.append(&mut other.wanted);
    }

    /// Moves the woken tiles into `ids`, in order.
    pub fn drain_into(&mut self, ids: &mut Vec<u32>) {
        ids.clear();
        self.bytes()[0] = 0;
        for (first, line) in (0..).step_by(64).zip(&mut self.woken).filter(|(_, line)| any(line)) {
            // The product gathers the lowest bit of each byte into its top byte.
            let gather =
                |word: u64| (u64::from_le(word).wrapping_mul(0x0102_0408_1020_4080) >> 56) as u8;
            let bits = u64::from_le_bytes(std::mem::take(line).0.map(gather));
            ids.extend(set_bits(bits).map(|bit| first + bit));
        }
    }

    #[inline(always)]
    fn bytes(&mut self) -> &mut [u8] {
        bytemuck::cast_slice_mut(&mut self.woken)
    }
}

fn any(line: &Lanes) -> bool {
    line.0.iter().fold(0, |any, word| any | word) != 0
}
