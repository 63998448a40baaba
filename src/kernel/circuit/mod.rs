//! 2D rules as Boolean circuits, which compute the next state of 512 cells at once.
//!
//! # The plain algorithm
//!
//! Take nine vectors, so that the same bit of each holds one cell of a 3 x 3 *window*. Add the nine
//! bits with adders, and compare the sum with the counts that the rule lists.
//!
//! # The optimisations
//!
//! **Lines are added once.** A window is three *lines* of three cells, and each line is part of
//! three windows. So a [`Line`] carries its own sum, and a circuit starts from three of those:
//!
//! ```text
//!           before  cell  after      sum
//! first       a      b      c   -->  [ones, twos]  \
//! middle      d      e      f   -->  [ones, twos]   >-->  the next state of e
//! last        g      h      i   -->  [ones, twos]  /
//! ```
//!
//! **The sum is never completed** unless the rule needs it. Each kind of rule has the shortest
//! circuit that we know for it. The table counts the gates for each vector. AVX-512 has an
//! instruction for any gate of three inputs, and the other sets only have gates of two.
//!
//! | Rule | Circuit | Gates of three inputs | Gates of two |
//! |---|---|---|---|
//! | B3/S23 | [`Life`] | 8 | 17 |
//! | other totalistic rules | [`Totalistic`] | 18 to 21 | about 35 |
//! | all others | [`General`] | the sum, and one for each node | the sum, and up to three for each node |

mod general;
mod life;
mod totalistic;

use bytemuck::Zeroable;

use super::Vector;
use super::adders::{add3, odd_and_mixed};
pub use general::General;
pub use life::Life;
pub use totalistic::Totalistic;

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

/// Whether the lines of a window are its rows or its columns. It only matters to a rule that is not
/// symmetric.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lines {
    Rows,
    Columns,
}

/// The circuit for one generation of a 2D rule.
///
/// It is passed by value. Behind a reference, its fields would be read again after every store.
pub trait Circuit: Copy {
    /// Whether the circuit is a fixed sequence of gates, so that a loop around it gains from
    /// unrolling.
    const IS_SHORT: bool = false;

    /// Whether the circuit only counts the nine cells, so that the order of a window's lines does
    /// not matter.
    const ONLY_COUNTS: bool = false;

    /// Mirrors the window at each odd `position`, if the circuit allows it.
    ///
    /// Two adjacent windows have two lines in common, and a circuit starts with a window's last two
    /// lines. If the second window is mirrored, both start with the same work, and the compiler
    /// does it once.
    #[inline(always)]
    fn window<V>([first, middle, last]: Window<V>, position: usize) -> Window<V> {
        match Self::ONLY_COUNTS && position % 2 == 1 {
            true => [last, middle, first],
            false => [first, middle, last],
        }
    }

    /// The working memory that [`Self::apply`] needs.
    fn scratch<V: Vector, const N: usize>(&self) -> Vec<V> {
        Vec::new()
    }

    /// Computes `N` windows, each one row below the last. It gets them from `window` in order, and
    /// passes the next state of each one's middle cell to `write`.
    ///
    /// A short circuit writes each result soon after it has asked for the window, so that it needs
    /// few registers. An interpreted circuit takes all `N` windows first, and decodes each step
    /// once for the batch.
    fn apply<V: Vector, const N: usize>(
        &self,
        lines: Lines,
        window: impl FnMut(usize) -> Window<V>,
        write: impl FnMut(usize, V),
        scratch: &mut [V],
    );
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;
    use crate::kernel::vector::Portable;
    use crate::life::{Cell, Count, Neighbourhood, Rule, Transition};

    /// Applies `circuit` to all 512 windows at once and compares each with the rule's table.
    fn assert_computes(
        transition: &Transition,
        lines: Lines,
        apply: impl Fn(&Window<Portable>) -> Portable,
    ) {
        let alive = |window: usize, at: Cell| window >> (3 * at.y + at.x + 4) & 1 == 1;
        let across = |line, along| match lines {
            Lines::Rows => Portable::from_fn(|window| alive(window, Cell::new(along, line))),
            Lines::Columns => Portable::from_fn(|window| alive(window, Cell::new(line, along))),
        };
        let window = [-1, 0, 1].map(|at| Line::new(across(at, -1), across(at, 0), across(at, 1)));
        let expected = Portable::from_fn(|window| {
            let live = transition.weights().filter(|&(at, _)| alive(window, at));
            transition.next(alive(window, Cell::default()), live.map(|(_, weight)| weight).sum())
        });
        assert_eq!(apply(&window).lanes(), expected.lanes());
    }

    fn apply(circuit: impl Circuit, lines: Lines, window: &Window<Portable>) -> Portable {
        let (mut next, mut scratch) = (None, circuit.scratch::<_, 1>());
        circuit.apply::<_, 1>(lines, |_| *window, |_, cells| next = Some(cells), &mut scratch);
        next.unwrap()
    }

    fn phases(rule: &str) -> [Transition; 2] {
        rule.parse::<Rule>().unwrap().phases(&Count::ZERO)
    }

    #[test]
    fn both_life_circuits_compute_life() {
        let [transition, _] = phases("B3/S23");
        assert_computes(&transition, Lines::Rows, life::with_ternary_gates);
        assert_computes(&transition, Lines::Rows, life::with_binary_gates);
    }

    #[test]
    fn the_totalistic_circuit_computes_every_table() {
        // A sample of the rules without birth on 0, which holds every set of halves many times.
        for lists in (0..1_u32 << 18).step_by(2 * 211) {
            let next = |alive, count| lists >> (9 * u8::from(alive) + count) & 1 == 1;
            let transition = Transition::totalistic(Neighbourhood::Moore, next);
            let circuit = Totalistic::<true>::new(&transition).unwrap();
            assert_computes(&transition, Lines::Rows, |window| apply(circuit, Lines::Rows, window));
        }
    }

    #[rstest]
    fn the_totalistic_circuit_computes_rules_of_fewer_neighbours(
        #[values(Neighbourhood::Hexagonal, Neighbourhood::VonNeumann)] kind: Neighbourhood,
        #[values(Lines::Rows, Lines::Columns)] lines: Lines,
    ) {
        for lists in (0..1_u32 << 14).step_by(2 * 7) {
            let next = |alive, count| lists >> (7 * u8::from(alive) + count) & 1 == 1;
            let transition = Transition::totalistic(kind, next);
            let circuit = Totalistic::<false>::new(&transition).unwrap();
            assert_computes(&transition, lines, |window| apply(circuit, lines, window));
        }
    }

    #[rstest]
    fn the_general_circuit_computes_any_rule(
        #[values(
            "B/S",
            "B2/S2H",
            "B013/S2V",
            "B3/S2-i34q",
            "B01e2ik3-ar4eqtz5ny6c/S1c2-a3jq4-w5k7e",
            "W110"
        )]
        rule: &str,
        #[values(Lines::Rows, Lines::Columns)] lines: Lines,
    ) {
        for transition in phases(rule) {
            let circuit = General::new(&transition);
            assert_computes(&transition, lines, |window| apply(&circuit, lines, window));
        }
    }
}
