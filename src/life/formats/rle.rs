//! Run-length encoding: comments, a header such as `x = 3, y = 3, rule = B3/S23`, and runs.

use std::io::Write;

use super::builder::Builder;
use super::context::Context;
use super::fields::{after, after_tag, integers, is_integer, settings, split_off_rule, words};
use super::pen::Pen;
use super::reading_order::ReadingOrder;
use super::runs;
use super::write::Output;
use crate::common::error::{Error, Result};
use crate::common::text::quoted;
use crate::files::Scanner;
use crate::life::{Area, Universe};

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

    let builder = Builder::new(context.settle_rule("B3/S23")?, context);
    let [width, height] = preamble.size.unwrap_or_default();
    let corner = match preamble.position.or(preamble.old_position) {
        Some([x, y]) => [x.into(), y.into(), 0],
        None => builder.placement(width, height),
    };
    let mut pen = Pen::new(builder, corner);
    let closed = has_data && runs::read(scanner, context, &mut pen, 2)?;
    let [x, y, _] = pen.offset();
    let rows = y as u128 + u128::from(x > 0);
    if !closed && rows < height {
        context.warn(format!(
            "the data has no closing `!` and only {rows} of the header's {height} rows; the file \
             may be cut short"
        ));
    }
    Ok(pen.finish()?.finish(context))
}

/// Whether `line` starts with one of the header's keys and `=`.
pub(super) fn is_header(line: &str) -> bool {
    let mut rests = ["x", "y", "rule"].into_iter().filter_map(|key| after(line, key));
    rests.any(|rest| rest.trim_start().starts_with('='))
}

/// What stands before the data.
#[derive(Default)]
struct Preamble {
    /// Only a hint for placing the data: it can be too small, or enormous.
    size: Option<[u128; 2]>,
    position: Option<[i64; 2]>,
    /// From the `#P` and `#R` lines of older programs.
    old_position: Option<[i64; 2]>,
    has_rule: bool,
}

impl Preamble {
    fn comment(&mut self, line: &str, number: u64, context: &mut Context<'_>) -> Result<()> {
        let is_pair = |text: &&str| words(text).map(is_integer).eq([true, true]);
        if let Some(extension) = after(line, "#CXRLE") {
            for (key, value) in settings(extension) {
                match &*key {
                    "pos" => self.position = Some(integers(&value)?),
                    "gen" => context.state_generation(&value, number),
                    _ => {}
                }
            }
        } else if let Some(pair) = after_tag(line, "#P").or(after_tag(line, "#R")).filter(is_pair) {
            self.old_position = Some(integers(pair)?);
        } else if let Some(rule) = after_tag(line, "#R").filter(|_| !self.has_rule) {
            context.state_rule(rule, number);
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
            context.state_rule(rule, number);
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

/// A side that is negative or passes 128 bits says nothing, like one of 0.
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
    runs::write(cells, corner, output)
}
