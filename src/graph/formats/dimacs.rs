//! The shortest-path format of the 9th DIMACS Challenge: `p sp N M`, then `a TAIL HEAD WEIGHT`.

use super::ReadOptions;
use super::collector::DeclaredArcs;
use super::decimal::Decimal;
use super::fields::{count, exactly, shown};
use crate::common::error::{Error, Result};
use crate::files::Scanner;
use crate::graph::Loaded;

const PROBLEM: &str = "p sp VERTICES ARCS";
const ARC: &str = "a TAIL HEAD WEIGHT";

pub fn read(scanner: &mut Scanner<'_>, options: &ReadOptions) -> Result<Loaded> {
    let mut problem = None;
    while let Some(first) = scanner.next_filled_line()? {
        if matches!(first, b'c' | b'#') {
            continue;
        }
        let line = scanner.line_bytes()?;
        let expected = |shape| Error::invalid(format!("expected `{shape}`, not {}", shown(line)));
        let Some(problem) = &mut problem else {
            let [b"p", b"sp", vertices, arcs] = exactly(line, PROBLEM)? else {
                return Err(expected(PROBLEM));
            };
            problem = Some(DeclaredArcs::new(count(vertices)?, count(arcs)?, options)?);
            continue;
        };
        let [b"a", tail, head, weight] = exactly(line, ARC)? else { return Err(expected(ARC)) };
        let ends = problem.ends(tail, head)?;
        problem.arcs.push(ends, Some(Decimal::parse(weight, b'.')?))?;
    }
    problem.ok_or_else(|| Error::invalid(format!("there is no line `{PROBLEM}`")))?.finish()
}
