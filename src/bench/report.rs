//! What a benchmark found. These types serialise to the JSON of `lifebench bench`.

use std::fmt::{self, Display};

use serde::{Serialize, Serializer};

use super::Machine;
use crate::check::{Finding, Shortfall};
use crate::{Count, Rule, Simd, Summary};

/// The outcome of a [`Benchmark`](super::Benchmark). It prints as a ranked table.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// Now 1. It goes up when a field is removed or changes its meaning, not when one is added.
    pub format_version: u32,
    /// What the times were measured on.
    pub machine: Machine,
    /// False if two answers differed, or an engine failed.
    pub agree: bool,
    /// The answer that independent engines confirmed, or that was proved.
    #[serde(skip)]
    pub answer: Option<Answer>,
    /// The fastest first, and those without a time last.
    pub results: Vec<Row>,
}

/// One engine at one thread count and instruction set.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Row {
    /// The benchmark's name.
    pub workload: String,
    /// The engine's name.
    pub engine: String,
    /// The size of the rayon pool that it ran in.
    pub threads: usize,
    /// The instruction set, for an engine that has a choice.
    #[serde(serialize_with = "simd_as_text")]
    pub simd: Option<Simd>,
    /// The work that was timed.
    pub params: Params,
    /// Whether the time counts.
    pub status: Status,
    /// Why the status is not [`Status::Ok`].
    pub reason: Option<String>,
    /// The seconds that each timed run took, in order. A disputed answer has none.
    pub samples: Vec<f64>,
    /// Cell updates or arcs a second, at the median.
    pub rate: Option<f64>,
    /// Who held the clock.
    pub timing: Timing,
    /// The most memory in use. Engines that share a process cannot be told apart, and have `None`.
    pub peak_bytes: Option<u64>,
}

/// What a run ends with.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Answer {
    /// The last generation.
    Stepping(Box<Summary>),
    /// What the search found.
    Searching(Finding),
}

/// The work of a benchmark.
#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Params {
    /// Of Life backends.
    Stepping(Box<SteppingParams>),
    /// Of graph kernels.
    Searching(SearchingParams),
}

/// The size of a search.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SearchingParams {
    /// The number of vertices, or of free cells.
    pub vertices: usize,
    /// The number of arcs, whether or not the search reaches them.
    pub edges: usize,
    /// The number of sources.
    pub sources: usize,
}

/// The size of a run of generations.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SteppingParams {
    /// The sides of the grid or, if it is infinite, of the box of the cells at the start.
    pub size: Vec<u64>,
    /// The share of those cells that are alive at the start.
    pub density: f64,
    /// The rule, with its lattice and edges.
    #[serde(serialize_with = "as_text")]
    pub rule: Rule,
    /// How many generations each run takes.
    #[serde(serialize_with = "as_text")]
    pub generations: Count,
    /// The generations times the cells of the grid or, if it is infinite, of the box that holds
    /// the first and the last state. It is the same for every engine, whatever each can skip.
    pub updates: f64,
}

/// Whether a row's time counts, and if not, why.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// An independent engine gave the same answer, or it was proved.
    Ok,
    /// Nothing confirmed the answer.
    Unverified,
    /// The answer differs from the majority's, or from run to run, or its proof fails.
    Wrong,
    /// It was cut off at the time limit.
    Timeout,
    /// It would pass the memory limit.
    Memory,
    /// It declined the work.
    Unsupported,
    /// It returned an error, or stopped for no reason.
    Failed,
}

/// How a time was taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub enum Timing {
    /// Around the stepping or the search alone, from inside the engine's own process.
    #[serde(rename = "self")]
    Own,
}

impl Report {
    pub(super) fn new(mut results: Vec<Row>, answer: Option<Answer>, is_unanimous: bool) -> Self {
        let rank = |row: &Row| row.median().unwrap_or(f64::INFINITY);
        results.sort_by(|a, b| rank(a).total_cmp(&rank(b)));
        let is_faulty = |row: &Row| matches!(row.status, Status::Wrong | Status::Failed);
        let agree = is_unanimous && !results.iter().any(is_faulty);
        Self { format_version: 1, machine: Machine::detect(), agree, answer, results }
    }

    /// How many times faster `row` is than the slowest row that has a time.
    pub fn speed_up(&self, row: &Row) -> Option<f64> {
        let slowest = self.results.iter().filter_map(Row::median).reduce(f64::max)?;
        row.median().filter(|&median| median > 0.0).map(|median| slowest / median)
    }
}

impl Row {
    /// The median of the samples, in seconds.
    pub fn median(&self) -> Option<f64> {
        self.quantile(0.5)
    }

    /// Half the interquartile range, as a share of the median. It takes two samples.
    pub fn spread(&self) -> Option<f64> {
        let median = self.median().filter(|&median| median > 0.0 && self.samples.len() > 1)?;
        Some((self.quantile(0.75)? - self.quantile(0.25)?) / 2.0 / median)
    }

    /// Interpolates between the two nearest samples.
    fn quantile(&self, share: f64) -> Option<f64> {
        let mut sorted = self.samples.clone();
        sorted.sort_by(f64::total_cmp);
        let place = share * sorted.len().checked_sub(1)? as f64;
        let (below, above) = (sorted[place.floor() as usize], sorted[place.ceil() as usize]);
        Some(below + (above - below) * place.fract())
    }
}

impl Params {
    /// What a row's rate counts.
    pub(super) fn amount(&self) -> f64 {
        match self {
            Self::Stepping(params) => params.updates,
            Self::Searching(params) => params.edges as f64,
        }
    }
}

impl From<&Shortfall> for Status {
    fn from(shortfall: &Shortfall) -> Self {
        match shortfall {
            Shortfall::Unsupported(_) => Self::Unsupported,
            Shortfall::Memory(_) => Self::Memory,
            Shortfall::Timeout(_) | Shortfall::CutOff => Self::Timeout,
            Shortfall::Wrong(_) => Self::Wrong,
            Shortfall::Failed(_) => Self::Failed,
        }
    }
}

impl Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Ok => "ok",
            Self::Unverified => "unverified",
            Self::Wrong => "wrong",
            Self::Timeout => "timeout",
            Self::Memory => "memory",
            Self::Unsupported => "unsupported",
            Self::Failed => "failed",
        })
    }
}

impl Serialize for Status {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

fn as_text<S: Serializer>(value: &impl Display, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(value)
}

fn simd_as_text<S: Serializer>(simd: &Option<Simd>, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(simd.map_or("none", Simd::name))
}
