//! A circuit without branches for any 2D rule that only counts neighbours.
//!
//! The plain way is to compare the sum with each count in the rule, which takes more gates for a
//! longer rule. This circuit has the same cost for every rule:
//!
//! 1. A few adders give the sum of a cell and its neighbours as `odd + 2 * half`. Here `odd` is one
//!    bit, and `half` is from 0 to 4.
//! 2. Any function of the two bits `cell` and `odd` can be written as `a ^ (b & cell) ^ (c & odd) ^
//!    (d & cell & odd)`. Each of the four coefficients depends only on `half`, so it tests whether
//!    `half` is in some set.
//! 3. The tests for five fixed sets are computed and stored in a small table. Every set, or else
//!    its complement, is the exclusive or of two entries of that table. So a coefficient costs two
//!    loads, and the rule only decides which entries are loaded.

use super::{Circuit, Lines, Window};
use crate::kernel::adders::{add3, odd_and_mixed};
use crate::kernel::{Vector, each};
use crate::life::{Neighbourhood, Transition};

/// The set of halves that each entry of the table tests for. Bit `h` stands for half `h`.
const ENTRIES: [u8; 6] = [0b01010, 0b01100, 0b01000, 0b10000, 0b11110, 0];
/// The entries for hexagonal and von Neumann rules. `half` cannot be 4 there, so four entries are
/// enough.
const FEWER_ENTRIES: [u8; 6] = [0b1010, 0b0110, 0b1000, 0b0100, 0, 0];
/// The table is padded to this length, so that an index needs no bounds check.
const TABLE: usize = 8;
/// The working memory starts with three masks: two that invert the last two coefficients, and one
/// that selects the diagonal neighbours.
const MASKS: usize = 3;
const DIAGONAL: usize = 2;

/// `MOORE` tells whether a cell has all eight neighbours.
#[derive(Clone, Copy)]
pub struct Totalistic<const MOORE: bool> {
    /// The coefficients `a`, `b`, `c` and `d` from the top of this file.
    coefficients: [Halves; 4],
    /// Hexagons have two neighbours on one diagonal, besides the four nearest.
    has_diagonal: bool,
}

/// A set of halves, as the exclusive or of two entries of the table.
#[derive(Clone, Copy)]
struct Halves {
    entries: [u8; 2],
    /// Whether the set is the complement of that exclusive or.
    is_inverted: bool,
}

impl<const MOORE: bool> Totalistic<MOORE> {
    /// Returns `None` unless the transition is totalistic and its neighbourhood matches `MOORE`.
    pub fn new(transition: &Transition) -> Option<Self> {
        let neighbourhood = transition.neighbourhood();
        if !transition.is_totalistic() || (neighbourhood == Neighbourhood::Moore) != MOORE {
            return None;
        }
        let living = |odd: u8, alive: bool| -> u8 {
            let lives = |half: &u8| {
                let neighbours = (odd + 2 * half).checked_sub(alive.into());
                neighbours.is_some_and(|count| transition.next(alive, count))
            };
            (0..5).filter(lives).map(|half| 1 << half).sum()
        };
        let [[a, b], [c, d]] = [0, 1].map(|odd| [living(odd, false), living(odd, true)]);
        Some(Self {
            coefficients: [a, a ^ b, a ^ c, a ^ b ^ c ^ d]
                .map(|halves| Halves::new(halves, if MOORE { ENTRIES } else { FEWER_ENTRIES })),
            has_diagonal: neighbourhood == Neighbourhood::Hexagonal,
        })
    }

    /// Computes `odd` and the first five entries of the table. Each neighbourhood is symmetric
    /// about the diagonal, so the lines may be rows or columns.
    #[inline(always)]
    fn sum<V: Vector>([first, middle, last]: &Window<V>, diagonal: V) -> (V, [V; 5]) {
        if MOORE {
            // half = a + b + 2c
            let [odd, a] = add3(first.sum[0], middle.sum[0], last.sum[0]);
            let [b, c] = add3(first.sum[1], middle.sum[1], last.sum[1]);
            let two_or_three = V::gate::<0b0111_1000>(c, b, a);
            let (three, four) = (V::gate::<0b0110_0000>(c, b, a), V::gate::<0b1000_0000>(c, b, a));
            return (odd, [a.xor(b), two_or_three, three, four, V::gate::<0b1111_1110>(c, b, a)]);
        }
        // half = a + b + c
        let [ones, b] = add3(first.before.and(diagonal), first.cell, last.cell);
        let [odd, a] = add3(ones, middle.sum[0], last.after.and(diagonal));
        let [odd_half, mixed] = odd_and_mixed(a, b, middle.sum[1]);
        (odd, [odd_half, mixed, odd_half.and(mixed.not()), mixed.and(odd_half.not()), V::zeroed()])
    }

    /// The next state of window `i`, from its column of the table.
    #[inline(always)]
    fn look_up<V: Vector, const N: usize>(
        &self,
        table: &[[V; N]],
        i: usize,
        masks: &[V],
        [cell, odd]: [V; 2],
    ) -> V {
        let [one, of_cell, of_odd, of_both] = each(
            #[inline(always)]
            |term| {
                let [first, second] = self.coefficients[term].entries;
                let (first, second) =
                    (table[first as usize % TABLE][i], table[second as usize % TABLE][i]);
                // Only birth on 0 could invert the first two, and no transition has it.
                match term {
                    0 | 1 => first.xor(second),
                    _ => V::gate::<0x96>(first, second, masks[term - 2]),
                }
            },
        );
        let if_even = plus_product(one, cell, of_cell);
        plus_product(if_even, odd, plus_product(of_odd, cell, of_both))
    }
}

impl<const MOORE: bool> Circuit for Totalistic<MOORE> {
    const IS_SHORT: bool = true;
    const ONLY_COUNTS: bool = MOORE;

    #[inline(always)]
    fn scratch<V: Vector, const N: usize>(&self) -> Vec<V> {
        let masks = [V::zeroed(), V::splat(u64::MAX)];
        let mut scratch = vec![V::zeroed(); MASKS + TABLE * N];
        for (slot, halves) in scratch.iter_mut().zip(&self.coefficients[2..]) {
            *slot = masks[usize::from(halves.is_inverted)];
        }
        scratch[DIAGONAL] = masks[usize::from(self.has_diagonal)];
        scratch
    }

    #[inline(always)]
    fn apply<V: Vector, const N: usize>(
        &self,
        _: Lines,
        mut window: impl FnMut(usize) -> Window<V>,
        mut write: impl FnMut(usize, V),
        scratch: &mut [V],
    ) {
        let (masks, table) = scratch.split_at_mut(MASKS);
        let table = &mut table.as_chunks_mut::<N>().0[..TABLE];
        // A load that follows its store at once has to wait, so the look-ups run a little behind.
        const LAG: usize = 2;
        let mut cell_and_odd = [[V::zeroed(); 2]; N];
        each::<(), N>(
            #[inline(always)]
            |i| {
                let window = window(i);
                let (odd, entries) = Self::sum(&window, masks[DIAGONAL]);
                for (at, entry) in entries.into_iter().enumerate() {
                    if MOORE || at < 4 {
                        table[at][i] = entry;
                    }
                }
                cell_and_odd[i] = [window[1].cell, odd];
                if let Some(i) = i.checked_sub(LAG) {
                    write(i, self.look_up(table, i, masks, cell_and_odd[i]));
                }
            },
        );
        each::<(), LAG>(
            #[inline(always)]
            |late| {
                if let Some(i) = (N + late).checked_sub(LAG) {
                    write(i, self.look_up(table, i, masks, cell_and_odd[i]));
                }
            },
        );
    }
}

/// `a ^ (b & c)`
#[inline(always)]
fn plus_product<V: Vector>(a: V, b: V, c: V) -> V {
    V::gate::<0b0111_1000>(a, b, c)
}

impl Halves {
    fn new(halves: u8, table: [u8; 6]) -> Self {
        // No entry has half 0.
        let is_inverted = halves & 1 == 1;
        let possible = table.iter().fold(0, |all, entry| all | entry);
        let halves = if is_inverted { !halves } else { halves } & possible;
        let mut pairs = (0..6).flat_map(|a| (0..6).map(move |b| [a, b]));
        let entries = pairs.find(|&[a, b]| table[a as usize] ^ table[b as usize] == halves);
        Self { entries: entries.expect("two entries make any set"), is_inverted }
    }
}
