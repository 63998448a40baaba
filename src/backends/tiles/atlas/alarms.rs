//! Which tiles must be stepped in the next pass.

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
pub struct Alarms {
    /// A bit for each tile. Whole cache lines keep the threads' sets apart.
    woken: Vec<Lanes>,
    /// Tiles, and the directions in which they need neighbours that do not exist yet.
    pub wanted: Vec<(u32, u32)>,
}

impl Alarms {
    pub fn resize(&mut self, tiles: usize) -> Result<()> {
        super::grow(&mut self.woken, tiles.div_ceil(512))
    }

    /// Wakes the tiles that lie in `directions`.
    #[inline(always)]
    pub fn ring<const N: usize>(&mut self, links: &Links<N>, directions: u32) {
        let words = self.words();
        // Which directions are set cannot be predicted, so all are written without a branch.
        for (direction, &id) in links.ids.iter().enumerate() {
            words[id as usize / 64] |= u64::from(directions >> direction & 1) << (id % 64);
        }
        if directions & links.missing != 0 {
            self.wanted.push((links.ids[Links::<N>::MIDDLE], directions & links.missing));
        }
    }

    pub fn wake(&mut self, id: usize) {
        self.words()[id / 64] |= 1 << (id % 64);
    }

    pub fn is_woken(&self, id: usize) -> bool {
        self.woken[id / 512].0[id / 64 % 8] >> (id % 64) & 1 == 1
    }

    /// Moves the calls of `other` into these.
    pub fn absorb(&mut self, other: &mut Self) {
        for (word, theirs) in self.words().iter_mut().zip(other.words()) {
            *word |= std::mem::take(theirs);
        }
        self.wanted.append(&mut other.wanted);
    }

    /// Moves the woken tiles into `ids`, in order.
    pub fn drain_into(&mut self, ids: &mut Vec<u32>) {
        ids.clear();
        // The empty tile takes the calls meant for missing neighbours, and sleeps through them.
        self.words()[0] &= !1;
        for (first, line) in (0..).step_by(512).zip(&mut self.woken) {
            if line.0.iter().fold(0, |any, word| any | word) != 0 {
                for (first, word) in (first..).step_by(64).zip(std::mem::take(line).0) {
                    ids.extend(set_bits(word).map(|bit| first + bit));
                }
            }
        }
    }

    #[inline(always)]
    fn words(&mut self) -> &mut [u64] {
        bytemuck::cast_slice_mut(&mut self.woken)
    }
}
