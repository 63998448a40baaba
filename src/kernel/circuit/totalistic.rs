//! Any rule that counts the eight neighbours of a square.
//!
//! Two full adders leave a window's nine cells as `odd + 2 * half`, where `half = a + b + 2c`.
//! Once the cell and `odd` are known, the rule is a function of `half` alone, so it is one ternary
//! gate on a, b and c. Four such gates and three selections make the rule.

use seq_macro::seq;

use super::{Circuit, Window};
use crate::kernel::adders::add3;
use crate::kernel::{Vector, each};
use crate::life::{Neighbourhood, Transition};

pub struct Totalistic {
    /// Indexed by `odd`, then by the cell. Bit `half` is the next state.
    halves: [[u8; 2]; 2],
}

impl Totalistic {
    /// `None` if the rule is of another kind.
    pub fn new(transition: &Transition) -> Option<Self> {
        let halves = |odd: u8, alive: bool| {
            let lives = |half: &u8| {
                let neighbours = (odd + 2 * half).checked_sub(alive.into());
                neighbours.is_some_and(|count| transition.next(alive, count))
            };
            (0..5).filter(lives).map(|half| 1 << half).sum()
        };
        (transition.is_totalistic() && transition.neighbourhood() == Neighbourhood::Moore)
            .then(|| Self { halves: [0, 1].map(|odd| [halves(odd, false), halves(odd, true)]) })
    }
}

impl Circuit for Totalistic {
    #[inline(always)]
    fn apply<V: Vector, const N: usize>(
        &self,
        windows: &[Window<V>; N],
        _: &mut [[V; N]],
    ) -> [V; N] {
        let sums: [[V; 4]; N] = each(
            #[inline(always)]
            |i| {
                let [first, middle, last] = &windows[i];
                let [odd, a] = add3(first.sum[0], middle.sum[0], last.sum[0]);
                let [b, c] = add3(first.sum[1], middle.sum[1], last.sum[1]);
                [odd, a, b, c]
            },
        );
        let if_even = by_cell(self.halves[0], windows, &sums);
        let if_odd = by_cell(self.halves[1], windows, &sums);
        each(
            #[inline(always)]
            |i| sums[i][0].select(if_odd[i], if_even[i]),
        )
    }
}

#[inline(always)]
fn by_cell<V: Vector, const N: usize>(
    [dead, alive]: [u8; 2],
    windows: &[Window<V>; N],
    sums: &[[V; 4]; N],
) -> [V; N] {
    let (born, survives) = (half_is_in(dead, sums), half_is_in(alive, sums));
    each(
        #[inline(always)]
        |i| windows[i][1].cell.select(survives[i], born[i]),
    )
}

/// A gate's table is part of its instruction, so each table needs its own arm. The jump always
/// goes the same way, and costs less than reading the table from a register would.
#[inline(always)]
fn half_is_in<V: Vector, const N: usize>(halves: u8, sums: &[[V; 4]; N]) -> [V; N] {
    seq!(HALVES in 0..32 {
        match halves % 32 {
            #(HALVES => gates::<V, N, { table_of(HALVES) }>(sums),)*
            _ => unreachable!(),
        }
    })
}

#[inline(always)]
fn gates<V: Vector, const N: usize, const TABLE: i32>(sums: &[[V; 4]; N]) -> [V; N] {
    each(
        #[inline(always)]
        |i| V::gate::<TABLE>(sums[i][3], sums[i][2], sums[i][1]),
    )
}

/// The table of the gate on (c, b, a) that tells whether bit `a + b + 2c` of `halves` is set.
const fn table_of(halves: i32) -> i32 {
    let (mut table, mut inputs) = (0, 0);
    while inputs < 8 {
        let half = (inputs & 1) + (inputs >> 1 & 1) + 2 * (inputs >> 2);
        table |= (halves >> half & 1) << inputs;
        inputs += 1;
    }
    table
}
