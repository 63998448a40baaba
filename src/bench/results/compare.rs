//! What changed between two sets of results.

use std::collections::HashMap;
use std::fmt;

use serde::Serialize;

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
    /// False if the results cannot show that there is no regression.
    judged: bool,
    /// How many rows have the same status, and times that differ by no more than noise.
    unchanged: usize,
    /// The other rows, in the order of the new results.
    changes: Vec<Change>,
    warnings: Vec<String>,
}

impl Comparison {
    /// Whether any row has become slower, gone wrong, lost its time or lost its engine.
    pub fn has_regression(&self) -> bool {
        self.regression
    }

    /// Whether the new results are complete, and noise has left no row in doubt. If they are not,
    /// the absence of a regression means nothing.
    pub fn is_judged(&self) -> bool {
        self.judged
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
    /// It may have become slower, but a change in the machine's speed, a noisy old row or another
    /// way of timing leaves that in doubt.
    Unjudged,
    /// Its work, its graphics adapter or its status is different, so the two times cannot be
    /// compared.
    Incomparable,
    /// Only the new results have it.
    Added,
    /// Only the old results have it.
    Removed,
    /// The new results have its workload, but no row at all of its engine.
    Gone,
}

impl ChangeKind {
    fn is_regression(self) -> bool {
        matches!(self, Self::Slower | Self::Broken | Self::Gone)
    }
}

impl Report {
    /// Compares `new` with these older results. Fails if no row is in both.
    ///
    /// A time has changed if the two confidence intervals are further apart than `threshold`, a
    /// share such as 0.1. The default is 0.2. Look at both [`Comparison::has_regression`] and
    /// [`Comparison::is_judged`].
    pub fn compare(&self, new: &Self, threshold: Option<f64>) -> Result<Comparison> {
        let mut warnings = self.differences_from(new);
        for (age, _) in [("old", self), ("new", new)].iter().filter(|(_, report)| report.partial) {
            warnings.push(format!("the {age} results are partial: their run ended early"));
        }
        let threshold = threshold.unwrap_or(USUAL_THRESHOLD);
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
        changes.extend(gone.map(|row| {
            let rows = Vec::from_iter(new.results.iter().filter(|it| it.workload == row.workload));
            let is_gone = !rows.is_empty() && rows.iter().all(|it| it.engine != row.engine);
            // A partial run may have been stopped before the engine's turn.
            let is_cut_off =
                new.partial && new.results.last().is_some_and(|it| it.workload == row.workload);
            let is_loss = is_gone && !is_cut_off && row.median.is_some();
            let change = if is_loss { ChangeKind::Gone } else { ChangeKind::Removed };
            Change { change, old: Some(row.clone()), new: None }
        }));
        let regression = changes.iter().any(|it| it.change.is_regression());
        let judged = !new.partial && changes.iter().all(|it| it.change != ChangeKind::Unjudged);
        Ok(Comparison { regression, judged, unchanged, changes, warnings })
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
    if new.status.is_faulty() && !old.status.is_faulty() {
        return Some(ChangeKind::Broken);
    }
    if !old.params.is_like(&new.params)
        || old.device.as_ref().zip(new.device.as_ref()).is_some_and(|(a, b)| a != b)
    {
        return Some(ChangeKind::Incomparable);
    }
    match (old.interval, new.interval) {
        (Some(_), Some(_)) if old.timing != new.timing => Some(ChangeKind::Unjudged),
        (Some(_), Some(_)) if old.status == Status::Ok && new.status != Status::Ok => {
            Some(ChangeKind::Unjudged)
        }
        (Some(before), Some(after)) => change_in_time(old, before, new, after, 1.0 + threshold),
        (None, None) if old.status == new.status => None,
        (Some(_), None) if new.status != Status::Missing => Some(ChangeKind::Broken),
        _ if new.status == Status::Ok => Some(ChangeKind::Mended),
        _ => Some(ChangeKind::Incomparable),
    }
}

/// Compares two confidence intervals, which count as different if they are a `factor` apart.
///
/// They are compared twice: as they are, and in units of each row's control loop. A row is slower
/// only if both say so, and passes only if neither does.
fn change_in_time(
    old: &Row,
    before: [f64; 2],
    new: &Row,
    after: [f64; 2],
    factor: f64,
) -> Option<ChangeKind> {
    let slowdown = new.control.zip(old.control).map_or(1.0, |(new, old)| new / old);
    let (mildest, harshest) = (slowdown.max(1.0), slowdown.min(1.0));
    if after[0] / mildest > before[1] * factor {
        Some(ChangeKind::Slower)
    } else if after[0] > old.median? * factor || after[0] / harshest > before[1] * factor {
        Some(ChangeKind::Unjudged)
    } else {
        (before[0] > after[1] / harshest * factor).then_some(ChangeKind::Faster)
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
        let ratio = medians.filter(|_| {
            matches!(self.change, ChangeKind::Slower | ChangeKind::Faster | ChangeKind::Unjudged)
        });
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
        let unjudged = self.changes.iter().filter(|it| it.change == ChangeKind::Unjudged).count();
        let (others, unchanged) = (self.changes.len() - worse - unjudged, self.unchanged);
        let doubts =
            if unjudged > 0 { format!("{unjudged} cannot be judged, ") } else { String::new() };
        write!(
            f,
            "{worse} regressed, {doubts}{others} changed otherwise, {unchanged} unchanged within \
             noise"
        )
    }
}
