//! Working out which columns of an edge list hold what.

use super::ambiguity::{self, FirstRow};
use super::collection::Heading;
use super::is_comment;
use crate::common::error::{Error, ErrorKind, Hint, Result};
use crate::common::number::Numeral;
use crate::common::text::line_at;
use crate::files::Scanner;
use crate::files::table::{self, Preamble, Row, is_mostly, is_numeric};
use crate::graph::formats::fields::{sample_lines, shown};
use crate::graph::formats::headings::{ID_HEADINGS, WEIGHT_HEADINGS, end_columns};
use crate::graph::formats::{Column, ReadOptions, WeightColumn};

/// Columns are counted from 0.
pub struct Layout {
    pub separator: u8,
    /// The number of rows above the first edge.
    pub preamble_rows: usize,
    pub first_row: Option<FirstRow>,
    /// It is empty if the file has no header.
    header: Row,
    /// The columns of the tail and the head.
    pub ends: [usize; 2],
    pub weight: Option<usize>,
    /// The most fields that a row may have.
    pub width: usize,
    /// Whether the vertices are numbers rather than names.
    pub is_numbered: bool,
    pub decimal_point: u8,
    /// A warning for each guess that could be wrong.
    pub warnings: Vec<(String, Option<Hint>)>,
}

impl Layout {
    /// Works out the layout from the start of `scanner`.
    pub fn find(scanner: &Scanner<'_>, heading: &Heading, options: &ReadOptions) -> Result<Self> {
        let head = scanner.whole_lines();
        let lines = Vec::from_iter(
            sample_lines(head).filter(|line| !is_comment(line)).take(table::SAMPLE_LINES),
        );
        let separator = table::guess_separator(&lines, table::SEPARATORS, 2);
        let rows = table::sample_rows(&lines, separator);

        let is_edge = |row: &Row| row.len() > 1 && row[..2].iter().all(|text| is_numeric(text));
        let has_known_headings = |index, row: &Row| match &options.columns {
            Some(columns) if columns.headings().next().is_some() => {
                columns.headings().any(|it| find_heading(row, it).is_some())
            }
            // Below the first row, single letters such as `u v` are more likely to be vertices.
            _ => (index == 0 || row[0].len() != 1) && !is_edge(row) && end_columns(row).is_some(),
        };
        let preamble = Preamble::find(&rows, options.header, has_known_headings, is_edge);
        let (mut preamble_rows, mut header) =
            (preamble.row_count(), preamble.header.cloned().unwrap_or_default());
        let may_have_counts =
            preamble.header.is_none() && options.header.is_none() && !heading.is_known;
        let first_line = lines.get(preamble_rows).filter(|_| may_have_counts);
        let first_row = first_line.and_then(|line| {
            FirstRow::of(&rows[preamble_rows..], separator, line_number(head, line))
        });
        preamble_rows += usize::from(first_row.as_ref().is_some_and(|row| !row.is_edge));
        let body = &rows[preamble_rows..];
        let width = header.len().max(table::usual_width(body)).max(2);

        // R's `write.table` starts each row with its name, under no heading.
        let may_have_row_names = header.len() >= 2
            && header.len() + 1 == width
            && !is_edge(&header)
            && ambiguity::are_unique(body, 0);
        let has_row_names = may_have_row_names
            && match options.columns.as_ref().map(|columns| &columns.ends) {
                Some([Column::Number(a), Column::Number(b)]) => *a.min(b) > 1,
                _ if lines[preamble_rows..].iter().all(|line| line.starts_with(b"\""))
                    && is_mostly(body, 0, is_numeric) =>
                {
                    true
                }
                _ => {
                    let cause = "the header is one field short, so the vertices may be in columns \
                                 2 and 3, or in 1 and 2";
                    return Err(Error::invalid(cause).with_hint(Hint::FirstColumnsOr(2)));
                }
            };
        if has_row_names {
            header.insert(0, Vec::new());
        }
        if options.format.is_none()
            && options.columns.is_none()
            && !heading.is_known
            && end_columns(&header).is_none()
        {
            ambiguity::refuse_matrix(&header, body, scanner.is_all_in_head())?;
        }
        let ends = find_ends(&header, body, heading, options)?;
        // A search by weight fails at a row without a weight anyway, and names its line.
        let lacks_weights = !options.ignore_weights
            && width == 3
            && is_numbered(body, ends)
            && body.iter().any(|row| row.len() != 3);
        let is_chosen = options.weight_column != WeightColumn::Guess
            || options.columns.as_ref().is_some_and(|it| it.weight.is_some());
        if header.is_empty() && !heading.is_known && !is_chosen && !lacks_weights {
            ambiguity::refuse_adjacency_list(body, ends)?;
        }
        let mut layout = Self {
            separator,
            preamble_rows,
            first_row: first_row
                .filter(|row| !row.is_edge || ends == [0, 1] && is_numbered(body, ends)),
            width,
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
        layout.find_weights(body, heading, options)?;
        if !options.ignore_weights {
            layout.find_decimal_point(body);
        }
        Ok(layout)
    }

    pub fn warn(&mut self, warning: String, hint: Option<Hint>) {
        self.warnings.push((warning, hint));
    }

    fn warn_of_skipped_rows(&mut self, preamble: &Preamble<'_>, options: &ReadOptions) {
        for title in preamble.titles {
            let text = shown(&title.join(&self.separator));
            self.warn(format!("{text} is taken as a title, and left out"), None);
        }
        if preamble.header.is_some()
            && options.header.is_none()
            && options.columns.is_none()
            && end_columns(&self.header).is_none()
        {
            let text = shown(&self.header.join(&self.separator));
            self.warn(format!("{text} is taken as a header"), Some(Hint::NoHeader));
        }
    }

    fn find_weights(
        &mut self,
        body: &[Row],
        heading: &Heading,
        options: &ReadOptions,
    ) -> Result<()> {
        let chosen = options.columns.as_ref().and_then(|columns| columns.weight.as_ref());
        self.weight = match (chosen, options.weight_column) {
            (Some(column), _) => Some(find(column, &self.header, body)?),
            (_, WeightColumn::Number(column)) => Some(column.saturating_sub(1)),
            (_, WeightColumn::None) => None,
            (_, WeightColumn::Guess) if heading.is_unweighted => None,
            (_, WeightColumn::Guess) => self.guess_weights(body, options)?,
        };
        if let Some(column) = self.weight.filter(|at| self.ends.contains(at)).map(|at| at + 1) {
            let warning = format!("column {column} holds vertices as well as the weights");
            self.warn(warning + "; columns count from 1", None);
        }
        Ok(())
    }

    fn guess_weights(&mut self, body: &[Row], options: &ReadOptions) -> Result<Option<usize>> {
        let is_spare = |column: &usize| !self.ends.contains(column);
        if let Some(named) = table::find_column(&self.header, WEIGHT_HEADINGS).filter(is_spare) {
            return Ok(Some(named));
        }
        let has_numbers = |column: usize| {
            body.iter().any(|row| row.get(column).is_some_and(|text| is_numeric(text)))
        };
        let after_ends = self.ends[0].max(self.ends[1]) + 1;
        if options.ignore_weights {
            // It does not matter that only some rows have a weight.
            self.width = self.width.max(after_ends + usize::from(has_numbers(after_ends)));
            return Ok(Some(after_ends).filter(|&at| has_numbers(at)));
        }
        // A column before the vertices may be one of ids.
        let is_headed = |at: &usize| {
            is_spare(at) && table::find_column(&self.header[*at..=*at], ID_HEADINGS).is_none()
        };
        let likeliest = Some(after_ends)
            .filter(|&at| at < self.width)
            .or((0..self.header.len()).find(is_headed));
        let Some(column) = likeliest else { return Ok(None) };
        let (number, hint) = (column + 1, Some(Hint::ChooseWeightColumn));
        if !has_numbers(column) {
            self.warn(format!("column {number} has no numbers, so every arc weighs 1"), hint);
            return Ok(None);
        } else if self.width > 3 || !self.header.is_empty() {
            self.warn(format!("column {number} is taken as the weights"), hint);
        }
        Ok(Some(column))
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
    pub fn repeats_header(&self, tail: &[u8], head: &[u8]) -> bool {
        let is_heading = |end: usize, text: &[u8]| {
            self.header.get(self.ends[end]).is_some_and(|heading| heading == text)
        };
        is_heading(0, tail) && is_heading(1, head) && !is_numeric(tail)
    }

    /// Whether a comment might be an edge from a vertex with a name such as `#rust`.
    pub fn could_be_an_edge(&self, comment: &[u8]) -> bool {
        !self.is_numbered
            && comment.get(1).is_some_and(u8::is_ascii_alphanumeric)
            && table::usual_width(&table::sample_rows(&[comment], self.separator)) == self.width
    }

    /// Explains why `text`, the weight in `column`, has given `error`.
    pub fn bad_weight(&self, error: Error, text: &[u8], column: usize) -> Error {
        let (column, point) = (column + 1, char::from(self.decimal_point));
        if error.kind() != ErrorKind::Invalid {
            error
        } else if text.iter().any(|byte| b",.".contains(byte) && *byte != self.decimal_point) {
            Error::invalid(format!(
                "{error}; write weights with `{point}` as the decimal point, and no thousands \
                 separator"
            ))
        } else if text.is_empty() {
            Error::invalid(format!(
                "there is no weight in column {column}, as other rows have; is the file cut short?"
            ))
        } else {
            Error::invalid(format!("{error} (column {column})")).with_hint(Hint::ChooseWeightColumn)
        }
    }

    pub fn too_many_fields(&self, row: &str) -> Error {
        Error::invalid(format!(
            "{row} has more than the {} columns of the other rows; each row must be one edge, all \
             or none with a weight, and a field that holds a separator needs quotes",
            self.width
        ))
    }

    pub fn missing_vertex(&self, row: &str) -> Error {
        let ([tail, head], separator) =
            (self.ends.map(|column| column + 1), char::from(self.separator));
        Error::invalid(format!(
            "expected vertices in columns {tail} and {head}, separated by {separator:?}, not {row}"
        ))
    }
}

/// The number of the line of `head` that `line` is a part of.
fn line_number(head: &[u8], line: &[u8]) -> u64 {
    line_at(head, line.as_ptr().addr() - head.as_ptr().addr())
}

fn find_heading(header: &Row, heading: &str) -> Option<usize> {
    let exact = header.iter().position(|it| it == heading.as_bytes());
    exact.or(header.iter().position(|it| it.eq_ignore_ascii_case(heading.as_bytes())))
}

/// The index of a column that the options name.
fn find(column: &Column, header: &Row, body: &[Row]) -> Result<usize> {
    let width = body.iter().map(Vec::len).fold(header.len(), usize::max);
    match column {
        &Column::Number(number) if (1..=width).contains(&number) => Ok(number - 1),
        Column::Number(number) => {
            Err(Error::invalid(format!("there is no column {number}, as the table has {width}")))
        }
        Column::Heading(heading) => find_heading(header, heading).ok_or_else(|| {
            let first = shown(
                &Some(header)
                    .filter(|it| !it.is_empty())
                    .or(body.first())
                    .map_or(Vec::new(), |row| row.join(&b',')),
            );
            Error::invalid(format!(
                "no column is headed {}; the table starts with {first}",
                shown(heading.as_bytes())
            ))
        }),
    }
}

/// The columns of the tail and the head.
fn find_ends(
    header: &Row,
    body: &[Row],
    heading: &Heading,
    options: &ReadOptions,
) -> Result<[usize; 2]> {
    if let Some(columns) = &options.columns {
        let ends = [find(&columns.ends[0], header, body)?, find(&columns.ends[1], header, body)?];
        return if ends[0] == ends[1] {
            Err(Error::invalid("the two ends of an edge need a column each"))
        } else {
            Ok(ends)
        };
    }
    if let Some(ends) = end_columns(header) {
        return Ok(ends);
    }
    // A data frame writes its index first, under no heading.
    let weight = table::find_column(header, WEIGHT_HEADINGS);
    let others =
        (0..header.len()).filter(|&at| Some(at) != weight && (at > 0 || !header[0].is_empty()));
    match Vec::from_iter(others)[..] {
        [tail, head] | [tail @ (1..), head, ..] => return Ok([tail, head]),
        _ if is_mostly(body, 0, |text| text.ends_with(b":")) => {
            return Err(Error::invalid(
                "the rows look like lists of neighbours; write one edge on each row",
            ));
        }
        _ if is_mostly(body, 1, is_arrow) => {
            return Err(Error::invalid("the second column holds arrows or dashes")
                .with_hint(Hint::ChooseColumns));
        }
        _ => {}
    }
    let is_settled =
        heading.is_known || weight == Some(2) || options.weight_column == WeightColumn::Number(3);
    if table::usual_width(body) > 2 && !is_settled {
        ambiguity::refuse_other_ends(header, body)?;
    }
    Ok([0, 1])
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
