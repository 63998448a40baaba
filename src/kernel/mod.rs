//! What the bit-packed backends share: vectors of cells, and rules as circuits over them.

pub mod adders;
mod circuit;
mod program;
mod rule;
mod simd;
mod square;
mod vector;

pub use circuit::{Circuit, Line, Lines};
pub use program::Program;
#[cfg(feature = "gpu")]
pub use program::diagram::Diagram;
pub use rule::{CompiledRule, RuleJob};
pub use simd::Simd;
pub use square::{SquareScratch, square_scratch, step_square};
pub use vector::{Job, Lanes, Portable, Vector, each, each_part, prefetch, run};
