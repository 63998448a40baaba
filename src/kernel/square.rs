//! One generation of 64 x 64 cells, held in eight vectors.
//!
//! Row y is lane y / 8 of vector y % 8, so the rows above and below are the same lane of the
//! vectors on either side, and only the first and last vectors need their lanes moved. The top and
//! bottom rows are neighbours, and beyond the sides all is dead.

use super::{Circuit, Line, Vector, each};

/// The working memory of [`step_square`], for each phase.
pub type SquareScratch<V> = [Vec<[V; 8]>; 2];

#[inline(always)]
pub fn square_scratch<V: Vector>(phases: [&impl Circuit; 2]) -> SquareScratch<V> {
    [phases[0].scratch(), phases[1].scratch()]
}

#[inline(always)]
pub fn step_square<V: Vector>(
    mut rows: [V; 8],
    generations: u32,
    phases: [&impl Circuit; 2],
    scratch: &mut SquareScratch<V>,
) -> [V; 8] {
    for generation in 0..generations as usize {
        rows = step(&rows, phases[generation % 2], &mut scratch[generation % 2]);
    }
    rows
}

#[inline(always)]
fn step<V: Vector>(rows: &[V; 8], circuit: &impl Circuit, scratch: &mut [[V; 8]]) -> [V; 8] {
    let lines: [_; 8] = each(
        #[inline(always)]
        |j| Line::new(rows[j].shl(1), rows[j], rows[j].shr(1)),
    );
    let above = lines[7].map(
        #[inline(always)]
        |vector| vector.previous_lanes(vector),
    );
    let below = lines[0].map(
        #[inline(always)]
        |vector| vector.next_lanes(vector),
    );
    let windows = each(
        #[inline(always)]
        |j| match j {
            0 => [above, lines[0], lines[1]],
            7 => [lines[6], lines[7], below],
            _ => [lines[j - 1], lines[j], lines[j + 1]],
        },
    );
    circuit.apply(&windows, scratch)
}
