//! A table in which each row has two cities and a number, as people and spreadsheets save it.

use std::io::Read;

use ahash::AHashSet;

use super::board::LARGEST;
use crate::common::error::{Error, Result};
use crate::common::memory::MemoryLimit;
use crate::common::number::Numeral;
use crate::common::text::quoted;
use crate::files::Scanner;
use crate::files::table::{self, Preamble, Row, RowReader, find_column};
use crate::graph::{decode_name, headings};

/// The memory that a line takes here, on the board, in a few games and in a report is estimated as
/// `BYTES_PER_LINE`, plus `BYTES_PER_CHARACTER` for each byte of its text.
const BYTES_PER_LINE: u128 = 1400;
const BYTES_PER_CHARACTER: u128 = 32;

/// What the rows of a kind of file hold besides their two cities.
pub struct Schema {
    /// What messages call the rows, such as "routes".
    pub rows: &'static str,
    /// The usual headings of the column of numbers. Messages use the first.
    pub number: &'static [&'static str],
    /// The usual headings of the column of colours. It is empty if there is no such column.
    pub colours: &'static [&'static str],
}

/// A route or a ticket, as its row gives it.
pub struct Entry<'a> {
    pub cities: [&'a str; 2],
    pub number: u32,
    /// It is empty if the row has none.
    pub colours: &'a str,
}

/// The rows of a file, in UTF-8.
pub struct Sheet {
    rows: Vec<Row>,
    /// The line on which each row starts.
    line_numbers: Vec<u64>,
}

/// Which columns hold what, counted from 0.
struct Columns {
    cities: [usize; 2],
    number: usize,
    colours: Option<usize>,
    /// The most fields that a row may have.
    width: usize,
}

impl Sheet {
    pub fn read(input: impl Read, memory: MemoryLimit) -> Result<Self> {
        let mut scanner = Scanner::new(Box::new(input))?;
        let sample = scanner.sample_lines();
        let mut reader = RowReader::new(table::guess_separator(&sample, table::DELIMITERS, 3));
        let (mut rows, mut line_numbers, mut bytes) = (Vec::new(), Vec::new(), 0);
        let in_utf8 =
            |field: &[u8]| decode_name(field.to_vec()).replace('\u{a0}', " ").into_bytes();
        loop {
            let row = reader.next_row(&mut scanner, |line, _| Ok(table::is_comment(line)));
            let Some((row, line)) = row.map_err(|error| error.at_line(scanner.line_number()))?
            else {
                break;
            };
            bytes +=
                BYTES_PER_LINE + BYTES_PER_CHARACTER * (row.as_slice().len() + row.len()) as u128;
            memory.check(bytes, "the board")?;
            rows.push(row.iter().map(in_utf8).collect());
            line_numbers.push(line);
        }
        drop_empty_columns(&mut rows);
        Ok(Self { rows, line_numbers })
    }

    /// Visits the rows below the titles and the header. Returns a warning for each row that was
    /// left out on a guess.
    pub fn for_each(
        &self,
        schema: &Schema,
        mut visit: impl FnMut(Entry<'_>) -> Result<()>,
    ) -> Result<Vec<String>> {
        let has_known_headings = |_, row: &Row| Columns::from_header(row, schema).is_some();
        let is_data = |row: &Row| row.iter().skip(2).flatten().any(u8::is_ascii_digit);
        let preamble = Preamble::find(&self.rows, None, has_known_headings, is_data);
        if preamble.row_count() == self.rows.len() {
            return Err(Error::invalid(format!("there are no {} in it", schema.rows)));
        }
        let named = preamble.header.and_then(|header| Columns::from_header(header, schema));
        let guessed_rows = preamble.row_count() - usize::from(named.is_some());
        let columns = named.unwrap_or_else(|| {
            let colours = (!schema.colours.is_empty()).then_some(3);
            let width = preamble.header.map_or(0, Vec::len).max(3 + usize::from(colours.is_some()));
            Columns { cities: [0, 1], number: 2, colours, width }
        });
        let rows = self.rows.iter().zip(&self.line_numbers);
        for (row, &line) in rows.clone().skip(preamble.row_count()) {
            // Files that were joined end to end have a header each.
            if Some(row) != preamble.header {
                let entry = columns.entry(row, schema);
                entry.and_then(&mut visit).map_err(|error| error.at_line(line))?;
            }
        }
        let warn = |(row, line)| {
            format!("line {line} of the {}, {}, is taken as a heading", schema.rows, shown(row))
        };
        Ok(rows.take(guessed_rows).map(warn).collect())
    }
}

impl Columns {
    /// Returns `None` unless `header` has the usual headings.
    fn from_header(header: &Row, schema: &Schema) -> Option<Self> {
        let (number, colours) =
            (find_column(header, schema.number)?, find_column(header, schema.colours));
        // A data frame writes its index first, under no heading.
        let mut others = (0..header.len())
            .filter(|&at| at != number && Some(at) != colours && !header[at].is_empty());
        let cities = headings::end_columns(header).or_else(|| {
            Some([others.next()?, others.next()?]).filter(|_| others.next().is_none())
        })?;
        Some(Self { cities, number, colours, width: header.len() })
    }

    fn entry<'a>(&self, row: &'a Row, schema: &Schema) -> Result<Entry<'a>> {
        let (count, name) = (row.len(), schema.number[0]);
        let refuse = |why: String| Err(Error::invalid(format!("the row {} {why}", shown(row))));
        if count > self.width {
            return refuse(format!("has {count} fields, and the table has {}", self.width));
        } else if count <= self.number.max(self.cities[0]).max(self.cities[1]) {
            return refuse(format!("does not have two cities and the {name}"));
        }
        let text =
            |at: usize| row.get(at).and_then(|it| str::from_utf8(it).ok()).map_or("", str::trim);
        let number = whole_number(text(self.number)).ok_or_else(|| {
            let text = quoted(text(self.number));
            Error::invalid(format!("the {name} must be a whole number up to {LARGEST}, not {text}"))
        })?;
        Ok(Entry { cities: self.cities.map(text), number, colours: self.colours.map_or("", text) })
    }
}

fn shown(row: &Row) -> String {
    quoted(&String::from_utf8_lossy(&row.join(&b',')))
}

/// Takes `4`, `4.0`, `4,0` and `4E+00`, but not `4.000`, whose point may group thousands.
fn whole_number(text: &str) -> Option<u32> {
    let point = if text.contains(',') { b',' } else { b'.' };
    Numeral::parse(text.as_bytes(), point).filter(|it| !it.may_group_thousands())?.to_whole()
}

/// Removes the columns that are empty in every row. Spreadsheets have them as margins.
fn drop_empty_columns(rows: &mut [Row]) {
    let fields = rows.iter().flat_map(|row| row.iter().enumerate());
    let used = AHashSet::from_iter(fields.filter(|(_, text)| !text.is_empty()).map(|(at, _)| at));
    for row in rows {
        let mut is_used = (0..).map(|column| used.contains(&column));
        row.retain(|_| is_used.next() == Some(true));
    }
}
