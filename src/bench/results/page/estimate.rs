//! Picking out the verified times, and grouping the workloads.

use crate::Backend;
use crate::bench::distinct;
use crate::bench::results::{Params, Report, Row};
use crate::engine::{Origin, Status};
use crate::graph::BellmanFordKernel;

/// A figure with its confidence interval.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    pub value: f64,
    pub low: f64,
    pub high: f64,
}

impl Estimate {
    pub fn exact(value: f64) -> Self {
        Self { value, low: value, high: value }
    }

    /// A row's median time in seconds, if its status is `ok`. It is at least 1 ns, because a log
    /// axis cannot show 0.
    pub fn of(row: &Row) -> Option<Self> {
        let (value, [low, high]) =
            row.median.zip(row.interval).filter(|_| row.status == Status::Ok)?;
        let [value, low, high] = [value, low, high].map(|seconds| seconds.max(1e-9));
        Some(Self { value, low, high })
    }

    /// The ratio of `self` to `other`. Its interval runs from the least ratio to the greatest that
    /// the two intervals allow.
    pub fn over(self, other: Self) -> Self {
        Self {
            value: self.value / other.value,
            low: self.low / other.high,
            high: self.high / other.low,
        }
    }
}

/// The fastest of the `wanted` rows whose status is `ok`.
pub fn fastest(rows: &[Row], wanted: impl Fn(&Row) -> bool) -> Option<(&Row, Estimate)> {
    let timed =
        rows.iter().filter(|row| wanted(row)).filter_map(|row| Some((row, Estimate::of(row)?)));
    timed.min_by(|a, b| a.1.value.total_cmp(&b.1.value))
}

/// What stands before the `/` in a workload's name.
pub fn group(row: &Row) -> &str {
    row.workload.split_once('/').map_or(&row.workload, |(group, _)| group)
}

/// The kind of work, such as `Life` or `bfs`. Workloads of one family have the same engines.
fn family(row: &Row) -> &'static str {
    let Params { rule, turns, games, .. } = &row.params;
    match (group(row), rule, turns, games) {
        (_, Some(_), ..) => "Life",
        (_, _, Some(_), _) => "zombies",
        (.., Some(_)) => "rail",
        ("bfs", ..) => "bfs",
        ("sssp", ..) => "sssp",
        _ => "other work",
    }
}

/// Each family's name and workloads, in the order of the results.
pub fn families(report: &Report) -> Vec<(&'static str, Vec<&[Row]>)> {
    let names = distinct(report.workloads().map(|rows| family(&rows[0])));
    let members = |name| report.workloads().filter(|rows| family(&rows[0]) == name).collect();
    names.into_iter().map(|name| (name, members(name))).collect()
}

/// Whether the row is of an engine such as `auto`, which only chooses among our other engines.
pub fn is_automatic(row: &Row) -> bool {
    let backend = row.engine.parse().map(|backend: Backend| backend.capabilities);
    let engine = backend.or_else(|_| row.engine.parse().map(BellmanFordKernel::capabilities));
    row.origin == Origin::Lifebench && engine.is_ok_and(|engine| !engine.delegates_to.is_empty())
}
