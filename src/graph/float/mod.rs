//! Shortest paths for weights that are floating-point numbers, as in a sparse matrix.
//!
//! The kernels add 64-bit integers, so the weights are counted in a unit that is a power of two.
//! Whole numbers and halves lose nothing by that. Other weights are rounded up, and the kernel's
//! answer is then only a good start, which [`refine`] corrects in floating point.

mod refine;

use super::{Arcs, BellmanFord, Distances, Graph, Outcome, Tree, Vertex};
use crate::common::memory::reserve;
use crate::{Control, Error, Result};

/// A directed graph whose weights are of the type `f64`.
///
/// ```
/// use lifebench::Control;
/// use lifebench::graph::{BellmanFordKernel, FloatGraph, FloatOutcome};
///
/// // The arcs 0 -> 1 and 1 -> 2.
/// let graph = FloatGraph::from_rows(vec![0, 1, 2, 2], vec![1, 2], vec![0.1, 0.2])?;
/// let mut kernel = BellmanFordKernel::default().build();
/// let FloatOutcome::Settled(paths) = graph.search(&mut *kernel, &[0], false, &Control::new())? else {
///     panic!("there is no cycle")
/// };
/// assert_eq!(paths.distances, [0.0, 0.1, 0.1 + 0.2]);
/// # Ok::<(), lifebench::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct FloatGraph {
    /// Its weights are multiples of `unit`.
    rounded: Graph,
    unit: f64,
    /// The true weight of each arc of `rounded`. It is empty if none was changed by the rounding.
    weights: Vec<f64>,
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
    pub fn from_rows(starts: Vec<u32>, heads: Vec<Vertex>, weights: Vec<f64>) -> Result<Self> {
        let (exponent, is_exact) = choose_unit(&weights, starts.len())?;
        let (unit, per_unit) = (power_of_two(exponent), power_of_two(-exponent));
        let mut units = Vec::new();
        reserve(&mut units, weights.len())?;
        units.extend(weights.iter().map(|weight| rounded_up(weight * per_unit)));
        let rounded = Graph::from_rows(starts, heads, units)?;
        Ok(Self { rounded, unit, weights: if is_exact { Vec::new() } else { weights } })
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

    /// The number of vertices.
    pub fn vertex_count(&self) -> usize {
        self.rounded.vertex_count()
    }

    /// Finds the distance of each vertex from the nearest of `sources`.
    ///
    /// A distance is the sum of the weights along a path, added in `f64` from the source on, so it
    /// is what a textbook search gives. A cycle counts as negative only if going round it lowers a
    /// distance by more than the errors of such sums can, which is taken as one part in 2^44.
    pub fn search(
        &self,
        kernel: &mut dyn BellmanFord<Graph>,
        sources: &[Vertex],
        wants_tree: bool,
        control: &Control,
    ) -> Result<FloatOutcome> {
        let mut found = Distances::new();
        if let Outcome::NegativeCycle(cycle) =
            kernel.search(&self.rounded, sources, &mut found, control)?
        {
            return Ok(FloatOutcome::NegativeCycle(cycle.vertices().to_vec()));
        }
        if !self.weights.is_empty() {
            return refine::refine(self, &found, control);
        }
        let in_own_unit = |&units: &i64| match units {
            i64::MAX => f64::INFINITY,
            _ => units as f64 * self.unit,
        };
        Ok(FloatOutcome::Settled(FloatPaths {
            distances: found.as_slice().iter().map(in_own_unit).collect(),
            tree: wants_tree.then(|| Tree::of(&self.rounded, &found)).transpose()?,
        }))
    }
}

/// Returns the exponent of the unit, and whether every weight is a multiple of it. It is the
/// largest unit that loses nothing or, if a path could then overflow, the smallest with which none
/// can.
fn choose_unit(weights: &[f64], vertices: usize) -> Result<(i32, bool)> {
    const FRACTION_BITS: i32 = 52;
    const BIAS: i32 = 1023;
    let (mut highest_bit, mut lowest_bit) = (-BIAS, BIAS);
    for bits in weights.iter().map(|weight| weight.abs().to_bits()) {
        let exponent = (bits >> FRACTION_BITS) as i32 - BIAS;
        let fraction_bits = FRACTION_BITS - (bits | 1 << FRACTION_BITS).trailing_zeros() as i32;
        highest_bit = highest_bit.max(exponent);
        lowest_bit = lowest_bit.min(if bits == 0 { BIAS } else { exponent - fraction_bits });
    }
    if highest_bit > BIAS {
        return Err(Error::invalid("a weight is infinite or not a number"));
    }
    let least = (highest_bit + 1 + vertices.max(1).ilog2() as i32 + 1 - 62).max(1 - BIAS);
    Ok((lowest_bit.clamp(least, BIAS - 1), lowest_bit >= least))
}

fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}

/// `f64::ceil` is a call into the C library on a plain x86-64.
fn rounded_up(value: f64) -> i64 {
    let towards_zero = value as i64;
    towards_zero + i64::from((towards_zero as f64) < value)
}
