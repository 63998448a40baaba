//! A report as a page with plots, in HTML or Markdown.

mod advice;
mod content;
mod curves;
mod html;
mod markdown;
mod plot;
mod ranking;

use std::path::Path;

use serde::Serialize;

use super::{Report, Row, Status};
use crate::{Result, files};

/// A piece of a page. All its text is plain, and is escaped on the way out.
#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum Block {
    Section {
        text: String,
    },
    Subsection {
        text: String,
    },
    Paragraph {
        text: String,
    },
    List {
        items: Vec<String>,
    },
    /// `name` is ours, and goes into a file name.
    Figure {
        name: String,
        description: String,
        svg: String,
    },
    /// The first column and the last are text, and those between are figures.
    Table {
        headings: Vec<String>,
        rows: Vec<Vec<String>>,
    },
}

const TITLE: &str = "lifebench results";

impl Report {
    /// Saves one page that loads nothing else. The same results give the same bytes.
    pub fn save_html(&self, path: &Path) -> Result<()> {
        save_text(path, &html::page(&content::blocks(self)?)?)
    }

    /// Saves the page as Markdown, and each plot beside it as `STEM-NAME.svg`.
    pub fn save_markdown(&self, path: &Path) -> Result<()> {
        let blocks = content::blocks(self)?;
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let file_of = |name: &str| format!("{stem}-{name}.svg");
        for block in &blocks {
            if let Block::Figure { name, svg, .. } = block {
                save_text(&path.with_file_name(file_of(name)), svg)?;
            }
        }
        save_text(path, &markdown::page(&blocks, file_of))
    }
}

fn save_text(path: &Path, text: &str) -> Result<()> {
    files::save(path, |file| Ok(file.write_all(text.as_bytes())?))
}

/// A figure with its confidence interval.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Estimate {
    value: f64,
    low: f64,
    high: f64,
}

impl Estimate {
    fn exact(value: f64) -> Self {
        Self { value, low: value, high: value }
    }

    /// A row's time, if it counts. A clock that saw no time pass must not break a log axis.
    fn of(row: &Row) -> Option<Self> {
        let (value, [low, high]) =
            row.median.zip(row.interval).filter(|_| row.status == Status::Ok)?;
        let [value, low, high] = [value, low, high].map(|seconds| seconds.max(1e-9));
        Some(Self { value, low, high })
    }

    /// The ratio, from the least to the most that the two intervals allow.
    fn over(self, other: Self) -> Self {
        Self {
            value: self.value / other.value,
            low: self.low / other.high,
            high: self.high / other.low,
        }
    }
}

/// The fastest of the `wanted` rows whose times count.
fn fastest(rows: &[Row], wanted: impl Fn(&Row) -> bool) -> Option<(&Row, Estimate)> {
    let timed =
        rows.iter().filter(|row| wanted(row)).filter_map(|row| Some((row, Estimate::of(row)?)));
    timed.min_by(|a, b| a.1.value.total_cmp(&b.1.value))
}

/// What stands before the `/` in a workload's name.
fn group(row: &Row) -> &str {
    row.workload.split_once('/').map_or(&row.workload, |(group, _)| group)
}

/// Workloads of one family have the same engines.
fn family(row: &Row) -> &'static str {
    let super::Params { rule, turns, games, .. } = &row.params;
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
fn families(report: &Report) -> Vec<(&'static str, Vec<&[Row]>)> {
    let names = crate::bench::distinct(report.workloads().map(|rows| family(&rows[0])));
    let members = |name| report.workloads().filter(|rows| family(&rows[0]) == name).collect();
    names.into_iter().map(|name| (name, members(name))).collect()
}
