//! Proves a circuit against its rule's table, by running it on all 512 windows.
//!
//! `tiles` and `hashlife` share the circuits, so neither could reveal a fault in one by disagreeing
//! with the other. The proof runs the very code that they run, with the same instruction set. A
//! circuit treats every bit of a vector alike, but not every vector of a batch, so each window is
//! tried in each of those.

use std::sync::LazyLock;

use super::{BATCH, CompiledRule, Lanes, Portable, Vector, VectorKernel, run, step_square};
use crate::life::{Cell, Transition};

/// Whether the next generation of `rule` does what `transition` says.
pub fn proves(rule: &CompiledRule, transition: &Transition) -> bool {
    let weights = Vec::from_iter(transition.weights());
    let table = Vec::from_iter((0..512).map(|window| {
        let live = weights.iter().filter(|(at, _)| is_alive(window, *at));
        transition.next(is_alive(window, Cell::default()), live.map(|(_, weight)| weight).sum())
    }));
    let mut holds = false;
    run(rule.simd, Proof { rule, table: &table, holds: &mut holds });
    holds
}

/// The nine bits of a window's number are its cells in reading order.
fn is_alive(window: usize, at: Cell) -> bool {
    window >> (3 * at.y + at.x + 4) & 1 == 1
}

/// Three columns in which bit n of the first three rows is window n. The rows then repeat.
static COLUMNS: LazyLock<[[Lanes; 3]; 3]> = LazyLock::new(|| {
    let cells = |x, y| Portable::from_fn(|window| is_alive(window, Cell::new(x, y))).lanes();
    [-1, 0, 1].map(|x| [-1, 0, 1].map(|y| cells(x, y)))
});

/// The windows side by side in two squares of 64 x 64 cells.
static SQUARES: LazyLock<[[u64; 64]; 2]> = LazyLock::new(|| {
    let mut squares = [[0; 64]; 2];
    for window in 0..512 {
        let (square, x, y) = middle_of(window);
        for row in 0..3 {
            squares[square][y + row - 1] |= (window as u64 >> (3 * row) & 7) << (x - 1);
        }
    }
    squares
});

/// The square, column and row of a window's middle cell in [`SQUARES`].
fn middle_of(window: usize) -> (usize, usize, usize) {
    (window / 256, window % 16 * 3 + 1, window / 16 % 16 * 3 + 1)
}

struct Proof<'a> {
    rule: &'a CompiledRule,
    table: &'a [bool],
    holds: &'a mut bool,
}

impl VectorKernel for Proof<'_> {
    #[inline(always)]
    fn run<V: Vector>(self) {
        *self.holds = self.holds_on_columns::<V::Part>() && self.holds_on_squares::<V>();
    }
}

impl Proof<'_> {
    #[inline(always)]
    fn holds_on_columns<P: Vector>(&self) -> bool {
        // Each step down the columns moves a window's top row to the bottom.
        let expected = [0, 3, 6].map(|bits| {
            Portable::from_fn(|window| self.table[(window >> bits | window << (9 - bits)) % 512])
        });
        let (mut next, mut scratch) = ([P::zeroed(); BATCH], Vec::new());
        for part in 0..P::IN_LANES {
            let part_of = |lanes: Lanes| Portable::load(lanes).part::<P>(part);
            let [left, middle, right]: [[P; BATCH + 2]; 3] =
                COLUMNS.map(|column| std::array::from_fn(|y| part_of(column[y % 3])));
            self.rule.circuit(0).walk([&left, &middle, &right], &mut next, &mut scratch);
            let expected: [P; BATCH] = std::array::from_fn(|y| part_of(expected[y % 3].lanes()));
            if bytemuck::bytes_of(&next) != bytemuck::bytes_of(&expected) {
                return false;
            }
        }
        true
    }

    /// Moving a square down by one row moves each window to the next vector.
    #[inline(always)]
    fn holds_on_squares<V: Vector>(&self) -> bool {
        let (mut middles, mut expected) = ([[0_u64; 64]; 2], [[0; 64]; 2]);
        for (window, &next) in self.table.iter().enumerate() {
            let (square, x, y) = middle_of(window);
            middles[square][y] |= 1 << x;
            expected[square][y] |= u64::from(next) << x;
        }
        let mut scratch = Default::default();
        for (square, down) in (0..2).flat_map(|square| (0..8).map(move |down| (square, down))) {
            let mut rows = [Lanes::default(); 8];
            let place = |y: usize| ((y + down) % 8, (y + down) / 8 % 8);
            (0..64).for_each(|y| rows[place(y).0].0[place(y).1] = SQUARES[square][y]);
            let next = step_square::<V, 8>(bytemuck::cast(rows), 0..1, self.rule, &mut scratch);
            let next: [Lanes; 8] = bytemuck::cast(next);
            let middles_of = |y| next[place(y).0].0[place(y).1] & middles[square][y];
            if (0..64).any(|y| middles_of(y) != expected[square][y]) {
                return false;
            }
        }
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::Simd;
    use crate::life::{Count, Neighbourhood, Rule};

    #[test]
    fn a_circuit_that_is_wrong_in_any_one_window_is_refuted() {
        for rule in ["B3/S23", "B2e3-cnq4e/S23-a4iyz5n"] {
            let phases = rule.parse::<Rule>().unwrap().phases(&Count::ZERO);
            // Only a rule that tells all neighbours apart has a bit of its own for each.
            let lopsided = Transition::by_shape(Neighbourhood::Moore, |_, shape| shape == 1);
            let compass_bit = |at| lopsided.weights().find(|it| it.0 == at).unwrap().1;
            let right = |alive, shape: u8| {
                let live = phases[0].weights().filter(|&(at, _)| shape & compass_bit(at) != 0);
                phases[0].next(alive, live.map(|(_, weight)| weight).sum())
            };
            for simd in Simd::available() {
                let compiled = CompiledRule::new(&phases, simd);
                for flipped in 0..=512 {
                    let table = Transition::by_shape(Neighbourhood::Moore, |alive, shape| {
                        right(alive, shape)
                            != (256 * u32::from(alive) + u32::from(shape) == flipped)
                    });
                    assert_eq!(proves(&compiled, &table), flipped == 512, "{rule}, {simd}");
                }
            }
        }
    }
}
