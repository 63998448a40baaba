//! Life 1.05: blocks of `.` and `*`, each placed by a `#P x y` line.

use super::builder::{Builder, Position};
use super::context::Context;
use super::fields::{after_tag, integers};
use super::pen::Pen;
use super::plaintext::draw_row;
use crate::common::error::{Error, Result};
use crate::files::Scanner;
use crate::life::Universe;

pub(super) fn read(scanner: &mut Scanner<'_>, context: &mut Context<'_>) -> Result<Universe> {
    let mut corner = None;
    let mut first = scanner.next_filled_line()?;
    while first == Some(b'#') {
        let line = scanner.text();
        if let Some(rule) = after_tag(&line, "#R") {
            context.state_rule(rule, scanner.line_number());
        } else if let Some(position) = after_tag(&line, "#P") {
            corner = block_corner(position)?.or(corner);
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
            block_corner(position)?.map_or(Ok(()), |corner| pen.move_to(corner))?;
        } else if after_tag(&scanner.text(), "#R").is_some() {
            return Err(Error::invalid("the `#R` line must come before the cells"));
        }
        first = scanner.next_filled_line()?;
    }
    Ok(pen.finish()?.finish(context))
}

/// A bare `#P` moves nothing, as in Golly.
fn block_corner(position: &str) -> Result<Option<Position>> {
    if position.is_empty() {
        return Ok(None);
    }
    let [x, y] = integers(position)?;
    Ok(Some([x.into(), y.into(), 0]))
}
