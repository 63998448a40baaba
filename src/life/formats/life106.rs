//! Life 1.06: an `x y` pair a line.

use std::io::Write;

use super::builder::Builder;
use super::context::Context;
use super::fields::{after_tag, integers};
use super::reading_order::ReadingOrder;
use super::write::Output;
use crate::common::error::Result;
use crate::files::Scanner;
use crate::life::{Cell, Universe};

pub(super) fn read(scanner: &mut Scanner<'_>, context: &mut Context<'_>) -> Result<Universe> {
    let mut first = scanner.next_filled_line()?;
    while first == Some(b'#') {
        // The format has no rule, but some programs carry over the line of Life 1.05.
        if let Some(rule) = after_tag(&scanner.text(), "#R") {
            context.state_rule(rule, scanner.line_number());
        }
        first = scanner.next_filled_line()?;
    }
    let mut builder = Builder::new(context.settle_rule("B3/S23")?, context);
    while let Some(byte) = first {
        if byte != b'#' {
            let [x, y] = integers(&scanner.line()?)?;
            builder.add_cell(Cell::new(x, y))?;
        }
        first = scanner.next_filled_line()?;
    }
    Ok(builder.finish(context))
}

pub(super) fn write(cells: &ReadingOrder<'_>, output: &mut Output<'_>) -> Result<()> {
    writeln!(output, "#Life 1.06")?;
    cells.for_each_cell(|Cell { x, y, .. }| Ok(writeln!(output, "{x} {y}")?))
}
