//! Weights that had to be rounded: how far the answers can be off, and the cycles that can hide.
//!
//! The kernels add 64-bit integers, so a file with both `1e9` and `1e-12` in it loses digits. The
//! weights are rounded up, and so a cycle that a kernel finds is truly negative. But a cycle that
//! is negative by less than the rounding looks harmless to it.
//!
//! [`Rounding::hidden_cycle`] finds such a cycle by scaling, as Gabow's algorithm does. Give each
//! arc from u to v the *reduced weight* `weight + distance(u) - distance(v)`. Every cycle keeps its
//! weight, and no arc is now below minus one unit of the rounding. A negative cycle has at most n
//! arcs, so it cannot use an arc of n units or more, and those arcs are dropped. The rest are small
//! enough to fit in 64 bits with more decimal places, and a kernel searches them again. That is
//! repeated until no digit is left out.

use std::collections::HashMap;
use std::fmt;

use num_bigint::{BigInt, Sign};

use super::csr::ArcList;
use super::formats::decimal::{Decimal, Weights};
use super::{BellmanFordKernel, Distances, Graph, Outcome, Scale, Vertex};
use crate::common::error::{Error, Result};
use crate::common::number::insert_decimal_point;
use crate::{Control, MemoryLimit};

/// The memory for an arc as it was written, and for its reduced weight as a big integer.
const BYTES_PER_ARC: u128 = 160;

/// How the weights of a [`Loaded`](super::Loaded) graph differ from those in its file.
///
/// ```
/// use lifebench::Control;
/// use lifebench::graph::{BellmanFordKernel, Distances, Network, Outcome, ReadOptions, read};
///
/// let loaded = read(&b"a b 1e-12\nb a -2e-12\na c 1e9"[..], &ReadOptions::default())?;
/// let (Network::Graph(graph), Some(rounding)) = (&loaded.network, &loaded.rounding) else { panic!() };
/// let (mut kernel, mut found) = (BellmanFordKernel::default().build(), Distances::new());
/// assert_eq!(kernel.search(graph, &[0], &mut found, &Control::new())?, Outcome::Settled);
/// assert_eq!(rounding.hidden_cycle(&[0], &found)?.unwrap().weight, "-0.000000000001");
/// # Ok::<(), lifebench::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Rounding {
    scale: Scale,
    /// The most decimal places that any weight has.
    max_places: u32,
    vertices: usize,
    rounded_weights: usize,
    /// Every arc as it was written. It is empty if no arc is negative, since then no cycle can be
    /// negative.
    arcs: Vec<([Vertex; 2], Decimal)>,
}

/// A cycle that is negative under the weights of the file, but not under the rounded ones.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct HiddenCycle {
    /// Its vertices in order, each once.
    pub vertices: Vec<Vertex>,
    /// Its exact weight, as a decimal number in the file's unit.
    pub weight: String,
}

impl Rounding {
    /// Returns `None` if `scale` leaves all `weights` exact. `list` has the ends of their arcs.
    pub(super) fn of(
        vertices: usize,
        list: &ArcList,
        weights: &Weights,
        scale: Scale,
        memory: MemoryLimit,
    ) -> Result<Option<Self>> {
        let rounded_weights = weights.count_rounded(scale.decimals());
        if rounded_weights == 0 {
            return Ok(None);
        }
        let mut arcs = Vec::new();
        if weights.iter().any(|weight| least_units(weight) < 0) {
            let count = list.ends.len() as u128 * (1 + u128::from(list.is_mirrored));
            memory.check(count * BYTES_PER_ARC, "the exact weights")?;
            for (&[tail, head], weight) in list.ends.iter().zip(weights.iter()) {
                arcs.push(([tail, head], weight));
                arcs.extend(list.is_mirrored.then_some(([head, tail], weight)));
            }
        }
        Ok(Some(Self { scale, max_places: weights.max_places(), vertices, rounded_weights, arcs }))
    }

    /// The decimal places that the weights were rounded up to.
    pub fn decimal_places(&self) -> u32 {
        self.scale.decimals()
    }

    /// A bound on the error, as a decimal number in the file's unit. Rounding never makes a
    /// distance or the weight of a cycle too small, and makes it too large by less than this.
    pub fn max_error(&self) -> String {
        // A path takes an edge once, but a cycle of two can take an undirected one twice.
        self.scale.format(self.rounded_weights.max(2).min(self.vertices) as u64)
    }

    pub(super) fn can_hide_a_cycle(&self) -> bool {
        !self.arcs.is_empty()
    }

    /// Looks for a negative cycle that `sources` reach, using the exact weights. Call it after a
    /// kernel has found no cycle, with the distances `found` that the kernel returned.
    ///
    /// It fails if the answer depends on more than the first 36 digits of a weight.
    pub fn hidden_cycle(
        &self,
        sources: &[Vertex],
        found: &Distances<i64>,
    ) -> Result<Option<HiddenCycle>> {
        if !self.can_hide_a_cycle() {
            return Ok(None);
        }
        // Each round adds this many decimal places. With them, n units must still fit in 64 bits.
        let gain = 17 - self.vertices.ilog10();
        let mut missing_places = self.max_places - self.scale.decimals();
        let exact = self.arcs.iter().map(|&(ends, weight)| (ends, self.least_value(weight)));
        let mut arcs = self.reduced(exact, found, missing_places);
        let (mut kernel, mut found) = (BellmanFordKernel::Tarjan.build(), Distances::new());
        loop {
            missing_places = missing_places.saturating_sub(gain);
            let unit = power_of_ten(missing_places);
            let rounded =
                arcs.iter().map(|([tail, head], weight)| (*tail, *head, rounded_up(weight, &unit)));
            let graph = Graph::from_edges(self.vertices, rounded)?;
            match kernel.search(&graph, sources, &mut found, &Control::new())? {
                Outcome::NegativeCycle(cycle) => return self.confirm(cycle.vertices()).map(Some),
                Outcome::Settled if missing_places == 0 => return Ok(None),
                Outcome::Settled => arcs = self.reduced(arcs.into_iter(), &found, missing_places),
            }
        }
    }

    /// The reduced weights of those `arcs` that a negative cycle could use. The distances `found`
    /// have `missing_places` fewer decimal places than the weights do.
    fn reduced(
        &self,
        arcs: impl Iterator<Item = ([Vertex; 2], BigInt)>,
        found: &Distances<i64>,
        missing_places: u32,
    ) -> Vec<([Vertex; 2], BigInt)> {
        let unit = power_of_ten(missing_places);
        let too_heavy = &unit * self.vertices;
        let reduce = |([tail, head], weight): ([Vertex; 2], BigInt)| {
            let fall = i128::from(found.distance(tail)?) - i128::from(found.distance(head)?);
            let reduced = weight + &unit * fall;
            (reduced < too_heavy).then_some(([tail, head], reduced))
        };
        arcs.filter_map(reduce).collect()
    }

    /// Adds up the file's own weights around `cycle`, and fails unless the sum is certainly
    /// negative.
    fn confirm(&self, cycle: &[Vertex]) -> Result<HiddenCycle> {
        let steps = cycle.iter().zip(cycle.iter().cycle().skip(1));
        let mut lightest: HashMap<[Vertex; 2], Option<BigInt>> =
            steps.map(|(&tail, &head)| ([tail, head], None)).collect();
        for (ends, weight) in self.arcs.iter().filter(|(_, weight)| weight.is_exact) {
            if let Some(known) = lightest.get_mut(ends) {
                *known = known.take().into_iter().chain([self.least_value(*weight)]).min();
            }
        }
        match lightest.into_values().sum::<Option<BigInt>>() {
            Some(weight) if weight.sign() == Sign::Minus => Ok(HiddenCycle {
                vertices: cycle.to_vec(),
                weight: insert_decimal_point(weight.to_string(), self.max_places as usize),
            }),
            _ => Err(Error::limit(
                "whether there is a negative cycle depends on digits that cannot be kept; write \
                 the weights with at most 36 significant digits and 400 decimal places",
            )),
        }
    }

    /// A lower bound on `weight`, in units of 10^-`max_places`.
    fn least_value(&self, weight: Decimal) -> BigInt {
        least_units(weight) * power_of_ten(self.max_places - u32::from(weight.decimals))
    }
}

/// A weight of more than 36 digits was rounded up as it was read, by less than one of its units.
fn least_units(weight: Decimal) -> i128 {
    weight.units - i128::from(!weight.is_exact)
}

fn power_of_ten(exponent: u32) -> BigInt {
    BigInt::from(10).pow(exponent)
}

fn rounded_up(weight: &BigInt, unit: &BigInt) -> i64 {
    // Division rounds towards zero, which is up for a negative weight.
    let units = if weight.sign() == Sign::Plus { (weight - 1) / unit + 1 } else { weight / unit };
    i64::try_from(units).expect("a reduced weight is within n units of zero")
}

/// Formats the warning that the user is shown.
impl fmt::Display for Rounding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "the weights are rounded up to {} decimal places, to fit in 64 bits, so a distance \
             can be too large by up to {}",
            self.decimal_places(),
            self.max_error()
        )
    }
}
