//! Any rule that counts the eight neighbours of a square, without a branch.
//!
//! Two full adders leave a window's nine cells as `odd + 2 * half`, with `half` from 0 to 4. Once
//! the cell and `odd` are known, the rule is a set of halves, and either that set or its complement
//! has at most two members. So the five signals "half is h" go into a small table, from which each
//! of the four cases reads two.

use super::{Circuit, Window};
use crate::kernel::adders::add3;
use crate::kernel::{Vector, each};
use crate::life::{Neighbourhood, Transition};

/// An entry of the table. As an enum, it needs no bounds check.
#[derive(Clone, Copy)]
enum Half {
    Zero,
    One,
    Two,
    Three,
    Four,
    Never,
}

const TABLE_LEN: usize = Half::Never as usize + 1;

pub struct Totalistic {
    /// Indexed by `odd`, then by the cell.
    cases: [[Halves; 2]; 2],
}

#[derive(Clone, Copy)]
struct Halves {
    members: [Half; 2],
    /// All ones if the cell lives on the other halves instead.
    inverted: u64,
}

impl Totalistic {
    /// `None` if the rule is of another kind.
    pub fn new(transition: &Transition) -> Option<Self> {
        let case = |odd: u8, alive: bool| {
            let halves = [Half::Zero, Half::One, Half::Two, Half::Three, Half::Four];
            let (living, dying): (Vec<_>, Vec<_>) = halves.into_iter().partition(|&half| {
                let neighbours = (odd + 2 * half as u8).checked_sub(alive.into());
                neighbours.is_some_and(|count| transition.next(alive, count))
            });
            let (few, inverted) = if living.len() <= 2 { (living, 0) } else { (dying, u64::MAX) };
            Halves { members: [0, 1].map(|i| few.get(i).copied().unwrap_or(Half::Never)), inverted }
        };
        (transition.is_totalistic() && transition.neighbourhood() == Neighbourhood::Moore)
            .then(|| Self { cases: [0, 1].map(|odd| [case(odd, false), case(odd, true)]) })
    }
}

impl Circuit for Totalistic {
    #[inline(always)]
    fn scratch<V: Vector, const N: usize>(&self) -> Vec<[V; N]> {
        vec![[V::zeroed(); N]; TABLE_LEN]
    }

    #[inline(always)]
    fn apply<V: Vector, const N: usize>(
        &self,
        windows: &[Window<V>; N],
        scratch: &mut [[V; N]],
    ) -> [V; N] {
        let half_is = &mut scratch[..TABLE_LEN];
        let odd: [V; N] = each(
            #[inline(always)]
            |i| {
                let [first, middle, last] = &windows[i];
                // half = a + b + 2c
                let [odd, a] = add3(first.sum[0], middle.sum[0], last.sum[0]);
                let [b, c] = add3(first.sum[1], middle.sum[1], last.sum[1]);
                half_is[0][i] = V::gate::<0b0000_0001>(c, b, a);
                half_is[1][i] = V::gate::<0b0000_0110>(c, b, a);
                half_is[2][i] = V::gate::<0b0001_1000>(c, b, a);
                half_is[3][i] = V::gate::<0b0110_0000>(c, b, a);
                half_is[4][i] = V::gate::<0b1000_0000>(c, b, a);
                odd
            },
        );
        let [[even_dead, even_alive], [odd_dead, odd_alive]] = &self.cases;
        each(
            #[inline(always)]
            |i| {
                let cell = windows[i][1].cell;
                odd[i].select(
                    cell.select(odd_alive.hold(half_is, i), odd_dead.hold(half_is, i)),
                    cell.select(even_alive.hold(half_is, i), even_dead.hold(half_is, i)),
                )
            },
        )
    }
}

impl Halves {
    #[inline(always)]
    fn hold<V: Vector, const N: usize>(&self, half_is: &[[V; N]], i: usize) -> V {
        let [first, second] = self.members;
        let (first, second) = (half_is[first as usize][i], half_is[second as usize][i]);
        V::gate::<0x96>(first, second, V::splat(self.inverted))
    }
}
