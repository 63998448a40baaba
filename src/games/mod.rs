//! Two simulations on the graph kernels.

mod dice;
pub mod zombies;

#[cfg(doctest)]
#[doc = include_str!("../../docs/zombies.md")]
struct ZombiesManual;
