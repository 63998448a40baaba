//! Which columns of an edge list hold what, with a warning for each guess that could be wrong.

use super::row::{is_comment, unbracketed};
use super::sample::{Fields, heading, leading_rows, named_ends, rows, separator, usual_width};
use super::sample::{is_mostly, is_numbered, is_numeric};
use crate::graph::formats::decimal::Spelling;
use crate::graph::formats::fields::{sample_lines, shown};
use crate::graph::{ReadOptions, WeightColumn};

const SAMPLE_ROWS: usize = 1000;

const WEIGHTS: [&str; 7] = ["weight", "cost", "length", "distance", "dist", "value", "w"];

pub struct Layout {
    pub separator: u8,
    /// The titles and the header.
    pub leading_rows: usize,
    /// The columns of the tail and the head, from 0.
    pub ends: [usize; 2],
    pub weight: Option<usize>,
    /// The most fields that a row may have.
    pub width: usize,
    pub is_numbered: bool,
    pub decimal_point: u8,
    pub warnings: Vec<String>,
    header: Fields,
}

impl Layout {
    pub fn guess(head: &[u8], options: &ReadOptions) -> Self {
        let lines = Vec::from_iter(
            sample_lines(head).filter(|line| !is_comment(line)).map(unbracketed).take(SAMPLE_ROWS),
        );
        let separator = separator(&lines);
        let rows = rows(&lines, separator);
        let (titles, has_header) = leading_rows(&rows, options.header);
        let (leading, body) = rows.split_at(rows.len().min(titles + usize::from(has_header)));
        let header = leading.get(titles).cloned().unwrap_or_default();
        let ends = named_ends(&header).unwrap_or(match header.first() {
            // A data frame writes its index first, under no heading.
            Some(heading) if heading.is_empty() && header.len() > 2 => [1, 2],
            _ if is_mostly(body, 1, is_arrow) => [0, 2],
            _ => [0, 1],
        });
        let mut layout = Self {
            separator,
            leading_rows: leading.len(),
            ends,
            weight: None,
            width: header.len().max(usual_width(body)).max(2),
            is_numbered: !options.named_vertices && is_numbered(body, ends),
            decimal_point: b'.',
            warnings: Vec::new(),
            header,
        };
        for (index, row) in leading.iter().enumerate() {
            let text = shown(&row.join(&separator));
            if index < titles {
                layout.warnings.push(format!("{text} is taken as a title, and left out"));
            } else if options.header.is_none() && named_ends(row).is_none() {
                layout.warnings.push(format!(
                    "{text} is taken as a header; if it is an edge, pass --header no"
                ));
            }
        }
        let is_undirected = |field: &Vec<u8>| field.eq_ignore_ascii_case(b"undirected");
        if !options.undirected && body.iter().flatten().any(is_undirected) {
            let warning = "some rows say `Undirected`, but each is one arc without --undirected";
            layout.warnings.push(warning.to_owned());
        }
        layout.find_weights(body, options);
        layout
    }

    fn find_weights(&mut self, body: &[Fields], options: &ReadOptions) {
        let spare = Vec::from_iter((0..self.width).filter(|column| !self.ends.contains(column)));
        let has_heading =
            |name: &str| spare.iter().copied().find(|&at| heading(&self.header, at) == name);
        let named = WEIGHTS.into_iter().find_map(has_heading);
        let next = spare.iter().copied().find(|&column| column > self.ends[0].max(self.ends[1]));
        let next = next.or(spare.iter().copied().find(|&at| !heading(&self.header, at).is_empty()));
        let has_numbers = |&column: &usize| {
            body.iter().any(|row| row.get(column).is_some_and(|text| is_numeric(text)))
        };
        self.weight = match options.weight_column {
            WeightColumn::Guess => named.or(next.filter(has_numbers)),
            WeightColumn::None => None,
            WeightColumn::Number(column) => Some(column.saturating_sub(1)),
        };
        if let Some(column) = self.weight.filter(|column| self.ends.contains(column)) {
            self.warnings.push(format!(
                "column {} holds vertices as well as the weights; columns count from 1",
                column + 1
            ));
        }
        let is_guess = options.weight_column == WeightColumn::Guess && named.is_none();
        if let Some(column) = next.filter(|_| is_guess && !options.ignore_weights) {
            let advice = "--weight-column overrides that";
            if self.weight.is_none() {
                self.warnings.push(format!(
                    "column {} has no numbers, so every arc weighs 1; {advice}",
                    column + 1
                ));
            } else if self.width > 3 || !self.header.is_empty() {
                self.warnings
                    .push(format!("column {} is taken as the weights; {advice}", column + 1));
            }
        }
        self.find_decimal_point(body);
    }

    fn find_decimal_point(&mut self, body: &[Fields]) {
        let weights = body.iter().filter_map(|row| row.get(self.weight?));
        let (pointed, plain): (Vec<_>, Vec<_>) =
            weights.clone().partition(|text| text.contains(&b'.'));
        if weights.clone().any(|text| {
            text.contains(&b',') && !could_group(text, b',') && Spelling::of(text, b',').is_some()
        }) {
            self.decimal_point = b',';
        } else if let [first, ..] = pointed[..]
            // Semicolons come from the countries that group thousands with a point.
            && (plain.len() >= pointed.len() || self.separator == b';')
            && pointed.iter().all(|text| could_group(text, b'.'))
        {
            self.warnings
                .push(format!("the point in {} is taken as a decimal point", shown(first)));
        }
    }

    /// Files that were joined end to end have a header each.
    #[inline]
    pub fn repeats_header(&self, tail: &[u8], head: &[u8]) -> bool {
        let is_heading = |end: usize, text: &[u8]| {
            self.header.get(self.ends[end]).is_some_and(|own| own == text)
        };
        is_heading(0, tail) && is_heading(1, head) && !is_numeric(tail)
    }

    /// Whether a comment might be an edge from a vertex with a name such as `#rust`.
    pub fn could_be_an_edge(&self, comment: &[u8]) -> bool {
        let is_one_word = comment.get(1).is_some_and(u8::is_ascii_alphanumeric);
        !self.is_numbered
            && is_one_word
            && usual_width(&rows(&[comment], self.separator)) == self.width
    }
}

fn is_arrow(text: &[u8]) -> bool {
    ["->", "-->", "=>", "→", "-", "--"].iter().any(|arrow| arrow.as_bytes() == text)
}

/// Whether `mark` could be a thousands separator, as in `1,234` but not in `0,125` or `1,5`.
fn could_group(text: &[u8], mark: u8) -> bool {
    let digits = text.strip_prefix(b"-").unwrap_or(text);
    matches!(digits, [b'1'..=b'9', .., at, _, _, _] if *at == mark && digits.len() <= 7)
}
