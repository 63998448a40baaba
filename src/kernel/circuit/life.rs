//! B3/S23, in the fewest gates that we know of.

use super::{Circuit, Lines, Window};
use crate::kernel::adders::{add2, add3, odd_and_mixed};
use crate::kernel::{Vector, each};

#[derive(Clone, Copy)]
pub struct Life;

impl Circuit for Life {
    const IS_SHORT: bool = true;
    const ONLY_COUNTS: bool = true;

    #[inline(always)]
    fn apply<V: Vector, const N: usize>(
        &self,
        _: Lines,
        mut window: impl FnMut(usize) -> Window<V>,
        mut write: impl FnMut(usize, V),
        _: &mut [V],
    ) {
        each::<(), N>(
            #[inline(always)]
            |i| match V::HAS_TERNARY_GATES {
                true => write(i, with_ternary_gates(&window(i))),
                false => write(i, with_binary_gates(&window(i))),
            },
        );
    }
}

/// Six gates, besides the two that add up a line. The circuit is binary-banter's. Its last four
/// gates have no simple meaning, so a test checks it on all 512 windows.
#[inline(always)]
pub fn with_ternary_gates<V: Vector>([first, middle, last]: &Window<V>) -> V {
    let [ones, twos] = add3(first.sum[0], middle.before, middle.after);
    let p = V::gate::<0x3e>(last.sum[0], ones, middle.cell);
    let q = V::gate::<0x5b>(p, middle.cell, twos);
    V::gate::<0x58>(V::gate::<0x91>(q, last.sum[1], first.sum[1]), p, q)
}

/// Fourteen gates, besides the five that add up a line. Four of them do not read the first line, so
/// two adjacent windows share those. The circuit was found by simulated annealing, and the same
/// test checks it.
#[inline(always)]
pub fn with_binary_gates<V: Vector>([first, middle, last]: &Window<V>) -> V {
    let [one_two, both_twos] = add2(middle.sum[1], last.sum[1]);
    let p = one_two.xor(last.sum[0]);

    let [odd, mixed] = odd_and_mixed(first.sum[0], middle.sum[0], last.sum[0]);
    // This is clear for sums of 0, 3, 4, 7 and 8, and of those `q` is set only for 3 and 4.
    let is_out = mixed.xor(first.sum[1]).xor(one_two);
    let q = mixed.or(p).xor(both_twos);
    odd.or(middle.cell).and(q).and(is_out.not())
}
