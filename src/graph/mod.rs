//! Shortest paths on grids and graphs: breadth-first search (BFS), searches by weight such as
//! Bellman-Ford and delta-stepping, and a verifier for both.
//!
//! A *kernel* is one implementation of a search. It reads a graph through the [`Arcs`] trait, which
//! [`Graph`], [`Grid`] or a type of your own implements. It owns its scratch memory, and writes its
//! answer into a [`Distances`] that you can reuse.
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

mod a_star;
mod atomics;
mod bellman_ford;
mod bfs;
mod csr;
mod distances;
mod float;
mod formats;
mod generate;
mod grid;
mod kernels;
mod loaded;
mod names;
mod network;
mod rounding;
mod scale;
mod scenario;
mod source;
mod verify;
mod voxels;

pub use bellman_ford::{BellmanFord, NegativeCycle, Outcome};
pub use bfs::Bfs;
pub use csr::Graph;
#[doc(hidden)]
pub use csr::random_access_array;
pub use distances::{Distance, Distances, Totals, Tree};
pub use float::{FloatGraph, FloatOutcome, FloatPaths};
pub use formats::{Column, Columns, Format, ReadOptions, WeightColumn, read, write};
#[doc(hidden)]
pub use generate::random_sources;
pub use grid::{Grid, Moves};
pub use kernels::{BellmanFordKernel, BfsKernel};
pub use loaded::Loaded;
pub use names::Names;
pub use network::Network;
pub use rounding::{HiddenCycle, Rounding};
pub use scale::Scale;
pub use scenario::{Scenario, Scenarios};
pub use source::load;
pub use verify::Flaw;
pub use voxels::Voxels;

pub(crate) use distances::check_sources;
pub(crate) use formats::{headings, read_marked_map, write_dimacs};
pub(crate) use names::{decode_name, find_similar_names, normalise_name};

use crate::{Control, Error, Result};

/// A vertex, numbered from 0. On a grid, the cell `x, y` is `y * width + x`.
pub type Vertex = u32;

/// Marks the absence of a vertex. No graph is large enough to have a vertex with this number.
const NO_VERTEX: Vertex = Vertex::MAX;

fn check_stop(control: &Control) -> Result<()> {
    if control.should_stop() { Err(Error::limit("the search was stopped")) } else { Ok(()) }
}

/// A directed graph that the kernels can search in place. An arc leads from its tail to its head.
///
/// Only [`Self::vertex_count`] and [`Self::arcs`] are required. The other methods can be overridden
/// for speed. A method may panic if it is given a number that is not a vertex.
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
    /// Whether weights and distances are the bits of floats, as in a [`FloatGraph`]. Only
    /// delta-stepping and [`Tree`] obey it.
    #[doc(hidden)]
    const HAS_FLOAT_BITS: bool = false;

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

    /// The tail, head and weight of every arc, in order of tail.
    fn all_arcs(&self) -> impl Iterator<Item = (Vertex, Vertex, i64)> {
        let tails = 0..self.vertex_count() as Vertex;
        tails.flat_map(|tail| self.arcs(tail).map(move |(head, weight)| (tail, head, weight)))
    }

    /// Whether [`Self::tails`] is implemented. If it is, a breadth-first search can go bottom-up,
    /// from the unreached vertices towards the frontier.
    fn knows_tails(&self) -> bool {
        false
    }

    /// The vertices that have an arc into `head`. Only called if [`Self::knows_tails`].
    fn tails(&self, head: Vertex) -> impl Iterator<Item = Vertex> {
        let _ = head;
        std::iter::empty()
    }

    /// The tail that a bottom-up search should try first, or `None` if no arc leads into `head`.
    #[doc(hidden)]
    fn likeliest_tail(&self, head: Vertex) -> Option<Vertex> {
        self.tails(head).next()
    }

    /// A hint that [`Self::heads`] will soon be called.
    #[doc(hidden)]
    fn prefetch_heads(&self, tail: Vertex) {
        let _ = tail;
    }

    /// The same hint for [`Self::arcs`].
    #[doc(hidden)]
    fn prefetch_arcs(&self, tail: Vertex) {
        let _ = tail;
    }

    /// A hint that comes earlier than those two, and fetches what they need.
    #[doc(hidden)]
    fn prefetch_row(&self, tail: Vertex) {
        let _ = tail;
    }

    /// The number of negative arcs, if it is known without a look at them. It only helps a kernel
    /// to choose its method sooner.
    fn negative_arcs(&self) -> Option<usize> {
        None
    }

    /// Returns this graph as a [`Grid`] if it is one, so that a kernel can use its algorithm for
    /// grids.
    fn as_grid(&self) -> Option<&Grid> {
        None
    }
}
