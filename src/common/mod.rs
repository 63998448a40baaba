//! What every layer uses: errors, stopping, memory limits, numbers, random streams and threads.
//! Nothing here imports the rest of the crate.

pub mod as_text;
pub mod bits;
pub mod capabilities;
pub mod control;
pub mod error;
pub mod memory;
pub mod names;
pub mod number;
pub mod random;
pub mod text;
pub mod threads;
