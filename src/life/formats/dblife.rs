//! The format of David Bell's dblife. It is plaintext in which a count may come before a symbol.
//!
//! The rows are keystrokes for an editor. The first usually moves the cursor from the origin to the
//! top-left corner, with the keys of vi: `2k1h@!` goes 2 up and 1 left.

use super::input::{Builder, Context, Cursor};
use super::syntax::{integer, unexpected};
use crate::common::error::{Error, Result};
use crate::files::Scanner;
use crate::life::Universe;

/// Whether `line` is a row with a count in it, or a move of the cursor.
pub(super) fn is_own_line(line: &str) -> bool {
    let is_row = line.bytes().all(|byte| byte.is_ascii_digit() || b".Oo*".contains(&byte));
    is_row && line.contains(|c: char| c.is_ascii_digit()) && line.contains(['O', '*'])
        || is_move(line)
}

fn is_move(line: &str) -> bool {
    let keys = line.trim_end_matches('!').strip_suffix('@');
    keys.is_some_and(|keys| {
        keys.bytes().all(|byte| byte.is_ascii_digit() || b"hjkl".contains(&byte))
    })
}

/// Calls `visit` with each symbol of `line` and its count.
fn for_each_run(line: &str, mut visit: impl FnMut(&str, u64) -> Result<()>) -> Result<()> {
    line.split_inclusive(|c: char| !c.is_ascii_digit()).try_for_each(|run| {
        match run.split_at(run.bytes().take_while(u8::is_ascii_digit).count()) {
            (count, "") => {
                Err(Error::invalid(format!("the count {} has no symbol after it", integer(count)?)))
            }
            ("", symbol) => visit(symbol, 1),
            (count, symbol) => visit(symbol, integer(count)? as u64),
        }
    })
}

pub(super) fn read(scanner: &mut Scanner<'_>, context: &mut Context<'_>) -> Result<Universe> {
    scanner.read_comments(b'!', |_, _| Ok(()))?;
    let builder = Builder::new(context.choose_rule("B3/S23")?, context);
    let mut corner = builder.placement(0, 0);
    if is_move(&scanner.line()?) {
        corner = [0; 3];
        for_each_run(&scanner.line()?, |key, count| {
            corner[0] += i128::from(count) * (i128::from(key == "l") - i128::from(key == "h"));
            corner[1] += i128::from(count) * (i128::from(key == "j") - i128::from(key == "k"));
            Ok(())
        })?;
    }
    let (mut cursor, mut has_line) =
        (Cursor::new(builder, corner), !is_move(&scanner.line()?) || scanner.next_line()?);
    while has_line {
        let line = scanner.line()?;
        if !line.starts_with('!') {
            for_each_run(&line, |symbol, count| match symbol {
                "." | "O" | "o" | "*" => cursor.draw(symbol != ".", count),
                _ => Err(unexpected(symbol.as_bytes(), "a row, which is counts, `.` and `O`")),
            })?;
            cursor.skip_rows(1)?;
        }
        has_line = scanner.next_line()?;
    }
    Ok(cursor.finish()?.finish(context))
}
