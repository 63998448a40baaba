//! The formats that draw a picture with one character for each cell: plaintext and Life 1.05.

use std::io::Write;

use super::input::{Builder, Context, Cursor, Position};
use super::output::{Output, ReadingOrder};
use super::syntax::{after_tag, integers, unexpected};
use crate::common::error::{Error, Result};
use crate::files::Scanner;
use crate::life::{Cell, Universe};

/// Whether the picture that starts with `head` draws live cells as `#`, and so has no `O`.
pub(super) fn is_hash_alive(head: &[u8]) -> bool {
    let lines = || head.split(|byte| b"\n\r".contains(byte)).map(<[u8]>::trim_ascii);
    let is_comment = |line: &[u8]| matches!(line, [b'!' | b'#', ..]);
    lines().all(|line| is_hash_row(line) || is_comment(line))
        && lines().any(|line| is_hash_row(line) && line.contains(&b'#') && line.len() > 1)
        && !lines().any(|line| line.starts_with(b"#P") || line.starts_with(b"#N "))
}

/// A row with blanks in it is refused, and must not pass for a comment.
fn is_hash_row(line: &[u8]) -> bool {
    line.iter().all(|byte| b".# \t".contains(byte))
}

/// Reads plaintext, which has `!` comments and rows of `.` and `O`.
pub(super) fn read(scanner: &mut Scanner<'_>, context: &mut Context<'_>) -> Result<Universe> {
    let rule = context.choose_rule("B3/S23")?;
    let builder = Builder::new(rule, context);
    let corner = builder.placement(0, 0);
    let mut cursor = Cursor::new(builder, corner);
    let (mut margin, is_hash_alive) = (None, is_hash_alive(scanner.head()));
    while scanner.next_line()? {
        let text = scanner.piece().trim_ascii_start();
        let indent = scanner.piece().len() - text.len();
        let is_row = is_hash_row(text) && (is_hash_alive || text.contains(&b'.'));
        match text.first() {
            // Blank lines among the opening comments are not rows.
            Some(b'!' | b'#') if !is_row && margin.is_none() => cursor.move_to(corner)?,
            Some(b'#') if !is_row && is_hash_alive => {
                return Err(Error::invalid(
                    "`#` is a live cell above, so this cannot be a comment; start comments with \
                     `!`",
                ));
            }
            Some(b'!' | b'#') if !is_row => {}
            Some(_) if *margin.get_or_insert(indent) != indent => {
                return Err(Error::invalid(
                    "the row is not indented like the first; write a dead cell as `.`",
                ));
            }
            _ => draw_row(scanner, &mut cursor, is_hash_alive)?,
        }
    }
    Ok(cursor.finish()?.finish(context))
}

/// Reads Life 1.05, in which each block of rows is placed by a `#P x y` line.
pub(super) fn read_life105(
    scanner: &mut Scanner<'_>,
    context: &mut Context<'_>,
) -> Result<Universe> {
    let mut corner = None;
    let mut first = scanner.read_comments(b'#', |line, number| {
        if let Some(rule) = after_tag(line, "#R") {
            context.record_rule(rule, number);
        } else if let Some(position) = after_tag(line, "#P") {
            corner = block_corner(position)?.or(corner);
        }
        Ok(())
    })?;

    let builder = Builder::new(context.choose_rule("B3/S23")?, context);
    let corner = corner.unwrap_or(builder.placement(0, 0));
    let mut cursor = Cursor::new(builder, corner);
    while let Some(byte) = first {
        if byte != b'#' {
            draw_row(scanner, &mut cursor, false)?;
        } else if let Some(position) = after_tag(&scanner.text(), "#P") {
            block_corner(position)?.map_or(Ok(()), |corner| cursor.move_to(corner))?;
        } else if after_tag(&scanner.text(), "#R").is_some() {
            return Err(Error::invalid("the `#R` line must come before the cells"));
        }
        first = scanner.next_filled_line()?;
    }
    Ok(cursor.finish()?.finish(context))
}

/// Parses what follows `#P`. As in Golly, a `#P` with no numbers does not move the position.
fn block_corner(position: &str) -> Result<Option<Position>> {
    if position.is_empty() {
        return Ok(None);
    }
    let [x, y] = integers(position)?;
    Ok(Some([x.into(), y.into(), 0]))
}

/// Draws the scanner's current line as a row of a picture, and moves the cursor to the next row.
fn draw_row(scanner: &mut Scanner<'_>, cursor: &mut Cursor, is_hash_alive: bool) -> Result<()> {
    let mut text = scanner.piece().trim_ascii_start();
    loop {
        if scanner.ends_line() {
            text = text.trim_ascii_end();
        }
        let is_stray = |byte: &u8| {
            !(matches!(byte, b'.' | b'O' | b'o' | b'*') || is_hash_alive && *byte == b'#')
        };
        if let Some(at) = text.iter().position(is_stray) {
            return Err(unexpected(
                &text[at..],
                "a picture, where `.` is dead and `O` or `*` alive",
            ));
        }
        text.iter().try_for_each(|&symbol| cursor.draw(symbol != b'.', 1))?;
        if !scanner.next_piece()? {
            return cursor.skip_rows(1);
        }
        text = scanner.piece();
    }
}

/// The largest picture that is written. Dead cells take a byte each too, so two distant gliders
/// could fill a disk.
const MAX_CELLS: u128 = 1 << 32;

pub(super) fn write(cells: &ReadingOrder<'_>, output: &mut Output<'_>) -> Result<()> {
    let Some(bounds) = cells.bounds() else { return Ok(writeln!(output, "!No live cells")?) };
    let [width, height, _] = bounds.size();
    if bounds.volume() > MAX_CELLS {
        return Err(Error::limit(format!(
            "a picture of {width} x {height} cells is over the limit of 2^32; write .rle instead"
        )));
    }
    writeln!(output, "!Size: {width} x {height}")?;
    let width = width as i64;
    // The next cell to write, counted from the corner.
    let mut at = Cell::default();
    cells.for_each_run(|first, length| {
        let first = first.minus(bounds.min());
        while at.y < first.y {
            end_row(width - at.x, output)?;
            at = Cell::new(0, at.y + 1);
        }
        repeat(b'.', first.x - at.x, output)?;
        at.x = first.x + length as i64;
        repeat(b'O', length as i64, output)
    })?;
    end_row(width - at.x, output)
}

fn end_row(dead: i64, output: &mut Output<'_>) -> Result<()> {
    repeat(b'.', dead, output)?;
    Ok(writeln!(output)?)
}

fn repeat(symbol: u8, count: i64, output: &mut Output<'_>) -> Result<()> {
    let symbols = [symbol; 64];
    (0..count / 64).try_for_each(|_| output.write_all(&symbols))?;
    Ok(output.write_all(&symbols[..count as usize % 64])?)
}
