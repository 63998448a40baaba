//! Turns instructions into the machine code of a function.
//!
//! The function's five arguments point to the arrays of an [`Address`], in order. It follows the
//! System V convention on x86-64, and the standard one on Arm. It uses no stack, and no register
//! that it would have to restore.
//!
//! The encodings are from Intel's Software Developer's Manual, volume 2, sections 2.3 and 2.7, and
//! from Arm's Architecture Reference Manual for A64, section C7.2.

use super::Address;
use super::schedule::Instruction;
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
                middle,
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
