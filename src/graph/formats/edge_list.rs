//! Edge lists: SNAP, CSV and TSV, as programs and spreadsheets save them.
//!
//! The [`Layout`] is guessed once, from the first rows. Every later row must keep to it, so a
//! damaged row is an error and is never taken for a new kind of vertex.

use super::collector::Collector;
use super::decimal::Decimal;
use super::fields::{digits, sample_lines, shown, words};
use super::headings::end_columns;
use super::vertex_ids::VertexIds;
use super::{ReadOptions, WeightColumn};
use crate::common::error::{Error, Hint, Result};
use crate::common::number::Numeral;
use crate::files::Scanner;
use crate::files::table::{self, Preamble, Row, RowSplitter, is_mostly, is_numeric};
use crate::graph::Loaded;

const WEIGHT_HEADINGS: &[&str] = &["weight", "cost", "length", "distance", "dist", "value", "w"];

pub fn read(scanner: &mut Scanner<'_>, options: &ReadOptions) -> Result<Loaded> {
    let mut layout = Layout::guess(scanner.head(), options)?;
    let (mut arcs, mut ids) = (Collector::new(options), VertexIds::new(layout.is_numbered));
    let (mut splitter, mut rows_to_skip) =
        (RowSplitter::new(layout.separator), layout.preamble_rows);
    let declared = declared_edges(scanner.head());
    let mut first_doubtful_comment = None;
    while scanner.next_line()? {
        let starts_row = !splitter.is_inside_quotes();
        if rows_to_skip == 0
            && starts_row
            && scanner.ends_line()
            && let Some((ends, weight)) = plain_edge(scanner.piece(), &layout)
        {
            arcs.push(ends, weight)?;
            continue;
        }
        if starts_row && is_comment(scanner.piece()) {
            if first_doubtful_comment.is_none() && layout.could_be_an_edge(scanner.piece()) {
                first_doubtful_comment = Some(scanner.line_number());
            }
            continue;
        }
        let line = unbracketed(scanner.line_bytes()?);
        let Some(row) = splitter.split(line, scanner.line_number())? else { continue };
        if rows_to_skip > 0 {
            rows_to_skip -= 1;
            continue;
        }
        let field = |column| row.get(column).unwrap_or_default();
        let [tail, head] = layout.ends.map(field);
        if row.len() > layout.width && options.weight_column == WeightColumn::Guess {
            return Err(layout.too_many_fields(line));
        } else if tail.is_empty() || head.is_empty() {
            return Err(layout.missing_vertex(line));
        } else if layout.repeats_header(tail, head) {
            continue;
        }
        let weight = layout.weight.map(|at| layout.parse_weight(field(at), at)).transpose()?;
        let ends = [ids.id(tail, &mut arcs)?, ids.id(head, &mut arcs)?];
        arcs.push(ends, weight)?;
    }
    splitter.finish()?;

    let found = arcs.ends.len() as u64;
    if found == 0 {
        return Err(Error::invalid("there are no edges in the file").with_hint(Hint::ReadAsMap));
    }
    if let Some(declared) = declared.filter(|&declared| declared > found) {
        let warning = format!("a comment gives {declared} edges, but there are {found}");
        layout.warn(warning + "; is the file cut short?", None);
    }
    if let Some(line) = first_doubtful_comment {
        let warning = format!("line {line} is taken as a comment");
        layout.warn(warning + "; quote a name that starts with #, % or //", None);
    }
    Ok(ids.finish(arcs)?.with_first_warnings(layout.warnings))
}

/// The fast path for the rows of most large files: two or three whole numbers, with one separator
/// between them. Returns `None` for any other line, which then takes the general path.
#[inline]
fn plain_edge(line: &[u8], layout: &Layout) -> Option<([u64; 2], Option<Decimal>)> {
    const MAX_DIGITS: usize = 18;
    let mut at = 0;
    let mut number = || {
        let (start, mut value) = (at, 0u64);
        while let Some(digit @ 0..10) = line.get(at).map(|byte| byte.wrapping_sub(b'0')) {
            (value, at) = (value.wrapping_mul(10).wrapping_add(digit.into()), at + 1);
        }
        let is_alone = line.get(at).is_none_or(|&byte| byte == layout.separator);
        at += 1;
        (is_alone && (1..=MAX_DIGITS).contains(&(at - 1 - start))).then_some(value)
    };
    let edge = match (layout.is_numbered, layout.ends, layout.weight) {
        (true, [0, 1], None) => ([number()?, number()?], None),
        (true, [0, 1], Some(2)) => ([number()?, number()?], Some(Decimal::whole(number()? as i64))),
        _ => return None,
    };
    (at >= line.len()).then_some(edge)
}

/// The number of edges in SNAP's opening comment, such as `# Nodes: 7115 Edges: 103689`.
fn declared_edges(head: &[u8]) -> Option<u64> {
    sample_lines(head)
        .take_while(|line| is_comment(line))
        .find_map(|line| words(line).skip_while(|&word| word != b"Edges:").nth(1).and_then(digits))
}

#[inline]
fn is_comment(line: &[u8]) -> bool {
    table::is_comment(line) || matches!(line.trim_ascii_start(), [b'%', ..] | [b'/', b'/', ..])
}

/// Removes the brackets of a printed tuple such as `(1, 2),`.
#[inline]
fn unbracketed(line: &[u8]) -> &[u8] {
    let Some(rest) = line.trim_ascii_start().strip_prefix(b"(") else { return line };
    match rest.trim_ascii_end() {
        [inner @ .., b')'] | [inner @ .., b')', b','] if !inner.contains(&b')') => inner,
        _ => line,
    }
}

/// Which columns of an edge list hold what. Columns are counted from 0.
struct Layout {
    separator: u8,
    /// The number of rows above the first edge.
    preamble_rows: usize,
    /// It is empty if the file has no header.
    header: Row,
    /// The columns of the tail and the head.
    ends: [usize; 2],
    weight: Option<usize>,
    /// The most fields that a row may have.
    width: usize,
    /// Whether the vertices are numbers rather than names.
    is_numbered: bool,
    decimal_point: u8,
    /// A warning for each guess that could be wrong.
    warnings: Vec<(String, Option<Hint>)>,
}

impl Layout {
    /// Guesses the layout from `head`, the start of the file.
    fn guess(head: &[u8], options: &ReadOptions) -> Result<Self> {
        let lines = sample_lines(head).filter(|line| !is_comment(line)).map(unbracketed);
        let lines = Vec::from_iter(lines.take(table::SAMPLE_LINES));
        // Names may hold spaces, so blanks come last.
        let candidates = [table::DELIMITERS, &[table::BLANKS]].concat();
        let separator = table::guess_separator(&lines, &candidates, 2);
        let rows = table::sample_rows(&lines, separator);

        let is_edge = |row: &Row| row.len() > 1 && row[..2].iter().all(|text| is_numeric(text));
        // Below the first row, single letters such as `u v` are more likely to be vertices.
        let has_known_headings = |index, row: &Row| {
            (index == 0 || row[0].len() != 1) && !is_edge(row) && end_columns(row).is_some()
        };
        let preamble = Preamble::find(&rows, options.header, has_known_headings, is_edge);
        let body = &rows[preamble.row_count()..];
        let header = preamble.header.cloned().unwrap_or_default();
        let ends = match end_columns(&header) {
            Some(ends) => ends,
            // A data frame writes its index first, under no heading.
            None if header.len() > 2 && header[0].is_empty() => [1, 2],
            None if is_mostly(body, 1, is_arrow) => {
                return Err(Error::invalid("the second column holds arrows or dashes; remove it"));
            }
            None => [0, 1],
        };
        let mut layout = Self {
            separator,
            preamble_rows: preamble.row_count(),
            width: header.len().max(table::usual_width(body)).max(2),
            header,
            ends,
            weight: None,
            is_numbered: !options.named_vertices && is_numbered(body, ends),
            decimal_point: b'.',
            warnings: Vec::new(),
        };
        layout.warn_of_skipped_rows(&preamble, options);
        let is_undirected = |field: &Vec<u8>| field.eq_ignore_ascii_case(b"undirected");
        if !options.undirected && body.iter().flatten().any(is_undirected) {
            let warning = "some rows say `Undirected`, but each is read as one arc";
            layout.warn(warning.to_owned(), Some(Hint::Undirected));
        }
        layout.find_weights(body, options);
        layout.find_decimal_point(body);
        Ok(layout)
    }

    fn warn(&mut self, warning: String, hint: Option<Hint>) {
        self.warnings.push((warning, hint));
    }

    fn warn_of_skipped_rows(&mut self, preamble: &Preamble<'_>, options: &ReadOptions) {
        for title in preamble.titles {
            let text = shown(&title.join(&self.separator));
            self.warn(format!("{text} is taken as a title, and left out"), None);
        }
        if preamble.header.is_some()
            && options.header.is_none()
            && end_columns(&self.header).is_none()
        {
            let text = shown(&self.header.join(&self.separator));
            self.warn(format!("{text} is taken as a header"), Some(Hint::NoHeader));
        }
    }

    fn find_weights(&mut self, body: &[Row], options: &ReadOptions) {
        let is_spare = |column: &usize| !self.ends.contains(column);
        let named = table::find_column(&self.header, WEIGHT_HEADINGS).filter(is_spare);
        let after_ends = self.ends[0].max(self.ends[1]) + 1;
        let is_headed = |at: &usize| is_spare(at) && !self.header[*at].is_empty();
        let likeliest = Some(after_ends)
            .filter(|&at| at < self.width)
            .or((0..self.header.len()).find(is_headed));
        let has_numbers = |&column: &usize| {
            body.iter().any(|row| row.get(column).is_some_and(|text| is_numeric(text)))
        };
        self.weight = match options.weight_column {
            WeightColumn::Guess => named.or(likeliest.filter(has_numbers)),
            WeightColumn::None => None,
            WeightColumn::Number(column) => Some(column.saturating_sub(1)),
        };
        if let Some(column) = self.weight.filter(|at| self.ends.contains(at)).map(|at| at + 1) {
            let warning = format!("column {column} holds vertices as well as the weights");
            self.warn(warning + "; columns count from 1", None);
        }
        let is_guess = options.weight_column == WeightColumn::Guess && named.is_none();
        if let Some(column) = likeliest.filter(|_| is_guess && !options.ignore_weights) {
            let (column, hint) = (column + 1, Some(Hint::ChooseWeightColumn));
            if self.weight.is_none() {
                self.warn(format!("column {column} has no numbers, so every arc weighs 1"), hint);
            } else if self.width > 3 || !self.header.is_empty() {
                self.warn(format!("column {column} is taken as the weights"), hint);
            }
        }
    }

    fn find_decimal_point(&mut self, body: &[Row]) {
        let may_group =
            |text, point| Numeral::parse(text, point).map(|it| it.may_group_thousands());
        let weights = body.iter().filter_map(|row| row.get(self.weight?));
        let (with_point, without): (Vec<_>, Vec<_>) =
            weights.clone().partition(|text| text.contains(&b'.'));
        if weights.clone().any(|text| text.contains(&b',') && may_group(text, b',') == Some(false))
        {
            self.decimal_point = b',';
        } else if let [first, ..] = with_point[..]
            // Semicolons come from the countries that group thousands with a point.
            && (without.len() >= with_point.len() || self.separator == b';')
            && with_point.iter().all(|text| may_group(text, b'.') == Some(true))
        {
            self.warn(format!("the point in {} is taken as a decimal point", shown(first)), None);
        }
    }

    /// Whether a row is the header again, as it is in files that were joined end to end.
    #[inline]
    fn repeats_header(&self, tail: &[u8], head: &[u8]) -> bool {
        let is_heading = |end: usize, text: &[u8]| {
            self.header.get(self.ends[end]).is_some_and(|heading| heading == text)
        };
        is_heading(0, tail) && is_heading(1, head) && !is_numeric(tail)
    }

    /// Whether a comment might be an edge from a vertex with a name such as `#rust`.
    fn could_be_an_edge(&self, comment: &[u8]) -> bool {
        !self.is_numbered
            && comment.get(1).is_some_and(u8::is_ascii_alphanumeric)
            && table::usual_width(&table::sample_rows(&[comment], self.separator)) == self.width
    }

    #[inline]
    fn parse_weight(&self, text: &[u8], column: usize) -> Result<Decimal> {
        Decimal::parse(text, self.decimal_point).map_err(|error| {
            let (column, point) = (column + 1, char::from(self.decimal_point));
            if text.iter().any(|byte| b",.".contains(byte) && *byte != self.decimal_point) {
                return Error::invalid(format!(
                    "{error}; write weights with `{point}` as the decimal point, and no thousands \
                     separator"
                ));
            }
            let cause = match text {
                [] => {
                    format!("there is no weight in column {column}, so the file may be cut short")
                }
                _ => format!("{error} (column {column})"),
            };
            Error::invalid(cause).with_hint(Hint::ChooseWeightColumn)
        })
    }

    fn too_many_fields(&self, line: &[u8]) -> Error {
        let cause = format!(
            "{} has more than the {} columns of the other rows; quote a field that holds a separator",
            shown(line),
            self.width
        );
        Error::invalid(cause).with_hint(Hint::ChooseWeightColumn)
    }

    fn missing_vertex(&self, line: &[u8]) -> Error {
        let [tail, head] = self.ends.map(|column| column + 1);
        Error::invalid(format!(
            "expected vertices in columns {tail} and {head}, separated by {:?}, not {}",
            char::from(self.separator),
            shown(line)
        ))
    }
}

/// Whether the columns `ends` hold numbers. Codes of one length, such as the postcode 02134, are
/// names, so that they keep their leading zeros.
fn is_numbered(rows: &[Row], ends: [usize; 2]) -> bool {
    let ids = || rows.iter().flat_map(|row| ends.iter().filter_map(|&column| row.get(column)));
    let are_codes = ids().any(|id| matches!(id[..], [b'0', b'0'..=b'9', ..]))
        && ids().zip(ids().skip(1)).all(|(a, b)| a.len() == b.len());
    !are_codes && ends.iter().all(|&column| is_mostly(rows, column, is_numeric))
}

/// Without a check for these, `a -> b` would be read as an edge from `a` to a vertex named `->`.
fn is_arrow(text: &[u8]) -> bool {
    ["->", "-->", "=>", "→", "-", "--"].iter().any(|arrow| arrow.as_bytes() == text)
}
