//! Turns instructions into the machine code of a function.
//!
//! The function's five arguments point to the arrays of an [`Address`], in order. It follows the
//! System V convention on x86-64, and the standard one on Arm. It uses no stack, and no register
//! that it would have to restore.
//!
//! The encodings are from Intel's Software Developer's Manual, volume 2, sections 2.3 and 2.7, and
//! from Arm's Architecture Reference Manual for A64, section C7.2.

use super::schedule::Instruction;
use super::{Address, Shift};
use crate::kernel::Simd;
use crate::kernel::netlist::Op;

/// The number of vector registers that the function may use.
pub fn registers(simd: Simd) -> usize {
    match simd {
        Simd::Avx512 => 32,
        Simd::Neon => 24,
        _ => 16,
    }
}

pub fn encode(instructions: &[Instruction], simd: Simd) -> Vec<u8> {
    const X86_RETURN: u8 = 0xc3;
    const ARM_RETURN: u32 = 0xd65f_03c0;
    if simd == Simd::Neon {
        let words = instructions.iter().map(|&instruction| neon(instruction));
        return words.chain([ARM_RETURN]).flat_map(u32::to_le_bytes).collect();
    }
    let mut code = X86 { bytes: Vec::new(), is_avx512: simd == Simd::Avx512 };
    instructions.iter().for_each(|&instruction| code.add(instruction));
    code.bytes.push(X86_RETURN);
    code.bytes
}

fn neon(instruction: Instruction) -> u32 {
    // v8 to v15 would have to be restored.
    let vector = |register: usize| if register < 8 { register } else { register + 8 } as u32;
    let memory = |register, at: Address| {
        assert!(at.index < 1 << 12, "the offset has twelve bits");
        (at.index as u32) << 10 | (at.array as u32) << 5 | vector(register)
    };
    match instruction {
        Instruction::Load(register, at) => 0x3dc0_0000 | memory(register, at),
        Instruction::Store(register, at) => 0x3d80_0000 | memory(register, at),
        Instruction::Binary { op, to, a, b } => {
            let opcode = match op {
                Op::And => 0x4e20_1c00,
                Op::AndNot => 0x4e60_1c00,
                Op::Or => 0x4ea0_1c00,
                Op::Xor => 0x6e20_1c00,
            };
            opcode | vector(b) << 16 | vector(a) << 5 | vector(to)
        }
        Instruction::Shift { shift, to, from } => {
            let opcode = if shift == Shift::Left { 0x4f41_5400 } else { 0x6f7f_0400 };
            opcode | vector(from) << 5 | vector(to)
        }
        Instruction::Ternary { .. } | Instruction::Copy { .. } => unreachable!("only on AVX-512"),
    }
}

struct X86 {
    bytes: Vec<u8>,
    is_avx512: bool,
}

/// The last operand of an x86 instruction.
enum Operand {
    Register(usize),
    Memory(Address),
}

impl X86 {
    fn add(&mut self, instruction: Instruction) {
        const MOVUPS: u8 = 0x10;
        const MOVUPS_STORE: u8 = 0x11;
        const SHIFT_LANES: u8 = 0x73;
        const VPTERNLOG: u8 = 0x25;
        // The table of opcodes, and the implied prefix: none, or 0x66.
        const PLAIN: [u8; 2] = [1, 0];
        const INTEGER: [u8; 2] = [1, 1];
        const THREE_BYTE: [u8; 2] = [3, 1];
        use Operand::{Memory, Register};
        match instruction {
            Instruction::Load(to, at) => self.emit(PLAIN, MOVUPS, to, 0, Memory(at)),
            Instruction::Store(from, at) => self.emit(PLAIN, MOVUPS_STORE, from, 0, Memory(at)),
            Instruction::Copy { to, from } => self.emit(PLAIN, MOVUPS, to, 0, Register(from)),
            Instruction::Shift { shift, to, from } => {
                // The place of the first operand holds the rest of the opcode.
                let direction = if shift == Shift::Left { 6 } else { 2 };
                self.emit(INTEGER, SHIFT_LANES, direction, to, Register(from));
                self.bytes.push(1);
            }
            Instruction::Binary { op, to, a, b } => {
                let opcode = match op {
                    Op::And => 0xdb,
                    Op::AndNot => 0xdf,
                    Op::Or => 0xeb,
                    Op::Xor => 0xef,
                };
                // vpandn inverts its first operand.
                self.emit(INTEGER, opcode, to, b, Register(a));
            }
            Instruction::Ternary { table, a, b, c } => {
                self.emit(THREE_BYTE, VPTERNLOG, a, b, Register(c));
                self.bytes.push(table);
            }
        }
    }

    /// Adds a VEX or EVEX prefix, the opcode, and the bytes that name the operands. `second` is 0
    /// if the instruction has only two.
    fn emit(
        &mut self,
        [map, prefix]: [u8; 2],
        opcode: u8,
        first: usize,
        second: usize,
        last: Operand,
    ) {
        /// rdi, rsi, rdx, rcx and r8.
        const ARGUMENTS: [usize; 5] = [7, 6, 2, 1, 8];
        // AVX-512 counts a one-byte offset in registers, and AVX2 in bytes.
        let (size, unit) = if self.is_avx512 { (64, 64) } else { (32, 1) };
        let (mode, last, offset) = match last {
            Operand::Register(register) => (3, register, 0),
            Operand::Memory(at) => {
                let offset = at.index * size;
                (if offset / unit < 128 { 1 } else { 2 }, ARGUMENTS[at.array], offset)
            }
        };
        // The prefix holds the high bits of the register numbers, inverted.
        let high = |register: usize, bit: u32| !(register >> bit) as u8 & 1;
        let extension = high(first, 3) << 7 | high(last, 4) << 6 | high(last, 3) << 5;
        // Bit 2 selects 256 bits in VEX, and is always set in EVEX.
        let middle = (!second as u8 & 15) << 3 | 1 << 2 | prefix;
        match self.is_avx512 {
            true => self.bytes.extend([
                0x62,
                extension | high(first, 4) << 4 | map,
                // The instructions on integers must say that their lanes have 64 bits.
                prefix << 7 | middle,
                1 << 6 | high(second, 4) << 3,
            ]),
            false if last < 8 => self.bytes.extend([0xc5, extension & 0x80 | middle]),
            false => self.bytes.extend([0xc4, extension | map, middle]),
        }
        self.bytes.extend([opcode, mode << 6 | (first as u8 & 7) << 3 | last as u8 & 7]);
        match mode {
            1 => self.bytes.push((offset / unit) as u8),
            2 => self.bytes.extend((offset as u32).to_le_bytes()),
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::Instruction::{Binary, Copy, Load, Store, Ternary};
    use super::*;

    fn at(array: usize, index: usize) -> Address {
        Address { array, index }
    }

    fn shift(shift: Shift, to: usize, from: usize) -> Instruction {
        Instruction::Shift { shift, to, from }
    }

    /// The expected bytes are from the GNU assembler.
    #[rstest]
    #[case(Simd::Avx2, Load(3, at(0, 1)), "c5fc105f20")]
    #[case(Simd::Avx2, Load(12, at(1, 3)), "c57c106660")]
    #[case(Simd::Avx2, Load(0, at(2, 9)), "c5fc108220010000")]
    #[case(Simd::Avx2, Store(15, at(3, 7)), "c57c11b9e0000000")]
    #[case(Simd::Avx2, Store(9, at(4, 40)), "c4417c118800050000")]
    #[case(Simd::Avx2, Binary { op: Op::And, to: 1, a: 3, b: 2 }, "c5eddbcb")]
    #[case(Simd::Avx2, Binary { op: Op::AndNot, to: 9, a: 14, b: 4 }, "c4415ddfce")]
    #[case(Simd::Avx2, Binary { op: Op::Or, to: 15, a: 8, b: 15 }, "c44105ebf8")]
    #[case(Simd::Avx2, Binary { op: Op::Xor, to: 0, a: 7, b: 11 }, "c5a5efc7")]
    #[case(Simd::Avx512, Load(3, at(0, 1)), "62f17c48105f01")]
    #[case(Simd::Avx512, Load(28, at(1, 127)), "62617c4810667f")]
    #[case(Simd::Avx512, Load(17, at(2, 128)), "62e17c48108a00200000")]
    #[case(Simd::Avx512, Store(9, at(4, 40)), "62517c48114828")]
    #[case(Simd::Avx512, Copy { to: 20, from: 13 }, "62c17c4810e5")]
    #[case(Simd::Avx512, Ternary { table: 0x96, a: 1, b: 2, c: 3 }, "62f3ed4825cb96")]
    #[case(Simd::Avx512, Ternary { table: 0xca, a: 31, b: 16, c: 24 }, "6203fd4025f8ca")]
    #[case(Simd::Avx512, Ternary { table: 0x01, a: 8, b: 27, c: 21 }, "6233a54025c501")]
    #[case(Simd::Avx2, shift(Shift::Left, 9, 3), "c5b573f301")]
    #[case(Simd::Avx2, shift(Shift::Right, 2, 12), "c4c16d73d401")]
    #[case(Simd::Avx512, shift(Shift::Left, 25, 3), "62f1b54073f301")]
    #[case(Simd::Avx512, shift(Shift::Right, 2, 28), "6291ed4873d401")]
    #[case(Simd::Neon, shift(Shift::Left, 1, 8), "0156414f")]
    #[case(Simd::Neon, shift(Shift::Right, 23, 2), "5f047f6f")]
    #[case(Simd::Neon, Load(3, at(1, 2)), "2308c03d")]
    #[case(Simd::Neon, Store(23, at(4, 40)), "9fa0803d")]
    #[case(Simd::Neon, Binary { op: Op::And, to: 1, a: 2, b: 3 }, "411c234e")]
    #[case(Simd::Neon, Binary { op: Op::AndNot, to: 8, a: 7, b: 23 }, "f01c7f4e")]
    #[case(Simd::Neon, Binary { op: Op::Or, to: 0, a: 9, b: 5 }, "201ea54e")]
    #[case(Simd::Neon, Binary { op: Op::Xor, to: 4, a: 6, b: 12 }, "c41c346e")]
    fn instructions_match_an_assembler(
        #[case] simd: Simd,
        #[case] instruction: Instruction,
        #[case] expected: &str,
    ) {
        let hex =
            String::from_iter(encode(&[instruction], simd).iter().map(|it| format!("{it:02x}")));
        let ret = if simd == Simd::Neon { "c0035fd6" } else { "c3" };
        assert_eq!(hex, format!("{expected}{ret}"));
    }
}
