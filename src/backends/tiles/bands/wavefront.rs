//! Takes a band through many generations in place, in one trip through memory.
//!
//! A sweep reads six rows and writes the next generation of the middle four over the top four,
//! which nothing needs any more. The following generation can sweep two slots higher at once, so
//! a slanted front of generations moves down the band, and the rows under it stay in the cache.
//! Each generation uses up one row of halo at each end and moves the rest up a slot.

use std::cell::Cell;

use super::band::Ring;
use super::row::{RowShape, left_of_first, right_of_last};
use crate::kernel::{Circuit, Lanes, Line, RuleJob, Vector, each, prefetch};

/// The rows that a sweep writes. With four, its state just fits 32 registers.
pub const SWEEP: usize = 4;

type Row<'a> = &'a [Cell<Lanes>];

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
    fn run<V: Vector, C: Circuit>(self, phases: [&C; 2]) {
        let Self { ring, shape, generations, .. } = self;
        let cells = Cell::from_mut(self.rows).as_slice_of_cells();
        let vectors = shape.vectors;
        let mut scratch = [phases[0].scratch::<V, SWEEP>(), phases[1].scratch()];
        // Each sweep fetches its share of the rows that the next front will be the first to read.
        let prefetches = (SWEEP * ring.stride).div_ceil(generations);

        // The first and last sweeps of a generation overshoot, into spare slots or spent ones.
        for front in (0..self.height + 2 * generations - 2).step_by(SWEEP) {
            let mut top = ring.start_of(front);
            let mut rows: [Row; SWEEP + 2] = [&[]; _];
            let mut start = top;
            for row in &mut rows {
                *row = &cells[start..][..=vectors];
                start = ring.below(start);
            }
            let mut ahead = cells[start..].iter();

            for generation in 0..generations.min((front + SWEEP) / 2) {
                ahead.by_ref().take(prefetches).for_each(prefetch);
                sweep(rows, vectors, phases[generation % 2], &mut scratch[generation % 2]);
                if let Some(seam) = &shape.seam {
                    for row in &rows[..SWEEP] {
                        seam.mend::<V>(row);
                    }
                }
                if let Some(dead_rows) = self.dead_rows {
                    let first_written = (front + 1).wrapping_sub(generation + generations);
                    for dead in dead_rows {
                        for (y, row) in rows[..SWEEP].iter().enumerate() {
                            if first_written.wrapping_add(y) == dead as usize {
                                row.iter().for_each(|vector| vector.set(Lanes::default()));
                            }
                        }
                    }
                }
                let second = ring.above(top);
                top = ring.above(second);
                let [a, b, c, d, ..] = rows;
                rows = [&cells[top..][..=vectors], &cells[second..][..=vectors], a, b, c, d];
            }
        }
    }
}

/// The cells of all six rows in one vector's position.
type Column<V> = [V; SWEEP + 2];

/// Each row has room for one vector after its own `vectors`.
#[inline(always)]
fn sweep<V: Vector, C: Circuit>(
    rows: [Row; SWEEP + 2],
    vectors: usize,
    circuit: &C,
    scratch: &mut [[V; SWEEP]],
) {
    let (first, last): (Column<V>, Column<V>) = (column(&rows, 0), column(&rows, vectors - 1));
    let before_first = each(
        #[inline(always)]
        |y| {
            rows[y][vectors].set(right_of_last(first[y]).lanes());
            left_of_first(last[y])
        },
    );
    let mut behind = [lines(before_first), lines(first)];
    let mut x = 0;
    // Taking two at a time lets the lines stay in their registers as they fall behind.
    while C::IS_SHORT && x + 1 < vectors {
        write(&rows, x, &mut behind, circuit, scratch);
        write(&rows, x + 1, &mut behind, circuit, scratch);
        x += 2;
    }
    for x in x..vectors {
        write(&rows, x, &mut behind, circuit, scratch);
    }
}

#[inline(always)]
fn column<V: Vector>(rows: &[Row; SWEEP + 2], x: usize) -> Column<V> {
    each(
        #[inline(always)]
        |y| V::load(rows[y][x].get()),
    )
}

#[inline(always)]
fn lines<V: Vector>(column: Column<V>) -> [Line<V>; SWEEP] {
    each(
        #[inline(always)]
        |y| Line::new(column[y], column[y + 1], column[y + 2]),
    )
}

/// Writes column `x`, given the lines of that column and the one before it, and moves those on.
#[inline(always)]
fn write<V: Vector>(
    rows: &[Row; SWEEP + 2],
    x: usize,
    behind: &mut [[Line<V>; SWEEP]; 2],
    circuit: &impl Circuit,
    scratch: &mut [[V; SWEEP]],
) {
    let ([left, middle], right) = (*behind, lines(column(rows, x + 1)));
    let windows = each(
        #[inline(always)]
        |y| [left[y], middle[y], right[y]],
    );
    for (row, next) in rows.iter().zip(circuit.apply(&windows, scratch)) {
        row[x].set(next.lanes());
    }
    *behind = [middle, right];
}
