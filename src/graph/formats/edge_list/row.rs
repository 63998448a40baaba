//! Splitting a line into fields.

use std::ops::Range;

use crate::common::error::{Error, Result};
use crate::graph::formats::fields::shown;

/// As a separator, it stands for any run of spaces and tabs.
pub const BLANKS: u8 = b' ';

/// Also true of a Markdown fence, and of the `sep=;` that tells a spreadsheet the separator.
#[inline]
pub fn is_comment(line: &[u8]) -> bool {
    matches!(
        line.trim_ascii_start(),
        [b'#' | b'%', ..] | [b'/', b'/', ..] | [b'`', b'`', b'`', ..] | [b's', b'e', b'p', b'=', _]
    )
}

/// A row without the brackets of a printed tuple such as `(1, 2),`.
#[inline]
pub fn unbracketed(line: &[u8]) -> &[u8] {
    let Some(rest) = line.trim_ascii_start().strip_prefix(b"(") else { return line };
    match rest.trim_ascii_end() {
        [inner @ .., b')'] | [inner @ .., b')', b','] if !inner.contains(&b')') => inner,
        _ => line,
    }
}

/// The fields of a line, without their quotes and outer blanks.
#[derive(Default)]
pub struct Row {
    /// Up to the last that is not empty. Those past the end of the line are in `unquoted`.
    fields: Vec<Range<usize>>,
    unquoted: Vec<u8>,
}

impl Row {
    #[inline]
    pub fn width(&self) -> usize {
        self.fields.len()
    }

    /// A field of the `line` that was last split, or nothing if it has too few.
    #[inline]
    pub fn field<'a>(&'a self, line: &'a [u8], column: usize) -> &'a [u8] {
        let Range { start, end } = self.fields.get(column).cloned().unwrap_or_default();
        line.get(start..end).unwrap_or_else(|| &self.unquoted[start - line.len()..end - line.len()])
    }

    #[inline]
    pub fn split(&mut self, line: &[u8], separator: u8) -> Result<()> {
        self.split_at(line, separator)?;
        // An editor may have turned one row's tabs into spaces.
        if separator == b'\t' && self.width() == 1 && !line.contains(&b'\t') {
            self.split_at(line, BLANKS)?;
        }
        Ok(())
    }

    #[inline]
    pub fn split_at(&mut self, line: &[u8], separator: u8) -> Result<()> {
        self.fields.clear();
        self.unquoted.clear();
        let also = if separator == BLANKS { b'\t' } else { separator };
        let is_separator = |byte: u8| byte == separator || byte == also;
        let is_padding = |byte: u8| byte == b' ' || byte == b'\t' && separator != b'\t';
        let skip = |mut at: usize, passes: &dyn Fn(u8) -> bool| {
            while line.get(at).is_some_and(|&byte| passes(byte)) {
                at += 1;
            }
            at
        };
        let mut at = 0;
        while at < line.len() {
            let start = skip(at, &is_padding);
            let field = match line.get(start) {
                None => break,
                Some(b'#') if separator == BLANKS && self.width() >= 2 => break,
                Some(b'"') => {
                    let (field, end) = self.unquote(line, start)?;
                    at = if separator == BLANKS { end } else { skip(end, &is_padding) };
                    if line.get(at).is_some_and(|&byte| !is_separator(byte)) {
                        return Err(Error::invalid(format!(
                            "text follows a closing quote in {}",
                            shown(line)
                        )));
                    }
                    field
                }
                Some(_) => {
                    at = skip(start, &|byte| !is_separator(byte));
                    start..start + line[start..at].trim_ascii_end().len()
                }
            };
            self.fields.push(field);
            at += 1;
        }
        while self.fields.pop_if(|field| field.start == field.end).is_some() {}
        Ok(())
    }

    /// Copies the field whose quote opens at `start`. Returns it, and the place after it.
    fn unquote(&mut self, line: &[u8], start: usize) -> Result<(Range<usize>, usize)> {
        let (first, mut at) = (line.len() + self.unquoted.len(), start + 1);
        loop {
            match line[at..] {
                [] => {
                    return Err(Error::invalid(format!(
                        "a quote is not closed in {}",
                        shown(line)
                    )));
                }
                [b'"', b'"', ..] => at += 1,
                [b'"', ..] => return Ok((first..line.len() + self.unquoted.len(), at + 1)),
                _ => {}
            }
            self.unquoted.push(line[at]);
            at += 1;
        }
    }
}
