//! What changed between two sets of results.

use std::collections::HashMap;
use std::fmt;

use serde::Serialize;

use super::row::quantile;
use super::table::{aligned, duration, factor};
use super::{Report, Row};
use crate::common::text::{printable, quoted};
use crate::engine::Status;
use crate::{Error, Result, Simd};

const USUAL_THRESHOLD: f64 = 0.2;

/// The outcome of [`Report::compare`]. It prints as a table, and serialises to the JSON of
/// `lifebench compare`.
#[derive(Clone, Debug, Serialize)]
pub struct Comparison {
    regression: bool,
    /// How many rows have the same status, and times that differ by no more than noise.
    unchanged: usize,
    /// The other rows, in the order of the new results.
    changes: Vec<Change>,
    warnings: Vec<String>,
}

impl Comparison {
    /// Whether any row has become slower, gone wrong or lost its time.
    pub fn has_regression(&self) -> bool {
        self.regression
    }

    /// Reasons to doubt the comparison, such as different machines.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }
}

/// A row that differs between the old and the new results.
#[derive(Clone, Debug, Serialize)]
struct Change {
    change: ChangeKind,
    old: Option<Row>,
    new: Option<Row>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
enum ChangeKind {
    /// Its time has grown beyond noise.
    Slower,
    /// Its time has fallen beyond noise.
    Faster,
    /// It has gone wrong or failed, or it has lost the time that it had.
    Broken,
    /// It has a confirmed time now, and had none before.
    Mended,
    /// Its work, its graphics adapter, its way of timing or its status is different, so the two
    /// times cannot be compared.
    Incomparable,
    /// Only the new results have it.
    Added,
    /// Only the old results have it.
    Removed,
}

impl ChangeKind {
    fn is_regression(self) -> bool {
        matches!(self, Self::Slower | Self::Broken)
    }
}

impl Report {
    /// Compares `new` with these older results. Fails if no row is in both.
    ///
    /// A time has changed if the two confidence intervals are further apart than `threshold`, a
    /// share such as 0.1. The default is 0.2, or more if the results show that the machine's speed
    /// changed during a run.
    pub fn compare(&self, new: &Self, threshold: Option<f64>) -> Result<Comparison> {
        let mut warnings = self.differences_from(new);
        for (age, _) in [("old", self), ("new", new)].iter().filter(|(_, report)| report.partial) {
            warnings.push(format!("the {age} results are partial: their run ended early"));
        }
        let drift = self.drift(new).filter(|&drift| threshold.is_none() && drift > USUAL_THRESHOLD);
        warnings.extend(drift.map(|drift| {
            format!(
                "whole workloads became both faster and slower, as on a noisy machine, so changes \
                 under {:.0}% count as noise unless you set a threshold",
                100.0 * drift
            )
        }));
        let threshold = threshold.or(drift).unwrap_or(USUAL_THRESHOLD);
        if !(threshold >= 0.0 && threshold.is_finite()) {
            return Err(Error::invalid(format!("a threshold is 0 or more, not {threshold}")));
        }
        // The rows that use each machine's widest instruction set are compared with each other,
        // even if the two sets differ.
        let widest = |report: &Self| report.machine.simd.last().and_then(|name| name.parse().ok());
        let key = |row: &Row, simd: Option<Simd>| {
            (row.workload.clone(), row.engine.clone(), row.threads, simd)
        };
        let mut old_rows =
            HashMap::<_, _>::from_iter(self.results.iter().map(|row| (key(row, row.simd), row)));

        let (mut changes, mut unchanged) = (Vec::new(), 0);
        for row in &new.results {
            let stand_in = if row.simd == widest(new) { widest(self) } else { row.simd };
            let old = old_rows
                .remove(&key(row, row.simd))
                .or_else(|| old_rows.remove(&key(row, stand_in)));
            let added = if row.status.is_faulty() { ChangeKind::Broken } else { ChangeKind::Added };
            match old.map_or(Some(added), |old| change_kind(old, row, threshold)) {
                Some(change) => {
                    changes.push(Change { change, old: old.cloned(), new: Some(row.clone()) })
                }
                None => unchanged += 1,
            }
        }
        if old_rows.len() == self.results.len() {
            return Err(Error::invalid("the two results have no row in common"));
        }
        let gone = self.results.iter().filter(|row| old_rows.contains_key(&key(row, row.simd)));
        changes.extend(gone.map(|row| Change {
            change: ChangeKind::Removed,
            old: Some(row.clone()),
            new: None,
        }));
        let regression = changes.iter().any(|it| it.change.is_regression());
        Ok(Comparison { regression, unchanged, changes, warnings })
    }

    /// The share by which noise alone may change a time between the two runs. It is `None` if they
    /// have fewer than ten workloads in common.
    ///
    /// A machine can be slow for longer than a workload lasts, and no confidence interval shows
    /// that. But noise moves workloads both ways, while a regression moves them one way. So if a
    /// tenth of the workloads became at least r times slower and another tenth r times faster,
    /// changes up to a factor of r squared count as noise.
    fn drift(&self, new: &Self) -> Option<f64> {
        fn key(row: &Row) -> (&str, &str, usize, Option<Simd>) {
            (&row.workload, &row.engine, row.threads, row.simd)
        }
        let old = HashMap::<_, _>::from_iter(self.results.iter().map(|row| (key(row), row)));
        let change = |row: &Row| Some((row.median? / old.get(&key(row))?.median?).ln());
        let sorted = |changes: &mut dyn Iterator<Item = f64>| {
            super::row::sorted(&Vec::from_iter(changes.filter(|change| change.is_finite())))
        };
        let typical = |rows: &[Row]| quantile(&sorted(&mut rows.iter().filter_map(change)), 0.5);
        let moves = sorted(&mut new.workloads().filter_map(typical));
        let both_ways = quantile(&moves, 0.9)?.min(-quantile(&moves, 0.1)?);
        (moves.len() >= 10).then(|| (2.0 * both_ways).exp() - 1.0)
    }

    fn differences_from(&self, new: &Self) -> Vec<String> {
        let mut warnings = Vec::new();
        if !self.machine.is_like(&new.machine) {
            let machines = format!("old: {}; new: {}", self.machine, new.machine);
            warnings.push(format!("the machines differ, so the times may too ({machines})"));
        }
        let adapter = |report: &Self| report.results.iter().find_map(|row| row.device.clone());
        if let Some((old, new)) = adapter(self).zip(adapter(new)).filter(|(old, new)| old != new) {
            let adapters = format!("old: {}; new: {}", printable(&old), printable(&new));
            warnings
                .push(format!("the adapters differ, so their rows are not compared ({adapters})"));
        }
        for (age, report) in [("old", self), ("new", new)] {
            warnings.extend(
                report.warnings.iter().map(|it| format!("in the {age} run, {}", printable(it))),
            );
        }
        for (workload, answer) in &new.answers {
            if let Some(why) =
                self.answers.get(workload).and_then(|old| answer.difference_from(old))
            {
                warnings.push(format!("{} has another answer now: {why}", quoted(workload)));
            }
        }
        warnings
    }
}

fn change_kind(old: &Row, new: &Row, threshold: f64) -> Option<ChangeKind> {
    // The count of updates is known only when some engine finishes.
    let work = |row: &Row| super::Params { updates: None, ..row.params.clone() };
    if new.status.is_faulty() && !old.status.is_faulty() {
        return Some(ChangeKind::Broken);
    }
    if work(old) != work(new)
        || old.device.as_ref().zip(new.device.as_ref()).is_some_and(|(a, b)| a != b)
    {
        return Some(ChangeKind::Incomparable);
    }
    match (old.interval, new.interval) {
        (Some(_), Some(_)) if (old.timing, old.status) != (new.timing, new.status) => {
            Some(ChangeKind::Incomparable)
        }
        (Some([_, high]), Some([low, _])) if low > high * (1.0 + threshold) => {
            Some(ChangeKind::Slower)
        }
        (Some([low, _]), Some([_, high])) if low > high * (1.0 + threshold) => {
            Some(ChangeKind::Faster)
        }
        _ if old.status == new.status && old.interval.is_some() == new.interval.is_some() => None,
        (Some(_), None) if new.status != Status::Missing => Some(ChangeKind::Broken),
        _ if new.status == Status::Ok => Some(ChangeKind::Mended),
        _ => Some(ChangeKind::Incomparable),
    }
}

impl Change {
    fn columns(&self) -> Option<[String; 8]> {
        let row = self.new.as_ref().or(self.old.as_ref())?;
        let [old, new] = [&self.old, &self.new].map(|row| match row {
            Some(Row { median: Some(median), .. }) => duration(*median),
            Some(row) => row.status.to_string(),
            None => "-".to_owned(),
        });
        let medians = self.old.as_ref().and_then(|old| old.median).zip(row.median);
        let ratio =
            medians.filter(|_| matches!(self.change, ChangeKind::Slower | ChangeKind::Faster));
        let ratio = ratio.map(|(old, new)| factor(old.max(new) / old.min(new).max(1e-9)));
        let warning = if self.change.is_regression() { ": a regression" } else { "" };
        Some([
            printable(&row.workload),
            row.label(),
            row.threads.to_string(),
            row.simd.map_or("-", Simd::name).to_owned(),
            old,
            new,
            ratio.unwrap_or_default(),
            format!("{:?}{warning}", self.change).to_lowercase(),
        ])
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.changes.is_empty() {
            let headings = ["workload", "engine", "threads", "simd", "old", "new", "by", "change"];
            let lines = self.changes.iter().filter_map(Change::columns);
            let lines = Vec::from_iter([headings.map(String::from)].into_iter().chain(lines));
            writeln!(f, "{}", aligned(&lines, 2))?;
        }
        let worse = self.changes.iter().filter(|it| it.change.is_regression()).count();
        let others = self.changes.len() - worse;
        write!(
            f,
            "{worse} regressed, {others} changed otherwise, {} unchanged within noise",
            self.unchanged
        )
    }
}
