//! Any 2D rule, as a program over the window's cells and their sum.

use super::{Circuit, Lines, Window};
use crate::kernel::adders::{add_three_pairs, add2};
use crate::kernel::vector::Portable;
use crate::kernel::{Program, Vector};
use crate::life::{Cell, Neighbourhood, Transition};

/// The inputs are the cell, the four digits of the sum, and then the cells at these places in the
/// window: which line, and where along it.
const AROUND: [(i64, i64); 8] =
    [(-1, -1), (-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1)];
const COUNTING_INPUTS: usize = 5;

pub struct General {
    neighbourhood: Neighbourhood,
    needs_shape: bool,
    program: Program,
}

impl General {
    pub fn new(transition: &Transition, lines: Lines) -> Self {
        // Situation `s` is the window whose nine cells are the bits of `s`, in reading order.
        let alive = |situation: usize, at: Cell| situation >> (3 * at.y + at.x + 4) & 1 == 1;
        let centre = |situation| alive(situation, Cell::default());
        let weights: Vec<_> = transition.weights().collect();
        let live = |situation| weights.iter().filter(move |&&(at, _)| alive(situation, at));
        let sum = |situation| live(situation).count() + usize::from(centre(situation));

        let mut inputs = vec![Portable::from_fn(centre)];
        inputs.extend((0..4).map(|digit| Portable::from_fn(|s| sum(s) >> digit & 1 == 1)));
        let needs_shape = !transition.is_totalistic();
        if needs_shape {
            inputs.extend(AROUND.map(|(line, along)| match lines {
                Lines::Rows => Portable::from_fn(|s| alive(s, Cell::new(along, line))),
                Lines::Columns => Portable::from_fn(|s| alive(s, Cell::new(line, along))),
            }));
        }
        let next = |s| transition.next(centre(s), live(s).map(|(_, weight)| weight).sum());
        let program = Program::compile(&inputs, Portable::from_fn(next), Portable::splat(u64::MAX));
        Self { neighbourhood: transition.neighbourhood(), needs_shape, program }
    }

    /// The cell and its neighbours. All three neighbourhoods look the same along either axis.
    #[inline(always)]
    fn sum<V: Vector>(&self, [first, middle, last]: &Window<V>) -> [V; 4] {
        match self.neighbourhood {
            Neighbourhood::Hexagonal => add_three_pairs(
                add2(first.before, first.cell),
                middle.sum,
                add2(last.cell, last.after),
            ),
            Neighbourhood::VonNeumann => {
                add_three_pairs([first.cell, V::zeroed()], middle.sum, [last.cell, V::zeroed()])
            }
            _ => add_three_pairs(first.sum, middle.sum, last.sum),
        }
    }
}

impl Circuit for General {
    #[inline(always)]
    fn scratch<V: Vector, const N: usize>(&self) -> Vec<[V; N]> {
        self.program.slots()
    }

    #[inline(always)]
    fn apply<V: Vector, const N: usize>(
        &self,
        windows: &[Window<V>; N],
        slots: &mut [[V; N]],
    ) -> [V; N] {
        let (counting, shape) = slots[Program::FIRST_INPUT..].split_at_mut(COUNTING_INPUTS);
        crate::kernel::each::<(), N>(
            #[inline(always)]
            |i| {
                counting[0][i] = windows[i][1].cell;
                for (slot, digit) in counting[1..].iter_mut().zip(self.sum(&windows[i])) {
                    slot[i] = digit;
                }
                if self.needs_shape {
                    for (slot, (line, along)) in shape[..8].iter_mut().zip(AROUND) {
                        let line = &windows[i][(line + 1) as usize];
                        slot[i] = [line.before, line.cell, line.after][(along + 1) as usize];
                    }
                }
            },
        );
        self.program.run(slots)
    }
}
