//! A rectangle of numbers, with or without the labels that pandas and R write around it.

use csv::ByteRecord;

use super::fields::{digits, sample_lines};
use crate::common::error::Result;
use crate::files::Scanner;
use crate::files::table::{self, Row, RowReader, is_numeric};

pub struct NumberTable {
    reader: RowReader,
    /// The labels above the columns of numbers, if there are any.
    pub headings: Option<Row>,
    /// Whether each row starts with a label.
    pub has_row_labels: bool,
    is_at_headings: bool,
}

/// A spreadsheet's error value, such as `#N/A`, is a damaged number and no comment.
fn is_comment(line: &[u8]) -> bool {
    table::is_comment(line) && !matches!(line, [b'#', b'A'..=b'Z', b'A'..=b'Z' | b'/', ..])
}

/// Whether `row` is 0, 1, 2 and so on, which are the headings that pandas makes up.
pub fn counts_from_0<T: AsRef<[u8]>>(row: impl IntoIterator<Item = T>) -> bool {
    (0..).zip(row).all(|(number, text)| digits(text.as_ref()) == Some(number))
}

impl NumberTable {
    /// Works out the layout from the start of `scanner`.
    pub fn new(scanner: &Scanner<'_>) -> Self {
        let lines = sample_lines(scanner.whole_lines()).filter(|line| !is_comment(line));
        let lines = Vec::from_iter(lines.take(10));
        let separator = table::guess_separator(&lines, table::SEPARATORS, 2);
        let rows = table::sample_rows(&lines, separator);
        let (headings, has_row_labels) = match &rows[..] {
            [first, _, ..]
                if first[0].is_empty()
                    && (counts_from_0(&first[1..])
                        || !is_numeric(&first[1])
                        || first[1] == rows[1][0]) =>
            {
                (Some(first[1..].to_vec()), true)
            }
            [first, second, ..] => {
                let (is_text, is_short) =
                    (!first.iter().any(|it| is_numeric(it)), second.len() == first.len() + 1);
                match is_text || is_short && counts_from_0(first) {
                    true if !is_short && !is_numeric(&second[0]) => {
                        (Some(first[1..].to_vec()), true)
                    }
                    true => (Some(first.clone()), is_short),
                    false => (None, false),
                }
            }
            _ => (None, false),
        };
        Self {
            reader: RowReader::new(separator),
            is_at_headings: headings.is_some(),
            headings,
            has_row_labels,
        }
    }

    /// The next row below the headings, with its label if it has one.
    pub fn next_row(&mut self, scanner: &mut Scanner<'_>) -> Result<Option<&ByteRecord>> {
        let skip = |line: &[u8], _| Ok(is_comment(line));
        if std::mem::take(&mut self.is_at_headings) {
            self.reader.next_row(scanner, skip)?;
        }
        Ok(self.reader.next_row(scanner, skip)?.map(|(row, _)| row))
    }
}
