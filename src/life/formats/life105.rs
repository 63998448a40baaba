//! Life 1.05: blocks of `.` and `*`, each placed by a `#P x y` line.

use super::builder::{Builder, Context, Position};
use super::fields::{after_tag, integers};
use super::pen::Pen;
use super::plaintext::draw_row;
use super::scanner::Scanner;
use crate::error::{Error, Result};
use crate::life::Universe;

pub(super) fn read(scanner: &mut Scanner<'_>, context: &mut Context<'_>) -> Result<Universe> {
    let mut corner = None;
    let mut first = scanner.next_filled_line()?;
    while first == Some(b'#') {
        let line = scanner.text();
        if let Some(rule) = after_tag(&line, "#R") {
            context.state_rule(rule, scanner.line_number());
        } else if let Some(position) = after_tag(&line, "#P") {
            corner = Some(block_corner(position)?);
        }
        first = scanner.next_filled_line()?;
    }

    let builder = Builder::new(context.settle_rule("B3/S23")?, context);
    let corner = corner.unwrap_or(builder.placement(0, 0));
    let mut pen = Pen::new(builder, corner);
    while let Some(byte) = first {
        if byte != b'#' {
            draw_row(scanner, &mut pen)?;
        } else if let Some(position) = after_tag(&scanner.text(), "#P") {
            pen.move_to(block_corner(position)?)?;
        } else if after_tag(&scanner.text(), "#R").is_some() {
            return Err(Error::invalid("the `#R` line must come before the cells"));
        }
        first = scanner.next_filled_line()?;
    }
    Ok(pen.finish()?.finish(context))
}

/// A bare `#P` is the origin.
fn block_corner(position: &str) -> Result<Position> {
    let [x, y] = if position.is_empty() { [0, 0] } else { integers(position)? };
    Ok([x.into(), y.into(), 0])
}
