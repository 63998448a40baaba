//! Recognising a format by its content, because extensions are unreliable.

use super::apgcode::is_apgcode;
use super::coordinates::names_axes;
use super::format::Format;
use super::headings::Headings;
use super::input::Context;
use super::rle::is_header;
use super::syntax::{after, after_tag, is_integer, words};
use super::{dblife, plaintext};
use crate::common::error::{Error, Hint, Result};
use crate::common::text::{line_at, quoted};
use crate::files::refuse_foreign_file;
use crate::files::table::binary_row;
use crate::life::Neighbourhood;

/// The format of the text that starts with `head`.
pub(super) fn detect(head: &[u8], context: &mut Context<'_>) -> Result<Format> {
    let text = String::from_utf8_lossy(head);
    let lines = || text.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty());
    let first = lines().next().unwrap_or_default();
    if after(first, "#MCell").is_some() {
        let rule = lines().find_map(|line| after_tag(line, "#RULE"));
        let rule = rule.map(|rule| format!(" with the rule {}", quoted(rule))).unwrap_or_default();
        let cause = format!("the file is an MCell file{rule}, and those are not supported");
        return Err(Error::invalid(cause).at_line(1));
    }
    if first.starts_with('!') && lines().any(dblife::is_own_line) {
        return Ok(Format::DbLife);
    }
    if let Some(format) = by_signature(first) {
        return Ok(format);
    }

    let comments = || lines().take_while(|line| line.starts_with('#'));
    let mut body = lines().filter(|line| !line.starts_with('#') && words(line).next().is_some());
    let opening = body.next();
    let has_settings = comments().any(|line| line.contains('='));
    let is_board = !has_settings && is_board(lines(), context)?;
    let mut guess = |format, what: &str| {
        context.warn(format!("the file has no header, so it is read as {what}"));
        Ok(format)
    };
    match opening {
        _ if comments().any(names_axes) => Ok(Format::Xyz),
        _ if is_board => guess(Format::Board, "a board on which 1 is alive"),
        _ if plaintext::is_hash_alive(head) => {
            guess(Format::Plaintext, "a picture in which `#` is alive")
        }
        // The start of the file has only comments and blanks. RLE is the format that tends to have
        // the longest comments.
        None if first.is_empty() || first.starts_with('#') => Ok(Format::Rle),
        Some(line) if is_header(line) => Ok(Format::Rle),
        Some(line) if is_coordinates(line) => Ok(Format::Xyz),
        Some(line) if is_picture(line) && !body.any(ends_run_rows) => {
            if comments().any(|line| after_tag(line, "#P").or(after_tag(line, "#R")).is_some()) {
                guess(Format::Life105, "Life 1.05")
            } else {
                guess(Format::Plaintext, "plaintext")
            }
        }
        Some(line) if first.starts_with('#') || is_runs(line) => guess(Format::Rle, "RLE"),
        // An edge list may well start like this, so it is not in the table of foreign files.
        _ if first.starts_with("--") || first.starts_with("local ") => {
            let cause = "the file looks like a Lua script; run it in Golly and save the pattern";
            Err(Error::invalid(cause).at_line(1))
        }
        _ => {
            refuse_foreign_file(head)?;
            let line = line_at(head, head.len() - head.trim_ascii_start().len());
            let cause = format!("the file is in no known format: it starts with {}", quoted(first));
            Err(Error::invalid(cause).at_line(line))
        }
    }
}

/// Whether `lines` are a board of 0 and 1. Two numbers on a line are coordinates, and three may be
/// either.
fn is_board<'a>(lines: impl Iterator<Item = &'a str>, context: &Context<'_>) -> Result<bool> {
    const SAMPLE: usize = 20;
    let lines = Vec::from_iter(lines.filter(|line| words(line).next().is_some()).take(SAMPLE));
    let Some(rows) =
        lines.iter().map(|line| binary_row(line.as_bytes())).collect::<Option<Vec<_>>>()
    else {
        return Ok(false);
    };
    let Some(first) = lines.first() else { return Ok(false) };
    let has_repeats = (1..rows.len()).any(|at| rows[..at].contains(&rows[at]));
    match (words(first).count(), context.options.rule.as_ref()) {
        (1, _) => Ok(rows.len() > 1),
        (3, Some(rule)) => {
            Ok(rule.dimensions() == 2 && rule.neighbourhood() != Neighbourhood::Hexagonal)
        }
        (3, None) if rows.len() > 2 && !has_repeats => {
            let cause = "the rows have three numbers that are 0 or 1, so they may be a board or \
                         3D coordinates";
            Err(Error::invalid(cause).with_hint(Hint::BoardOrCoordinates).at_line(1))
        }
        (3, None) => Ok(has_repeats),
        (width, _) => Ok(width > 3),
    }
}

/// The format that the `first` line of a file identifies, if there is one.
fn by_signature(first: &str) -> Option<Format> {
    let version = after(first, "#Life").map(str::trim_start).unwrap_or_default();
    let is_fact = first.strip_prefix('(').is_some_and(|rest| {
        rest.trim_start().starts_with(char::is_alphabetic) && Headings::parse(first).is_none()
    });
    let signatures = [
        (after(first, "[M2]").is_some(), Format::Macrocell),
        (version.starts_with("1.05"), Format::Life105),
        (version.starts_with("1.06"), Format::Life106),
        (after_tag(first, "3D").is_some(), Format::Rle3),
        (first.starts_with('!'), Format::Plaintext),
        (is_apgcode(first), Format::Apgcode),
        (first.starts_with(';') || is_fact, Format::Mm2),
    ];
    signatures.into_iter().find_map(|(matches, format)| matches.then_some(format))
}

/// Whether `line` is a row of numbers or of axis names. Any numbers pass, so that the reader can
/// say what is wrong with `1.5 2` or `1 2 3 4`.
fn is_coordinates(line: &str) -> bool {
    let is_number = |word: &str| is_integer(word) || word.parse::<f64>().is_ok();
    words(line).count() >= 2 && words(line).all(is_number) || Headings::parse(line).is_some()
}

fn is_picture(line: &str) -> bool {
    line.bytes().all(|byte| b".Oo*".contains(&byte))
}

/// Whether `line` has RLE's `$` or `!`, and is not a plaintext comment.
fn ends_run_rows(line: &str) -> bool {
    line.contains(['$', '!']) && (line == "!" || !line.starts_with('!'))
}

/// Whether `line` looks like RLE data. The letters alone could be a word such as `bob`, so the line
/// must also have a digit, a `$` or a `!`, or be too long for a word.
fn is_runs(line: &str) -> bool {
    const LONGEST_WORD: usize = 20;
    let (data, is_closed) = line.split_once('!').map_or((line, false), |(data, _)| (data, true));
    data.bytes().all(|byte| byte.is_ascii_digit() || b"bo$.A \t".contains(&byte))
        && data.contains(['b', 'o', '$', 'A'])
        && (is_closed
            || data.len() > LONGEST_WORD
            || data.contains(|c: char| c.is_ascii_digit() || c == '$'))
}
