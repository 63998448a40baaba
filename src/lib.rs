//! Interchangeable Game of Life backends and graph search kernels, cross-checked and benchmarked.
//!
//! A [`Simulation`] is a running pattern:
//!
//! ```
//! let mut acorn = lifebench::Simulation::load("acorn")?;
//! acorn.step(5206)?;
//! assert_eq!(acorn.population()?, 633);
//! # Ok::<(), lifebench::Error>(())
//! ```
//!
//! It starts from a [`Universe`], which is some cells, a [`Rule`] and a generation. A [`Backend`]
//! is one way of stepping those, and builds a [`Stepper`]. Patterns, steppers and simulations can
//! all be read through the trait [`Cells`].
//!
//! | To | Start at |
//! |---|---|
//! | read or write a pattern | [`load`], [`save`], [`Pattern`], [`Soup`] |
//! | stop a run, or limit its time or memory | [`Control`], [`Options`] |
//! | write a stepper of your own, and test it | [`Stepper`], [`check::assert_conforms`] |
//! | compare answers, or times | [`check`], [`mod@bench`] |
//! | run for days, with checkpoints | [`soak`] |
//! | run thousands of soups, or count their objects | [`ensemble`] |
//! | find distances on a grid or a graph | [`graph`], and two [`games`] on it |
//! | draw a pattern | [`render`] |
//!
//! Work runs in the rayon pool that it is called in, and no answer depends on the number of
//! threads. Without the default feature `cli`, none of the command's dependencies is built.

mod backends;
pub mod bench;
pub mod check;
mod common;
mod engine;
pub mod ensemble;
#[doc(hidden)]
pub mod files;
pub mod games;
pub mod graph;
mod kernel;
mod life;
mod pattern_source;
pub mod render;
pub mod soak;

pub use backends::{Backend, ChangeList, Engine, Options, Simulation};
pub use common::capabilities::Device;
pub use common::error::{Error, ErrorKind, Result};
pub use common::memory::MemoryLimit;
pub use common::threads::thread_pool;
pub use kernel::Simd;
pub use life::*;
pub use pattern_source::load;
// These serve the command, and are no part of the library's promise.
#[doc(hidden)]
pub use common::{
    error::Hint,
    text::{clock_time, columns, printable},
};

#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct LibraryManual;

#[cfg(doctest)]
#[doc = include_str!("../docs/graphs.md")]
struct GraphManual;

#[cfg(doctest)]
#[doc = include_str!("../docs/sweep.md")]
struct SweepManual;

#[cfg(doctest)]
#[doc = include_str!("../docs/census.md")]
struct CensusManual;
