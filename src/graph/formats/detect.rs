//! Recognising a format by the start of its text.

use super::fields::{sample_lines, words};
use super::{Format, map};
use crate::common::error::{Error, Result};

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
    } else if map::looks_like(head) {
        Ok(Format::Map)
    } else if let Some(kind) = foreign(head, &first) {
        Err(Error::invalid(format!(
            "this looks like {kind}, not a map, a DIMACS or Matrix Market file or an edge list; \
             convert it, or name its format with --format"
        ))
        .at_line(1))
    } else if let Some(line) = line_of_stray_banner(head) {
        let cause = "a Matrix Market banner must start its file; remove what stands before it, or \
                     name another format with --format";
        Err(Error::invalid(cause).at_line(line))
    } else {
        Ok(Format::EdgeList)
    }
}

fn is_banner(text: &[u8]) -> bool {
    text.strip_prefix(b"%").unwrap_or(text).trim_ascii_start().starts_with(b"matrixmarket")
}

/// As an edge list, such a file would have its size as an arc, and lose its symmetry.
fn line_of_stray_banner(head: &[u8]) -> Option<u64> {
    // After other words on its line, it is only being mentioned.
    let starts_line =
        |&at: &usize| head[..at].iter().rfind(|it| it.is_ascii_whitespace()) != Some(&b' ');
    let lower = head.to_ascii_lowercase();
    let at = memchr::memmem::find_iter(&lower, b"%matrixmarket matrix").find(starts_line)?;
    let count = |line_end| memchr::memchr_iter(line_end, &head[..at]).count() as u64;
    Some(count(b'\n').max(count(b'\r')) + 1)
}

/// Almost any text is an edge list of some sort, so the likely mistakes are told by name.
fn foreign(head: &[u8], first_line: &[u8]) -> Option<&'static str> {
    const STARTS: [(&str, &str); 13] = [
        ("pk\x03\x04", "a zip archive or a spreadsheet"),
        ("<?xml", "XML"),
        ("<!doctype", "a web page"),
        ("<html", "a web page"),
        ("<graphml", "XML"),
        ("{", "JSON"),
        ("[", "JSON"),
        ("digraph ", "Graphviz"),
        ("graph {", "Graphviz"),
        ("graph [", "GML"),
        ("*vertices", "Pajek"),
        ("version 1", "a Moving AI scenario"),
        ("version https://git-lfs", "a Git LFS pointer"),
    ];
    let known = STARTS.iter().find(|(start, _)| first_line.starts_with(start.as_bytes()));
    known.map(|&(_, kind)| kind).or(head.contains(&0).then_some("binary data"))
}
