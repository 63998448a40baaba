//! B3/S23, in as few gates as are known.

use super::{Circuit, Window};
use crate::kernel::adders::{add2, add3};
use crate::kernel::{Vector, each};

pub struct Life;

impl Circuit for Life {
    const IS_SHORT: bool = true;

    #[inline(always)]
    fn apply<V: Vector, const N: usize>(
        &self,
        windows: &[Window<V>; N],
        _: &mut [[V; N]],
    ) -> [V; N] {
        each(
            #[inline(always)]
            |i| match V::HAS_TERNARY_GATES {
                true => with_ternary_gates(&windows[i]),
                false => with_binary_gates(&windows[i]),
            },
        )
    }
}

/// Six gates on top of the two that add up a line. The circuit is binary-banter's; its four inner
/// tables have no simple reading, so a test checks it on all 512 windows.
#[inline(always)]
pub fn with_ternary_gates<V: Vector>([first, middle, last]: &Window<V>) -> V {
    let [ones, twos] = add3(first.sum[0], middle.before, middle.after);
    let p = V::gate::<0x3e>(last.sum[0], ones, middle.cell);
    let q = V::gate::<0x5b>(p, middle.cell, twos);
    V::gate::<0x58>(V::gate::<0x91>(q, last.sum[1], first.sum[1]), p, q)
}

/// The neighbours number 2 or 3 when exactly one of the four carries is set.
#[inline(always)]
pub fn with_binary_gates<V: Vector>([first, middle, last]: &Window<V>) -> V {
    let [beside, a] = add2(middle.before, middle.after);
    let [ones, b] = add3(first.sum[0], beside, last.sum[0]);
    let (c, d) = (first.sum[1], last.sum[1]);
    let odd_carries = a.xor(b).xor(c.xor(d));
    let in_one_pair = a.or(b).xor(c.or(d));
    odd_carries.and(in_one_pair).and(ones.or(middle.cell))
}
