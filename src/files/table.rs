//! Tables, as programs and spreadsheets save them: CSV, TSV, and columns separated by blanks.
//!
//! A reader of a table takes three steps:
//!
//! 1. [`guess_separator`] picks the separator from the first lines.
//! 2. [`Preamble::find`] picks out the titles and the header among the first rows.
//! 3. A [`RowReader`] turns the lines into rows, one at a time.
//!
//! The caller decides what the columns mean, for which [`find_column`] looks up a heading.

use std::io::{Cursor, SeekFrom};

use csv::{ByteRecord, Position};
use memchr::{memchr, memchr_iter, memmem};

use super::Scanner;
use crate::common::error::{Error, Result};
use crate::common::number::Numeral;

/// The fields of a row, without their quotes and the blanks around them. The last is not empty.
pub type Row = Vec<Vec<u8>>;

/// The separator that stands for any run of spaces and tabs.
pub const BLANKS: u8 = b' ';

/// The separators that a spreadsheet may use. One that is rare in names and numbers comes first.
pub const DELIMITERS: &[u8] = b"\t;,|";

/// How many lines at the start of a file are used to guess its layout.
pub const SAMPLE_LINES: usize = 1000;

/// Whether `line` starts with `#`, or is the `sep=;` that tells a spreadsheet the separator.
#[inline]
pub fn is_comment(line: &[u8]) -> bool {
    matches!(line.trim_ascii_start(), [b'#', ..] | [b's', b'e', b'p', b'=', _])
}

/// Reads rows. A quoted field may hold separators and line breaks.
pub struct RowReader {
    separator: u8,
    /// The parser for rows that have quotes. It is built when the first one comes.
    csv: Option<csv::Reader<Cursor<Vec<u8>>>>,
    /// The fields as the parser gives them.
    parsed: ByteRecord,
    row: ByteRecord,
    /// The lines so far of a row whose last quote is still open.
    unfinished: Vec<u8>,
    first_line: u64,
}

impl RowReader {
    pub fn new(separator: u8) -> Self {
        let (parsed, row) = (ByteRecord::new(), ByteRecord::new());
        Self { separator, csv: None, parsed, row, unfinished: Vec::new(), first_line: 0 }
    }

    /// Reads the next row. It is in the form of a [`Row`], and comes with the line on which it
    /// starts.
    ///
    /// `takes_line` sees each line that could start a row, with its number. It returns true if it
    /// has dealt with the line, as a comment or by a fast path of its own.
    #[inline]
    pub fn next_row(
        &mut self,
        scanner: &mut Scanner<'_>,
        mut takes_line: impl FnMut(&[u8], u64) -> Result<bool>,
    ) -> Result<Option<(&ByteRecord, u64)>> {
        while scanner.next_line()? {
            let number = scanner.line_number();
            if !self.is_inside_quotes() && takes_line(scanner.piece(), number)? {
                continue;
            }
            if self.split(scanner.line_bytes()?, number)?.is_some() {
                return Ok(Some((&self.row, self.first_line)));
            }
        }
        match self.is_inside_quotes() {
            true => Err(unclosed_quote().at_line(self.first_line)),
            false => Ok(None),
        }
    }

    /// Whether the next line continues a quoted field, and so cannot be a comment.
    #[inline]
    fn is_inside_quotes(&self) -> bool {
        !self.unfinished.is_empty()
    }

    /// Takes the next line, and returns the row that it completes, in the form of a [`Row`].
    /// Returns `None` if the row has no fields, or goes on in the next line.
    #[inline]
    fn split(&mut self, line: &[u8], line_number: u64) -> Result<Option<&ByteRecord>> {
        self.row.clear();
        if !self.is_inside_quotes() {
            self.first_line = line_number;
        }
        if !line.is_ascii() && memmem::find(line, "\u{a0}".as_bytes()).is_some() {
            return self.split(&self.without_no_break_spaces(line)?, line_number);
        }
        if self.is_inside_quotes() || memchr(b'"', line).is_some() {
            let result = self.split_quoted(line, line_number);
            result.map_err(|error| error.at_line(self.first_line))?;
        } else if self.separator == BLANKS {
            for word in line.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty()) {
                if self.starts_trailing_comment(word) {
                    break;
                }
                self.row.push_field(word);
            }
        } else {
            for field in line.split(|&byte| byte == self.separator) {
                self.row.push_field(field.trim_ascii());
            }
        }
        while self.row.iter().next_back().is_some_and(<[u8]>::is_empty) {
            self.row.truncate(self.row.len() - 1);
        }
        Ok(Some(&self.row).filter(|row| !row.is_empty() && !self.is_inside_quotes()))
    }

    /// Between blanks, `#` starts a comment once the row has two fields.
    #[inline]
    fn starts_trailing_comment(&self, text: &[u8]) -> bool {
        self.separator == BLANKS && self.row.len() >= 2 && text.starts_with(b"#")
    }

    /// Cells that were copied from a web page have no-break spaces in place of spaces.
    fn without_no_break_spaces(&self, line: &[u8]) -> Result<Vec<u8>> {
        let mut plain = Vec::new();
        for chunk in line.utf8_chunks() {
            plain.extend(chunk.valid().replace('\u{a0}', " ").bytes());
            plain.extend(chunk.invalid());
        }
        // Between blanks, a no-break space may or may not separate two fields. Before a `#`, it may
        // or may not hide a comment.
        if self.separator == BLANKS || !self.is_inside_quotes() && is_comment(&plain) {
            return Err(Error::invalid("the line has a no-break space; replace it with a space"));
        }
        Ok(plain)
    }

    /// Parses a row that has quotes into `self.row`, or keeps it in `self.unfinished`.
    fn split_quoted(&mut self, line: &[u8], line_number: u64) -> Result<()> {
        // An unfinished row is parsed again for each line, so its size has to be limited.
        const MAX_LINES: u64 = 100;
        const MAX_BYTES: usize = 1 << 20;
        let mut text = std::mem::take(&mut self.unfinished);
        if line_number - self.first_line > MAX_LINES || text.len() > MAX_BYTES {
            return Err(unclosed_quote());
        }
        // Files that were joined end to end have a byte order mark each, which the parser skips.
        let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line);
        let tab = if self.separator == BLANKS { BLANKS } else { b'\t' };
        text.extend(line.iter().map(|&byte| if byte == b'\t' { tab } else { byte }));
        self.parse(&text).map_err(|error| Error::invalid(error.to_string()))?;
        if self.take_fields(&text)? {
            text.clear();
        } else {
            text.push(b'\n');
        }
        self.unfinished = text;
        Ok(())
    }

    fn parse(&mut self, text: &[u8]) -> csv::Result<bool> {
        let csv = self.csv.get_or_insert_with(|| {
            let mut builder = csv::ReaderBuilder::new();
            builder.has_headers(false).flexible(true).delimiter(self.separator);
            builder.from_reader(Cursor::default())
        });
        text.clone_into(csv.get_mut().get_mut());
        csv.seek_raw(SeekFrom::Start(0), Position::new())?;
        csv.read_byte_record(&mut self.parsed)
    }

    /// Copies the parsed fields to `self.row`. Returns false if the last one's quote is still open.
    ///
    /// The `csv` crate accepts any text, so a stray quote would silently swallow the rows after it.
    /// To catch that, each field is compared with the part of `text` that it came from.
    fn take_fields(&mut self, mut text: &[u8]) -> Result<bool> {
        for field in &self.parsed {
            if self.starts_trailing_comment(text) {
                break;
            }
            let is_quoted = text.starts_with(b"\"");
            let quotes = if is_quoted { 2 + memchr_iter(b'"', field).count() } else { 0 };
            let Some(written) = text.get(..field.len() + quotes) else { return Ok(false) };
            let (separator, rest) =
                text[written.len()..].split_first().unwrap_or((&self.separator, &[]));
            if *separator != self.separator {
                return Err(misplaced_quote(true));
            }
            text = rest;
            match written.trim_ascii() {
                [] if self.separator == BLANKS => {}
                trimmed @ [b'"', .., b'"'] if is_quoted => {
                    let unpadded = field.strip_suffix(&written[trimmed.len()..]);
                    self.row.push_field(unpadded.ok_or_else(|| misplaced_quote(true))?);
                }
                // To the parser, a quote that follows a blank is ordinary text.
                [b'"', inner @ .., b'"'] if !inner.contains(&b'"') => self.row.push_field(inner),
                [b'"', ..] => return Err(misplaced_quote(is_quoted)),
                trimmed => self.row.push_field(trimmed),
            }
        }
        Ok(true)
    }
}

fn unclosed_quote() -> Error {
    Error::invalid("a quote that opens here is not closed")
}

fn misplaced_quote(starts_its_field: bool) -> Error {
    Error::invalid(if starts_its_field {
        "a quote that opens here closes before the end of its field"
    } else {
        "a quoted field has a blank before it; remove the blank"
    })
}

/// The rows of the first `lines` of a file. A malformed row is left out here, and is refused with
/// its line number when the file is read.
pub fn sample_rows(lines: &[&[u8]], separator: u8) -> Vec<Row> {
    let mut reader = RowReader::new(separator);
    let split = |(number, line): (u64, &&[u8])| {
        Some(reader.split(line, number).ok()??.iter().map(<[u8]>::to_vec).collect())
    };
    (1..).zip(lines).filter_map(split).collect()
}

/// The separators of a table whose fields may have blanks between them. Names may hold spaces, so
/// blanks come last.
pub const SEPARATORS: &[u8] = b"\t;,| ";

/// The cells of `line`, if it is a row of 0 and 1 as people type it or as numpy prints or saves it.
pub fn binary_row(line: &[u8]) -> Option<Vec<bool>> {
    let fields = line.split(|byte| b" \t,;[]\"".contains(byte)).filter(|field| !field.is_empty());
    let bit = |field: &[u8]| match field {
        [digit @ (b'0' | b'1')] => Some(*digit == b'1'),
        [_, b'.' | b'e' | b'E', ..] => {
            Numeral::parse(field, b'.')?.to_whole::<u8>().filter(|&it| it < 2).map(|it| it == 1)
        }
        _ => None,
    };
    match Vec::from_iter(fields)[..] {
        [] => None,
        [only] => only.chunks(1).map(bit).collect(),
        ref fields => fields.iter().copied().map(bit).collect(),
    }
}

/// Picks one of `candidates` as the separator of `lines`, whose rows should have at least
/// `min_fields` fields.
///
/// A separator with which most rows start with two numbers wins. Failing that, the first that
/// splits at least half of the rows wins, or else the one that splits the most.
pub fn guess_separator(lines: &[&[u8]], candidates: &[u8], min_fields: usize) -> u8 {
    struct Score {
        separator: u8,
        rows: usize,
        split: usize,
        numeric: usize,
    }
    let scores = Vec::from_iter(candidates.iter().map(|&separator| {
        let rows = sample_rows(lines, separator);
        let split = rows.iter().filter(|row| row.len() >= min_fields);
        let is_number = |text: &Vec<u8>| Numeral::parse(text, b'.').is_some();
        let numeric = split.clone().filter(|row| row[..2].iter().all(is_number)).count();
        Score { separator, rows: rows.len(), split: split.count(), numeric }
    }));
    let most_numeric = scores.iter().rev().max_by_key(|score| score.numeric);
    let best = (most_numeric.filter(|score| 2 * score.numeric > score.rows))
        .or(scores.iter().find(|score| score.split > 0 && 2 * score.split >= score.rows))
        .or(scores.iter().max_by_key(|score| score.split));
    best.map_or(BLANKS, |score| score.separator)
}

/// The rows that stand above the data of a table.
pub struct Preamble<'a> {
    pub titles: &'a [Row],
    pub header: Option<&'a Row>,
}

impl<'a> Preamble<'a> {
    /// Finds the titles and the header among the first `rows` of a table.
    ///
    /// A row for which `has_known_headings` holds, given its index, is the header, and all rows
    /// above it are titles. Otherwise the titles are the first rows whose shape differs from the
    /// rest, and the next row is a header if it has text above a column of numbers. `has_header`
    /// overrides that guess. A row for which `is_data` holds always ends the search.
    pub fn find(
        rows: &'a [Row],
        has_header: Option<bool>,
        has_known_headings: impl Fn(usize, &Row) -> bool,
        is_data: impl Fn(&Row) -> bool,
    ) -> Self {
        const ROWS_SEARCHED: usize = 10;
        let top = || rows.iter().take(ROWS_SEARCHED).enumerate();
        let known = top().find(|&(index, row)| has_known_headings(index, row) || is_data(row));
        if let Some((index, row)) = known
            && has_known_headings(index, row)
            && has_header != Some(false)
        {
            return Self { titles: &rows[..index], header: Some(row) };
        }
        let width = usual_width(rows);
        let is_title = |&(index, row): &(usize, &Row)| {
            let below = &rows[index + 1..];
            let is_above_numbers = || (0..2).all(|column| is_mostly(below, column, is_numeric));
            let differs = row.len() == 1 || row.len() != width && is_above_numbers();
            differs && !is_data(row) && !below.is_empty()
        };
        let (titles, rest) = rows.split_at(top().take_while(is_title).count());
        let is_header = |&first: &&Row| {
            has_header.unwrap_or_else(|| !is_data(first) && heads_numbers(first, &rest[1..]))
        };
        Self { titles, header: rest.first().filter(is_header) }
    }

    /// The number of rows above the data.
    pub fn row_count(&self) -> usize {
        self.titles.len() + usize::from(self.header.is_some())
    }
}

/// Whether `row` has text above a column of numbers. If most of its own fields are numbers, it is
/// more likely to be a row of data with one damaged field.
fn heads_numbers(row: &Row, below: &[Row]) -> bool {
    let is_heading = |(column, text): (usize, &Vec<u8>)| {
        !is_numeric(text) && is_mostly(below, column, is_numeric)
    };
    let numbers = row.iter().filter(|text| is_numeric(text)).count();
    2 * numbers <= row.len() && row.iter().enumerate().any(is_heading)
}

/// The column, counted from 0, of the first of `names` that is a heading in `header`.
///
/// A heading is compared in lower case, without its punctuation, any part in brackets, and a final
/// `id`, `node` or `vertex`. So `From_Node_ID` matches `from`, and `Length (km)` matches `length`.
pub fn find_column(header: &[Vec<u8>], names: &[&str]) -> Option<usize> {
    names.iter().find_map(|&name| header.iter().position(|heading| normalise(heading) == name))
}

fn normalise(heading: &[u8]) -> String {
    let text = heading.iter().take_while(|byte| !b"([".contains(byte));
    let letters = text.filter(|byte| byte.is_ascii_alphanumeric());
    let word: String = letters.map(|byte| char::from(byte.to_ascii_lowercase())).collect();
    word.trim_end_matches("id").trim_end_matches("node").trim_end_matches("vertex").to_owned()
}

/// Whether at least two in three of the fields in `column` pass `test`. One damaged field
/// therefore does not change what a column is taken for.
pub fn is_mostly(rows: &[Row], column: usize, test: fn(&[u8]) -> bool) -> bool {
    let fields = rows.iter().filter_map(|row| row.get(column));
    let passed = fields.clone().filter(|text| test(text)).count();
    passed > 0 && 3 * passed >= 2 * fields.count()
}

/// The commonest number of fields in a row. Of those that tie, it is the largest.
pub fn usual_width(rows: &[Row]) -> usize {
    let mut widths = Vec::from_iter(rows.iter().map(Vec::len));
    widths.sort_unstable();
    widths.chunk_by(usize::eq).max_by_key(|run| run.len()).map_or(0, |run| run[0])
}

/// Whether `text` is meant as a number, even one that will be refused, such as `$1,200` or `NaN`.
pub fn is_numeric(text: &[u8]) -> bool {
    let bare = Vec::from_iter(text.iter().copied().filter(|byte| !b",. '$%".contains(byte)));
    let is_float = || str::from_utf8(text).is_ok_and(|text| text.parse::<f64>().is_ok());
    Numeral::parse(&bare, b'.').is_some() || is_float()
}
