//! Matrix Market coordinate files. The entry in row `i` and column `j` is an arc from `i` to `j`.

use super::ReadOptions;
use super::collector::Declared;
use super::decimal::Decimal;
use super::fields::{count, exactly, shown, whole_line};
use crate::common::error::{Error, Result};
use crate::files::Scanner;
use crate::graph::Loaded;

/// What the first line says.
struct Banner {
    has_values: bool,
    is_symmetric: bool,
    /// Each entry stands for its opposite too, with the sign changed.
    is_skew: bool,
}

pub fn read(scanner: &mut Scanner<'_>, options: &ReadOptions) -> Result<Loaded> {
    scanner.next_filled_line()?;
    let banner = banner(&scanner.line()?.to_ascii_lowercase())?;
    if !next_entry(scanner)? {
        return Err(Error::invalid("the file is cut short: it ends before the matrix's size"));
    }
    let [rows, columns, entries] =
        exactly(whole_line(scanner)?, "ROWS COLUMNS ENTRIES")?.map(count);
    let (rows, columns) = (rows?, columns?);
    if rows != columns {
        let cause = format!("the matrix is {rows} x {columns}, and only a square one is a graph");
        return Err(Error::invalid(cause));
    }
    let mut matrix = Declared::new(rows, entries?, options)?;
    matrix.arcs.is_mirrored |= banner.is_symmetric;
    while next_entry(scanner)? {
        let line = whole_line(scanner)?;
        if !banner.has_values {
            let [row, column] = exactly(line, "ROW COLUMN")?;
            let ends = matrix.ends(row, column)?;
            matrix.arcs.push(ends, None)?;
            continue;
        }
        let [row, column, value] = exactly(line, "ROW COLUMN VALUE")?;
        let [tail, head] = matrix.ends(row, column)?;
        matrix.arcs.push([tail, head], Some(Decimal::parse(value, b'.')?))?;
        if banner.is_skew {
            // The text is negated rather than the number, so that both are rounded up.
            let negated = match value {
                // The second is the minus sign of typeset text.
                [b'-', size @ ..] | [0xe2, 0x88, 0x92, size @ ..] => size.to_vec(),
                [b'+', size @ ..] | size => [b"-", size].concat(),
            };
            matrix.arcs.push([head, tail], Some(Decimal::parse(&negated, b'.')?))?;
        }
    }
    matrix.finish()
}

fn banner(line: &str) -> Result<Banner> {
    let words = Vec::from_iter(line.trim_start_matches('%').split_whitespace());
    match words[..] {
        [
            "matrixmarket",
            "matrix",
            "coordinate",
            field @ ("real" | "double" | "integer" | "unsigned-integer" | "pattern"),
            symmetry @ ("general" | "symmetric" | "skew-symmetric"),
        ] => Ok(Banner {
            has_values: field != "pattern",
            is_symmetric: symmetry == "symmetric" || symmetry != "general" && field == "pattern",
            is_skew: symmetry == "skew-symmetric",
        }),
        _ => Err(Error::invalid(format!(
            "expected `%%MatrixMarket matrix coordinate`, then real, integer or pattern, then \
             general, symmetric or skew-symmetric, not {}",
            shown(line.as_bytes())
        ))),
    }
}

/// Moves to the next line that is no comment. False at the end.
fn next_entry(scanner: &mut Scanner<'_>) -> Result<bool> {
    while let Some(first) = scanner.next_filled_line()? {
        if !matches!(first, b'%' | b'#') {
            return Ok(true);
        }
    }
    Ok(false)
}
