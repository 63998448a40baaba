//! Saving results as JSON, and reading them again.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use serde::Deserialize;

use super::{FORMAT_VERSION, Report, Row, rank};
use crate::common::text::{printable, quoted};
use crate::engine::Status;
use crate::{Error, Result, files};

/// The version is read first, because a later format may have fields that this one would refuse.
#[derive(Deserialize)]
#[serde(expecting = "the results of `lifebench bench`")]
struct Version {
    format_version: u32,
}

pub fn yes() -> bool {
    true
}

impl Report {
    /// Reads a results file, gzipped or not. Statistics are worked out again from the samples.
    pub fn read(path: &Path) -> Result<Self> {
        let read = files::read_text(path).and_then(|text| Self::from_json(&text));
        read.map_err(|error| error.in_file(path.display()))
    }

    /// Saves the results as JSON, whole or not at all, gzipped if `path` ends in `.gz`.
    pub fn save(&self, path: &Path) -> Result<()> {
        let failed = |error: serde_json::Error| Error::invalid(error.to_string());
        // Writing each row on one line keeps the file short and its diffs readable.
        let head = Self { results: Vec::new(), ..self.clone() };
        let head = serde_json::to_string_pretty(&head).map_err(failed)?;
        let head = head.strip_suffix("]\n}").expect("the rows come last");
        let rows = self.results.iter().map(serde_json::to_string);
        let rows = rows.collect::<Result<Vec<_>, _>>().map_err(failed)?.join(",\n    ");
        files::save(path, |file| Ok(writeln!(file, "{head}\n    {rows}\n  ]\n}}")?))
    }

    fn from_json(text: &str) -> Result<Self> {
        let explain = |error: serde_json::Error| {
            let (message, place) = (error.to_string(), format!(" at line {}", error.line()));
            let cause = if error.is_eof() { "the file is cut short" } else { &message };
            Error::invalid(printable(&cause.replace(&place, " at"))).at_line(error.line() as u64)
        };
        let Version { format_version } = serde_json::from_str(text).map_err(explain)?;
        if format_version != FORMAT_VERSION {
            return Err(Error::invalid(format!(
                "its format_version is {format_version}, and this lifebench reads {FORMAT_VERSION}"
            )));
        }
        let mut report: Self = serde_json::from_str(text).map_err(explain)?;
        let (mut keys, mut order) = (HashSet::new(), HashMap::new());
        for (number, row) in (1..).zip(&mut report.results) {
            let is_new =
                keys.insert((row.workload.clone(), row.engine.clone(), row.threads, row.simd));
            if let Some(fault) = fault_in(row).or((!is_new).then_some("repeats an earlier row")) {
                let (workload, engine) = (quoted(&row.workload), quoted(&row.engine));
                return Err(Error::invalid(format!(
                    "row {number}, {engine} on {workload}, {fault}"
                )));
            }
            if !matches!(row.status, Status::Ok | Status::Unverified) {
                row.samples.clear();
            }
            *row = row.clone().with_statistics();
            order.entry(row.workload.clone()).or_insert(number);
        }
        let place = |row: &Row| order[&row.workload];
        report.results.sort_by(|a, b| place(a).cmp(&place(b)).then(rank(a).total_cmp(&rank(b))));
        Ok(report)
    }
}

fn fault_in(row: &Row) -> Option<&'static str> {
    if row.samples.iter().any(|sample| !(0.0..=1e9).contains(sample)) {
        Some("has a sample that is not from 0 to 10^9 seconds")
    } else if row.control.is_some_and(|control| control <= 0.0) {
        Some("has a control that took no time")
    } else if row.status == Status::Ok && row.samples.is_empty() {
        Some("is `ok` but has no samples")
    } else {
        (row.threads == 0).then_some("has no threads")
    }
}
