//! The density of the bands, from so few rows that its cost follows the squares and not the grid.

use super::row::word_at;
use super::{Bands, row};
use crate::backends::tiles::low_bits;
use crate::error::Result;
use crate::life::{Cell, Density};
use crate::memory::zeroed;
use crate::random::mix;

/// Fewer cells than this are counted in full in a few milliseconds.
const MANY_CELLS: u128 = 1 << 24;

impl Bands {
    /// Each square is judged by at least as many cells as a block has.
    pub(super) fn sample(&self, mut density: Density) -> Result<Density> {
        let Some(area) = density.area().intersection(self.grid) else { return Ok(density) };
        let scale = density.scale();
        let thinning =
            (2 * scale.saturating_sub(Density::EXACT_SCALE)).min(scale.saturating_sub(2));
        let gap = if area.volume() > MANY_CELLS { 1 << thinning } else { 1 };
        let (min, max, origin) = (area.min(), area.max(), self.grid.min());
        let mut plain = zeroed::<u64>(8 * self.shape.vectors)?;
        let mut top = min.y;
        while top <= max.y {
            // One row stands for a run of them. Regular picks would beat against a regular pattern.
            let run = (top | (gap - 1)).min(max.y) - top + 1;
            let y = top + (mix(0, top as u64) % run as u64) as i64;
            self.shape.deinterleave(row(&self.bands, (y - origin.y) as usize), &mut plain);
            for x in area.xs().step_by(64) {
                let inside = low_bits((max.x - x + 1).min(64) as u32);
                let word = word_at(&plain, (x - origin.x) as usize) & inside;
                density.add_word(Cell::new(x, y), word, run as f64);
            }
            top += run;
        }
        Ok(density)
    }
}
