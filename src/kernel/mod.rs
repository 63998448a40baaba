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
//! | [`circuit`] | a 2D rule as a circuit |
//! | [`program`] | any Boolean function, compiled at run time |
//! | [`rule`] | the choice of a circuit for a rule |
//! | [`square`] | stepping 64 x 64 cells in eight vectors |

pub mod adders;
mod circuit;
mod program;
mod rule;
mod simd;
mod square;
mod vector;

pub use circuit::{Circuit, Line, Lines};
#[cfg(feature = "gpu")]
pub use program::Diagram;
pub use program::Program;
pub use rule::{CompiledRule, RuleKernel};
pub use simd::Simd;
pub use square::{SquareScratch, square_scratch, step_square};
pub use vector::{Lanes, Portable, Vector, VectorKernel, each, each_part, prefetch, run};
