//! Edge lists: SNAP, CSV and TSV, as programs and spreadsheets save them.
//!
//! The [`Layout`] is guessed once, from the first rows. After that every row must keep to it, so a
//! damaged row is an error and never a new kind of vertex.

mod layout;
mod row;
mod sample;
mod vertices;

use super::collector::Collector;
use super::decimal::Decimal;
use super::fields::{digits, sample_lines, shown, whole_line, words};
use super::{ReadOptions, WeightColumn};
use crate::common::error::{Error, Result};
use crate::files::Scanner;
use crate::graph::Loaded;
use layout::Layout;
use row::{Row, is_comment, unbracketed};
use vertices::Vertices;

pub fn read(scanner: &mut Scanner<'_>, options: &ReadOptions) -> Result<Loaded> {
    let mut layout = Layout::guess(scanner.head(), options);
    let (mut arcs, mut vertices) = (Collector::new(options), Vertices::new(layout.is_numbered));
    let (mut row, mut rows_to_skip) = (Row::default(), layout.leading_rows);
    let promised = promised_edges(scanner.head());
    let mut first_doubtful_comment = None;
    while scanner.next_line()? {
        if rows_to_skip == 0
            && scanner.ends_line()
            && let Some((ends, weight)) = plain_edge(scanner.piece(), &layout)
        {
            arcs.push(ends, weight)?;
            continue;
        }
        if is_comment(scanner.piece()) {
            if layout.could_be_an_edge(scanner.piece()) {
                first_doubtful_comment.get_or_insert(scanner.line_number());
            }
            continue;
        }
        let line = unbracketed(whole_line(scanner)?);
        row.split(line, layout.separator)?;
        if row.width() == 0 {
            continue;
        } else if rows_to_skip > 0 {
            rows_to_skip -= 1;
            continue;
        }
        let field = |column| row.field(line, column);
        let [tail, head] = layout.ends.map(field);
        let is_ragged = row.width() > layout.width && options.weight_column == WeightColumn::Guess;
        if tail.is_empty() || head.is_empty() || is_ragged {
            return Err(misshapen(line, &layout, is_ragged));
        } else if layout.repeats_header(tail, head) {
            continue;
        }
        let weight = layout.weight.map(|column| weight(field(column), &layout)).transpose()?;
        let ends = [vertices.id(tail, &mut arcs)?, vertices.id(head, &mut arcs)?];
        arcs.push(ends, weight)?;
    }
    if arcs.ends.is_empty() {
        return Err(Error::invalid(
            "there are no edges in the file; if it is a grid, pass --format map",
        ));
    }
    if let Some(promised) = promised.filter(|&promised| promised > arcs.ends.len() as u64) {
        let found = arcs.ends.len();
        layout.warnings.push(format!(
            "a comment gives {promised} edges, but there are {found}; is the file cut short?"
        ));
    }
    let mut loaded = vertices.finish(arcs)?;
    layout.warnings.extend(first_doubtful_comment.map(|line| {
        format!("line {line} is taken as a comment; quote a name that starts with #, % or //")
    }));
    loaded.warnings.splice(..0, layout.warnings);
    Ok(loaded)
}

/// A short cut for the rows of most large files: two or three numbers, one separator apart.
#[inline]
fn plain_edge(line: &[u8], layout: &Layout) -> Option<([u64; 2], Option<Decimal>)> {
    const MOST_DIGITS: usize = 18;
    let mut at = 0;
    let mut number = || {
        let (start, mut value) = (at, 0u64);
        while let Some(digit @ 0..10) = line.get(at).map(|byte| byte.wrapping_sub(b'0')) {
            (value, at) = (value.wrapping_mul(10).wrapping_add(digit.into()), at + 1);
        }
        let is_alone = line.get(at).is_none_or(|&byte| byte == layout.separator);
        at += 1;
        (is_alone && (1..=MOST_DIGITS).contains(&(at - 1 - start))).then_some(value)
    };
    let edge = match (layout.is_numbered, layout.ends, layout.weight) {
        (true, [0, 1], None) => ([number()?, number()?], None),
        (true, [0, 1], Some(2)) => ([number()?, number()?], Some(Decimal::whole(number()? as i64))),
        _ => return None,
    };
    (at >= line.len()).then_some(edge)
}

/// The count in SNAP's `# Nodes: 7115 Edges: 103689`.
fn promised_edges(head: &[u8]) -> Option<u64> {
    sample_lines(head)
        .take_while(|line| is_comment(line))
        .find_map(|line| words(line).skip_while(|&word| word != b"Edges:").nth(1).and_then(digits))
}

#[inline]
fn weight(text: &[u8], layout: &Layout) -> Result<Decimal> {
    Decimal::parse(text, layout.decimal_point).map_err(|error| {
        let column = layout.weight.unwrap_or(0) + 1;
        let advice = "name another column with --weight-column N, or none";
        Error::invalid(if text.is_empty() {
            format!(
                "there is no weight in column {column}; is the file cut short? If not, {advice}"
            )
        } else if text.iter().any(|byte| b",.".contains(byte) && *byte != layout.decimal_point) {
            let point = char::from(layout.decimal_point);
            format!(
                "{error}; write weights with `{point}` as the decimal point, and no thousands \
                 separator"
            )
        } else {
            format!("{error}; if column {column} does not hold weights, {advice}")
        })
    })
}

fn misshapen(line: &[u8], layout: &Layout, is_ragged: bool) -> Error {
    let [tail, head] = layout.ends.map(|column| column + 1);
    Error::invalid(if is_ragged {
        format!(
            "{} has more than the {} columns of the other rows; quote a field that holds a \
             separator, or say where the weights are with --weight-column",
            shown(line),
            layout.width
        )
    } else {
        format!("expected vertices in columns {tail} and {head}, not {}", shown(line))
    })
}
