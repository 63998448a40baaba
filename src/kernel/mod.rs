//! What the bit-packed backends share: vectors of cells, and rules as circuits over them.

mod simd;

pub use simd::Simd;
