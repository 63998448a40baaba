//! B3/S23, in the fewest gates that we know of.
//!
//! # The plain algorithm
//!
//! Take nine vectors, so that the same bit of each holds one cell of a 3 x 3 *window*. Add the nine
//! bits with adders, and compare the sum with 3 and 4.
//!
//! # The optimisations
//!
//! **Lines are added once.** A window is three *lines* of three cells, and each line is part of
//! three windows. So a [`Line`] carries its own sum, and the circuit starts from three of those:
//!
//! ```text
//!           before  cell  after      sum
//! first       a      b      c   -->  [ones, twos]  \
//! middle      d      e      f   -->  [ones, twos]   >-->  the next state of e
//! last        g      h      i   -->  [ones, twos]  /
//! ```
//!
//! The lines may be rows or columns.
//!
//! **The sum is never completed.** That brings a vector down to 17 gates, or to 8 on AVX-512, which
//! has an instruction for any gate of three inputs.

use bytemuck::Zeroable;

use super::Vector;
use super::adders::{add2, add3, odd_and_mixed};

/// Three cells in a line, and their sum. A line serves three windows, so it is added up only once.
#[derive(Clone, Copy, Zeroable)]
pub struct Line<V> {
    pub before: V,
    pub cell: V,
    pub after: V,
    pub sum: [V; 2],
}

impl<V: Vector> Line<V> {
    #[inline(always)]
    pub fn new(before: V, cell: V, after: V) -> Self {
        let [odd, mixed] = odd_and_mixed(before, cell, after);
        let sum =
            if V::HAS_TERNARY_GATES { add3(cell, before, after) } else { [odd, odd.xor(mixed)] };
        Self { before, cell, after, sum }
    }

    /// Applies `moved` to each vector of the line. The compiler drops those that go unused.
    #[inline(always)]
    pub fn map<W>(self, moved: impl Fn(V) -> W) -> Line<W> {
        let Self { before, cell, after, sum: [ones, twos] } = self;
        let sum = [moved(ones), moved(twos)];
        Line { before: moved(before), cell: moved(cell), after: moved(after), sum }
    }

    #[inline(always)]
    pub fn part(self, index: usize) -> Line<V::Part> {
        self.map(
            #[inline(always)]
            |vector| vector.part(index),
        )
    }
}

/// Three lines side by side: a cell and the eight around it.
pub type Window<V> = [Line<V>; 3];

/// The next state of the middle cell. `position` counts the windows along their way.
///
/// Two adjacent windows have two lines in common, and the circuit starts with a window's last two
/// lines. So every second window is mirrored. Both then start with the same work, and the compiler
/// does it once.
#[inline(always)]
pub fn next<V: Vector>([first, middle, last]: Window<V>, position: usize) -> V {
    let window = if position % 2 == 1 { [last, middle, first] } else { [first, middle, last] };
    if V::HAS_TERNARY_GATES { with_ternary_gates(&window) } else { with_binary_gates(&window) }
}

/// Six gates, besides the two that add up a line. The circuit is binary-banter's. Its last four
/// gates have no simple meaning, so a test checks it on all 512 windows.
#[inline(always)]
fn with_ternary_gates<V: Vector>([first, middle, last]: &Window<V>) -> V {
    let [ones, twos] = add3(first.sum[0], middle.before, middle.after);
    let p = V::gate::<0x3e>(last.sum[0], ones, middle.cell);
    let q = V::gate::<0x5b>(p, middle.cell, twos);
    V::gate::<0x58>(V::gate::<0x91>(q, last.sum[1], first.sum[1]), p, q)
}

/// Fourteen gates, besides the five that add up a line. Four of them do not read the first line, so
/// two adjacent windows share those. The circuit was found by simulated annealing, and the same
/// test checks it.
#[inline(always)]
fn with_binary_gates<V: Vector>([first, middle, last]: &Window<V>) -> V {
    let [one_two, both_twos] = add2(middle.sum[1], last.sum[1]);
    let p = one_two.xor(last.sum[0]);

    let [odd, mixed] = odd_and_mixed(first.sum[0], middle.sum[0], last.sum[0]);
    // This is clear for sums of 0, 3, 4, 7 and 8, and of those `q` is set only for 3 and 4.
    let is_out = mixed.xor(first.sum[1]).xor(one_two);
    let q = mixed.or(p).xor(both_twos);
    odd.or(middle.cell).and(q).and(is_out.not())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::Portable;

    #[test]
    fn both_circuits_compute_life() {
        let cell = |index: usize| Portable::from_fn(|case| case >> index & 1 == 1);
        let window =
            [0, 3, 6].map(|first| Line::new(cell(first), cell(first + 1), cell(first + 2)));
        let expected = Portable::from_fn(|case| {
            matches!((case >> 4 & 1, (case & !(1 << 4)).count_ones()), (_, 3) | (1, 2))
        });
        assert_eq!(with_ternary_gates(&window).lanes(), expected.lanes());
        assert_eq!(with_binary_gates(&window).lanes(), expected.lanes());
    }
}
