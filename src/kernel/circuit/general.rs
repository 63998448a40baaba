//! A circuit for any 2D rule: a [`Program`] over the window's nine cells and the digits of their
//! sum.
//!
//! The windows of a batch lie one below another, so they share most of their cells. Those cells are
//! stored once, as three columns. Each input of the program is one of the columns, starting at its
//! first, second or third row.

use super::{Circuit, Lines, Window};
use crate::kernel::adders::add_three_pairs;
use crate::kernel::vector::Portable;
use crate::kernel::{Program, Vector, each};
use crate::life::{Cell, Transition};

/// The inputs are the cell, the four digits of the sum, and then the cells at these offsets.
const AROUND: [(i64, i64); 8] =
    [(-1, -1), (0, -1), (1, -1), (1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0)];
/// The number of vectors of working memory that the four digits take. The columns come after them.
const DIGITS: usize = 4 * Program::SLOT;
const COLUMN: usize = Program::SLOT + 2;

pub struct General(Program);

impl General {
    pub fn new(transition: &Transition) -> Self {
        // Case `s` is the window whose nine cells are the bits of `s`, in reading order.
        let alive = |case: usize, at: Cell| case >> (3 * at.y + at.x + 4) & 1 == 1;
        let weights: Vec<_> = transition.weights().collect();
        let live = |case| weights.iter().filter(move |&&(at, _)| alive(case, at));
        let tally = |case| live(case).map(|(_, weight)| weight).sum();
        let next = Portable::from_fn(|s| transition.next(alive(s, Cell::default()), tally(s)));

        let cell = |(x, y)| {
            let start = DIGITS + (x + 1) as usize * COLUMN + (y + 1) as usize;
            (Portable::from_fn(|s| alive(s, Cell::new(x, y))), start)
        };
        let digit = |digit| {
            (Portable::from_fn(|s| s.count_ones() >> digit & 1 == 1), digit * Program::SLOT)
        };
        let inputs = [cell((0, 0))].into_iter().chain((0..4).map(digit)).chain(AROUND.map(cell));
        let (inputs, starts): (Vec<_>, Vec<_>) = inputs.unzip();
        let possible = Portable::splat(u64::MAX);
        Self(Program::compile_overlapping(&inputs, starts.into_iter(), next, possible))
    }
}

impl Circuit for &General {
    #[inline(always)]
    fn scratch<V: Vector, const N: usize>(&self) -> Vec<V> {
        self.0.slots().into_flattened()
    }

    #[inline(always)]
    fn apply<V: Vector, const N: usize>(
        &self,
        lines: Lines,
        mut window: impl FnMut(usize) -> Window<V>,
        mut write: impl FnMut(usize, V),
        scratch: &mut [V],
    ) {
        let inputs = &mut scratch[Program::FIRST_INPUT * Program::SLOT..][..DIGITS + 3 * COLUMN];
        each::<(), N>(
            #[inline(always)]
            |i| {
                let window = window(i);
                let sum = add_three_pairs(window[0].sum, window[1].sum, window[2].sum);
                for (digit, vector) in sum.into_iter().enumerate() {
                    inputs[digit * Program::SLOT + i] = vector;
                }
                for y in if i == 0 { 0..3 } else { 2..3 } {
                    for x in 0..3 {
                        let (line, along) = if lines == Lines::Rows { (y, x) } else { (x, y) };
                        let line = &window[line];
                        inputs[DIGITS + x * COLUMN + i + y] =
                            [line.before, line.cell, line.after][along];
                    }
                }
            },
        );
        let next = self.0.run::<V, N>(scratch);
        each::<(), N>(
            #[inline(always)]
            |i| write(i, next[i]),
        );
    }
}
