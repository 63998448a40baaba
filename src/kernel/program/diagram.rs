//! Finds a small binary decision diagram for a Boolean function.
//!
//! The inputs may be redundant, as cells and their sum are. Then most combinations of them never
//! occur, and a signal that is right wherever it matters can stand in for one that is right
//! everywhere. That is what keeps near-totalistic rules short.

use super::{Program, Truth};
use crate::kernel::Vector;

/// `signals[input].select(signals[ones], signals[zeros])`
#[derive(Clone, Copy)]
pub struct Node {
    pub input: usize,
    pub ones: usize,
    pub zeros: usize,
}

/// The signals are numbered: 0 and 1 are those constants, then come the inputs, then the nodes.
pub struct Diagram {
    target: Truth,
    signals: Vec<Truth>,
    /// Each after those that it reads.
    pub nodes: Vec<Node>,
    pub result: usize,
}

impl Diagram {
    /// The size depends on the order in which inputs are asked, so this moves one at a time for as
    /// long as that helps.
    pub fn search(inputs: &[Truth], target: Truth, possible: Truth) -> Self {
        /// Bounds the search to a few milliseconds.
        const MOST_NODES_TRIED: usize = 10_000;
        let places = || 0..inputs.len();
        let build = |order: &[usize]| Self::build(inputs, target, possible, order);
        let mut order: Vec<usize> = places().map(|i| Program::FIRST_INPUT + i).collect();
        let mut best = build(&order);
        let (mut tried, mut improved) = (0, true);
        while std::mem::take(&mut improved) {
            let moves = places().rev().flat_map(|to| places().map(move |from| (from, to)));
            for (from, to) in moves.filter(|(from, to)| from != to) {
                let mut moved = order.clone();
                let input = moved.remove(from);
                moved.insert(to, input);
                let candidate = build(&moved);
                tried += candidate.nodes.len();
                if candidate.nodes.len() < best.nodes.len() {
                    (best, order, improved) = (candidate, moved, true);
                }
                if tried > MOST_NODES_TRIED {
                    return best;
                }
            }
        }
        best
    }

    fn build(inputs: &[Truth], target: Truth, possible: Truth, order: &[usize]) -> Self {
        let signals = [&[Truth::splat(0), Truth::splat(u64::MAX)], inputs].concat();
        let mut diagram = Self { target, signals, nodes: Vec::new(), result: 0 };
        diagram.result = diagram.signal_for(possible, order);
        diagram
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
        self.signals.push(asked.select(self.signals[ones], self.signals[zeros]));
        self.nodes.push(Node { input, ones, zeros });
        self.signals.len() - 1
    }
}
