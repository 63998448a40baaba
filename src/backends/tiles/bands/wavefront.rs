//! Takes a band through many generations in place, in one trip through memory.
//!
//! A sweep writes its rows one slot up, over rows that nothing needs any more. The following
//! generation can sweep two slots higher at once, so a slanted front of generations moves down the
//! band, and the rows under it stay in the cache.
//! Each generation uses up one row of halo at each end and moves the rest up a slot.

use std::cell::Cell;

use super::band::Ring;
use super::row::RowShape;
use super::sweep::{Row, SWEEP, sweep};
use crate::kernel::{Circuit, Lanes, RuleJob, Vector, prefetch};

pub struct Wavefront<'a> {
    pub rows: &'a mut [Lanes],
    /// Slot 0 is the first row of the upper halo.
    pub ring: Ring,
    pub shape: &'a RowShape,
    /// The band's own rows.
    pub height: usize,
    pub generations: usize,
    /// The rows just outside dead edges, counted from the band's first.
    pub dead_rows: Option<[isize; 2]>,
}

impl RuleJob for Wavefront<'_> {
    #[inline(always)]
    fn run<V: Vector, C: Circuit>(self, phases: [C; 2]) {
        // A short circuit is fastest with its lines in registers, and a long one in large batches.
        if !C::IS_SHORT {
            self.run_in::<V, V, C, SWEEP>(phases);
        } else if V::Part::HAS_MANY_REGISTERS {
            self.run_in::<V, V::Part, C, SWEEP>(phases);
        } else {
            self.run_in::<V, V::Part, C, { SWEEP / 2 }>(phases);
        }
    }
}

impl Wavefront<'_> {
    /// Works on a part `P` of each vector, and on `ROWS` rows of a sweep, at a time.
    #[inline(always)]
    fn run_in<V: Vector, P: Vector, C: Circuit, const ROWS: usize>(self, phases: [C; 2]) {
        let Self { ring, shape, generations, .. } = self;
        let parts = Cell::from_mut(bytemuck::cast_slice_mut(self.rows)).as_slice_of_cells();
        let vectors = shape.vectors;
        let row_at = |start: usize| &parts[start * P::IN_LANES..][..(vectors + 1) * P::IN_LANES];
        let mut scratch = [phases[0].scratch::<P, ROWS>(), phases[1].scratch::<P, ROWS>()];
        // Each sweep fetches its share of the rows that the next front will be the first to read.
        let prefetches = (SWEEP * ring.stride).div_ceil(generations);

        // The first and last sweeps of a generation overshoot, into spare slots or spent ones.
        for front in (0..self.height + 2 * generations - 2).step_by(SWEEP) {
            let mut top = ring.start_of(front);
            let mut rows: [Row<P>; SWEEP + 2] = [&[]; _];
            let mut start = top;
            for row in &mut rows {
                *row = row_at(start);
                start = ring.below(start);
            }
            let mut ahead = parts[start * P::IN_LANES..].iter().step_by(P::IN_LANES);

            for generation in 0..generations.min((front + SWEEP) / 2) {
                ahead.by_ref().take(prefetches).for_each(prefetch);
                sweep::<V, P, C, ROWS>(
                    rows,
                    vectors,
                    phases[generation % 2],
                    &mut scratch[generation % 2],
                );
                if let Some(seam) = &shape.seam {
                    for row in &rows[..SWEEP] {
                        seam.mend(row);
                    }
                }
                if let Some(dead_rows) = self.dead_rows {
                    let first_written = (front + 1).wrapping_sub(generation + generations);
                    for dead in dead_rows {
                        for (y, row) in rows[..SWEEP].iter().enumerate() {
                            if first_written.wrapping_add(y) == dead as usize {
                                row.iter().for_each(|part| part.set(P::zeroed()));
                            }
                        }
                    }
                }
                let second = ring.above(top);
                top = ring.above(second);
                let [a, b, c, d, ..] = rows;
                rows = [row_at(top), row_at(second), a, b, c, d];
            }
        }
    }
}
