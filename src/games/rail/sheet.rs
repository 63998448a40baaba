//! A table of two cities and a number a row, as people and spreadsheets save it.

use std::io::Read;

use ahash::AHashSet;

use super::board::LARGEST;
use crate::common::error::{Error, Result};
use crate::common::memory::MemoryLimit;
use crate::common::text::quoted;
use crate::files::Scanner;
use crate::graph::{decoded, headings};

/// The separator is guessed from so many lines, and a header is looked for in so many rows.
const SAMPLE_LINES: usize = 100;
const TOP_ROWS: usize = 10;
/// What a row takes here, on the board, at a few tables and in a report: so much, and more a byte.
const ROW_BYTES: u128 = 1400;
const BYTES_PER_BYTE: u128 = 32;

/// What a kind of file calls its rows, and the usual headings of its third and fourth columns.
pub struct Layout {
    pub rows: &'static str,
    pub number: &'static [&'static str],
    pub note: &'static [&'static str],
}

pub struct Row<'a> {
    pub cities: [&'a str; 2],
    pub number: u32,
    /// Empty if there is none.
    pub note: &'a str,
}

/// The rows that have text, each with its line and without empty fields at its end.
pub struct Sheet(Vec<(u64, Vec<String>)>);

struct Columns {
    cities: [usize; 2],
    number: usize,
    note: Option<usize>,
    /// The most fields that a row may have.
    width: usize,
}

impl Sheet {
    pub fn read(input: impl Read, memory: MemoryLimit) -> Result<Self> {
        let mut scanner = Scanner::new(Box::new(input))?;
        let (mut text, mut line_numbers, mut bytes) = (String::new(), Vec::new(), 0);
        while scanner.next_filled_line()?.is_some() {
            let line = scanner.line().map_err(|error| error.at_line(scanner.line_number()))?;
            if !["#", "sep=", "```"].iter().any(|start| line.starts_with(start)) {
                bytes += ROW_BYTES + BYTES_PER_BYTE * scanner.piece().len() as u128;
                memory.check(bytes, "the board")?;
                text.extend([&decoded(scanner.piece().to_vec()), "\n"]);
                line_numbers.push(scanner.line_number());
            }
        }
        let mut reader = csv::ReaderBuilder::new();
        reader.has_headers(false).flexible(true).delimiter(separator(&text));
        let mut rows = Vec::new();
        for record in reader.from_reader(text.as_bytes()).records() {
            let record = record.map_err(|error| Error::invalid(error.to_string()))?;
            let line = line_numbers[record.position().map_or(0, |at| at.line() as usize - 1)];
            // The reader lets a stray quote swallow the rows after it, up to the end or another.
            let rest = &text[record.position().map_or(0, |at| at.byte() as usize)..];
            let is_closed =
                |field: &str| rest.contains(&format!("\"{}\"", field.replace('"', "\"\"")));
            if record.iter().any(|field| field.contains('\n') && !is_closed(field)) {
                return Err(Error::invalid("a quote that opens here is not closed").at_line(line));
            }
            // The reader leaves the quotes on a field that starts with a space.
            let mut fields = Vec::from_iter(record.iter().map(|field| {
                let field = field.trim();
                field.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(field)
            }));
            while fields.pop_if(|field| field.is_empty()).is_some() {}
            if !fields.is_empty() {
                rows.push((line, fields.into_iter().map(str::to_owned).collect()));
            }
        }
        drop_empty_columns(&mut rows);
        Ok(Self(rows))
    }

    /// Visits the rows under the titles and the header. Returns what was guessed.
    pub fn for_each(
        &self,
        layout: &Layout,
        mut visit: impl FnMut(Row<'_>) -> Result<()>,
    ) -> Result<Vec<String>> {
        let (leading, named) = self.leading_rows(layout);
        let (top, body) = self.0.split_at(leading);
        if body.is_empty() {
            return Err(Error::invalid(format!("there are no {} in it", layout.rows)));
        }
        let guessed = &top[..leading - usize::from(named.is_some())];
        let warn = |(line, fields): &(u64, Vec<String>)| {
            let text = quoted(&fields.join(","));
            format!("line {line} of the {}, {text}, is taken as a heading", layout.rows)
        };
        let header = top.last().map(|(_, fields)| fields);
        let columns = named.unwrap_or_else(|| {
            let note = (!layout.note.is_empty()).then_some(3);
            let width = header.map_or(0, Vec::len).max(3 + usize::from(note.is_some()));
            Columns { cities: [0, 1], number: 2, note, width }
        });
        // Files that were joined end to end have a header each.
        for (line, fields) in body.iter().filter(|(_, fields)| Some(fields) != header) {
            let row = columns.row(fields, layout);
            row.and_then(&mut visit).map_err(|error| error.at_line(*line))?;
        }
        Ok(guessed.iter().map(warn).collect())
    }

    /// How many rows are titles and a header, and the columns if that has the usual headings.
    fn leading_rows(&self, layout: &Layout) -> (usize, Option<Columns>) {
        let is_data = |fields: &[String]| {
            fields.iter().skip(2).any(|field| field.contains(|c: char| c.is_ascii_digit()))
        };
        let top = || self.0.iter().take(TOP_ROWS).map(|(_, fields)| fields);
        for (index, fields) in top().enumerate() {
            match Columns::named_by(fields, layout) {
                Some(columns) => return (index + 1, Some(columns)),
                None if is_data(fields) => break,
                None => {}
            }
        }
        let titles = top().take_while(|fields| fields.len() == 1).count();
        match self.0.get(titles) {
            Some((_, fields)) if fields.len() > 2 => (titles + usize::from(!is_data(fields)), None),
            _ => (0, None),
        }
    }
}

impl Columns {
    fn named_by(header: &[String], layout: &Layout) -> Option<Self> {
        let words = Vec::from_iter(header.iter().map(|field| headings::word(field.as_bytes())));
        let column = |names: &[&str]| {
            names.iter().find_map(|&name| words.iter().position(|word| word == name))
        };
        let (number, note) = (column(layout.number)?, column(layout.note));
        // A data frame writes its index first, under no heading.
        let mut others = (0..header.len())
            .filter(|&at| at != number && Some(at) != note && !header[at].is_empty());
        let cities = headings::ends(|name| column(&[name])).or_else(|| {
            Some([others.next()?, others.next()?]).filter(|_| others.next().is_none())
        })?;
        Some(Self { cities, number, note, width: header.len() })
    }

    fn row<'a>(&self, fields: &'a [String], layout: &Layout) -> Result<Row<'a>> {
        let last_needed = self.number.max(self.cities[0]).max(self.cities[1]);
        if !(last_needed + 1..=self.width).contains(&fields.len()) {
            let (text, name) = (quoted(&fields.join(",")), layout.number[0]);
            return Err(Error::invalid(match fields.len() {
                count if count > self.width => {
                    format!("the row {text} has {count} fields, and the table has {}", self.width)
                }
                _ => format!("the row {text} does not have two cities and the {name}"),
            }));
        }
        let number = whole_number(&fields[self.number]).ok_or_else(|| {
            let (text, name) = (quoted(&fields[self.number]), layout.number[0]);
            Error::invalid(format!("the {name} must be a whole number up to {LARGEST}, not {text}"))
        })?;
        let note = self.note.and_then(|note| fields.get(note)).map_or("", String::as_str);
        Ok(Row { cities: self.cities.map(|at| fields[at].as_str()), number, note })
    }
}

/// The one that parts most lines into three fields or more.
fn separator(text: &str) -> u8 {
    let parted = |&separator: &u8| {
        let lines = text.lines().take(SAMPLE_LINES);
        lines.filter(|line| line.matches(char::from(separator)).count() >= 2).count()
    };
    // The last wins a tie, and names and numbers may hold commas.
    [b',', b'|', b';', b'\t'].into_iter().max_by_key(parted).unwrap_or(b',')
}

/// Takes `4`, `4.0`, `4,0` and `4E+00`, but not `4.000`, whose point may group thousands.
fn whole_number(text: &str) -> Option<u32> {
    let could_group = text.split_once(['.', ',']).is_some_and(|(_, rest)| rest.len() == 3);
    let number: f64 = text.replace(',', ".").parse().ok().filter(|_| !could_group)?;
    Some(number as u32).filter(|&whole| f64::from(whole) == number)
}

/// Spreadsheets have such columns as margins.
fn drop_empty_columns(rows: &mut [(u64, Vec<String>)]) {
    let columns = rows.iter().flat_map(|(_, fields)| fields.iter().enumerate());
    let used = AHashSet::from_iter(columns.filter(|(_, text)| !text.is_empty()).map(|(at, _)| at));
    for (_, fields) in rows {
        let mut is_used = (0..).map(|column| used.contains(&column));
        fields.retain(|_| is_used.next() == Some(true));
    }
}
