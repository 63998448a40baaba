//! Which cells to read when there are too many to read all.
//!
//! Space is cut into equal boxes, the *strata*, and one short run of cells stands for each. Where
//! it lies follows from a hash, because regular picks would beat against a regular pattern. It is
//! the same in every frame, so that a still picture does not flicker.

use super::Density;
use crate::common::random::mix;
use crate::life::{Area, Cell};

#[derive(Clone, Copy)]
pub(crate) struct Sample {
    /// The most cells in a run.
    run: u64,
    /// A stratum's sides are 2 to these powers.
    scales: [u32; 3],
}

impl Density {
    /// How many words of 64 cells a backend may read for these counts, or work worth as much.
    ///
    /// It follows the screen that would show them. Single cells are always counted in full.
    pub(crate) fn budget(&self) -> u64 {
        const WORDS_A_PIXEL: usize = 16;
        const WORDS_A_CUBE: usize = 2;
        /// A millisecond or two, so that a small picture too is exact where that is cheap.
        const LEAST_WORDS: usize = 1 << 17;
        let [width, height, depth] = self.size();
        let pixels = (width * height).max(width * depth).max(height * depth);
        let words = (WORDS_A_PIXEL * pixels).max(WORDS_A_CUBE * self.counts().len());
        if self.scale() == 0 { u64::MAX } else { words.max(LEAST_WORDS) as u64 }
    }

    /// At most `most` runs to stand for `area`, of at most `run` cells, which is a power of two.
    pub(crate) fn sample(area: Area, run: u64, most: u64) -> Sample {
        let mut scales = [run.ilog2(), 0, 0];
        // The shortest side grows first, so that every square keeps a run for as long as it can.
        while area.coarsened(scales).volume() > most.into() {
            let growing = [1, 2, 0].into_iter().filter(|&axis| scales[axis] < Self::MOST_SCALE);
            let Some(axis) = growing.min_by_key(|&axis| scales[axis]) else { break };
            scales[axis] += 1;
        }
        Sample { run, scales }
    }
}

impl Sample {
    /// Visits the runs in `area`, each with the number of cells that one of its own stands for.
    pub fn for_each(self, area: Area, seed: u64, mut visit: impl FnMut(Area, f64)) {
        let (min, max) = (area.min().to_array(), area.max().to_array());
        // Along an axis, the first cell and the length of a stratum's part of the area.
        let span = |axis: usize, stratum: i64| {
            let scale = self.scales[axis];
            let first = (stratum << scale).max(min[axis]);
            (first, (stratum << scale | ((1 << scale) - 1)).min(max[axis]).abs_diff(first) + 1)
        };
        let strata = area.coarsened(self.scales);
        for k in strata.zs() {
            for j in strata.ys() {
                let key = mix(mix(seed, k as u64), j as u64);
                let ((z, depth), (y, height)) = (span(2, k), span(1, j));
                for i in strata.xs() {
                    let ((x, width), random) = (span(0, i), mix(key, i as u64));
                    let below = |count: u64, turn: u32| {
                        ((u128::from(random.rotate_left(turn)) * u128::from(count)) >> 64) as i64
                    };
                    let run = self.run.min(width);
                    let x = x + below((width >> self.run.ilog2()).max(1), 0) * run as i64;
                    let start = Cell::new_3d(x, y + below(height, 21), z + below(depth, 42));
                    let weight = width as f64 / run as f64 * height as f64 * depth as f64;
                    visit(Area::new(start, Cell { x: x + (run as i64 - 1), ..start }), weight);
                }
            }
        }
    }
}
