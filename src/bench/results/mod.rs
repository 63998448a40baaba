//! What benchmarks found: stored as JSON, and shown as tables, pages and comparisons.

mod compare;
mod csv;
mod estimate;
mod machine;
mod merge;
#[cfg(feature = "report")]
mod page;
mod ranking;
mod row;
mod series;
mod stored;
mod summary;
mod table;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::noise::Ticks;
use crate::engine::{Answer, Verdict};
pub use compare::Comparison;
pub use machine::Machine;
pub(super) use row::median;
pub use row::{Params, Row};

const FORMAT_VERSION: u32 = 1;

/// The warning that the tables and the pages show for a [partial](Report::partial) report.
const PARTIAL: &str = "these results are partial: the run ended before it had measured everything";

/// The outcome of one [`Benchmark`](super::Benchmark) or several. It prints as ranked tables, and
/// serialises to the JSON of `lifebench bench`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Report {
    /// The version goes up when a field is removed or changes its meaning, not when one is added.
    format_version: u32,
    /// What the times were measured on.
    pub machine: Machine,
    /// False if two answers differed, or an engine failed.
    #[serde(default = "stored::yes")]
    pub agree: bool,
    /// Whether the run ended before it had measured all that it was asked to.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub partial: bool,
    /// Reasons to doubt the times, such as a noisy machine.
    #[serde(default)]
    pub warnings: Vec<String>,
    /// The confirmed answer of each workload that has one.
    #[serde(default)]
    pub answers: BTreeMap<String, Answer>,
    /// A workload's rows stand together: the fastest first, and those without a time last.
    pub results: Vec<Row>,
    #[serde(skip)]
    ticks: Ticks,
}

/// A report of this machine with no rows, to [`append`](Report::append) others to.
impl Default for Report {
    fn default() -> Self {
        Self {
            format_version: FORMAT_VERSION,
            machine: Machine::detect(),
            agree: true,
            partial: false,
            warnings: Vec::new(),
            answers: BTreeMap::new(),
            results: Vec::new(),
            ticks: Ticks::default(),
        }
    }
}

impl Report {
    pub(super) fn new(
        name: &str,
        mut results: Vec<Row>,
        answer: Option<Answer>,
        is_unanimous: bool,
        ticks: Ticks,
    ) -> Self {
        results.sort_by(|a, b| rank(a).total_cmp(&rank(b)));
        let agree = is_unanimous && !results.iter().any(|row| row.status.is_faulty());
        let answers = answer.map(|answer| (name.to_owned(), answer)).into_iter().collect();
        let mut report = Self { agree, answers, results, ticks, ..Self::default() };
        report.warnings = report.find_warnings();
        report
    }

    /// Adds the rows of another benchmark of the same run.
    pub fn append(&mut self, other: Self) {
        self.agree &= other.agree;
        self.partial |= other.partial;
        self.answers.extend(other.answers);
        self.results.extend(other.results);
        self.ticks = self.ticks + other.ticks;
        self.warnings = self.find_warnings();
    }

    /// For the command: the whole run in one word. If no answers differ and no engine failed, one
    /// row with a time is enough for [`Verdict::Agree`], even if that row is unverified.
    #[doc(hidden)]
    pub fn verdict(&self) -> Verdict {
        match self.results.iter().any(|row| !row.samples.is_empty()) {
            _ if !self.agree => Verdict::Disagree,
            true => Verdict::Agree,
            false => Verdict::Inconclusive,
        }
    }

    /// The rows of each workload.
    fn workloads(&self) -> impl Iterator<Item = &[Row]> + Clone {
        self.results.chunk_by(|a, b| a.workload == b.workload)
    }

    fn find_warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        if let Some(share) = self.ticks.foreign_share().filter(|&share| share > 0.1) {
            warnings.push(format!(
                "the machine is noisy: other work took {:.0}% of its processors; stop that and \
                 run again",
                100.0 * share
            ));
        }
        // On any machine, a single interrupt can disturb a run of under a millisecond.
        let long_enough = self.results.iter().filter(|row| row.median > Some(1e-3));
        let spreads = Vec::from_iter(long_enough.filter_map(Row::spread));
        let unsteady = spreads.iter().filter(|&&spread| spread > 0.1).count();
        if unsteady * 4 > spreads.len() {
            warnings.push(format!(
                "the machine is noisy: the runs of {unsteady} of {} rows spread by over 10%; \
                 trust only large differences, or time more runs",
                spreads.len()
            ));
        }
        if !self.machine.optimised {
            warnings.push("this is not a release build, so its times mean little".to_owned());
        }
        warnings
    }
}

fn rank(row: &Row) -> f64 {
    row.median.unwrap_or(f64::INFINITY)
}
