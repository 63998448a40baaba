//! The building blocks of the bit-parallel backends: vectors of cells, and rules as Boolean
//! circuits.
//!
//! A cell is one bit, so one bitwise instruction works on hundreds of cells. A small number, such
//! as a count of neighbours, is *bit-sliced*: it takes one vector for each of its binary digits.
//!
//! | Module | Provides |
//! |---|---|
//! | [`vector`], [`simd`] | 512 bits on any instruction set, and the choice of that set at run time |
//! | [`adders`] | addition of bit-sliced numbers |
//! | [`life`] | the circuit for B3/S23 |
//! | [`netlist`] | a short circuit for any other rule, found at run time |
//! | [`program`] | running such a circuit, as machine code where possible |
//! | [`rule`] | the circuits of a 2D rule, and stepping a column of registers |
//! | [`square`] | stepping 64 x 64 cells in eight vectors |

pub mod adders;
pub mod life;
pub mod netlist;
mod program;
mod proof;
mod rule;
mod simd;
mod square;
mod vector;

pub use program::{Address, BATCH, Input, Program, Wiring};
pub use rule::{Circuit, CompiledRule};
pub use simd::Simd;
pub use square::{SquareScratch, step_life_rows, step_square};
pub use vector::{Lanes, Portable, Vector, VectorKernel, each, each_part, prefetch, run};
