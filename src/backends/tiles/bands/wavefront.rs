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
        let row = |start: usize| &cells[start..][..shape.vectors];
        let mut scratch = [phases[0].scratch::<V, SWEEP>(), phases[1].scratch()];
        let prefetches = (SWEEP * ring.stride).div_ceil(generations);

        // The first and last sweeps of a generation overshoot, into spare slots or spent ones.
        for front in (0..self.height + 2 * generations - 2).step_by(SWEEP) {
            let mut top = ring.start_of(front);
            let mut ahead = cells[ring.start_of(front + SWEEP + 2)..].chunks(prefetches);
            for generation in 0..generations.min((front + SWEEP) / 2) {
                ahead.next().into_iter().flatten().for_each(prefetch);
                let mut start = top;
                let rows = [(); SWEEP + 2].map(|()| {
                    let next = ring.below(start);
                    row(std::mem::replace(&mut start, next))
                });
                sweep(rows, phases[generation % 2], &mut scratch[generation % 2]);
                if shape.has_seam() {
                    rows[..SWEEP].iter().for_each(
                        #[inline(always)]
                        |row| shape.mend_seam::<V>(row),
                    );
                }
                let first_written = (front + 1) as isize - (generation + generations) as isize;
                for dead in self.dead_rows.into_iter().flatten() {
                    if let Some(row) = rows[..SWEEP].get((dead - first_written) as usize) {
                        row.iter().for_each(|vector| vector.set(Lanes::default()));
                    }
                }
                top = ring.above(ring.above(top));
            }
        }
    }
}

/// The cells of all six rows in one vector's position.
type Column<V> = [V; SWEEP + 2];

#[inline(always)]
fn sweep<V: Vector>(rows: [Row; SWEEP + 2], circuit: &impl Circuit, scratch: &mut [[V; SWEEP]]) {
    let last = rows[0].len() - 1;
    let before_first: Column<V> = each(
        #[inline(always)]
        |y| left_of_first(V::load(rows[y][last].get())),
    );
    let first = column(&rows, 0);
    let after_last: Column<V> = each(
        #[inline(always)]
        |y| right_of_last(first[y]),
    );
    let (mut left, mut middle) = (lines(before_first), lines(first));
    for x in 0..last {
        let right = lines(column(&rows, x + 1));
        write(&rows, x, [&left, &middle, &right], circuit, scratch);
        (left, middle) = (middle, right);
    }
    write(&rows, last, [&left, &middle, &lines(after_last)], circuit, scratch);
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

#[inline(always)]
fn write<V: Vector>(
    rows: &[Row; SWEEP + 2],
    x: usize,
    [left, middle, right]: [&[Line<V>; SWEEP]; 3],
    circuit: &impl Circuit,
    scratch: &mut [[V; SWEEP]],
) {
    let windows = each(
        #[inline(always)]
        |y| [left[y], middle[y], right[y]],
    );
    for (row, next) in rows.iter().zip(circuit.apply(&windows, scratch)) {
        row[x].set(next.lanes());
    }
}
