//! Interchangeable Game of Life backends and graph search kernels, cross-checked and benchmarked.

mod as_text;
mod backends;
pub mod bench;
pub mod check;
mod control;
mod error;
mod files;
pub mod games;
pub mod graph;
mod kernel;
mod life;
mod memory;
mod number;
mod random;
pub mod render;
pub mod soak;
#[cfg(feature = "report")]
mod svg;
mod threads;

pub use backends::{Backend, ChangeList, Device, Engine, Options};
pub use error::{Error, ErrorKind, Result};
pub use kernel::Simd;
pub use life::*;
pub use memory::MemoryLimit;
pub use threads::thread_pool;

#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct LibraryManual;

#[cfg(doctest)]
#[doc = include_str!("../docs/graphs.md")]
struct GraphManual;
