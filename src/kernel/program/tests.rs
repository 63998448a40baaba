//! Takes many rules through synthesis and through each way of running the result.

use super::native::instructions;
use super::schedule::{Instruction, OUTPUTS};
use super::*;
use crate::common::random::mix;
use crate::kernel::netlist::for_window;
use crate::kernel::{Lanes, Portable, VectorKernel, run};
use crate::life::{Cell, Neighbourhood, Transition};

/// Random rules of each kind, and the rules that need no gate. None has birth on 0.
fn transitions() -> Vec<Transition> {
    use Neighbourhood::{Hexagonal, Moore, VonNeumann};
    let lives = |seed, alive: bool, index: u8| {
        (alive || index != 0) && mix(seed, 2 * u64::from(index) + u64::from(alive)) % 5 < 2
    };
    // A shape lists the neighbours clockwise, so turning and mirroring it are simple.
    let least_image = |shape: u8| {
        let both = [shape, shape.reverse_bits().rotate_left(1)];
        (0..8).map(|image| both[image % 2].rotate_left(image as u32 / 2 * 2)).min().unwrap()
    };
    let mut all = vec![
        Transition::totalistic(Moore, |_, _| false),
        Transition::totalistic(Moore, |alive, _| alive),
        Transition::by_shape(Moore, |_, shape| shape & 8 != 0),
    ];
    for seed in 0..12 {
        for kind in [Moore, Hexagonal, VonNeumann] {
            all.push(Transition::totalistic(kind, |alive, count| lives(seed, alive, count)));
            all.push(Transition::by_shape(kind, |alive, shape| lives(seed, alive, shape)));
        }
        all.push(Transition::by_shape(Moore, |alive, shape| {
            lives(seed, alive, least_image(shape))
        }));
    }
    all
}

/// Three columns of ten vectors, in which each of the 512 windows occurs at each of eight rows.
fn columns() -> [[Portable; 10]; 3] {
    [0, 1, 2].map(|x| {
        std::array::from_fn(|y| Portable::from_fn(|case| case >> (y % 3 * 3 + x) & 1 == 1))
    })
}

fn wiring() -> Wiring {
    let input =
        |cell: usize| Input { at: Address { array: cell % 3, index: cell / 3 }, shift: None };
    Wiring { inputs: [(); 2].map(|()| (0..9).map(input).collect()), batch: BATCH }
}

/// The next states of the eight windows in [`columns`], read from the rule's table.
fn expected(transition: &Transition) -> [Lanes; BATCH] {
    let (columns, weights) = (columns(), Vec::from_iter(transition.weights()));
    std::array::from_fn(|top| {
        let next = |case| {
            let alive =
                |at: Cell| columns[(at.x + 1) as usize][top + (at.y + 1) as usize].bit(case);
            let index = weights.iter().filter(|(at, _)| alive(*at)).map(|(_, weight)| weight).sum();
            transition.next(alive(Cell::default()), index)
        };
        Portable::from_fn(next).lanes()
    })
}

struct RunOnColumns<'a>(&'a Program, &'a mut [Lanes; BATCH]);

impl VectorKernel for RunOnColumns<'_> {
    #[inline(always)]
    fn run<V: Vector>(self) {
        let (columns, mut next) = (columns(), [V::splat(0); BATCH]);
        for part in 0..V::Part::IN_LANES {
            let [a, b, c] =
                columns.map(|column| column.map(|it| V::load(it.lanes()).part::<V::Part>(part)));
            let mut outputs = [V::Part::splat(0); BATCH];
            self.0.run([&a, &b, &c], &mut outputs, &mut Vec::new());
            next.iter_mut().zip(outputs).for_each(|(next, output)| next.set_part(part, output));
        }
        *self.1 = next.map(V::lanes);
    }
}

#[test]
fn machine_code_and_the_interpreter_compute_the_rule() {
    for transition in transitions() {
        let (netlist, expected) = (for_window(&transition), expected(&transition));
        for simd in Simd::available() {
            let compiled = Program::new(netlist.clone(), wiring(), simd);
            assert_eq!(compiled.native.is_some(), simd != Simd::Scalar);
            let interpreted = Program { netlist: netlist.clone(), wiring: wiring(), native: None };
            for program in [compiled, interpreted] {
                let mut actual = [Lanes::default(); BATCH];
                run(simd, RunOnColumns(&program, &mut actual));
                assert_eq!(actual, expected, "{simd}: {transition:?}");
            }
        }
    }
}

/// This covers the instruction sets that the processor lacks, up to their encoding.
#[test]
fn the_instructions_for_every_set_compute_the_rule() {
    for transition in transitions() {
        let (netlist, expected) = (for_window(&transition), expected(&transition));
        for simd in [Simd::Neon, Simd::Avx2, Simd::Avx512] {
            let mut memory = [[Portable::splat(1); 256]; 5];
            memory
                .iter_mut()
                .zip(columns())
                .for_each(|(array, it)| array[..10].copy_from_slice(&it));
            let mut registers = vec![Portable::splat(1); encode::registers(simd)];
            for instruction in instructions(&netlist, &wiring(), simd) {
                match instruction {
                    Instruction::Load(to, at) => registers[to] = memory[at.array][at.index],
                    Instruction::Store(from, at) => memory[at.array][at.index] = registers[from],
                    Instruction::Copy { to, from } => registers[to] = registers[from],
                    Instruction::Shift { shift, to, from } => {
                        registers[to] = shift.apply(registers[from])
                    }
                    Instruction::Binary { op, to, a, b } => {
                        registers[to] = op.apply(registers[a], registers[b]);
                    }
                    Instruction::Ternary { table, a, b, c } => {
                        let operands = [a, b, c].map(|register| registers[register]);
                        let case = |bit| {
                            operands.iter().fold(0, |all, it| 2 * all + u8::from(it.bit(bit)))
                        };
                        registers[a] = Portable::from_fn(|bit| table >> case(bit) & 1 == 1);
                    }
                }
            }
            let actual = Vec::from_iter(memory[OUTPUTS][..BATCH].iter().map(|it| it.lanes()));
            assert_eq!(actual, expected, "{simd}: {transition:?}");
        }
    }
}
