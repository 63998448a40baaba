//! Runs a [`Netlist`] on arrays of registers.
//!
//! # The plain algorithm
//!
//! Go down the list, and apply each gate to its operands in memory. Doing that for a *batch* of
//! eight registers at a time spreads the cost of decoding the gate. This is the interpreter below.
//! It runs plain words, and any instruction set where the system refuses to run new code.
//!
//! # The optimisation
//!
//! The interpreter spends most of its time on loads and stores. So on AVX2, AVX-512 and NEON a batch
//! is compiled to machine code, which keeps the signals in registers and is three to four times as
//! fast. It is straight-line code with five kinds of instruction, so the compiler is small:
//!
//! | Module | Does |
//! |---|---|
//! | [`ternary`] | merges gates into AVX-512's gates of three inputs |
//! | [`schedule`] | repeats the gates for a batch, and gives each signal a register |
//! | [`encode`] | turns instructions into bytes |
//! | [`native`] | makes those bytes executable, and calls them |

mod encode;
mod native;
mod schedule;
mod ternary;
#[cfg(test)]
mod tests;

use super::netlist::Netlist;
use super::{Simd, Vector, each};
use native::Native;

/// The number of outputs that a program computes at a time.
pub const BATCH: usize = 8;

/// Where an input is for the first output: in which of three arrays, and at which index. For each
/// further output it is one register further on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Address {
    pub array: usize,
    pub index: usize,
}

pub struct Program {
    netlist: Netlist,
    inputs: Vec<Address>,
    native: Option<Native>,
}

impl Program {
    /// The odd outputs of a batch may be computed from `odd_inputs` instead of `inputs`. Both must
    /// give the same result, but one may share more gates with the even outputs.
    pub fn new(netlist: Netlist, inputs: &[Address], odd_inputs: &[Address], simd: Simd) -> Self {
        let native = Native::compile(&netlist, [inputs, odd_inputs], simd);
        Self { netlist, inputs: inputs.to_vec(), native }
    }

    /// Roughly how many gates' time an output takes.
    pub fn cost(&self) -> f64 {
        match &self.native {
            Some(native) => native.gates as f64 / BATCH as f64,
            None => 3.0 * self.netlist.gates.len() as f64,
        }
    }

    /// Fills `outputs`, whose length is a multiple of [`BATCH`]. `P` is one register of the
    /// program's instruction set. `scratch` is working memory, and may start empty.
    #[inline(always)]
    pub fn run<P: Vector>(&self, arrays: [&[P]; 3], outputs: &mut [P], scratch: &mut Vec<P>) {
        match &self.native {
            Some(native) => native.run(arrays, outputs, scratch),
            None => self.interpret(arrays, outputs, scratch),
        }
    }

    #[inline(always)]
    fn interpret<P: Vector>(&self, arrays: [&[P]; 3], outputs: &mut [P], scratch: &mut Vec<P>) {
        let count = self.inputs.len() + self.netlist.gates.len();
        scratch.resize(scratch.len().max(count * BATCH), P::zeroed());
        let signals = &mut scratch.as_chunks_mut::<BATCH>().0[..count];
        for (batch, outputs) in outputs.chunks_exact_mut(BATCH).enumerate() {
            for (signal, input) in signals.iter_mut().zip(&self.inputs) {
                signal
                    .copy_from_slice(&arrays[input.array][input.index + batch * BATCH..][..BATCH]);
            }
            for (signal, gate) in (self.inputs.len()..).zip(&self.netlist.gates) {
                let (a, b) = (&signals[gate.operands[0]], &signals[gate.operands[1]]);
                signals[signal] = each(
                    #[inline(always)]
                    |i| gate.op.apply(a[i], b[i]),
                );
            }
            outputs.copy_from_slice(&signals[count - 1]);
        }
    }
}
