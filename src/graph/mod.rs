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

mod bellman_ford;
mod bfs;
mod csr;
mod distances;
mod formats;
mod generate;
mod grid;
mod kernels;
mod loaded;
mod names;
mod network;
pub(crate) mod random;
mod rounding;
mod scale;
mod source;
mod verify;

pub use bellman_ford::{BellmanFord, NegativeCycle, Outcome};
pub use bfs::Bfs;
pub use csr::Graph;
pub use distances::{Distance, Distances, Totals, Tree};
pub use formats::{Format, ReadOptions, WeightColumn, read};
#[doc(hidden)]
pub use generate::random_sources;
pub use grid::{Grid, Moves};
pub use kernels::{BellmanFordKernel, BfsKernel};
pub use loaded::Loaded;
pub use names::Names;
pub use network::Network;
pub use rounding::{HiddenCycle, Rounding};
pub use scale::Scale;
pub use source::load;
pub use verify::Flaw;

pub(crate) use distances::check_sources;
pub(crate) use formats::{headings, read_marked_map};
pub(crate) use names::{decoded, lookalikes, tidied};

/// A vertex, numbered from 0. On a grid, the cell `x, y` is `y * width + x`.
pub type Vertex = u32;

/// Stands for no vertex, so a graph has fewer than this many.
const NO_VERTEX: Vertex = Vertex::MAX;

/// A directed graph that the kernels can search in place. An arc leads from its tail to its head.
///
/// Two methods are enough. The others can be overridden for speed. A method that is given a number
/// that is no vertex may panic.
///
/// ```
/// use lifebench::graph::{Arcs, BfsKernel, Distances, Vertex};
///
/// /// From each number below 100, to the next and to its double.
/// struct Doubling;
///
/// impl Arcs for Doubling {
///     fn vertex_count(&self) -> usize {
///         100
///     }
///
///     fn arcs(&self, tail: Vertex) -> impl Iterator<Item = (Vertex, i64)> {
///         [(tail + 1, 1), (tail * 2, 1)].into_iter().filter(|&(head, _)| head < 100)
///     }
/// }
///
/// let mut found = Distances::new();
/// BfsKernel::default().build().search(&Doubling, &[1], &mut found)?;
/// assert_eq!(found.path_to(&Doubling, 10)?, Some(vec![1, 2, 4, 5, 10]));
/// # Ok::<(), lifebench::Error>(())
/// ```
pub trait Arcs: Sync {
    /// The number of vertices, which is below 2^32 - 1.
    fn vertex_count(&self) -> usize;

    /// The head and the weight of each arc out of `tail`, in the same order every time.
    fn arcs(&self, tail: Vertex) -> impl Iterator<Item = (Vertex, i64)>;

    /// The heads of [`Self::arcs`].
    fn heads(&self, tail: Vertex) -> impl Iterator<Item = Vertex> {
        self.arcs(tail).map(|(head, _)| head)
    }

    /// The number of arcs out of `tail`.
    fn degree(&self, tail: Vertex) -> usize {
        self.heads(tail).count()
    }

    /// The number of arcs.
    fn arc_count(&self) -> usize {
        (0..self.vertex_count() as Vertex).map(|tail| self.degree(tail)).sum()
    }

    /// Whether [`Self::tails`] is implemented. A breadth-first search can then work backwards.
    fn knows_tails(&self) -> bool {
        false
    }

    /// The vertices that have an arc into `head`. Only called if [`Self::knows_tails`].
    fn tails(&self, head: Vertex) -> impl Iterator<Item = Vertex> {
        let _ = head;
        std::iter::empty()
    }

    /// The one of [`Self::tails`] that a search should try first, or `None` if there are none.
    #[doc(hidden)]
    fn likeliest_tail(&self, head: Vertex) -> Option<Vertex> {
        self.tails(head).next()
    }

    /// A hint that [`Self::heads`] will soon be called.
    #[doc(hidden)]
    fn prefetch_heads(&self, tail: Vertex) {
        let _ = tail;
    }

    /// The grid that this is, if it is one. Grids have a kernel of their own.
    fn as_grid(&self) -> Option<&Grid> {
        None
    }
}
