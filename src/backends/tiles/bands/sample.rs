//! The density of the bands, from so few cells that its cost follows the squares and not the grid.

use super::row::{RowShape, word_at};
use super::{Bands, row};
use crate::backends::tiles::low_bits;
use crate::common::error::Result;
use crate::common::memory::zeroed;
use crate::kernel::Lanes;
use crate::life::{Area, Cell, Density};

impl Bands {
    /// A whole row is put back in order far faster than its cells can be picked out. So rows are
    /// read, unless most of each is out of view or there is not time for one in every square.
    pub(super) fn sample(&self, mut density: Density) -> Result<Density> {
        let Some(area) = density.area().intersection(self.grid) else { return Ok(density) };
        let (min, max, origin) = (area.min(), area.max(), self.grid.min());
        let row_of = |cell: Cell| row(&self.bands, (cell.y - origin.y) as usize);
        let (words, budget) = (8 * self.shape.vectors, density.budget());
        let (rows, squares_down) = (budget / words as u64, area.coarsened([density.scale(); 3]));
        if words as u128 > 4 * area.size()[0] || u128::from(rows) < squares_down.size()[1] {
            Density::sample(area, 1, budget).for_each(area, 0, |run, weight| {
                let alive =
                    self.shape.is_alive(row_of(run.min()), (run.min().x - origin.x) as usize);
                density.add_word(run.min(), alive.into(), weight);
            });
            return Ok(density);
        }
        let (mut plain, column) = (zeroed::<u64>(words)?, Area::new(min, (min.x, max.y)));
        Density::sample(column, 1, rows).for_each(column, 0, |run, weight| {
            self.shape.deinterleave(row_of(run.min()), &mut plain);
            for x in area.xs().step_by(64) {
                let inside = low_bits((max.x - x + 1).min(64) as u32);
                let word = word_at(&plain, (x - origin.x) as usize) & inside;
                density.add_word(Cell { x, ..run.min() }, word, weight);
            }
        });
        Ok(density)
    }
}

impl RowShape {
    /// Cell `x` of an interleaved row.
    fn is_alive(&self, row: &[Lanes], x: usize) -> bool {
        let turn = x / self.vectors;
        row[x % self.vectors].0[turn % 8] >> (turn / 8) & 1 == 1
    }
}
