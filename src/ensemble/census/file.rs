//! The CSV file of a census. It is both the result, and what a census resumes from.
//!
//! It has a row for each object. The last four columns describe the whole census, and are the same
//! in every row.

use std::io::{Read, Write};

use super::CensusReport;
use super::tally::{Entry, Tally};
use crate::common::text::{joined, spreadsheet_text};
use crate::ensemble::work_file::{Purpose, read_rows};
use crate::{Error, Result, Symmetry};

const COLUMNS: [&str; 10] = [
    "apgcode",
    "name",
    "count",
    "frequency",
    "seed",
    "soup_numbers",
    "root",
    "symmetry",
    "soups",
    "objects",
];

impl CensusReport {
    /// Writes the objects as CSV, which [`Census::merge`](super::Census::merge) reads.
    pub fn write_csv(&self, output: impl Write) -> Result<()> {
        let mut csv =
            csv::WriterBuilder::new().quote_style(csv::QuoteStyle::NonNumeric).from_writer(output);
        let mut write = |fields: &[&str]| csv.write_record(fields).map_err(std::io::Error::from);
        let (root, soups, total) =
            (spreadsheet_text(&self.root), self.soups.to_string(), self.object_count().to_string());
        write(&COLUMNS)?;
        for row in &self.objects {
            let (count, frequency) = (row.count.to_string(), format!("{:.6e}", row.frequency));
            let (seed, numbers) =
                (spreadsheet_text(&self.first_seed(row)), joined(&row.soups, " "));
            let (name, symmetry) = (row.name.unwrap_or_default(), self.symmetry.name());
            write(&[
                &row.apgcode,
                name,
                &count,
                &frequency,
                &seed,
                &numbers,
                &root,
                symmetry,
                &soups,
                &total,
            ])?;
        }
        Ok(csv.flush()?)
    }
}

/// The root, the symmetry and the tally in a file, or `None` if it has no rows.
pub fn read(input: impl Read, purpose: Purpose) -> Result<Option<(String, Symmetry, Tally)>> {
    let (mut whole, mut tally) = (None, Tally::default());
    read_rows(input, ("census", &COLUMNS), purpose, |fields| {
        // An apostrophe keeps a spreadsheet from running the root as a formula.
        let written = fields.text("root")?;
        let root = written
            .strip_prefix('\'')
            .filter(|rest| spreadsheet_text(rest) == written)
            .unwrap_or(written);
        let this = (
            root.to_owned(),
            fields.get("symmetry")?,
            fields.get("soups")?,
            fields.whole::<u64>("objects")?,
        );
        if *whole.get_or_insert_with(|| this.clone()) != this {
            return Err(Error::invalid("this row is from another census; give each its own file"));
        }
        let is_code = |code: &str| {
            !code.is_empty() && code.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'_')
        };
        let apgcode = fields.parse("apgcode", |code| is_code(code).then(|| code.to_owned()))?;
        let soups = fields.parse("soup_numbers", |text| {
            text.split_whitespace().map(|it| it.parse().ok()).collect()
        })?;
        tally.objects.insert(apgcode, Entry { count: fields.whole("count")?, soups });
        Ok(())
    })?;
    let Some((root, symmetry, soups, total)) = whole else { return Ok(None) };
    if tally.object_count() != total {
        let found = tally.object_count();
        return Err(Error::invalid(format!(
            "its counts add up to {found} and not {total}, so rows are missing or edited"
        )));
    }
    Ok(Some((root, symmetry, Tally { soups, ..tally })))
}
