//! Floating-point weights of which some are negative.
//!
//! The kernels for negative arcs add 64-bit integers, so the weights are counted in a unit that is
//! a power of two. Whole numbers and halves lose nothing by that. Other weights are rounded up, and
//! the kernel's answer is then only a good start, which [`refine`] corrects in floating point.

use super::refine::refine;
use super::{FloatOutcome, FloatPaths, as_floats};
use crate::common::memory::reserve;
use crate::graph::{BellmanFord, BellmanFordKernel, Distances, Graph, Outcome, Tree, Vertex};
use crate::{Control, Result};

pub struct Signed {
    /// Its weights are multiples of `unit`.
    rounded: Graph,
    unit: f64,
    /// The true weight of each arc of `rounded`. It is empty if no sum of them is ever rounded.
    weights: Vec<f64>,
    kernel: Box<dyn BellmanFord<Graph>>,
}

impl Signed {
    pub fn new(starts: Vec<u32>, heads: Vec<Vertex>, weights: Vec<f64>) -> Result<Self> {
        let (exponent, is_exact) = choose_unit(&weights, starts.len());
        let (unit, per_unit, mut units) =
            (power_of_two(exponent), power_of_two(-exponent), Vec::new());
        reserve(&mut units, weights.len())?;
        units.extend(weights.iter().map(|weight| (weight * per_unit).ceil() as i64));
        Ok(Self {
            rounded: Graph::from_rows(starts, heads, units)?,
            unit,
            weights: if is_exact { Vec::new() } else { weights },
            kernel: BellmanFordKernel::default().build(),
        })
    }

    pub fn search(
        &mut self,
        sources: &[Vertex],
        wants_tree: bool,
        control: &Control,
    ) -> Result<FloatOutcome> {
        let (Self { rounded, unit, weights, kernel }, mut found) = (self, Distances::new());
        if let Outcome::NegativeCycle(cycle) =
            kernel.search(rounded, sources, &mut found, control)?
        {
            return Ok(FloatOutcome::NegativeCycle(cycle.vertices().to_vec()));
        }
        if !weights.is_empty() {
            return refine(rounded, weights, &Tree::of(rounded, &found)?, control);
        }
        let tree = wants_tree.then(|| Tree::of(rounded, &found)).transpose()?;
        let distances = as_floats(found, |units| units as f64 * *unit);
        Ok(FloatOutcome::Settled(FloatPaths { distances, tree }))
    }
}

/// Returns the exponent of the unit. It is the largest unit that loses nothing or, if a path could
/// then overflow, the smallest with which none can. The flag says that the length of every path is
/// exact, both in this unit and as an `f64`.
fn choose_unit(weights: &[f64], vertices: usize) -> (i32, bool) {
    const FRACTION_BITS: i32 = 52;
    const BIAS: i32 = 1023;
    let (mut highest_bit, mut lowest_bit) = (-BIAS, BIAS);
    for bits in weights.iter().map(|weight| weight.abs().to_bits()) {
        let exponent = (bits >> FRACTION_BITS) as i32 - BIAS;
        let fraction_bits = FRACTION_BITS - (bits | 1 << FRACTION_BITS).trailing_zeros() as i32;
        highest_bit = highest_bit.max(exponent);
        lowest_bit = lowest_bit.min(if bits == 0 { BIAS } else { exponent - fraction_bits });
    }
    let path_bits = highest_bit + 1 + vertices.max(1).ilog2() as i32 + 1;
    let exponent = lowest_bit.clamp((path_bits - 62).max(1 - BIAS), BIAS - 1);
    (exponent, exponent <= lowest_bit && path_bits - lowest_bit <= FRACTION_BITS + 1)
}

fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}
