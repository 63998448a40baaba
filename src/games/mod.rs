//! Two games that are built on the graph kernels.
//!
//! Both draw counter-based random numbers and keep their totals as integers, so a seed fixes the
//! outcome on any number of threads.

pub mod rail;
pub mod zombies;

#[cfg(doctest)]
#[doc = include_str!("../../docs/zombies.md")]
struct ZombiesManual;

#[cfg(doctest)]
#[doc = include_str!("../../docs/rail.md")]
struct RailManual;
