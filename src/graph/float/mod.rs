//! Shortest paths for weights that are floating-point numbers, as in a sparse matrix.
//!
//! Floats that are not negative sort as their bits do. So delta-stepping runs on the bits, and only
//! its addition differs. Its ranges are then even in the logarithm of the distance, and it adapts
//! their width as it goes. A graph with a negative arc takes [another way](signed).

mod refine;
mod signed;

use super::bellman_ford::Kernel;
use super::bellman_ford::delta_stepping::DeltaStepping;
use super::{Arcs, BellmanFord, Distance, Distances, Graph, Tree, Vertex};
use crate::{Control, Error, Result};
use signed::Signed;

/// A directed graph whose weights are of the type `f64`, with the scratch memory to search it.
///
/// ```
/// use lifebench::Control;
/// use lifebench::graph::{FloatGraph, FloatOutcome};
///
/// // The arcs 0 -> 1 and 1 -> 2.
/// let mut graph = FloatGraph::from_rows(vec![0, 1, 2, 2], vec![1, 2], vec![0.1, 0.2])?;
/// let FloatOutcome::Settled(paths) = graph.search(&[0], false, &Control::new())? else {
///     panic!("there is no cycle")
/// };
/// assert_eq!(paths.distances, [0.0, 0.1, 0.1 + 0.2]);
/// # Ok::<(), lifebench::Error>(())
/// ```
pub struct FloatGraph(Kind);

enum Kind {
    NotNegative(FloatBits, Box<Kernel<DeltaStepping>>),
    Signed(Signed),
}

/// How a search of a [`FloatGraph`] ended.
#[derive(Clone, Debug)]
pub enum FloatOutcome {
    /// The distances are final.
    Settled(FloatPaths),
    /// The sources reach a negative cycle. These are its vertices in order, each once.
    NegativeCycle(Vec<Vertex>),
}

/// The shortest paths in a [`FloatGraph`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FloatPaths {
    /// The distance of each vertex, which is infinite if no path leads there.
    pub distances: Vec<f64>,
    /// The paths. They are always there if they were asked for.
    pub tree: Option<Tree>,
}

impl FloatGraph {
    /// Builds a graph from compressed sparse rows: the arcs out of the vertex `v` are those from
    /// `starts[v]` to before `starts[v + 1]` in `heads` and `weights`. Every weight must be finite.
    pub fn from_rows(starts: Vec<u32>, heads: Vec<Vertex>, mut weights: Vec<f64>) -> Result<Self> {
        let (mut are_finite, mut has_negative) = (true, false);
        for weight in &mut weights {
            // This turns -0 into 0.
            *weight += 0.0;
            (are_finite, has_negative) =
                (are_finite & weight.is_finite(), has_negative | (*weight < 0.0));
        }
        if !are_finite {
            return Err(Error::invalid("a weight is infinite or not a number"));
        } else if has_negative {
            return Ok(Self(Kind::Signed(Signed::new(starts, heads, weights)?)));
        }
        let graph = FloatBits(Graph::from_rows(starts, heads, bytemuck::cast_vec(weights))?);
        Ok(Self(Kind::NotNegative(graph, Kernel(DeltaStepping::default()).into())))
    }

    /// Like [`Self::from_rows`], but each arc can also be taken backwards.
    pub fn from_undirected_rows(
        starts: Vec<u32>,
        heads: Vec<Vertex>,
        weights: Vec<f64>,
    ) -> Result<Self> {
        // A `Graph` sorts the arcs, and carries the bits of each weight along.
        let one_way = Graph::from_rows(starts, heads, bytemuck::cast_vec(weights))?;
        let both_ways = Graph::from_undirected_edges(one_way.vertex_count(), one_way.all_arcs())?;
        drop(one_way);
        let (starts, heads, bits) = both_ways.into_rows();
        Self::from_rows(starts, heads, bytemuck::cast_vec(bits))
    }

    /// The memory for building and searching a graph of this size. It fails if no graph can be so
    /// large.
    pub fn bytes_for(vertices: u64, arcs: u64) -> Result<u128> {
        super::csr::check_size(vertices.into(), arcs.into())?;
        Ok(u128::from(vertices) * 96 + u128::from(arcs) * 32)
    }

    /// Finds the distance of each vertex from the nearest of `sources`.
    ///
    /// A distance is the sum of the weights along a path, added in `f64` from the source on, so it
    /// is what a textbook search gives. A cycle counts as negative only if going round it lowers a
    /// distance by more than the errors of such sums can, which is taken as one part in 2^44.
    pub fn search(
        &mut self,
        sources: &[Vertex],
        wants_tree: bool,
        control: &Control,
    ) -> Result<FloatOutcome> {
        let (graph, kernel) = match &mut self.0 {
            Kind::Signed(signed) => return signed.search(sources, wants_tree, control),
            Kind::NotNegative(graph, kernel) => (graph, kernel),
        };
        let mut found = Distances::new();
        let _settled = kernel.search(graph, sources, &mut found, control)?;
        let tree = wants_tree.then(|| Tree::of(graph, &found)).transpose()?;
        Ok(FloatOutcome::Settled(FloatPaths { distances: as_floats(found, bytemuck::cast), tree }))
    }
}

/// Converts the distances in place. An unreached vertex gets infinity.
fn as_floats(found: Distances<i64>, convert: impl Fn(i64) -> f64) -> Vec<f64> {
    let or_infinity =
        |distance| if distance == i64::UNREACHED { f64::INFINITY } else { convert(distance) };
    found.into_vec().into_iter().map(or_infinity).collect()
}

/// Adds two floats that are given by their bits.
#[inline]
pub(super) fn add_bits(a: i64, b: i64) -> i64 {
    bytemuck::cast(bytemuck::cast::<_, f64>(a) + bytemuck::cast::<_, f64>(b))
}

/// A graph whose weights are the bits of floats.
struct FloatBits(Graph);

impl Arcs for FloatBits {
    const HAS_FLOAT_BITS: bool = true;

    #[inline]
    fn vertex_count(&self) -> usize {
        self.0.vertex_count()
    }

    #[inline]
    fn arcs(&self, tail: Vertex) -> impl Iterator<Item = (Vertex, i64)> {
        self.0.arcs(tail)
    }

    #[inline]
    fn degree(&self, tail: Vertex) -> usize {
        self.0.degree(tail)
    }

    #[inline]
    fn prefetch_arcs(&self, tail: Vertex) {
        self.0.prefetch_arcs(tail);
    }

    #[inline]
    fn prefetch_row(&self, tail: Vertex) {
        self.0.prefetch_row(tail);
    }
}
