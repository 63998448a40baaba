//! The formats of the DIMACS Challenges.
//!
//! A shortest-path problem has `p sp N M`, and then a line `a TAIL HEAD WEIGHT` for each arc. An
//! undirected graph has `p edge N M` or `p col N M`, and then a line `e ONE OTHER` for each edge,
//! which may end in a weight.

use super::ReadOptions;
use super::collector::DeclaredArcs;
use super::fields::{count, exactly, shown, words};
use crate::common::error::{Error, Result};
use crate::files::Scanner;
use crate::graph::Loaded;

const PROBLEM: &str = "p sp|edge VERTICES ARCS";

fn expected(shape: &str, line: &[u8]) -> Error {
    Error::invalid(format!("expected `{shape}`, not {}", shown(line)))
}

pub fn read(scanner: &mut Scanner<'_>, options: &ReadOptions) -> Result<Loaded> {
    if !next_statement(scanner)? {
        return Err(Error::invalid(format!("there is no line `{PROBLEM}`")));
    }
    let line = scanner.line_bytes()?;
    let [b"p", kind @ (b"sp" | b"edge" | b"edges" | b"col"), vertices, arcs] =
        exactly(line, PROBLEM)?
    else {
        return Err(expected(PROBLEM, line));
    };
    let problem = DeclaredArcs::new(count(vertices)?, count(arcs)?, options)?;
    if kind == b"sp" { read_arcs(scanner, problem) } else { read_edges(scanner, problem) }
}

fn read_arcs(scanner: &mut Scanner<'_>, mut problem: DeclaredArcs<'_>) -> Result<Loaded> {
    const ARC: &str = "a TAIL HEAD WEIGHT";
    while next_statement(scanner)? {
        let line = scanner.line_bytes()?;
        let [b"a", tail, head, weight] = exactly(line, ARC)? else {
            return Err(expected(ARC, line));
        };
        let ends = problem.ends(tail, head)?;
        problem.arcs.push_weighted(ends, weight, b'.')?;
    }
    problem.finish()
}

fn read_edges(scanner: &mut Scanner<'_>, mut problem: DeclaredArcs<'_>) -> Result<Loaded> {
    problem.arcs.is_mirrored = true;
    let mut has_weights = None;
    while next_statement(scanner)? {
        let line = scanner.line_bytes()?;
        let mut words = words(line);
        match [(); 5].map(|()| words.next()) {
            // The weight of a vertex.
            [Some(b"n"), Some(_), Some(_), None, _] => {}
            [Some(b"e"), Some(one), Some(other), weight, None]
                if *has_weights.get_or_insert(weight.is_some()) == weight.is_some() =>
            {
                let ends = problem.ends(one, other)?;
                match weight {
                    Some(weight) => problem.arcs.push_weighted(ends, weight, b'.')?,
                    None => problem.arcs.push(ends, None)?,
                }
            }
            _ if has_weights == Some(true) => return Err(expected("e ONE OTHER WEIGHT", line)),
            _ => return Err(expected("e ONE OTHER", line)),
        }
    }
    let warning =
        "the header gives twice as many edges as there are; it is taken to count both directions";
    let warnings = Vec::from_iter(problem.allow_double_count().then(|| (warning.to_owned(), None)));
    Ok(problem.finish()?.with_first_warnings(warnings))
}

/// Moves to the next line that is not a comment. Returns false at the end of the file.
fn next_statement(scanner: &mut Scanner<'_>) -> Result<bool> {
    while let Some(first) = scanner.next_filled_line()? {
        if !matches!(first, b'c' | b'#') {
            return Ok(true);
        }
    }
    Ok(false)
}
