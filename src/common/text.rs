//! Showing a user's text safely, and laying text out in columns.

use std::time::Duration;

use unicode_normalization::char::is_combining_mark;

/// Escapes control characters, so that text from a user's file cannot drive the terminal.
pub fn printable(text: &str) -> String {
    let mut safe = String::new();
    for character in text.chars() {
        match character {
            '\'' | '"' | '\\' => safe.push(character),
            // macOS stores an accent as a separate character after its letter.
            _ if is_combining_mark(character) && !safe.is_empty() => safe.push(character),
            _ => safe.extend(character.escape_debug()),
        }
    }
    safe
}

/// Makes a user's text safe as a field of a CSV file, so that a spreadsheet will not run it as a
/// formula.
pub(crate) fn spreadsheet_text(text: &str) -> String {
    let is_formula =
        text.trim_start().starts_with(['=', '+', '-', '@']) && text.parse::<i128>().is_err();
    let text = if text.contains(char::is_control) { printable(text) } else { text.to_owned() };
    if is_formula { format!("'{text}") } else { text }
}

/// Formats a user's text for a message: in backticks, with control characters escaped, and cut to
/// 100 characters.
pub(crate) fn quoted(text: &str) -> String {
    const LONGEST: usize = 100;
    let head: String = text.chars().take(LONGEST).collect();
    let ellipsis = if head.len() < text.len() { "..." } else { "" };
    format!("`{}{ellipsis}`", printable(&head))
}

/// The number of the line that byte `at` of `text` is on, counted from 1. The lines may end in LF,
/// CR or both.
pub(crate) fn line_at(text: &[u8], at: usize) -> u64 {
    let count = |line_end| memchr::memchr_iter(line_end, &text[..at]).count() as u64;
    count(b'\n').max(count(b'\r')) + 1
}

/// Joins `values` with `separator` between them.
pub(crate) fn joined(values: impl IntoIterator<Item = impl ToString>, separator: &str) -> String {
    Vec::from_iter(values.into_iter().map(|value| value.to_string())).join(separator)
}

/// A count and its noun, such as `1 cell` or `3 cells`.
pub(crate) fn counted(count: impl ToString, noun: &str) -> String {
    let count = count.to_string();
    format!("{count} {noun}{}", if count == "1" { "" } else { "s" })
}

/// Breaks `text` at spaces into lines of at most 100 characters. The first starts with `indent`,
/// and the others with two more spaces.
pub(crate) fn wrapped(indent: &str, text: &str) -> String {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split(' ') {
        match lines.last_mut() {
            Some(line) if line.chars().count() + word.chars().count() < 100 => {
                *line += &format!(" {word}")
            }
            Some(_) => lines.push(format!("{indent}  {word}")),
            None => lines.push(format!("{indent}{word}")),
        }
    }
    lines.join("\n")
}

/// Lays out `rows` as lines, with two spaces between columns. The columns whose indices are in
/// `right_aligned` are padded on the left, and the others on the right.
pub fn columns<Row: AsRef<[String]>>(rows: &[Row], right_aligned: &[usize]) -> String {
    let width = |column: usize| {
        let cells = rows.iter().filter_map(|row| row.as_ref().get(column));
        cells.map(|cell| cell.chars().count()).max().unwrap_or(0)
    };
    let count = rows.iter().map(|row| row.as_ref().len()).max().unwrap_or(0);
    let widths = Vec::from_iter((0..count).map(width));
    let pad = |(column, (cell, &width)): (usize, (&String, &usize))| {
        if right_aligned.contains(&column) {
            format!("{cell:>width$}")
        } else {
            format!("{cell:width$}")
        }
    };
    let line = |row: &Row| {
        joined(row.as_ref().iter().zip(&widths).enumerate().map(pad), "  ").trim_end().to_owned()
    };
    joined(rows.iter().map(line), "\n")
}

/// A time in its two largest units, such as `42 s`, `3 min 5 s` or `2 d 7 h`.
pub fn clock_time(time: Duration) -> String {
    match time.as_secs() {
        seconds @ ..60 => format!("{seconds} s"),
        seconds @ ..3600 => format!("{} min {} s", seconds / 60, seconds % 60),
        seconds @ ..86_400 => format!("{} h {} min", seconds / 3600, seconds / 60 % 60),
        seconds @ ..31_536_000 => format!("{} d {} h", seconds / 86_400, seconds / 3600 % 24),
        _ => "over a year".to_owned(),
    }
}
