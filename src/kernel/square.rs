//! Steps 64 x 64 cells that are held in eight vectors. Tiles of the plane and leaves of HashLife
//! both use this.
//!
//! Row y is lane y / 8 of vector y % 8, and bit x of that lane is column x:
//!
//! ```text
//!             lane 0   lane 1  ...  lane 7
//! vector 0    row 0    row 8        row 56
//! vector 1    row 1    row 9        row 57
//!   ...
//! vector 7    row 7    row 15       row 63
//! ```
//!
//! So the rows above and below a vector's are simply the vectors before and after it. Only vectors
//! 0 and 7 need their lanes moved. The top and bottom rows count as neighbours, and nothing is
//! known beyond the sides, so each generation makes one more cell wrong along every edge.

use std::ops::Range;

use bytemuck::Zeroable;

use super::life::{self, Line};
use super::{CompiledRule, Vector, each, each_part};

/// The working memory of [`step_square`]. It may start empty.
pub type SquareScratch<V> = [Vec<<V as Vector>::Part>; 2];

/// Takes `rows` through some `generations`, which are counted from the next one of `rule`.
///
/// `N` is 8, or else 4 for a square of 32 x 32 cells. That is laid out in the same way, in the
/// eight 32-bit halves of four lanes: row y is half y / 4 of vector y % 4.
#[inline(always)]
pub fn step_square<V: Vector, const N: usize>(
    mut rows: [V; N],
    generations: Range<u32>,
    rule: &CompiledRule,
    scratch: &mut SquareScratch<V>,
) -> [V; N] {
    if !rule.is_life() {
        return step_other(rows, generations, rule, scratch);
    }
    // Rows that do not fit the registers cause fewer spills if they are known to be in memory.
    if V::LANES > V::Part::LANES {
        std::hint::black_box(&mut rows);
    }
    for _ in generations {
        step_life(&mut rows, N == 4);
    }
    rows
}

/// The rows above those of the first vector, given the last. If `has_halves`, each lane is two
/// rows.
#[inline(always)]
fn above_first<V: Vector>(last: V, has_halves: bool) -> V {
    let moved = last.previous_lanes(last);
    if has_halves { last.shl(32).or(moved.shr(32)) } else { moved }
}

/// The rows below those of the last vector, given the first.
#[inline(always)]
fn below_last<V: Vector>(first: V, has_halves: bool) -> V {
    let moved = first.next_lanes(first);
    if has_halves { first.shr(32).or(moved.shl(32)) } else { moved }
}

/// Takes one generation of B3/S23 on 64 x 8N cells, for an `N` from 2 to 16. Row y is lane y / N of
/// vector y % N.
#[inline(always)]
pub fn step_life_rows<V: Vector, const N: usize>(rows: &mut [V; N]) {
    step_life(rows, false);
}

#[inline(always)]
fn step_life<V: Vector, const N: usize>(rows: &mut [V; N], has_halves: bool) {
    let (first, last) = (line(rows[0]), line(rows[N - 1]));
    let above = last.map(
        #[inline(always)]
        |last| above_first(last, has_halves),
    );
    let below = first.map(
        #[inline(always)]
        |first| below_last(first, has_halves),
    );
    each_part::<V, V::Part>(
        #[inline(always)]
        |part| {
            let mut behind = [above.part(part), first.part(part)];
            each::<(), N>(
                #[inline(always)]
                |j| {
                    let ahead = match N - j {
                        2 => last.part(part),
                        1 => below.part(part),
                        _ => line(rows[j + 1].part(part)),
                    };
                    let [first, middle] = behind;
                    behind = [middle, ahead];
                    rows[j].set_part(part, life::next([first, middle, ahead], j));
                },
            );
        },
    );
}

/// Each cell of `row` with its left and right neighbours.
#[inline(always)]
fn line<V: Vector>(row: V) -> Line<V> {
    let mut line = Line::new(row.shl(1), row, row.shr(1));
    if !V::HAS_TERNARY_GATES {
        // The differences to the right are those to the left, shifted by one. That saves a gate.
        let differs_before = line.before.xor(row);
        let differs_after = differs_before.shr(1);
        let odd = differs_after.xor(line.before);
        line.sum = [odd, odd.xor(differs_before.or(differs_after))];
    }
    line
}

/// A program reads an array of registers. So each part of the vectors becomes one, with a row above
/// and a row below, and the generations go back and forth between two copies of those arrays.
#[inline(always)]
fn step_other<V: Vector, const N: usize>(
    rows: [V; N],
    generations: Range<u32>,
    rule: &CompiledRule,
    scratch: &mut SquareScratch<V>,
) -> [V; N] {
    let [copies, scratch] = scratch;
    if copies.is_empty() {
        copies.resize(2 * 10 * V::Part::IN_LANES, V::Part::zeroed());
    }
    let (from, to) = copies.as_chunks_mut().0.split_at_mut(V::Part::IN_LANES);
    let parts = V::LANES / V::Part::LANES;
    let (mut from, mut to) = (Parts::<V>(&mut from[..parts]), Parts::<V>(&mut to[..parts]));
    each::<(), N>(
        #[inline(always)]
        |j| from.set(j + 1, rows[j]),
    );
    for generation in generations {
        from.set(0, above_first(from.get(N), N == 4));
        from.set(N + 1, below_last(from.get(1), N == 4));
        let program = &rule.circuit(generation as usize).programs().for_rows;
        for (from, to) in from.0.iter().zip(to.0.iter_mut()) {
            program.run([from; 3], &mut to[1..=N], scratch);
        }
        std::mem::swap(&mut from, &mut to);
    }
    each(
        #[inline(always)]
        |j| from.get(j + 1),
    )
}

/// Ten vectors, stored as an array for each part.
struct Parts<'a, V: Vector>(&'a mut [[V::Part; 10]]);

impl<V: Vector> Parts<'_, V> {
    #[inline(always)]
    fn get(&self, index: usize) -> V {
        let mut vector = V::zeroed();
        each_part::<V, V::Part>(
            #[inline(always)]
            |part| vector.set_part(part, self.0[part][index]),
        );
        vector
    }

    #[inline(always)]
    fn set(&mut self, index: usize, vector: V) {
        each_part::<V, V::Part>(
            #[inline(always)]
            |part| self.0[part][index] = vector.part(part),
        );
    }
}
