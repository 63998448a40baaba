//! Distances on grids and graphs: breadth-first search and Bellman-Ford, with proofs.
//!
//! ```
//! use lifebench::graph::{BfsKernel, Distances, Grid};
//!
//! let grid = Grid::from_fn(5, 3, |x, y| x != 2 || y == 2)?;
//! let (start, goal) = (grid.vertex(0, 0).unwrap(), grid.vertex(4, 0).unwrap());
//! let mut found = Distances::new();
//! BfsKernel::default().build().search(&grid, &[start], &mut found)?;
//! assert_eq!(found.distance(goal), Some(8));
//! assert_eq!(found.verify(&grid, &[start]), Ok(()));
//! # Ok::<(), lifebench::Error>(())
//! ```

mod arcs;
mod bellman_ford;
mod bfs;
mod csr;
pub(crate) mod dice;
mod distances;
mod formats;
mod generate;
mod grid;
mod kernels;
mod loaded;
mod names;
mod network;
mod rounding;
mod scale;
mod source;
mod tree;
mod verify;

pub use arcs::{Arcs, Vertex};
pub use bellman_ford::{BellmanFord, NegativeCycle, Outcome};
pub use bfs::Bfs;
pub use csr::Graph;
pub use distances::{Distance, Distances, Totals};
pub use formats::{Format, ReadOptions, WeightColumn, read};
pub use generate::random_sources;
pub use grid::{Grid, Moves};
pub use kernels::{BellmanFordKernel, BfsKernel};
pub use loaded::Loaded;
pub use names::Names;
pub use network::Network;
pub use rounding::{HiddenCycle, Rounding};
pub use scale::Scale;
pub use source::load;
pub use tree::Tree;
pub use verify::Flaw;

use arcs::NO_VERTEX;
pub(crate) use distances::check_sources;
pub(crate) use formats::{headings, read_marked_map};
pub(crate) use names::{decoded, lookalikes, tidied};
