//! A report as ranked tables.

use std::fmt;

use bytesize::ByteSize;

use super::{Report, Row};
use crate::Simd;
use crate::common::text::printable;
use crate::engine::{Status, Timing};

pub const HEADINGS: [&str; 9] =
    ["engine", "threads", "simd", "median", "interval", "runs", "speed-up", "memory", "status"];

/// Why a program that states its time is timed as a whole process.
pub const REJECTED: &str = "because its seconds= do not grow as the time of its process does";

/// The alternate form, `{:#}`, leaves out the line about the machine.
impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut parts = Vec::from_iter((!f.alternate()).then(|| self.machine.to_string()));
        for rows in self.workloads() {
            let mut lines = vec![HEADINGS.map(String::from)];
            lines.extend(self::lines(rows));
            let title = format!("{}: {}", printable(&rows[0].workload), rows[0].params);
            parts.push(format!("{title}\n{}{}", aligned(&lines, 1), self.verification(rows)));
        }
        parts.extend(self.results.is_empty().then(|| "nothing was measured".to_owned()));
        parts.extend(self.partial.then(|| super::PARTIAL.to_owned()));
        f.write_str(&parts.join("\n\n"))
    }
}

impl Report {
    pub(super) fn verification(&self, rows: &[Row]) -> String {
        match self.answers.get(&rows[0].workload) {
            Some(answer) => format!("verified: {answer}"),
            None if rows.iter().any(|row| row.status == Status::Ok) => "verified".to_owned(),
            None => "not verified: that takes a stored answer, a proof or two engines that agree"
                .to_owned(),
        }
    }
}

/// Lays out a table whose first `names` columns and last column are text, and the rest figures.
pub fn aligned<const N: usize>(lines: &[[String; N]], names: usize) -> String {
    crate::columns(lines, &Vec::from_iter(names..N - 1)) + "\n"
}

/// The rows of one workload, under [`HEADINGS`].
pub fn lines(rows: &[Row]) -> impl Iterator<Item = [String; 9]> {
    let slowest = rows.iter().filter_map(|row| row.median).fold(0.0, f64::max);
    rows.iter().map(move |row| columns(row, slowest))
}

fn columns(row: &Row, slowest: f64) -> [String; 9] {
    let or_dash = |figure: Option<String>| figure.unwrap_or_else(|| "-".to_owned());
    let margins =
        row.median.filter(|&median| median > 0.0 && row.samples.len() > 1).zip(row.interval).map(
            |(median, ends)| {
                let [below, above] = ends.map(|end| 100.0 * (end / median - 1.0).abs());
                format!("-{below:.0}% +{above:.0}%")
            },
        );
    let notes = [
        row.reason.as_ref().map(|reason| format!(": {}", printable(reason))),
        row.without_position.then(|| ", by shape alone".to_owned()),
        (row.timing == Timing::Process).then(|| ", timed as a whole process".to_owned()),
        row.stated_time_rejected.then(|| format!(" {REJECTED}")),
    ];
    let note = String::from_iter(notes.into_iter().flatten());
    [
        row.label(),
        row.threads.to_string(),
        row.simd.map_or("-", Simd::name).to_owned(),
        or_dash(row.median.map(duration)),
        or_dash(margins),
        row.samples.len().to_string(),
        or_dash(row.median.filter(|&median| median > 0.0).map(|median| factor(slowest / median))),
        or_dash(row.peak_bytes.map(|bytes| ByteSize(bytes).display().si().to_string())),
        format!("{}{note}", row.status),
    ]
}

pub fn duration(seconds: f64) -> String {
    let (scale, unit) = match seconds {
        1.0.. => (1.0, "s"),
        1e-3.. => (1e3, "ms"),
        _ => (1e6, "us"),
    };
    format!("{} {unit}", three_digits(seconds * scale))
}

pub fn factor(ratio: f64) -> String {
    format!("{}x", three_digits(ratio))
}

fn three_digits(value: f64) -> String {
    let decimals = usize::from(value < 99.95) + usize::from(value < 9.995);
    format!("{value:.decimals$}")
}
