//! Opening the input that an argument names, and recognising files that were given by mistake.

use std::ffi::OsStr;
use std::io::{self, StdinLock};
use std::path::Path;

use crate::common::error::{Error, Result};

/// Calls `read` on standard input if `source` is `-`, and otherwise calls `load_named` with
/// `source` as a path. Any error is labelled with the input's name.
pub(crate) fn load_source<T>(
    source: &OsStr,
    read: impl FnOnce(StdinLock<'static>) -> Result<T>,
    load_named: impl FnOnce(&Path) -> Result<T>,
) -> Result<T> {
    if source == "-" {
        return read(io::stdin().lock()).map_err(|error| error.in_file("standard input"));
    }
    let path = Path::new(source);
    load_named(path).map_err(|error| error.in_file(path.display()))
}

/// Files that people mistake for patterns or graphs, by their first bytes in either case.
const FOREIGN_FILES: &[(&[&[u8]], &str)] = &[
    (&[b"PK\x03\x04"], "a zip archive or a spreadsheet; unpack it, or save it as text"),
    (&[b"\x1f\x8b"], "gzip inside gzip; unpack it once"),
    (&[b"BZh9", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd"], "bzip2, xz or zstd data; unpack it first"),
    (&[b"\x89PNG", b"GIF87a", b"GIF89a", b"\xff\xd8\xff"], "an image"),
    (&[b"%PDF-"], "a PDF document"),
    (&[b"{\\rtf"], "rich text (RTF); save it as plain text"),
    (&[b"<!doctype", b"<!--", b"<html", b"<head>"], "a web page; the download may have failed"),
    (&[b"<?xml", b"<graphml"], "XML"),
    (&[b"{", b"["], "JSON"),
    (&[b"digraph ", b"graph {"], "a Graphviz file"),
    (&[b"graph ["], "a GML file"),
    (&[b"*vertices"], "a Pajek file"),
    (&[b"version 1"], "a Moving AI scenario"),
    (&[b"@RULE"], "a rule table, and those are not supported"),
    (&[b"version https://git-lfs"], "a Git LFS pointer; fetch the real file with `git lfs pull`"),
];

/// Fails with the name of the file's type, if `head` starts a kind of file that is never read.
///
/// Call it only when no supported format has been recognised, since `[M2]` would pass for JSON.
pub(crate) fn refuse_foreign_file(head: &[u8]) -> Result<()> {
    let text = head.trim_ascii_start();
    let matches =
        |start: &&[u8]| text.get(..start.len()).is_some_and(|it| it.eq_ignore_ascii_case(start));
    let kind = match FOREIGN_FILES.iter().find(|(starts, _)| starts.iter().any(matches)) {
        Some((_, kind)) => kind,
        None if head.contains(&0) => "binary data, or UTF-16 with no byte order mark",
        None => return Ok(()),
    };
    Err(Error::invalid(format!("the file looks like {kind}")).at_line(1))
}
