//! Any Boolean function of a few inputs, compiled at run time into a list of selections.
//!
//! The list is interpreted on a batch of vectors at a time. Its cost is in loads and stores, so the
//! latest result stays in registers, and is stored only if something later than the next step
//! needs it.

pub mod diagram;

use super::vector::Portable;
use super::{Vector, each};
use diagram::{Diagram, Node};

/// The value of a signal in each of up to 512 situations.
type Truth = Portable;

/// Where a batch starts in the working memory, in vectors.
type Start = u32;

struct Step {
    /// What chooses between the operands.
    input: Start,
    operands: Operands,
    kept_in: Option<Start>,
}

/// What is chosen where the input is 1 and where it is 0.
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
    /// Slots 0 and 1 hold those constants. The caller writes the inputs after them.
    pub const FIRST_INPUT: usize = 2;
    /// The vectors in a slot, and so the largest batch.
    pub const SLOT: usize = 8;

    /// A short program that gives `target` from `inputs` in each situation that is `possible`.
    /// The inputs must tell apart any two such situations in which the target differs.
    pub fn compile(inputs: &[Truth], target: Truth, possible: Truth) -> Self {
        let starts = (0..inputs.len()).map(|input| input * Self::SLOT);
        Self::compile_overlapping(inputs, starts, target, possible)
    }

    /// The same for inputs that start at these vectors of the inputs' slots, and may overlap.
    pub fn compile_overlapping(
        inputs: &[Truth],
        starts: impl Iterator<Item = usize>,
        target: Truth,
        possible: Truth,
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

        // A result takes the slot of one that is no longer needed, so that all stay in the cache.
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

    /// The working memory.
    #[inline(always)]
    pub fn slots<V: Vector>(&self) -> Vec<[V; Self::SLOT]> {
        let mut slots = vec![[V::zeroed(); Self::SLOT]; self.slot_count];
        slots[1] = [V::splat(u64::MAX); Self::SLOT];
        slots
    }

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
