//! A Boolean function of up to nine inputs, as a list of gates that have two inputs each.
//!
//! [`synthesis`] finds a short list for any function, and [`window`] applies it to 2D rules. A
//! [`Program`](super::Program) runs the list.

mod synthesis;
mod window;

use std::ops::Not;

use super::{Portable, Vector};
pub use synthesis::synthesise;
pub use window::for_window;

/// The value of a signal in each of up to 512 cases, with one bit for each case.
pub type TruthTable = Portable;

/// The gates that every instruction set has. None of them makes a 1 out of two 0s.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    And,
    /// The first operand and not the second.
    AndNot,
    Or,
    Xor,
}

impl Op {
    #[inline(always)]
    pub fn apply<V: Vector>(self, a: V, b: V) -> V {
        match self {
            Self::And => a.and(b),
            Self::AndNot => a.and(b.not()),
            Self::Or => a.or(b),
            Self::Xor => a.xor(b),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Gate {
    pub op: Op,
    pub operands: [usize; 2],
}

/// The *signals* of a netlist are numbered: first come the inputs, and then the gates. The last
/// gate is the output.
#[derive(Clone, Debug)]
pub struct Netlist {
    pub inputs: usize,
    /// Each gate comes after the gates that it reads.
    pub gates: Vec<Gate>,
}

/// A signal of a [`Builder`], or its inverse.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Literal {
    signal: usize,
    is_inverted: bool,
}

impl Literal {
    const ZERO: Self = Self::of(0);

    const fn of(signal: usize) -> Self {
        Self { signal, is_inverted: false }
    }

    fn inverted_if(self, condition: bool) -> Self {
        Self { is_inverted: self.is_inverted != condition, ..self }
    }
}

impl Not for Literal {
    type Output = Self;

    fn not(self) -> Self {
        self.inverted_if(true)
    }
}

/// Builds a netlist, and knows the truth table of every signal.
///
/// Inverting is free. It only changes a [`Literal`], and the gate that reads the literal is chosen
/// to suit. Signal 0 is the constant 0 here.
#[derive(Clone)]
pub struct Builder {
    tables: Vec<TruthTable>,
    gates: Vec<Gate>,
}

impl Builder {
    /// Returns the builder and its inputs. All inputs must be 0 in case 0.
    pub fn new(inputs: &[TruthTable]) -> (Self, Vec<Literal>) {
        let tables = [&[TruthTable::splat(0)], inputs].concat();
        (Self { tables, gates: Vec::new() }, (1..=inputs.len()).map(Literal::of).collect())
    }

    fn table(&self, literal: Literal) -> TruthTable {
        let table = self.tables[literal.signal];
        if literal.is_inverted { table.not() } else { table }
    }

    fn gate(&mut self, op: Op, a: Literal, b: Literal) -> Literal {
        let table = op.apply(self.tables[a.signal], self.tables[b.signal]);
        let mut trivial = [0, a.signal, b.signal].into_iter();
        Literal::of(trivial.find(|&it| self.tables[it].xor(table).is_zero()).unwrap_or_else(|| {
            self.gates.push(Gate { op, operands: [a.signal, b.signal] });
            self.tables.push(table);
            self.tables.len() - 1
        }))
    }

    fn and(&mut self, a: Literal, b: Literal) -> Literal {
        match (a.is_inverted, b.is_inverted) {
            (false, false) => self.gate(Op::And, a, b),
            (false, true) => self.gate(Op::AndNot, a, b),
            (true, false) => self.gate(Op::AndNot, b, a),
            (true, true) => !self.gate(Op::Or, a, b),
        }
    }

    fn or(&mut self, a: Literal, b: Literal) -> Literal {
        !self.and(!a, !b)
    }

    fn xor(&mut self, a: Literal, b: Literal) -> Literal {
        self.gate(Op::Xor, a, b).inverted_if(a.is_inverted != b.is_inverted)
    }

    /// The netlist for `output`, which is 0 in case 0. It has only the gates that are needed.
    fn finish(&self, output: Literal) -> Netlist {
        assert!(!output.is_inverted, "no rule has birth on 0 by now");
        let first_gate = self.tables.len() - self.gates.len();
        let inputs = first_gate - 1;
        if output.signal < first_gate {
            let (op, input) = output.signal.checked_sub(1).map_or((Op::Xor, 0), |it| (Op::And, it));
            return Netlist { inputs, gates: vec![Gate { op, operands: [input; 2] }] };
        }
        let mut is_needed = vec![false; output.signal + 1];
        is_needed[output.signal] = true;
        for signal in (first_gate..=output.signal).rev() {
            for operand in self.gates[signal - first_gate].operands {
                is_needed[operand] |= is_needed[signal];
            }
        }
        let mut numbers = Vec::from_iter((0..first_gate).map(|signal| signal.saturating_sub(1)));
        let mut gates = Vec::new();
        for (gate, &is_needed) in self.gates.iter().zip(&is_needed[first_gate..]) {
            numbers.push(inputs + gates.len());
            if is_needed {
                gates.push(Gate { operands: gate.operands.map(|it| numbers[it]), ..*gate });
            }
        }
        Netlist { inputs, gates }
    }
}
