//! A netlist as machine code in executable memory.
//!
//! The memory is never writable and executable at once. The code has no branches, and touches only
//! the addresses that its instructions name, so [`Native::run`] can check them all in advance.
#![allow(unsafe_code)]

use memmap2::{Mmap, MmapMut};

use super::schedule::{Function, Instruction, OUTPUTS, SCRATCH, Step, schedule};
use super::{Wiring, encode, ternary};
use crate::kernel::netlist::Netlist;
use crate::kernel::{Simd, Vector};

#[cfg(target_arch = "x86_64")]
type Entry<P> = unsafe extern "sysv64" fn(*const P, *const P, *const P, *mut P, *mut P);
#[cfg(not(target_arch = "x86_64"))]
type Entry<P> = unsafe extern "C" fn(*const P, *const P, *const P, *mut P, *mut P);

pub struct Native {
    code: Mmap,
    lanes: usize,
    /// For each array, the number of registers that a batch can touch.
    lengths: [usize; 5],
    /// The number of gates in a batch.
    pub gates: usize,
}

/// The instructions for one batch.
pub fn instructions(netlist: &Netlist, wiring: &Wiring, simd: Simd) -> Vec<Instruction> {
    let steps = match simd {
        Simd::Avx512 => ternary::merge_gates(netlist),
        _ => Vec::from_iter(netlist.gates.iter().map(|gate| {
            let [a, b] = gate.operands;
            Step { function: Function::Binary(gate.op), operands: [a, b, a] }
        })),
    };
    schedule(&steps, wiring, encode::registers(simd))
}

impl Native {
    /// Returns `None` for plain words, and if the system refuses executable memory.
    pub fn compile(netlist: &Netlist, wiring: &Wiring, simd: Simd) -> Option<Self> {
        if simd == Simd::Scalar || !simd.is_available() {
            return None;
        }
        let instructions = instructions(netlist, wiring, simd);
        let (mut lengths, mut gates) = ([0; 5], 0);
        for instruction in &instructions {
            match instruction {
                Instruction::Load(_, at) | Instruction::Store(_, at) => {
                    lengths[at.array] = lengths[at.array].max(at.index + 1);
                }
                _ => gates += 1,
            }
        }
        let bytes = encode::encode(&instructions, simd);
        let mut memory = MmapMut::map_anon(bytes.len()).ok()?;
        memory.copy_from_slice(&bytes);
        let code = memory.make_exec().ok()?;
        #[cfg(target_arch = "aarch64")]
        {
            let range = code.as_ptr_range();
            // SAFETY: the range is mapped.
            unsafe { clear_cache::clear_cache(range.start, range.end) }.then_some(())?;
        }
        Some(Self { code, lanes: simd.lanes(), lengths, gates })
    }

    /// See [`Program::run`](super::Program::run).
    #[inline(always)]
    pub fn run<P: Vector>(&self, arrays: [&[P]; 3], outputs: &mut [P], scratch: &mut Vec<P>) {
        assert_eq!(P::LANES, self.lanes);
        if scratch.len() < self.lengths[SCRATCH] {
            scratch.resize(self.lengths[SCRATCH], P::zeroed());
        }
        // SAFETY: `code` holds a whole function of this type.
        let entry = unsafe { std::mem::transmute::<*const u8, Entry<P>>(self.code.as_ptr()) };
        let batch = self.lengths[OUTPUTS];
        let Some(last) = outputs.len().checked_sub(batch) else { return };
        for (array, length) in arrays.iter().zip(self.lengths) {
            assert!(last + length <= array.len() || length == 0);
        }
        let mut start = 0;
        while start <= last {
            let at = |array: usize| arrays[array].as_ptr().wrapping_add(start);
            let outputs = &mut outputs[start..][..batch];
            // SAFETY: the processor has the instruction set, whose registers have the size of `P`.
            // Each array is as long as `lengths` requires, and any bits are a valid `P`.
            unsafe { entry(at(0), at(1), at(2), outputs.as_mut_ptr(), scratch.as_mut_ptr()) }
            start += batch;
        }
    }
}
