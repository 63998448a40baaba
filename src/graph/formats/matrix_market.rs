//! Matrix Market coordinate files. The entry in row `i` and column `j` is an arc from `i` to `j`.

use super::ReadOptions;
use super::collector::DeclaredArcs;
use super::fields::{count, exactly, shown};
use crate::common::error::{Error, Result};
use crate::common::number::split_sign;
use crate::files::Scanner;
use crate::graph::Loaded;

/// What the first line says.
struct Banner {
    /// The numbers of an entry after its row and column.
    values: usize,
    is_symmetric: bool,
    /// Whether each entry also stands for the opposite arc, with the weight negated.
    is_skew: bool,
}

pub fn read(scanner: &mut Scanner<'_>, options: &ReadOptions) -> Result<Loaded> {
    scanner.next_filled_line()?;
    let banner = banner(&scanner.line()?.to_ascii_lowercase(), options.ignore_weights)?;
    if !next_entry(scanner)? {
        return Err(Error::invalid("the file is cut short: it ends before the matrix's size"));
    }
    let [rows, columns, entries] =
        exactly(scanner.line_bytes()?, "ROWS COLUMNS ENTRIES")?.map(count);
    let (rows, columns) = (rows?, columns?);
    if rows != columns {
        let cause = format!("the matrix is {rows} x {columns}, and only a square one is a graph");
        return Err(Error::invalid(cause));
    }
    let mut matrix = DeclaredArcs::new(rows, entries?, options)?;
    matrix.arcs.is_mirrored |= banner.is_symmetric;
    while next_entry(scanner)? {
        let line = scanner.line_bytes()?;
        if banner.values != 1 {
            let [row, column] = match banner.values {
                0 => exactly(line, "ROW COLUMN")?,
                _ => exactly(line, "ROW COLUMN REAL IMAGINARY")
                    .map(|[row, column, _, _]| [row, column])?,
            };
            let ends = matrix.ends(row, column)?;
            matrix.arcs.push(ends, None)?;
            continue;
        }
        let [row, column, value] = exactly(line, "ROW COLUMN VALUE")?;
        let [tail, head] = matrix.ends(row, column)?;
        matrix.arcs.push_weighted([tail, head], value, b'.')?;
        if banner.is_skew && tail != head {
            // The text is negated rather than the number, so that both are rounded up.
            let (is_negative, magnitude) = split_sign(value);
            let negated = [if is_negative { b"+" } else { b"-" }, magnitude].concat();
            matrix.arcs.push_weighted([head, tail], &negated, b'.')?;
        }
    }
    matrix.finish()
}

/// Complex values are no weights, but will do if the weights are ignored.
fn banner(line: &str, ignores_weights: bool) -> Result<Banner> {
    let words = Vec::from_iter(line.trim_start_matches('%').split_whitespace());
    match words[..] {
        [
            "matrixmarket",
            "matrix",
            "coordinate",
            "complex",
            symmetry @ ("general" | "symmetric" | "skew-symmetric" | "hermitian"),
        ] if ignores_weights => {
            Ok(Banner { values: 2, is_symmetric: symmetry != "general", is_skew: false })
        }
        [
            "matrixmarket",
            "matrix",
            "coordinate",
            field @ ("real" | "double" | "integer" | "unsigned-integer" | "pattern"),
            symmetry @ ("general" | "symmetric" | "skew-symmetric"),
        ] => Ok(Banner {
            values: usize::from(field != "pattern"),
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

/// Moves to the next line that is not a comment. Returns false at the end of the file.
fn next_entry(scanner: &mut Scanner<'_>) -> Result<bool> {
    while let Some(first) = scanner.next_filled_line()? {
        if !matches!(first, b'%' | b'#') {
            return Ok(true);
        }
    }
    Ok(false)
}
