//! The format of Golly's 3D.lua: RLE with `/` between planes, on a cubic torus.

use std::io::Write;

use super::format::RLE3_SIDES;
use super::input::{Builder, Context, Cursor};
use super::output::{Output, ReadingOrder};
use super::rle::{read_runs, write_runs};
use super::syntax::{after, integer, integers, settings};
use crate::common::error::{Error, Result};
use crate::common::text::quoted;
use crate::files::Scanner;
use crate::life::{Area, Topology, Universe};

pub(super) fn read(scanner: &mut Scanner<'_>, context: &mut Context<'_>) -> Result<Universe> {
    let mut header = Header { side: *RLE3_SIDES.end(), position: [0; 3], size: [0; 3] };
    scanner.next_filled_line()?;
    let first_line = scanner.line()?;
    let keys = after(&first_line, "3D").ok_or(Error::invalid("an RLE3 file starts with `3D`"))?;
    header.read(keys, scanner.line_number(), context)?;
    let has_data = loop {
        match scanner.next_filled_line()? {
            None => break false,
            Some(b'#') => {}
            Some(_) if scanner.piece().contains(&b'=') => {
                header.read(&scanner.line()?, scanner.line_number(), context)?;
            }
            Some(_) => break true,
        }
    };

    let mut rule = context.choose_rule("3D5..7/6")?;
    if rule.dimensions() != 3 {
        return Err(Error::invalid(format!("an RLE3 file needs a 3D rule, and {rule} is 2D")));
    }
    if rule.topology().is_unbounded() {
        rule = rule.on(Topology::parse(&format!("T{}", header.side), 3)?);
    }
    let corner = header.position.map(|at| i128::from(at) - i128::from(header.side / 2));
    let mut cursor = Cursor::new(Builder::new(rule, context), corner);
    if !(has_data && read_runs(scanner, context, &mut cursor, 3)?) {
        context.warn("the data has no closing `!`; the file may be cut short");
    }
    Ok(cursor.finish()?.finish(context))
}

struct Header {
    side: i64,
    /// The pattern's position, counted from the cube's corner.
    position: [i64; 3],
    size: [i64; 3],
}

impl Header {
    fn read(&mut self, line: &str, number: u64, context: &mut Context<'_>) -> Result<()> {
        for (key, value) in settings(line) {
            match &*key {
                "version" if value != "1" => {
                    return Err(Error::invalid(format!(
                        "RLE3 version {} is unknown",
                        quoted(&value)
                    )));
                }
                "size" => self.side = integer(&value)?,
                "pos" => self.position = integers(&value)?,
                "gen" => context.record_generation(&value, number),
                "x" => self.size[0] = integer(&value)?,
                "y" => self.size[1] = integer(&value)?,
                "z" => self.size[2] = integer(&value)?,
                "rule" => context.record_rule(&value, number),
                _ => {}
            }
        }
        let Self { side, position, size } = *self;
        let fits = |(at, size): (i64, i64)| at >= 0 && at.saturating_add(size) <= side;
        if side < 1 || !position.into_iter().zip(size).all(fits) {
            return Err(Error::invalid(format!(
                "a pattern of size {size:?} at {position:?} does not fit in a cube of side {side}"
            )));
        }
        Ok(())
    }
}

pub(super) fn write(
    universe: &Universe,
    cells: &ReadingOrder<'_>,
    output: &mut Output<'_>,
) -> Result<()> {
    let cube = universe.rule.topology().area();
    let corner = cells.bounds().unwrap_or(cube).min();
    let [x, y, z] = corner.minus(cube.min()).to_array();
    write!(output, "3D version=1 size={} pos={x},{y},{z}", cube.size()[0])?;
    if universe.generation != 0 {
        write!(output, " gen={}", universe.generation)?;
    }
    let [width, height, depth] = cells.bounds().map(Area::size).unwrap_or_default();
    let rule = universe.rule.clone().on(Topology::unbounded(3));
    writeln!(output, "\nx={width} y={height} z={depth} rule={rule}")?;
    write_runs(cells, corner, output)
}
