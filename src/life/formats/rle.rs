//! Run-length encoding: comments, a header such as `x = 3, y = 3, rule = B3/S23`, and runs.

use std::io::Write;

use super::input::{Builder, Context, Cursor};
use super::output::{Output, ReadingOrder};
use super::syntax::{after, after_tag, integers, is_integer, settings, unexpected, words};
use crate::common::error::{Error, Result};
use crate::common::text::quoted;
use crate::files::Scanner;
use crate::life::{Area, Cell, Universe};

pub(super) fn read(scanner: &mut Scanner<'_>, context: &mut Context<'_>) -> Result<Universe> {
    let mut preamble = Preamble::default();
    let has_data = loop {
        match scanner.next_filled_line()? {
            None => break false,
            Some(b'#') => preamble.comment(&scanner.text(), scanner.line_number(), context)?,
            Some(_) if is_header(&scanner.text()) => {
                preamble.header(&scanner.line()?, scanner.line_number(), context)?;
            }
            Some(_) => break true,
        }
    };
    if !has_data && preamble.size.is_none() {
        return Err(Error::invalid("the file has comments but no pattern"));
    }

    let builder = Builder::new(context.choose_rule("B3/S23")?, context);
    let [width, height] = preamble.size.unwrap_or_default();
    let corner = match preamble.position.or(preamble.old_position) {
        Some([x, y]) => [x.into(), y.into(), 0],
        None => builder.placement(width, height),
    };
    let mut cursor = Cursor::new(builder, corner);
    let closed = has_data && read_runs(scanner, context, &mut cursor, 2)?;
    let [x, y, _] = cursor.offset();
    let rows = y as u128 + u128::from(x > 0);
    if !closed && rows < height {
        context.warn(format!(
            "the data has no closing `!` and only {rows} of the header's {height} rows; the file \
             may be cut short"
        ));
    }
    while closed && scanner.next_line()? {
        warn_of_script(&scanner.text(), context);
    }
    Ok(cursor.finish()?.finish(context))
}

/// LifeViewer runs a script in the comments, before the data or after it.
fn warn_of_script(comment: &str, context: &mut Context<'_>) {
    if comment.split_whitespace().any(|word| word == "PASTE") {
        context.warn("a LifeViewer script adds cells with PASTE, and those are left out");
    }
}

/// Whether `line` starts with one of the header's keys and `=`.
pub(super) fn is_header(line: &str) -> bool {
    let mut rests = ["x", "y", "rule"].into_iter().filter_map(|key| after(line, key));
    rests.any(|rest| rest.trim_start().starts_with('='))
}

/// What the comments and the header before the data have said.
#[derive(Default)]
struct Preamble {
    /// The size in the header. It is used only to place the data, because it can be too small, or
    /// enormous.
    size: Option<[u128; 2]>,
    position: Option<[i64; 2]>,
    /// The position in a `#P` or `#R` line, which older programs write.
    old_position: Option<[i64; 2]>,
    has_rule: bool,
}

impl Preamble {
    fn comment(&mut self, line: &str, number: u64, context: &mut Context<'_>) -> Result<()> {
        warn_of_script(line, context);
        let is_pair = |text: &&str| words(text).map(is_integer).eq([true, true]);
        if let Some(extension) = after(line, "#CXRLE") {
            for (key, value) in settings(extension) {
                match &*key {
                    "pos" => self.position = Some(integers(&value)?),
                    "gen" => context.record_generation(&value, number),
                    _ => {}
                }
            }
        } else if let Some(pair) = after_tag(line, "#P").or(after_tag(line, "#R")).filter(is_pair) {
            self.old_position = Some(integers(pair)?);
        } else if let Some(rule) = after_tag(line, "#R").filter(|_| !self.has_rule) {
            context.record_rule(rule, number);
        }
        Ok(())
    }

    fn header(&mut self, line: &str, number: u64, context: &mut Context<'_>) -> Result<()> {
        if line.contains(['$', '!']) {
            return Err(Error::invalid(
                "the header runs into the data; break the line between them",
            ));
        }
        let (sizes, rule) = split_off_rule(line);
        if let Some(rule) = rule {
            context.record_rule(rule, number);
            self.has_rule = true;
        }
        let size = self.size.get_or_insert_default();
        for (key, value) in settings(sizes) {
            if let Some(axis) = ["x", "y"].iter().position(|&name| name == key) {
                size[axis] = side(&value)?;
            }
        }
        Ok(())
    }
}

/// Splits `line` before `rule =`, whose value runs to the end and may itself hold `=`.
fn split_off_rule(line: &str) -> (&str, Option<&str>) {
    let found = line.to_ascii_lowercase().find("rule").and_then(|at| {
        let rule = line[at + 4..].trim_start().strip_prefix(['=', ':'])?;
        Some((&line[..at], Some(rule.trim().trim_end_matches([',', ';']))))
    });
    found.unwrap_or((line, None))
}

/// Parses a size in the header. One that is negative or does not fit in 128 bits counts as 0, which
/// means unknown.
fn side(text: &str) -> Result<u128> {
    if !is_integer(text) {
        return Err(Error::invalid(format!(
            "{} is not a size; a header looks like `x = 3, y = 3, rule = B3/S23`",
            quoted(text)
        )));
    }
    Ok(text.parse().unwrap_or(0))
}

pub(super) fn write(
    universe: &Universe,
    cells: &ReadingOrder<'_>,
    output: &mut Output<'_>,
) -> Result<()> {
    let corner = cells.bounds().map(Area::min).unwrap_or_default();
    let [width, height, _] = cells.bounds().map(Area::size).unwrap_or_default();
    write!(output, "#CXRLE Pos={},{}", corner.x, corner.y)?;
    if universe.generation != 0 {
        write!(output, " Gen={}", universe.generation)?;
    }
    writeln!(output, "\nx = {width}, y = {height}, rule = {}", universe.rule)?;
    write_runs(cells, corner, output)
}

/// Draws run-length data such as `bo$2bo$3o!`, which starts on the scanner's current line. Returns
/// whether a `!` closed it.
pub(super) fn read_runs(
    scanner: &mut Scanner<'_>,
    context: &Context<'_>,
    cursor: &mut Cursor,
    dimensions: usize,
) -> Result<bool> {
    let mut decoder = RunDecoder { context, cursor, dimensions, count: 0, prefix: None };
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

struct RunDecoder<'a> {
    context: &'a Context<'a>,
    cursor: &'a mut Cursor,
    dimensions: usize,
    /// The count that has been read for the next run, or 0 if there is none. It may continue on the
    /// next line.
    count: u64,
    /// The last symbol, if it was one of `p` to `y`. Alone, such a letter is a live cell. Before a
    /// capital, it is the first half of a state.
    prefix: Option<u8>,
}

impl RunDecoder<'_> {
    /// Decodes the scanner's current line, and returns whether it had the closing `!`.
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
                    // Some writers end with a count of dead cells or rows, and leave out its
                    // symbol.
                    Some(b'!') => return Ok(true),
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

    /// The fast path. It decodes the start of `text` for as long as the runs fit in the cursor's
    /// word, and returns the number of bytes that it took.
    ///
    /// In a soup, the processor cannot predict whether a digit or a symbol comes next. So both go
    /// through the same arithmetic without a branch, using masks from a table.
    fn short_runs(&mut self, text: &[u8]) -> usize {
        let (mut count, mut word) = (self.count, self.cursor.word);
        let mut taken = 0;
        for &byte in text {
            let class = &BYTE_CLASSES[usize::from(byte)];
            let run = count.max(1);
            if !word.has_room_for(run | class.is_other) {
                break;
            }
            word.push(class.is_live, run & !class.is_digit);
            count = (10 * count + u64::from(byte & 15)) & class.is_digit;
            taken += 1;
        }
        (self.count, self.cursor.word) = (count, word);
        taken
    }

    /// The general path, which decodes the first byte of `text`.
    fn any_byte(&mut self, text: &[u8]) -> Result<()> {
        let (byte, prefix, run) = (text[0], self.prefix.take(), self.count.max(1));
        match byte {
            b'0'..=b'9' => return self.digit(byte - b'0'),
            b' ' | b'\t' => return self.expect_no_count("a space"),
            b'b' | b'.' => self.cursor.draw(false, run)?,
            b'o' => self.cursor.draw(true, run)?,
            b'p'..=b'y' => {
                self.prefix = Some(byte);
                self.cursor.draw(true, run)?;
            }
            b'A'..=b'X' => {
                let high = prefix.map_or(0, |prefix| 24 * u64::from(prefix - b'o'));
                self.cursor.draw(self.context.is_alive(high + u64::from(byte - b'A') + 1)?, run)?;
            }
            b'$' => self.cursor.skip_rows(run)?,
            b'/' if self.dimensions == 3 => self.cursor.skip_planes(run)?,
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

/// The class of a byte for [`RunDecoder::short_runs`]. Each field is a mask of all ones or all
/// zeros.
#[derive(Clone, Copy)]
struct ByteClass {
    is_digit: u64,
    is_live: u64,
    /// Whether the byte needs the general path.
    is_other: u64,
}

static BYTE_CLASSES: [ByteClass; 256] = {
    let dead = ByteClass { is_digit: 0, is_live: 0, is_other: 0 };
    let mut classes = [dead; 256];
    let mut byte = 0;
    while byte < 256 {
        classes[byte] = match byte as u8 {
            b'b' | b'.' => dead,
            b'o' | b'A' => ByteClass { is_live: !0, ..dead },
            b'1'..=b'9' => ByteClass { is_digit: !0, ..dead },
            _ => ByteClass { is_other: !0, ..dead },
        };
        byte += 1;
    }
    classes
};

/// Writes the data of `cells`, counted from `corner`, and the closing `!`.
pub(super) fn write_runs(
    cells: &ReadingOrder<'_>,
    corner: Cell,
    output: &mut Output<'_>,
) -> Result<()> {
    let mut line = LineWrapper { output, text: [0; 2 * LINE_WIDTH], length: 0 };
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

/// The longest line that Golly writes.
const LINE_WIDTH: usize = 70;

/// Wraps the output into lines. It breaks only between runs, because newer versions of Golly refuse
/// a break inside one.
struct LineWrapper<'a, 'b> {
    output: &'a mut Output<'b>,
    text: [u8; 2 * LINE_WIDTH],
    length: usize,
}

impl LineWrapper<'_, '_> {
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
