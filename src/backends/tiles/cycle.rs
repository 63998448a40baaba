//! Notices that a whole grid has begun to repeat, so that its cycles can be skipped.
//!
//! Sleep does not cover an oscillator whose period is not 2 or 4, and a dense layout never sleeps.
//! So a long run copies its cells now and then, and compares them some generations later. If they
//! are equal, any multiple of that distance changes nothing. The comparison is exact.
//!
//! The distance is 840 times a power of two. That is a multiple of every period up to 8, of 14, 15
//! and 30, and of the time that a glider takes round a torus whose sides are powers of two. Any
//! other period is simply stepped.

use super::Layout;
use crate::{Area, Error, MemoryLimit, Pattern, Result};

const LEAST_DISTANCE: u64 = 840;
/// The stepping between two copies takes at least this many times as long as a copy.
const WAIT: f64 = 128.0;

#[derive(Default)]
pub struct CycleSearch {
    /// A multiple of the period, once it is known.
    period: Option<u64>,
    copy: Option<Trial>,
    /// The generations and the [work](Layout::work) since the last copy.
    generations: u64,
    work: f64,
    /// The work that is due before a copy is considered again.
    least_work: f64,
}

/// A copy of the cells, and the number of generations after which they are compared.
struct Trial {
    cells: Pattern,
    distance: u64,
}

impl CycleSearch {
    /// How many of `most` generations would bring the cells back to where they are.
    #[inline]
    pub fn skippable(&self, most: u64) -> u64 {
        self.period.map_or(0, |period| most - most % period)
    }

    /// The most generations that may be taken before the next call of [`Self::count`].
    #[inline]
    pub fn horizon(&self) -> u64 {
        self.copy.as_ref().map_or(u64::MAX, |copy| copy.distance - self.generations)
    }

    /// Records a stride of `layout`. The caller has `left` more generations to take.
    #[inline]
    pub fn count(
        &mut self,
        layout: &dyn Layout,
        stride: (u64, f64),
        left: u64,
        memory: MemoryLimit,
    ) {
        self.generations = self.generations.saturating_add(stride.0);
        self.work += stride.1;
        if self.horizon() == 0 {
            let Some(Trial { cells, distance }) = self.copy.take() else { return };
            self.period = are_equal(layout, &cells).then_some(distance);
        }
        let is_due = self.period.is_none() && self.copy.is_none() && self.work >= self.least_work;
        if is_due && self.generations >= LEAST_DISTANCE && left >= 2 * LEAST_DISTANCE {
            self.consider_copy(layout, left, memory);
        }
    }

    fn consider_copy(&mut self, layout: &dyn Layout, left: u64, memory: MemoryLimit) {
        // Copying and comparing take about a nanosecond for each byte.
        self.least_work = WAIT * (layout.bytes_held() + 4096) as f64;
        // The layout must keep room to grow while the copy exists.
        if self.work >= self.least_work && layout.bytes_held() <= memory.bytes() / 16 {
            let distance =
                LEAST_DISTANCE << (self.generations.min(left / 2) / LEAST_DISTANCE).ilog2();
            let cells = layout.snapshot(Area::EVERYWHERE, memory).ok();
            self.copy = cells.map(|cells| Trial { cells, distance });
            self.least_work = self.least_work.max(2.0 * self.work);
            (self.generations, self.work) = (0, 0.0);
        }
    }

    pub fn bytes_held(&self) -> u64 {
        self.copy.as_ref().map_or(0, |copy| crate::Cells::bytes_held(&copy.cells))
    }
}

fn are_equal(layout: &dyn Layout, copy: &Pattern) -> bool {
    let mut matched = 0;
    let compared: Result<()> = layout.blocks(Area::EVERYWHERE, &mut |block| {
        matched += 1;
        match copy.block(block.corner()) == Some(block) {
            true => Ok(()),
            false => Err(Error::invalid("the cells differ")),
        }
    });
    compared.is_ok() && matched == copy.block_count()
}
