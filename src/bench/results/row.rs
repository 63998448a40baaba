//! One measurement, and its statistics.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::Simd;
use crate::common::text::printable;
use crate::engine::{Origin, Status, Timing};

/// One engine on one workload, at one thread count and instruction set.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Row {
    /// The workload's name.
    pub workload: String,
    /// The engine's name.
    pub engine: String,
    /// The size of the rayon pool that it ran in, or the threads that a program was given.
    pub threads: usize,
    /// The instruction set, for an engine that has a choice.
    #[serde(default, serialize_with = "write_simd", deserialize_with = "read_simd")]
    pub simd: Option<Simd>,
    /// Where the engine comes from.
    #[serde(default)]
    pub origin: Origin,
    /// The graphics adapter that it ran on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub device: Option<String>,
    /// Whether that adapter is software, so that the time says nothing about a GPU.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub software_adapter: bool,
    /// Whether its output says nothing of where the cells are, so that only their shape was
    /// compared.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub without_position: bool,
    /// For Life, the pattern's name, its file's name, or the description of its soup.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pattern: Option<String>,
    /// The work that was timed.
    #[serde(default)]
    pub params: Params,
    /// Whether the time counts.
    pub status: Status,
    /// Why the status is not [`Status::Ok`].
    pub reason: Option<String>,
    /// The seconds that each timed run took, in order. A disputed answer has none.
    pub samples: Vec<f64>,
    /// The median of the samples.
    #[serde(skip_deserializing)]
    pub median: Option<f64>,
    /// Two samples that enclose the true median with 95% confidence. Fewer than six samples cannot
    /// give that confidence, and then these are the least and the greatest.
    #[serde(skip_deserializing)]
    pub interval: Option<[f64; 2]>,
    /// Cell updates, arcs, turns, games or soups a second, at the median.
    #[serde(skip_deserializing)]
    pub rate: Option<f64>,
    /// Whether the time is that of the work alone or of a whole process.
    #[serde(default)]
    pub timing: Timing,
    /// Whether it is a program whose own `seconds=` was not believed, so that its whole process was
    /// timed instead.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub stated_time_rejected: bool,
    /// The median seconds of a fixed loop that was timed before each of its runs. It is larger if
    /// the machine was slower then.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub control: Option<f64>,
    /// The peak resident size of its process. It needs Linux and a process of its own.
    pub peak_bytes: Option<u64>,
}

/// The size of the work. Each kind of work has some of these.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Params {
    /// The sides of the grid or, if it is infinite, of the box of the cells at the start.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub size: Option<Vec<u64>>,
    /// The share of the cells within `size` that are alive at the start.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub density: Option<f64>,
    /// The rule, with its lattice and edges.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rule: Option<String>,
    /// How many generations each run takes, in decimal.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub generations: Option<String>,
    /// The number of calls that they are split into, if it is more than one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub calls: Option<u64>,
    /// The generations times the cells of the grid or, if it is infinite, of the box that holds the
    /// first and the last state. It is the same for every engine, even one that skips empty or
    /// settled cells.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub updates: Option<f64>,
    /// The number of vertices, or of free cells.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub vertices: Option<u64>,
    /// The number of arcs, whether or not the search reaches them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub edges: Option<u64>,
    /// The number of sources.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sources: Option<u64>,
    /// If the weights were [rounded](crate::graph::Rounding), the most that a distance can be too
    /// large.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_error: Option<String>,
    /// The turns of a pursuit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub turns: Option<u64>,
    /// The games of a tournament.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub games: Option<u64>,
    /// The soups of a census.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub soups: Option<u64>,
}

impl Row {
    /// Half the interquartile range, as a share of the median. It is `None` for fewer than two
    /// samples.
    pub(super) fn spread(&self) -> Option<f64> {
        let median = self.median.filter(|&median| median > 0.0 && self.samples.len() > 1)?;
        let sorted = sorted(&self.samples);
        Some((quantile(&sorted, 0.75)? - quantile(&sorted, 0.25)?) / 2.0 / median)
    }

    pub(in crate::bench) fn with_statistics(self) -> Self {
        let (sorted, Params { updates, edges, turns, games, soups, .. }) =
            (sorted(&self.samples), &self.params);
        let median = quantile(&sorted, 0.5);
        let amount = updates.or(edges.or(*turns).or(*games).or(*soups).map(|count| count as f64));
        let rate = amount.zip(median).map(|(amount, median)| amount / median);
        let outside = ranks_outside_interval(sorted.len());
        let interval = median.map(|_| [sorted[outside], sorted[sorted.len() - 1 - outside]]);
        Self { median, interval, rate: rate.filter(|rate| rate.is_finite()), ..self }
    }

    /// The engine's name, safe to print, and with a warning if its adapter is software.
    pub(super) fn label(&self) -> String {
        let warning = if self.software_adapter { " (software adapter)" } else { "" };
        format!("{}{warning}", printable(&self.engine))
    }
}

impl Params {
    /// Whether both describe the same work. The updates are known only when some engine finishes,
    /// and older results lack the calls.
    pub(super) fn is_like(&self, other: &Self) -> bool {
        let work = |it: &Self| Self { updates: None, calls: None, ..it.clone() };
        work(self) == work(other)
    }
}

pub fn median(samples: &[f64]) -> Option<f64> {
    quantile(&sorted(samples), 0.5)
}

fn sorted(samples: &[f64]) -> Vec<f64> {
    let mut sorted = samples.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted
}

/// The value below which `share` of the samples lie, interpolated between the two nearest.
fn quantile(sorted: &[f64], share: f64) -> Option<f64> {
    let place = share * sorted.len().checked_sub(1)? as f64;
    let (below, above) = (sorted[place.floor() as usize], sorted[place.ceil() as usize]);
    Some(below + (above - below) * place.fract())
}

/// How many of the sorted samples lie outside the 95% interval at each end. This is the sign test:
/// whatever the distribution, a sample falls below the true median with probability 1/2. So it is
/// the largest k for which the chance of k or fewer samples below the median is at most 2.5%.
fn ranks_outside_interval(samples: usize) -> usize {
    let (mut log_chance, mut tail) = (-(samples as f64) * 2_f64.ln(), 0.0);
    let is_unlikely = |&below: &usize| {
        tail += log_chance.exp();
        log_chance += ((samples - below) as f64 / (below + 1) as f64).ln();
        tail <= 0.025
    };
    (0..samples).take_while(is_unlikely).last().unwrap_or(0)
}

/// Prints the work in a few words, such as `100 generations of B3/S23`.
impl fmt::Display for Params {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let counted = |count: Option<String>, one: &str, many: &str| {
            count.map(|count| format!("{count} {}", if count == "1" { one } else { many }))
        };
        let number =
            |count: Option<u64>, one, many| counted(count.map(|it| it.to_string()), one, many);
        let generations = counted(self.generations.clone(), "generation", "generations");
        let parts = [
            generations.zip(self.rule.as_ref()).map(|(steps, rule)| format!("{steps} of {rule}")),
            number(self.vertices, "vertex", "vertices"),
            number(self.edges, "arc", "arcs"),
            number(self.sources, "source", "sources"),
            number(self.turns, "turn", "turns"),
            number(self.games, "game", "games"),
            number(self.soups, "soup", "soups"),
        ];
        f.write_str(&printable(&Vec::from_iter(parts.into_iter().flatten()).join(", ")))
    }
}

fn write_simd<S: Serializer>(simd: &Option<Simd>, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(simd.map_or("none", Simd::name))
}

fn read_simd<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Simd>, D::Error> {
    let name = Option::<String>::deserialize(deserializer)?.filter(|name| name != "none");
    name.map(|name| name.parse().map_err(serde::de::Error::custom)).transpose()
}

#[cfg(test)]
mod tests {
    /// By the usual table of the sign test, the interval starts at rank 1 for up to 8 samples, and
    /// at ranks 2, 4, 6, 40 and 469 for 9, 15, 20, 100 and 1000 samples.
    #[test]
    fn the_interval_is_that_of_the_sign_test() {
        let outside = [1, 3, 6, 8, 9, 15, 20, 100, 1000].map(super::ranks_outside_interval);
        assert_eq!(outside, [0, 0, 0, 0, 1, 3, 5, 39, 468]);
    }
}
