//! Any 2D rule, as a program over the window's cells and their sum.

use super::{Circuit, Lines, Window};
use crate::kernel::adders::add_three_pairs;
use crate::kernel::vector::Portable;
use crate::kernel::{Program, Vector, each};
use crate::life::{Cell, Transition};

/// The inputs are the cell, the four digits of the sum, and then the cells at these places in the
/// window: which line, and where along it.
const AROUND: [(i64, i64); 8] =
    [(-1, -1), (-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1)];
const COUNTING_INPUTS: usize = 5;

pub struct General(Program);

impl General {
    pub fn new(transition: &Transition, lines: Lines) -> Self {
        // Situation `s` is the window whose nine cells are the bits of `s`, in reading order.
        let alive = |situation: usize, at: Cell| situation >> (3 * at.y + at.x + 4) & 1 == 1;
        let centre = |situation| alive(situation, Cell::default());
        let weights: Vec<_> = transition.weights().collect();
        let live = |situation| weights.iter().filter(move |&&(at, _)| alive(situation, at));

        let mut inputs = vec![Portable::from_fn(centre)];
        inputs.extend((0..4).map(|digit| Portable::from_fn(|s| s.count_ones() >> digit & 1 == 1)));
        inputs.extend(AROUND.map(|(line, along)| match lines {
            Lines::Rows => Portable::from_fn(|s| alive(s, Cell::new(along, line))),
            Lines::Columns => Portable::from_fn(|s| alive(s, Cell::new(line, along))),
        }));
        let next = |s| transition.next(centre(s), live(s).map(|(_, weight)| weight).sum());
        Self(Program::compile(&inputs, Portable::from_fn(next), Portable::splat(u64::MAX)))
    }
}

impl Circuit for &General {
    #[inline(always)]
    fn scratch<V: Vector, const N: usize>(&self) -> Vec<V> {
        self.0.slots::<V, N>().into_flattened()
    }

    #[inline(always)]
    fn apply<V: Vector, const N: usize>(
        &self,
        mut window: impl FnMut(usize) -> Window<V>,
        mut write: impl FnMut(usize, V),
        scratch: &mut [V],
    ) {
        let (slots, _) = scratch.as_chunks_mut::<N>();
        let inputs = &mut slots[Program::FIRST_INPUT..][..COUNTING_INPUTS + AROUND.len()];
        let (counting, shape) = inputs.split_at_mut(COUNTING_INPUTS);
        each::<(), N>(
            #[inline(always)]
            |i| {
                let [first, middle, last] = window(i);
                counting[0][i] = middle.cell;
                let digits = add_three_pairs(first.sum, middle.sum, last.sum);
                for (slot, digit) in counting[1..].iter_mut().zip(digits) {
                    slot[i] = digit;
                }
                for (slot, (line, along)) in shape.iter_mut().zip(AROUND) {
                    let line = [first, middle, last][(line + 1) as usize];
                    slot[i] = [line.before, line.cell, line.after][(along + 1) as usize];
                }
            },
        );
        let next = self.0.run(slots);
        each::<(), N>(
            #[inline(always)]
            |i| write(i, next[i]),
        );
    }
}
