//! Runs a [`Netlist`] on arrays of registers.
//!
//! # The plain algorithm
//!
//! Go down the list, and apply each gate to its operands in memory. Doing that for a *batch* of
//! several registers at a time spreads the cost of decoding the gate. This is the interpreter below.
//! It runs plain words, and any instruction set where the system refuses to run new code.
//!
//! # The optimisation
//!
//! The interpreter spends most of its time on loads and stores. So on AVX2, AVX-512 and NEON a batch
//! is compiled to machine code, which keeps the signals in registers. It is straight-line code with
//! six kinds of instruction, so the compiler is small:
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

/// The usual number of outputs in a batch, and the smallest.
pub const BATCH: usize = 8;
pub const SMALL_BATCH: usize = 4;

/// A register in memory: in which array it is, and at which index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Address {
    pub array: usize,
    pub index: usize,
}

/// A move of each lane by one bit, towards its high end or its low end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shift {
    Left,
    Right,
}

impl Shift {
    #[inline(always)]
    fn apply<V: Vector>(self, vector: V) -> V {
        if self == Self::Left { vector.shl(1) } else { vector.shr(1) }
    }
}

/// An input of the first output, in one of three arrays. For each further output it is one register
/// further on.
#[derive(Clone, Copy)]
pub struct Input {
    pub at: Address,
    pub shift: Option<Shift>,
}

/// How a netlist is connected to memory.
pub struct Wiring {
    /// The inputs for the even outputs, and for the odd ones. Both must give the same result, but
    /// different ones may let two outputs share more gates.
    pub inputs: [Vec<Input>; 2],
    /// [`BATCH`] or [`SMALL_BATCH`].
    pub batch: usize,
}

pub struct Program {
    netlist: Netlist,
    wiring: Wiring,
    native: Option<Native>,
}

impl Program {
    pub fn new(netlist: Netlist, wiring: Wiring, simd: Simd) -> Self {
        Self { native: Native::compile(&netlist, &wiring, simd), netlist, wiring }
    }

    /// Roughly how many gates' time an output takes.
    pub fn cost(&self) -> f64 {
        match &self.native {
            Some(native) => native.gates as f64 / self.wiring.batch as f64,
            None => 3.0 * self.netlist.gates.len() as f64,
        }
    }

    /// Fills `outputs`, whose length is a multiple of the batch. `P` is one register of the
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
        const N: usize = SMALL_BATCH;
        let Netlist { inputs, ref gates } = self.netlist;
        scratch.resize(scratch.len().max((inputs + gates.len()) * N), P::zeroed());
        let signals = &mut scratch.as_chunks_mut::<N>().0[..inputs + gates.len()];
        for (start, outputs) in (0..).step_by(N).zip(outputs.as_chunks_mut::<N>().0) {
            for (signal, &Input { at, shift }) in signals.iter_mut().zip(&self.wiring.inputs[0]) {
                let read = &arrays[at.array][start + at.index..][..N];
                *signal = each(
                    #[inline(always)]
                    |i| if let Some(shift) = shift { shift.apply(read[i]) } else { read[i] },
                );
            }
            for (signal, gate) in (inputs..).zip(gates) {
                let (a, b) = (&signals[gate.operands[0]], &signals[gate.operands[1]]);
                signals[signal] = each(
                    #[inline(always)]
                    |i| gate.op.apply(a[i], b[i]),
                );
            }
            *outputs = signals[signals.len() - 1];
        }
    }
}
