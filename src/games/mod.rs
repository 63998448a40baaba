//! Two simulations on the graph kernels.

pub mod rail;
pub mod zombies;

#[cfg(doctest)]
#[doc = include_str!("../../docs/zombies.md")]
struct ZombiesManual;

#[cfg(doctest)]
#[doc = include_str!("../../docs/rail.md")]
struct RailManual;
