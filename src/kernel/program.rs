//! Any Boolean function of a few inputs, compiled at run time into a list of selections.
//!
//! The list is a binary decision diagram. Its inputs may be redundant, as cells and their sum are:
//! then most combinations of them never occur, and a signal that is right wherever it matters can
//! stand in for one that is right everywhere. That is what keeps near-totalistic rules short.

use super::vector::Portable;
use super::{Vector, each};

/// The value of a signal in each of up to 512 situations.
type Truth = Portable;

/// `slots[into] = slots[input].select(slots[ones], slots[zeros])`
#[derive(Clone, Copy)]
struct Selection {
    into: usize,
    input: usize,
    ones: usize,
    zeros: usize,
}

pub struct Program {
    selections: Vec<Selection>,
    result: usize,
    slot_count: usize,
}

impl Program {
    /// Slots 0 and 1 hold those constants. The caller writes the inputs after them.
    pub const FIRST_INPUT: usize = 2;

    /// A short program that gives `target` from `inputs` in each situation that is `possible`.
    /// The inputs must tell apart any two such situations in which the target differs.
    pub fn compile(inputs: &[Truth], target: Truth, possible: Truth) -> Self {
        /// Bounds the search to a few milliseconds.
        const MOST_SELECTIONS_TRIED: usize = 10_000;
        let mut order: Vec<usize> = (0..inputs.len()).map(|i| Self::FIRST_INPUT + i).collect();
        let build = |order: &[usize]| Diagram::build(inputs, target, possible, order);
        let mut best = build(&order);
        let mut tried = 0;
        // The size depends on the order of the questions. Move one at a time while that helps.
        let mut improved = true;
        while std::mem::take(&mut improved) {
            let places = || 0..inputs.len();
            let moves = places().rev().flat_map(|to| places().map(move |from| (from, to)));
            for (from, to) in moves.filter(|(from, to)| from != to) {
                let mut moved = order.clone();
                let input = moved.remove(from);
                moved.insert(to, input);
                let candidate = build(&moved);
                tried += candidate.selections.len();
                if candidate.selections.len() < best.selections.len() {
                    (best, order, improved) = (candidate, moved, true);
                }
                if tried > MOST_SELECTIONS_TRIED {
                    return best.with_slots_reused();
                }
            }
        }
        best.with_slots_reused()
    }

    /// Lets a result take the slot of one that is no longer needed, so that all stay in the cache.
    fn with_slots_reused(mut self) -> Self {
        let first_result = self.slot_count - self.selections.len();
        let mut last_use = vec![usize::MAX; self.slot_count];
        for (time, selection) in self.selections.iter().enumerate() {
            (last_use[selection.ones], last_use[selection.zeros]) = (time, time);
        }
        let mut slot_of: Vec<usize> = (0..self.slot_count).collect();
        let mut free = Vec::new();
        self.slot_count = first_result;
        for (time, selection) in self.selections.iter_mut().enumerate() {
            for operand in [&mut selection.ones, &mut selection.zeros] {
                if *operand >= first_result && last_use[*operand] == time {
                    last_use[*operand] = usize::MAX;
                    free.push(slot_of[*operand]);
                }
                *operand = slot_of[*operand];
            }
            slot_of[selection.into] = free.pop().unwrap_or(self.slot_count);
            selection.into = slot_of[selection.into];
            self.slot_count = self.slot_count.max(selection.into + 1);
        }
        self.result = slot_of[self.result];
        self
    }

    /// Working memory for batches of `N` vectors.
    #[inline(always)]
    pub fn slots<V: Vector, const N: usize>(&self) -> Vec<[V; N]> {
        let mut slots = vec![[V::zeroed(); N]; self.slot_count];
        slots[1] = [V::splat(u64::MAX); N];
        slots
    }

    #[inline(always)]
    pub fn run<V: Vector, const N: usize>(&self, slots: &mut [[V; N]]) -> [V; N] {
        for &Selection { into, input, ones, zeros } in &self.selections {
            let (input, ones, zeros) = (&slots[input], &slots[ones], &slots[zeros]);
            slots[into] = each(
                #[inline(always)]
                |i| input[i].select(ones[i], zeros[i]),
            );
        }
        slots[self.result]
    }
}

/// A program being built, in which every signal still has a slot of its own.
struct Diagram {
    target: Truth,
    signals: Vec<Truth>,
    selections: Vec<Selection>,
}

impl Diagram {
    fn build(inputs: &[Truth], target: Truth, possible: Truth, order: &[usize]) -> Program {
        let signals = [&[Truth::splat(0), Truth::splat(u64::MAX)], inputs].concat();
        let mut diagram = Self { target, signals, selections: Vec::new() };
        let result = diagram.signal_for(possible, order);
        Program { selections: diagram.selections, result, slot_count: diagram.signals.len() }
    }

    /// Finds or makes a signal that equals the target in `situations`, asking inputs in `order`.
    fn signal_for(&mut self, situations: Truth, order: &[usize]) -> usize {
        let fits = |signal: &Truth| signal.xor(self.target).and(situations).is_zero();
        if let Some(known) = self.signals.iter().position(fits) {
            return known;
        }
        let (&input, rest) = order.split_first().expect("the inputs determine the target");
        let asked = self.signals[input];
        let (with, without) = (situations.and(asked), situations.and(asked.not()));
        if with.is_zero() || without.is_zero() {
            return self.signal_for(situations, rest);
        }
        let (ones, zeros) = (self.signal_for(with, rest), self.signal_for(without, rest));
        if ones == zeros {
            return ones;
        }
        let into = self.signals.len();
        self.signals.push(asked.select(self.signals[ones], self.signals[zeros]));
        self.selections.push(Selection { into, input, ones, zeros });
        into
    }
}
