//! Recognising a format by the start of its text.

use super::fields::{sample_lines, words};
use super::{Format, ligra, map, metis, networkx};
use crate::common::error::{Error, Hint, Result};
use crate::common::text::line_at;
use crate::files::{refuse_foreign_file, table};

pub fn detect(head: &[u8]) -> Result<Format> {
    let lines = || sample_lines(head).map(<[u8]>::trim_ascii);
    let first = lines().next().unwrap_or_default().to_ascii_lowercase();
    let is_problem = |line: &[u8]| {
        matches!(Vec::from_iter(words(line).take(5))[..], [b"p", [b'a'..=b'z', ..], _, _])
    };
    let is_dimacs_comment = |line: &&[u8]| line.starts_with(b"c") || line.starts_with(b"#");
    let first_statement = lines().find(|line| !is_dimacs_comment(line)).unwrap_or_default();
    let is_arc = |line: &[u8]| matches!(Vec::from_iter(words(line).take(5))[..], [b"a", _, _, _]);

    if first.trim_ascii_start().strip_prefix(b"%").is_some_and(is_banner) {
        Ok(Format::MatrixMarket)
    } else if is_problem(first_statement) || is_arc(first_statement) && lines().any(is_problem) {
        Ok(Format::Dimacs)
    } else if words(head).next().and_then(ligra::has_weights).is_some() {
        Ok(Format::Ligra)
    } else if map::looks_like(head) {
        Ok(Format::Map)
    } else if metis::looks_like(head) {
        Ok(Format::Metis)
    } else {
        refuse_board(head)?;
        // Almost any text is an edge list of some sort, so the likely mistakes are ruled out first.
        refuse_foreign_file(head)
            .and_then(|()| refuse_stray_banner(head))
            .map_err(|error| error.with_hint(Hint::NameTheFormat))?;
        Ok(if networkx::looks_like(head) { Format::Networkx } else { Format::EdgeList })
    }
}

/// Refuses a board of 0 and 1, which would be a list of edges between just two vertices.
fn refuse_board(head: &[u8]) -> Result<()> {
    let rows = sample_lines(head).filter(|line| !table::is_comment(line));
    let widths = rows.map(|line| table::binary_row(line).map(|cells| cells.len()));
    let widths = widths.collect::<Option<Vec<_>>>().unwrap_or_default();
    let [width @ (3..), _, ..] = widths[..] else { return Ok(()) };
    if widths.len() * width < 8 || widths.iter().any(|&other| other != width) {
        return Ok(());
    }
    let is_square = widths.len() == width;
    let matrix = if is_square { ", an adjacency matrix," } else { "" };
    let cause = format!(
        "the table has only 0 and 1, so it may be a map on which 1 is an obstacle{matrix} or a \
         list of edges"
    );
    Err(Error::invalid(cause).with_hint(Hint::MapOrEdges { is_square }).at_line(1))
}

/// Whether `text`, which is in lower case and follows a `%`, starts a Matrix Market banner.
fn is_banner(text: &[u8]) -> bool {
    text.strip_prefix(b"%").unwrap_or(text).trim_ascii_start().starts_with(b"matrixmarket")
}

/// Refuses a Matrix Market file that has text before its banner. If it were read as an edge list,
/// its size would become an arc and its symmetry would be lost.
fn refuse_stray_banner(head: &[u8]) -> Result<()> {
    // A banner that follows other words on its line is only being mentioned in a comment.
    let starts_line =
        |&at: &usize| head[..at].iter().rfind(|it| it.is_ascii_whitespace()) != Some(&b' ');
    let lower = head.to_ascii_lowercase();
    let Some(at) = memchr::memmem::find_iter(&lower, b"%matrixmarket matrix").find(starts_line)
    else {
        return Ok(());
    };
    let cause = "a Matrix Market banner must start its file; remove what stands before it";
    Err(Error::invalid(cause).at_line(line_at(head, at)))
}
