//! Picking out the verified times, and grouping the workloads.

use crate::bench::distinct;
use crate::bench::results::{Params, Report, Row};
use crate::engine::{Origin, Status};
use crate::graph::BellmanFordKernel;
use crate::{Backend, GridKind, Rule};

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

/// The kind of work, such as `Life on the torus` or `bfs`. Much the same engines run all workloads
/// of one family.
fn family(row: &Row) -> &'static str {
    let Params { rule, turns, games, .. } = &row.params;
    let rule = rule.as_ref().map(|rule| rule.parse::<Rule>().unwrap_or_default());
    match (group(row), rule, turns, games) {
        (_, Some(rule), ..) if rule.dimensions() == 3 => "Life in 3D",
        (_, Some(rule), ..) => match rule.grid_kind() {
            GridKind::Unbounded => "Life on the plane",
            GridKind::Torus => "Life on the torus",
            GridKind::Box => "Life in a box",
            _ => "Life with twisted edges",
        },
        (_, _, Some(_), _) => "zombies",
        (.., Some(_)) => "rail",
        _ if row.params.soups.is_some() => "census",
        ("bfs", ..) => "bfs",
        ("sssp", ..) => "sssp",
        _ => "other work",
    }
}

/// Each family's name and workloads, in the order of the results.
pub fn families(report: &Report) -> Vec<(&'static str, Vec<&[Row]>)> {
    let named = Vec::from_iter(report.workloads().map(|rows| (family(&rows[0]), rows)));
    let members = |name| named.iter().filter(|it| it.0 == name).map(|it| it.1).collect();
    distinct(named.iter().map(|it| it.0)).into_iter().map(|name| (name, members(name))).collect()
}

/// Whether the row is of a way to hold cells that a user could choose: a backend of ours other than
/// `auto`, or their own engine.
pub fn is_choice(row: &Row) -> bool {
    row.origin != Origin::Peer && !is_automatic(row)
}

pub fn is_classic(row: &Row) -> bool {
    let backend = row.engine.parse::<Backend>();
    row.origin == Origin::Lifebench && backend.is_ok_and(|it| it.capabilities.is_classic)
}

/// Whether the row is of an engine such as `auto`, which only chooses among our other engines.
pub fn is_automatic(row: &Row) -> bool {
    let backend = row.engine.parse().map(|backend: Backend| backend.capabilities);
    let engine = backend.or_else(|_| row.engine.parse().map(BellmanFordKernel::capabilities));
    row.origin == Origin::Lifebench && engine.is_ok_and(|engine| !engine.delegates_to.is_empty())
}
