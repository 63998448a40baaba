//! The rows that one thread steps, kept in a ring because each pass moves them up.

use std::cell::Cell;
use std::ops::Range;

use super::row::{RowShape, add_word_at};
use super::sweep::SWEEP;
use super::wavefront::Wavefront;
use crate::backends::tiles::shifted;
use crate::common::error::Result;
use crate::common::memory::zeroed;
use crate::kernel::{CompiledRule, Lanes};
use crate::life::{self, Area, Cells};

/// Where the rows of a ring start, in vectors.
#[derive(Clone, Copy)]
pub struct Ring {
    pub stride: usize,
    len: usize,
    /// Where slot 0 starts.
    origin: usize,
}

impl Ring {
    /// A sweep needs one spare vector in each row. Long rows are also an odd number of cache lines
    /// apart, so that they do not compete for the same sets.
    pub fn stride_for(vectors: u64) -> u64 {
        if vectors < 32 { vectors + 1 } else { (vectors + 1) | 1 }
    }

    #[inline(always)]
    pub fn start_of(&self, slot: usize) -> usize {
        (self.origin + slot * self.stride) % self.len
    }

    #[inline(always)]
    pub fn below(&self, start: usize) -> usize {
        if start + self.stride == self.len { 0 } else { start + self.stride }
    }

    #[inline(always)]
    pub fn above(&self, start: usize) -> usize {
        (if start == 0 { self.len } else { start }) - self.stride
    }

    fn moved_up(self, slots: usize) -> Self {
        Self { origin: (self.origin + self.len - slots * self.stride) % self.len, ..self }
    }
}

pub struct Band {
    /// Which rows of the grid these are, counted from its top.
    pub ys: Range<usize>,
    rows: Vec<Lanes>,
    /// Slot 0 is the band's first row.
    ring: Ring,
}

impl Band {
    /// The slots that a band needs beyond its own rows.
    pub fn spare_slots(longest_pass: u64) -> u64 {
        2 * longest_pass + SWEEP as u64
    }

    pub fn load(
        cells: &dyn Cells,
        grid: Area,
        ys: Range<usize>,
        shape: &RowShape,
        longest_pass: usize,
    ) -> Result<Self> {
        let stride = Ring::stride_for(shape.vectors as u64) as usize;
        let len = (ys.len() + Self::spare_slots(longest_pass as u64) as usize) * stride;
        let mut rows = zeroed::<Lanes>(len)?;
        let corner = grid.min().plus(life::Cell::new(0, ys.start as i64));
        let area = Area::new(corner, (grid.max().x, corner.y + ys.len() as i64 - 1));

        // The rows are first filled in plain order, and then interleaved one at a time.
        cells.blocks(area, &mut |block| {
            let offset = block.corner().minus(corner);
            for (y, &word) in (offset.y..).zip(block.rows()) {
                if (0..ys.len() as i64).contains(&y) {
                    let plain =
                        bytemuck::cast_slice_mut(&mut rows[y as usize * stride..][..stride]);
                    add_word_at(plain, offset.x.max(0) as usize, shifted(word, offset.x.min(0)));
                }
            }
            Ok(())
        })?;
        let mut plain = zeroed::<Lanes>(stride)?;
        for row in rows.chunks_exact_mut(stride).take(ys.len()) {
            plain.copy_from_slice(row);
            shape.interleave(bytemuck::cast_slice(&plain), row);
            if let Some(seam) = &shape.seam {
                seam.mend::<u64>(Cell::from_mut(bytemuck::cast_slice_mut(row)).as_slice_of_cells());
            }
        }
        Ok(Self { ys, rows, ring: Ring { stride, len, origin: 0 } })
    }

    /// Row `y` of the grid.
    pub fn row(&self, y: usize) -> &[Lanes] {
        &self.rows[self.ring.start_of(y - self.ys.start)..][..self.ring.stride]
    }

    /// Takes a generation for each two rows of `halo`: those above the band, then those below it.
    /// `dead_below` is the grid's height if its edges are dead.
    pub fn pass(
        &mut self,
        halo: &[Lanes],
        shape: &RowShape,
        dead_below: Option<usize>,
        rule: &CompiledRule,
    ) {
        let (stride, height) = (self.ring.stride, self.ys.len());
        let generations = halo.len() / stride / 2;
        self.ring = self.ring.moved_up(generations);
        let slots = (0..generations).chain(generations + height..);
        for (slot, row) in slots.zip(halo.chunks_exact(stride)) {
            self.rows[self.ring.start_of(slot)..][..stride].copy_from_slice(row);
        }
        let top = self.ys.start as isize;
        let dead_rows = dead_below.map(|below| [-1 - top, below as isize - top]);
        let (rows, ring) = (&mut self.rows[..], self.ring);
        rule.run(Wavefront { rows, ring, shape, height, generations, dead_rows });
    }
}
