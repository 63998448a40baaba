//! A report as CSV.

use std::path::Path;

use super::{Report, Row};
use crate::common::text::joined;
use crate::common::text::spreadsheet_text;
use crate::engine::{Origin, Timing};
use crate::{Result, Simd, files};

type Column = (&'static str, fn(&Row) -> Option<String>);

fn text(text: &Option<String>) -> Option<String> {
    text.as_deref().map(spreadsheet_text)
}

fn number(number: Option<impl ToString>) -> Option<String> {
    number.as_ref().map(ToString::to_string)
}

const COLUMNS: &[Column] = &[
    ("workload", |row| Some(spreadsheet_text(&row.workload))),
    ("engine", |row| Some(spreadsheet_text(&row.engine))),
    ("threads", |row| number(Some(row.threads))),
    ("simd", |row| number(Some(row.simd.map_or("none", Simd::name)))),
    ("status", |row| number(Some(row.status))),
    ("median", |row| number(row.median)),
    ("low", |row| number(row.interval.map(|[low, _]| low))),
    ("high", |row| number(row.interval.map(|[_, high]| high))),
    ("rate", |row| number(row.rate)),
    ("peak_bytes", |row| number(row.peak_bytes)),
    ("timing", |row| number(Some(if row.timing == Timing::Own { "self" } else { "process" }))),
    ("origin", |row| {
        number(Some(match row.origin {
            Origin::Lifebench => "lifebench",
            Origin::Peer => "peer",
            Origin::User => "user",
        }))
    }),
    ("device", |row| text(&row.device)),
    ("software_adapter", |row| number(Some(row.software_adapter))),
    ("without_position", |row| number(Some(row.without_position))),
    ("size", |row| row.params.size.as_ref().map(|size| joined(size, "x"))),
    ("density", |row| number(row.params.density)),
    ("rule", |row| text(&row.params.rule)),
    ("generations", |row| text(&row.params.generations)),
    ("updates", |row| number(row.params.updates)),
    ("vertices", |row| number(row.params.vertices)),
    ("edges", |row| number(row.params.edges)),
    ("sources", |row| number(row.params.sources)),
    ("turns", |row| number(row.params.turns)),
    ("games", |row| number(row.params.games)),
    ("reason", |row| text(&row.reason)),
    ("samples", |row| Some(joined(&row.samples, " "))),
    ("soups", |row| number(row.params.soups)),
];

impl Report {
    /// Saves the rows as CSV, one on each line. The file is written whole or not at all.
    /// Times are in seconds.
    pub fn save_csv(&self, path: &Path) -> Result<()> {
        let headings = Vec::from_iter(COLUMNS.iter().map(|&(heading, _)| heading.to_owned()));
        let fields =
            |row| COLUMNS.iter().map(|(_, field)| field(row).unwrap_or_default()).collect();
        let mut sheet = csv::Writer::from_writer(Vec::new());
        for record in [headings].into_iter().chain(self.results.iter().map(fields)) {
            sheet.write_record(record).expect("the records are alike, and go to memory");
        }
        let sheet = sheet.into_inner().expect("it goes to memory");
        files::save(path, |file| Ok(file.write_all(&sheet)?))
    }
}
