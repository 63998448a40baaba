//! Compiles any Boolean function of a few inputs, at run time, into a short list of bitwise
//! selections.
//!
//! # The plain algorithm
//!
//! Ask for the inputs one by one, as a decision tree does. On vectors, a node of the tree is
//! `input.select(ones, zeros)`. A full tree for nine inputs has 511 nodes.
//!
//! # The optimisations
//!
//! **Equal subtrees are shared**, which turns the tree into a binary decision diagram. Its size
//! depends on the order of the inputs, so [`Diagram::search`] tries many orders.
//!
//! **The inputs are redundant on purpose.** A rule is given both the cells and the digits of their
//! sum. Most combinations of those cannot occur, so a node only has to be right in the cases that
//! reach it, and an existing node can often be reused. `3D4..7/6..8` takes 8 nodes, and B3/S2-i34q
//! takes 23.
//!
//! **The list is interpreted on a batch of vectors at a time**, so each step is decoded once for
//! the batch. What remains is mostly loads and stores. So the latest result stays in registers, and
//! is stored only if a step after the next one needs it.

use super::{Portable, Vector, each};

/// The value of a signal in each of up to 512 cases, with one bit for each case.
type TruthTable = Portable;

/// The position of a batch in the working memory, counted in vectors.
type Start = u32;

/// One selection.
struct Step {
    /// The input that chooses between the operands.
    input: Start,
    operands: Operands,
    /// Where the result is stored, if a step after the next one reads it.
    kept_in: Option<Start>,
}

/// The value that is chosen where the input is 1, and the value where it is 0. `Latest` is the
/// result of the step before.
#[derive(Clone, Copy)]
enum Operands {
    LatestOr(Start),
    OrLatest(Start),
    Both(Start, Start),
    // A constant needs no load, and makes a selection one binary gate.
    LatestOrZero,
    LatestOrOne,
    ZeroOrLatest,
    OneOrLatest,
}

pub struct Program {
    steps: Vec<Step>,
    slot_count: usize,
}

impl Program {
    /// Slot 0 holds zeros and slot 1 holds ones. The caller writes the inputs from this slot on.
    pub const FIRST_INPUT: usize = 2;
    /// The vectors in a slot, and so the largest batch.
    pub const SLOT: usize = 8;

    /// Compiles a program that computes `target` from `inputs` in each case that is `possible`. Any
    /// two such cases that differ in the target must differ in some input.
    pub fn compile(inputs: &[TruthTable], target: TruthTable, possible: TruthTable) -> Self {
        let starts = (0..inputs.len()).map(|input| input * Self::SLOT);
        Self::compile_overlapping(inputs, starts, target, possible)
    }

    /// Like [`Self::compile`], but input i begins `starts[i]` vectors after the start of the first
    /// input's slot. So the inputs may overlap in memory.
    pub fn compile_overlapping(
        inputs: &[TruthTable],
        starts: impl Iterator<Item = usize>,
        target: TruthTable,
        possible: TruthTable,
    ) -> Self {
        let Diagram { mut nodes, result, .. } = Diagram::search(inputs, target, possible);
        let first_node = Self::FIRST_INPUT + inputs.len();
        if result + 1 != first_node + nodes.len() || nodes.is_empty() {
            nodes.push(Node { input: 0, ones: 0, zeros: result });
        }
        let mut last_reader = vec![0; first_node + nodes.len()];
        for (signal, node) in (first_node..).zip(&nodes) {
            (last_reader[node.ones], last_reader[node.zeros]) = (signal, signal);
        }

        // A result reuses the slot of one that is no longer needed, so that all slots stay in the
        // cache.
        let inputs = starts.map(|start| Self::FIRST_INPUT * Self::SLOT + start);
        let mut slots =
            Vec::from_iter([0, Self::SLOT].into_iter().chain(inputs).map(|at| Some(at as Start)));
        let (mut free, mut program) =
            (Vec::new(), Self { steps: Vec::new(), slot_count: first_node });
        for (signal, &Node { input, ones, zeros }) in (first_node..).zip(&nodes) {
            let is_latest = |operand: usize| operand >= first_node && operand + 1 == signal;
            let slot = |operand: usize| slots[operand].expect("what is read later is kept");
            let operands = match (is_latest(ones), is_latest(zeros)) {
                (true, _) if zeros < 2 => [Operands::LatestOrZero, Operands::LatestOrOne][zeros],
                (_, true) if ones < 2 => [Operands::ZeroOrLatest, Operands::OneOrLatest][ones],
                (true, _) => Operands::LatestOr(slot(zeros)),
                (_, true) => Operands::OrLatest(slot(ones)),
                _ => Operands::Both(slot(ones), slot(zeros)),
            };
            let is_spent =
                |&operand: &usize| operand >= first_node && last_reader[operand] == signal;
            free.extend(
                [ones, zeros].into_iter().filter(is_spent).filter_map(|spent| slots[spent]),
            );
            let kept_in = (last_reader[signal] > signal + 1)
                .then(|| free.pop().unwrap_or_else(|| program.add_slot()));
            program.steps.push(Step { input: slot(input), operands, kept_in });
            slots.push(kept_in);
        }
        program
    }

    fn add_slot(&mut self) -> Start {
        self.slot_count += 1;
        ((self.slot_count - 1) * Self::SLOT) as Start
    }

    /// Allocates the working memory.
    #[inline(always)]
    pub fn slots<V: Vector>(&self) -> Vec<[V; Self::SLOT]> {
        let mut slots = vec![[V::zeroed(); Self::SLOT]; self.slot_count];
        slots[1] = [V::splat(u64::MAX); Self::SLOT];
        slots
    }

    /// Runs the program on a batch of `N` vectors, whose inputs the caller has written to `slots`.
    #[inline(always)]
    pub fn run<V: Vector, const N: usize>(&self, slots: &mut [V]) -> [V; N] {
        let mut latest = [V::zeroed(); N];
        for step in &self.steps {
            let input = batch(slots, step.input);
            latest = match step.operands {
                Operands::LatestOr(zeros) => select(input, &latest, batch(slots, zeros)),
                Operands::OrLatest(ones) => select(input, batch(slots, ones), &latest),
                Operands::Both(ones, zeros) => {
                    select(input, batch(slots, ones), batch(slots, zeros))
                }
                Operands::LatestOrZero => select(input, &latest, &[V::splat(0); N]),
                Operands::LatestOrOne => select(input, &latest, &[V::splat(u64::MAX); N]),
                Operands::ZeroOrLatest => select(input, &[V::splat(0); N], &latest),
                Operands::OneOrLatest => select(input, &[V::splat(u64::MAX); N], &latest),
            };
            if let Some(start) = step.kept_in {
                slots[start as usize..start as usize + N].copy_from_slice(&latest);
            }
        }
        latest
    }
}

#[inline(always)]
fn batch<V, const N: usize>(slots: &[V], start: Start) -> &[V; N] {
    slots[start as usize..start as usize + N].as_array().expect("it has that length")
}

#[inline(always)]
fn select<V: Vector, const N: usize>(input: &[V; N], ones: &[V; N], zeros: &[V; N]) -> [V; N] {
    each(
        #[inline(always)]
        |i| input[i].select(ones[i], zeros[i]),
    )
}

/// A node's value is `signals[input].select(signals[ones], signals[zeros])`.
#[derive(Clone, Copy)]
pub struct Node {
    pub input: usize,
    pub ones: usize,
    pub zeros: usize,
}

/// A binary decision diagram. Its signals are numbered: 0 and 1 are those constants, then come the
/// inputs, and then the nodes.
pub struct Diagram {
    target: TruthTable,
    signals: Vec<TruthTable>,
    /// Each node comes after the nodes that it reads.
    pub nodes: Vec<Node>,
    pub result: usize,
}

impl Diagram {
    /// Finds a small diagram. It moves one input at a time to another position in the order, for as
    /// long as that makes the diagram smaller.
    pub fn search(inputs: &[TruthTable], target: TruthTable, possible: TruthTable) -> Self {
        /// Bounds the search to a few milliseconds.
        const MAX_NODES_TRIED: usize = 10_000;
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
                if tried > MAX_NODES_TRIED {
                    return best;
                }
            }
        }
        best
    }

    fn build(
        inputs: &[TruthTable],
        target: TruthTable,
        possible: TruthTable,
        order: &[usize],
    ) -> Self {
        let signals = [&[TruthTable::splat(0), TruthTable::splat(u64::MAX)], inputs].concat();
        let mut diagram = Self { target, signals, nodes: Vec::new(), result: 0 };
        diagram.result = diagram.signal_for(possible, order);
        diagram
    }

    /// Finds or makes a signal that equals the target in `cases`, asking inputs in `order`.
    fn signal_for(&mut self, cases: TruthTable, order: &[usize]) -> usize {
        let fits = |signal: &TruthTable| signal.xor(self.target).and(cases).is_zero();
        if let Some(known) = self.signals.iter().position(fits) {
            return known;
        }
        let (&input, rest) = order.split_first().expect("the inputs determine the target");
        let asked = self.signals[input];
        let (with, without) = (cases.and(asked), cases.and(asked.not()));
        if with.is_zero() || without.is_zero() {
            return self.signal_for(cases, rest);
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
