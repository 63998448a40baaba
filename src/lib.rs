//! Interchangeable Game of Life backends and graph search kernels, cross-checked and benchmarked.
//!
//! A [`Universe`] is some cells, a [`Rule`] and a generation. A [`Backend`] makes a [`Stepper`] from
//! a copy of it, and every stepper can be read as [`Cells`].
//!
//! ```
//! use lifebench::{Backend, Options, ReadOptions, load};
//!
//! let acorn = load("acorn", &ReadOptions::default())?.universe;
//! let mut stepper = Backend::default().build(&acorn, &Options::default())?;
//! stepper.step(5206)?;
//! assert_eq!(stepper.population()?, 633);
//! # Ok::<(), lifebench::Error>(())
//! ```
//!
//! | To | Start at |
//! |---|---|
//! | read or write a pattern | [`load`], [`save`], [`Pattern`], [`Soup`] |
//! | stop a run, or limit its time or memory | [`Control`], [`Options`] |
//! | write a stepper of your own, and test it | [`Stepper`], [`check::assert_conforms`] |
//! | compare answers, or times | [`check`], [`mod@bench`] |
//! | run for days | [`soak`] |
//! | find distances on a grid or a graph | [`graph`], and two [`games`] on it |
//! | draw | [`render`] |
//!
//! Work runs in the rayon pool that it is called in, and no answer depends on the number of threads.
//! Without the default feature `cli`, none of the command's dependencies is built.

mod as_text;
mod backends;
pub mod bench;
mod bits;
pub mod check;
mod control;
mod error;
#[doc(hidden)]
pub mod files;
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
#[doc(hidden)]
pub use error::printable;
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
