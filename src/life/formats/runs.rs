//! The run-length data of RLE and RLE3, such as `bo$2bo$3o!`.

use std::io::Write;

use super::context::Context;
use super::fields::unexpected;
use super::pen::Pen;
use super::reading_order::ReadingOrder;
use super::write::Output;
use crate::common::error::{Error, Result};
use crate::files::Scanner;
use crate::life::Cell;

/// Draws the data that starts on the scanner's current line. Returns whether `!` closed it.
pub(super) fn read(
    scanner: &mut Scanner<'_>,
    context: &Context<'_>,
    pen: &mut Pen,
    dimensions: usize,
) -> Result<bool> {
    let mut decoder = Decoder { context, pen, dimensions, count: 0, prefix: None };
    let mut first = scanner.piece().trim_ascii_start().first().copied();
    while let Some(byte) = first {
        if byte != b'#' && decoder.line(scanner)? {
            return Ok(true);
        }
        first = scanner.next_filled_line()?;
    }
    decoder.expect_no_count("the end of the file")?;
    Ok(false)
}

struct Decoder<'a> {
    context: &'a Context<'a>,
    pen: &'a mut Pen,
    dimensions: usize,
    /// The digits so far, or 0 if there are none. A line break does not end them.
    count: u64,
    /// The last symbol, if it was one of `p` to `y`: alone a live cell, before a capital a state.
    prefix: Option<u8>,
}

impl Decoder<'_> {
    /// Returns whether the line had the closing `!`.
    fn line(&mut self, scanner: &mut Scanner<'_>) -> Result<bool> {
        let mut indent = scanner.piece().len() - scanner.piece().trim_ascii_start().len();
        loop {
            let text = &scanner.piece()[indent..];
            let mut text = if scanner.ends_line() { text.trim_ascii_end() } else { text };
            while !text.is_empty() {
                if self.prefix.is_none() {
                    text = &text[self.short_runs(text)..];
                }
                match text.first() {
                    Some(b'!') => return self.expect_no_count("`!`").map(|()| true),
                    Some(_) => self.any_byte(text)?,
                    None => break,
                }
                text = &text[1..];
            }
            if !scanner.next_piece()? {
                return Ok(false);
            }
            indent = 0;
        }
    }

    /// Takes bytes for as long as they spell runs that fit the pen's word, and returns how many.
    ///
    /// In a soup no processor can predict whether a digit or a symbol comes next, so both go
    /// through the same arithmetic, with operands from a table.
    fn short_runs(&mut self, text: &[u8]) -> usize {
        let (mut count, mut word) = (self.count, self.pen.word);
        let mut taken = 0;
        for &byte in text {
            let effect = &EFFECTS[usize::from(byte)];
            let run = count.max(1);
            if !word.has_room_for(run | effect.is_rare) {
                break;
            }
            word.push(effect.is_live, run & !effect.is_digit);
            count = (10 * count + u64::from(byte & 15)) & effect.is_digit;
            taken += 1;
        }
        (self.count, self.pen.word) = (count, word);
        taken
    }

    /// Takes the first byte of `text`, whatever it is.
    fn any_byte(&mut self, text: &[u8]) -> Result<()> {
        let (byte, prefix, run) = (text[0], self.prefix.take(), self.count.max(1));
        match byte {
            b'0'..=b'9' => return self.digit(byte - b'0'),
            b' ' | b'\t' => return self.expect_no_count("a space"),
            b'b' | b'.' => self.pen.draw(false, run)?,
            b'o' => self.pen.draw(true, run)?,
            b'p'..=b'y' => {
                self.prefix = Some(byte);
                self.pen.draw(true, run)?;
            }
            b'A'..=b'X' => {
                let high = prefix.map_or(0, |prefix| 24 * u64::from(prefix - b'o'));
                self.pen.draw(self.context.is_alive(high + u64::from(byte - b'A') + 1)?, run)?;
            }
            b'$' => self.pen.skip_rows(run)?,
            b'/' if self.dimensions == 3 => self.pen.skip_planes(run)?,
            _ => return Err(unexpected(text, "RLE data, which is counts, b, o, $ and !")),
        }
        self.count = 0;
        Ok(())
    }

    fn digit(&mut self, digit: u8) -> Result<()> {
        match self.count.checked_mul(10).and_then(|tens| tens.checked_add(digit.into())) {
            None => Err(Error::invalid("a run's count does not fit in 64 bits")),
            Some(0) => Err(Error::invalid("a run's count starts with 0")),
            Some(count) => {
                self.count = count;
                Ok(())
            }
        }
    }

    fn expect_no_count(&self, found: &str) -> Result<()> {
        match self.count {
            0 => Ok(()),
            count => Err(Error::invalid(format!(
                "the count {count} is followed by {found}, not by b, o or $"
            ))),
        }
    }
}

/// What a byte is to [`Decoder::short_runs`], as masks of all ones or all zeros.
#[derive(Clone, Copy)]
struct Effect {
    is_digit: u64,
    is_live: u64,
    is_rare: u64,
}

static EFFECTS: [Effect; 256] = {
    let dead = Effect { is_digit: 0, is_live: 0, is_rare: 0 };
    let mut effects = [dead; 256];
    let mut byte = 0;
    while byte < 256 {
        effects[byte] = match byte as u8 {
            b'b' | b'.' => dead,
            b'o' | b'A' => Effect { is_live: !0, ..dead },
            b'1'..=b'9' => Effect { is_digit: !0, ..dead },
            _ => Effect { is_rare: !0, ..dead },
        };
        byte += 1;
    }
    effects
};

/// Writes the data of `cells`, counted from `corner`, and the closing `!`.
pub(super) fn write(cells: &ReadingOrder<'_>, corner: Cell, output: &mut Output<'_>) -> Result<()> {
    let mut line = Line { output, text: [0; 2 * LINE_WIDTH], length: 0 };
    // The last cell that has been written, or the corner while there is none in this row.
    let (mut at, mut in_row) = (corner, false);
    cells.for_each_run(|first, length| {
        if first.z != at.z {
            line.push(first.z.abs_diff(at.z), b'/')?;
            (at, in_row) = (Cell { z: first.z, ..corner }, false);
        }
        if first.y != at.y {
            line.push(first.y.abs_diff(at.y), b'$')?;
            (at, in_row) = (Cell { x: corner.x, ..first }, false);
        }
        line.push(first.x.abs_diff(at.x) - u64::from(in_row), b'b')?;
        (at.x, in_row) = (first.x.wrapping_add_unsigned(length - 1), true);
        line.push(length, b'o')
    })?;
    line.push(1, b'!')?;
    line.end(line.length)
}

/// Golly's limit.
const LINE_WIDTH: usize = 70;

/// Breaks lines between runs, for newer versions of Golly refuse a break inside one.
struct Line<'a, 'b> {
    output: &'a mut Output<'b>,
    text: [u8; 2 * LINE_WIDTH],
    length: usize,
}

impl Line<'_, '_> {
    #[inline]
    fn push(&mut self, count: u64, symbol: u8) -> Result<()> {
        let before = self.length;
        match count {
            0 => return Ok(()),
            // The symbol overwrites a count of 1, which saves an unpredictable branch.
            1..=9 => {
                self.text[before] = b'0' + count as u8;
                self.length += usize::from(count > 1);
            }
            _ => self.push_digits(count),
        }
        self.text[self.length] = symbol;
        self.length += 1;
        if self.length > LINE_WIDTH { self.end(before) } else { Ok(()) }
    }

    fn push_digits(&mut self, mut count: u64) {
        let digits = count.ilog10() as usize + 1;
        for digit in self.text[self.length..][..digits].iter_mut().rev() {
            *digit = b'0' + (count % 10) as u8;
            count /= 10;
        }
        self.length += digits;
    }

    /// Writes the first `length` bytes as a line, and keeps the rest for the next.
    fn end(&mut self, length: usize) -> Result<()> {
        self.output.write_all(&self.text[..length])?;
        self.text.copy_within(length..self.length, 0);
        self.length -= length;
        Ok(self.output.write_all(b"\n")?)
    }
}
