//! Reading text as numbered lines, in a fixed amount of memory.

use std::borrow::Cow;
use std::fs::File;
use std::ops::Range;
use std::path::Path;

use super::decode::{Input, decode, read_more};
use super::table;
use crate::common::error::{Error, Result};

/// A line that is longer than this is handed over in pieces.
const BUFFER_BYTES: usize = 1 << 20;

/// Reads the whole of a small text file, such as a workload. The file may be gzipped, and a byte
/// order mark is obeyed. Every line of the result ends in `\n`.
///
/// It fails if the file is empty or holds more than 64 MiB of text. The caller names the file.
pub(crate) fn read_text(path: &Path) -> Result<String> {
    const MAX_BYTES: usize = 64 << 20;
    let (mut scanner, mut text) = (Scanner::non_empty(Box::new(File::open(path)?))?, Vec::new());
    while scanner.next_piece()? || scanner.next_line()? {
        text.extend(scanner.piece());
        text.extend(scanner.ends_line().then_some(b'\n'));
        if text.len() > MAX_BYTES {
            return Err(Error::invalid("at over 64 MiB, it is too large to be such a file"));
        }
    }
    Ok(String::from_utf8_lossy(&text).into_owned())
}

/// Reads the lines of a file, which may end in LF, CRLF or CR.
///
/// Call [`Self::next_line`] or [`Self::next_filled_line`] to move to a line, and [`Self::line`] to
/// get it. RLE may have a line of any length, so a line that does not fit the buffer comes in
/// *pieces*, through [`Self::piece`] and [`Self::next_piece`].
pub(crate) struct Scanner<'a> {
    input: Input<'a>,
    input_ended: bool,
    buffer: Vec<u8>,
    /// The current line, or the current piece of it.
    piece: Range<usize>,
    /// Where the next piece starts.
    next: usize,
    /// The byte that ended the current piece, or `None` if its line goes on.
    ending: Option<u8>,
    line_number: u64,
}

impl<'a> Scanner<'a> {
    pub fn new(input: Input<'a>) -> Result<Self> {
        let mut scanner = Self {
            input: decode(input)?,
            input_ended: false,
            buffer: Vec::new(),
            piece: 0..0,
            next: 0,
            ending: Some(b'\n'),
            line_number: 0,
        };
        scanner.refill()?;
        if scanner.buffer.iter().take(2).any(|&byte| byte == 0) {
            return Err(Error::invalid(
                "the file looks like binary data, or UTF-16 with no byte order mark; save it as \
                 UTF-8",
            ));
        }
        Ok(scanner)
    }

    /// Like [`Self::new`], but refuses a file that has nothing but blanks in it.
    pub fn non_empty(input: Input<'a>) -> Result<Self> {
        let scanner = Self::new(input)?;
        if scanner.is_blank() { Err(Error::invalid("the file is empty")) } else { Ok(scanner) }
    }

    /// The first megabyte of the text. It is valid only before the first line is taken.
    pub fn head(&self) -> &[u8] {
        &self.buffer
    }

    /// Whether [`Self::head`] is the whole text.
    pub fn is_all_in_head(&self) -> bool {
        self.input_ended
    }

    /// [`Self::head`] without a last line that it cuts off, unless that is its only one.
    pub fn whole_lines(&self) -> &[u8] {
        let end = memchr::memrchr2(b'\n', b'\r', &self.buffer).filter(|_| !self.input_ended);
        &self.buffer[..end.unwrap_or(self.buffer.len())]
    }

    /// The first lines that are not blank or comments, from which to guess the layout of a table.
    pub fn sample_lines(&self) -> Vec<&[u8]> {
        let lines = self.whole_lines().split(|byte| matches!(byte, b'\n' | b'\r'));
        let lines = lines.filter(|line| !line.trim_ascii().is_empty() && !table::is_comment(line));
        lines.take(table::SAMPLE_LINES).collect()
    }

    /// Whether the whole text is blanks. It is valid only before the first line is taken.
    pub fn is_blank(&self) -> bool {
        self.input_ended && self.buffer.trim_ascii().is_empty()
    }

    /// The current line's number, counted from 1.
    pub fn line_number(&self) -> u64 {
        self.line_number.max(1)
    }

    /// Moves to the next line, skipping what is left of this one. Returns false at the end of the
    /// file.
    pub fn next_line(&mut self) -> Result<bool> {
        while self.next_piece()? {}
        if self.buffer.len() < self.next + 2 {
            self.refill()?;
        }
        if self.ending == Some(b'\r') && self.buffer.get(self.next) == Some(&b'\n') {
            self.next += 1;
        }
        if self.next == self.buffer.len() {
            return Ok(false);
        }
        self.line_number += 1;
        self.take_piece()?;
        Ok(true)
    }

    /// Moves to the next line that is not blank, and returns its first byte after any indentation.
    /// Returns `None` at the end of the file.
    pub fn next_filled_line(&mut self) -> Result<Option<u8>> {
        while self.next_piece_of_text()? {
            if let Some(&first) = self.piece().trim_ascii_start().first() {
                return Ok(Some(first));
            }
        }
        Ok(None)
    }

    /// Calls `visit` with the text and the line number of each line that starts with `marker`, up
    /// to the first line that does not. Returns that line's first byte, as `next_filled_line` does.
    pub fn read_comments(
        &mut self,
        marker: u8,
        mut visit: impl FnMut(&str, u64) -> Result<()>,
    ) -> Result<Option<u8>> {
        loop {
            match self.next_filled_line()? {
                Some(first) if first == marker => visit(&self.text(), self.line_number())?,
                other => return Ok(other),
            }
        }
    }

    /// Moves to the next piece if the current one is blank and its line goes on, since text may
    /// follow. Otherwise it moves to the next line.
    fn next_piece_of_text(&mut self) -> Result<bool> {
        Ok((self.piece().trim_ascii_start().is_empty() && self.next_piece()?)
            || self.next_line()?)
    }

    /// Moves to the next piece of the current line. Returns false if there is none.
    pub fn next_piece(&mut self) -> Result<bool> {
        let goes_on = !self.ends_line();
        if goes_on {
            self.take_piece()?;
        }
        Ok(goes_on)
    }

    /// The current line, or the current piece of a very long one, without its line end.
    pub fn piece(&self) -> &[u8] {
        &self.buffer[self.piece.clone()]
    }

    /// Whether the current piece is the last of its line.
    pub fn ends_line(&self) -> bool {
        self.ending.is_some()
    }

    /// The current piece as trimmed text. Use it for comments, where the end of a very long line
    /// does not matter.
    pub fn text(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(self.piece().trim_ascii())
    }

    /// The whole current line. It fails if the line is too long to come in one piece.
    #[inline]
    pub fn line_bytes(&self) -> Result<&[u8]> {
        if !self.ends_line() {
            return Err(Error::invalid(format!("the line is longer than {BUFFER_BYTES} bytes")));
        }
        Ok(self.piece())
    }

    /// [`Self::line_bytes`] as trimmed text.
    pub fn line(&self) -> Result<Cow<'_, str>> {
        self.line_bytes().map(|_| self.text())
    }

    /// Reads the rest of the input, so that the checksum at the end of a gzip file is verified.
    pub fn drain(&mut self) -> Result<()> {
        while !self.input_ended {
            self.next = self.buffer.len();
            self.refill()?;
        }
        Ok(())
    }

    fn take_piece(&mut self) -> Result<()> {
        let line_end = |text: &[u8]| memchr::memchr2(b'\n', b'\r', text);
        let mut length = line_end(&self.buffer[self.next..]);
        if length.is_none() {
            self.refill()?;
            length = line_end(&self.buffer);
        }
        let end = length.map_or(self.buffer.len(), |length| self.next + length);
        self.piece = self.next..end;
        self.ending = self.buffer.get(end).copied().or(self.input_ended.then_some(b'\n'));
        self.next = end + usize::from(length.is_some());
        Ok(())
    }

    /// Drops the bytes that have been consumed, and fills the rest of the buffer from the input.
    fn refill(&mut self) -> Result<()> {
        self.buffer.drain(..self.next);
        (self.piece, self.next) = (0..0, 0);
        if !self.input_ended {
            let room = BUFFER_BYTES - self.buffer.len();
            self.input_ended = read_more(&mut self.input, room, &mut self.buffer)? < room;
        }
        Ok(())
    }
}
