//! Lists of coordinates, with one cell on each line: the xyz, cube and axial formats, and Life
//! 1.06.
//!
//! The first three may start with a comment such as `# rule=B2/S2H gen=40 coords=cube`.

use std::io::Write;

use super::input::{Builder, Context};
use super::output::{Output, ReadingOrder};
use super::syntax::{
    after_tag, integer, integers, is_integer, numbers, settings, uncommented, words,
};
use crate::common::error::{Error, Result};
use crate::common::names::find_by_name;
use crate::common::number::Numeral;
use crate::common::text::quoted;
use crate::files::Scanner;
use crate::life::hex::{Axial, Cube};
use crate::life::{Cell, Neighbourhood, Rule, Universe};

/// What the numbers on a line mean.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Axes {
    Xy,
    Xyz,
    Cube,
    Axial,
}

impl Axes {
    const ALL: [Self; 4] = [Self::Xy, Self::Xyz, Self::Cube, Self::Axial];

    fn name(self) -> &'static str {
        match self {
            Self::Xy => "xy",
            Self::Xyz => "xyz",
            Self::Cube => "cube",
            Self::Axial => "axial",
        }
    }

    /// The axes that a spreadsheet's row of column names gives, such as `x,y`.
    pub fn of_heading(line: &str) -> Option<Self> {
        match &*words(line).collect::<Vec<_>>().join(" ").to_ascii_lowercase() {
            "x y" => Some(Self::Xy),
            "x y z" => Some(Self::Xyz),
            "q r s" => Some(Self::Cube),
            "q r" => Some(Self::Axial),
            _ => None,
        }
    }

    pub fn default_rule(self) -> &'static str {
        match self {
            Self::Xy => "B3/S23",
            Self::Xyz => "3D2,3/3",
            Self::Cube | Self::Axial => "B2/S2H",
        }
    }
}

/// Reads a list of coordinates. `asked` overrides what the file says about its axes.
pub(super) fn read(
    scanner: &mut Scanner<'_>,
    context: &mut Context<'_>,
    asked: Option<Axes>,
) -> Result<Universe> {
    let mut stated = None;
    let mut first = scanner.next_filled_line()?;
    while first.is_some() {
        let line = scanner.text();
        refuse_spreadsheet_notation(&line)?;
        if line.trim_start().starts_with('#') {
            stated = read_comment(line.trim_start(), scanner.line_number(), context)?.or(stated);
        } else if let Some(axes) = Axes::of_heading(&line) {
            stated = Some(axes);
        } else if words(&line).next().is_some() {
            break;
        }
        first = scanner.next_filled_line()?;
    }

    let are_triples = first.is_some() && words(&scanner.text()).count() == 3;
    let square = if are_triples { Axes::Xyz } else { Axes::Xy };
    let known = asked.or(stated);
    let (axes, rule) = choose_axes(known, square, context)?;
    let mut builder = Builder::new(rule, context);
    while let Some(byte) = first {
        let line = if byte == b'#' { scanner.text() } else { scanner.line()? };
        refuse_spreadsheet_notation(&line)?;
        if words(&line).next().is_some() {
            builder.add_cell(read_cell(&line, axes, context)?)?;
        }
        first = scanner.next_filled_line()?;
    }
    Ok(builder.finish(context))
}

/// Chooses the axes and the rule. If the axes are not `known`, they are `square`, or their
/// hexagonal counterpart under a hexagonal rule.
fn choose_axes(
    known: Option<Axes>,
    square: Axes,
    context: &mut Context<'_>,
) -> Result<(Axes, Rule)> {
    let is_guess = known.is_none() && !context.has_rule();
    let rule = context.choose_rule(known.unwrap_or(square).default_rule())?;
    let axes = known.unwrap_or(match (rule.neighbourhood(), square) {
        (Neighbourhood::Hexagonal, Axes::Xyz) => Axes::Cube,
        (Neighbourhood::Hexagonal, _) => Axes::Axial,
        _ => square,
    });
    if axes == Axes::Xyz && rule.dimensions() == 2 {
        return Err(Error::invalid(format!("x y z coordinates need a 3D rule, and {rule} is 2D")));
    }
    if is_guess {
        context.warn(format!(
            "no rule is given, so the numbers are read as {} coordinates under {rule}; for \
             hexagons give a rule such as B2/S2H",
            axes.name()
        ));
    }
    Ok((axes, rule))
}

/// Takes the rule and the generation from a comment of `key=value` pairs, and returns its axes.
pub(super) fn read_comment(
    line: &str,
    number: u64,
    context: &mut Context<'_>,
) -> Result<Option<Axes>> {
    if !is_settings_comment(line) {
        return Ok(None);
    }
    let mut axes = None;
    for (key, value) in settings(line) {
        match &*key {
            "rule" => context.record_rule(&value, number),
            "gen" => context.record_generation(&value, number),
            "coords" => axes = Some(find_by_name(Axes::ALL, Axes::name, &value)?),
            _ => {}
        }
    }
    Ok(axes)
}

/// Whether a comment starts with `key=`. A comment in prose may have an `=` too, but not after its
/// first word.
fn is_settings_comment(line: &str) -> bool {
    let key = line.split_once('=').map(|(key, _)| key.trim_start_matches(['#', ';']).trim());
    key.is_some_and(|key| key.bytes().all(|byte| byte.is_ascii_alphabetic()))
}

/// Whether `line` is a comment with a `coords=` setting, as the writer puts first.
pub(super) fn names_axes(line: &str) -> bool {
    is_settings_comment(line) && settings(line).any(|(key, _)| key == "coords")
}

fn read_cell(line: &str, axes: Axes, context: &mut Context<'_>) -> Result<Cell> {
    match axes {
        Axes::Xy => numbers(line, coordinate).map(|[x, y]| Cell::new(x, y)),
        Axes::Xyz => numbers::<3>(line, coordinate).map(Cell::from),
        Axes::Axial => numbers(line, coordinate).and_then(|[q, r]| Axial { q, r }.to_cell()),
        Axes::Cube => cube_cell(numbers(line, coordinate)?, context),
    }
}

/// Parses a coordinate. NumPy and spreadsheets write whole numbers as `2.0` or `2.000000e+00`.
fn coordinate(word: &str) -> Result<i64> {
    integer(word).or_else(|error| {
        let Some(number) = Numeral::parse(word.as_bytes(), b'.') else { return Err(error) };
        match number.to_whole::<i64>() {
            Some(_) if number.may_group_thousands() => Err(Error::invalid(format!(
                "{} may be thousands; write it without a point",
                quoted(word)
            ))),
            // A larger number may have lost digits on its way through a float.
            Some(value) if value.unsigned_abs() < 1 << f64::MANTISSA_DIGITS => Ok(value),
            _ => Err(error),
        }
    })
}

/// Refuses two things that spreadsheets write and that would be misread here. An error value such
/// as `#N/A` would pass for a comment, and `(3)`, which means -3, would pass for 3.
fn refuse_spreadsheet_notation(line: &str) -> Result<()> {
    const ERRORS: [&str; 7] = ["#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"];
    let is_bracketed =
        |text: &str| text.split_once(')').is_some_and(|(inner, _)| is_integer(inner));
    if ERRORS.iter().any(|error| line.starts_with(error)) {
        Err(Error::invalid(format!("{} starts with a spreadsheet's error value", quoted(line))))
    } else if uncommented(line).split('(').skip(1).any(is_bracketed) {
        Err(Error::invalid(
            "a number stands alone in brackets; if it is negative, write a minus sign",
        ))
    } else {
        Ok(())
    }
}

/// Converts cube coordinates to a cell. They must have the same sum as all earlier ones in the
/// file.
pub(super) fn cube_cell([q, r, s]: [i64; 3], context: &mut Context<'_>) -> Result<Cell> {
    let cube = Cube { q, r, s };
    let sum = cube.sum()?;
    match *context.cube_sum.get_or_insert(sum) {
        first if first == sum => cube.to_cell(),
        first => Err(Error::invalid(format!(
            "the cube coordinates {q} {r} {s} add up to {sum}, and those before them to {first}"
        ))),
    }
}

pub(super) fn write(
    universe: &Universe,
    cells: &ReadingOrder<'_>,
    axes: Axes,
    cube_sum: i64,
    output: &mut Output<'_>,
) -> Result<()> {
    let Universe { rule, generation, .. } = universe;
    writeln!(output, "# rule={rule} gen={generation} coords={}", axes.name())?;
    cells.for_each_cell(|cell| {
        Ok(match axes {
            Axes::Xy => writeln!(output, "{} {}", cell.x, cell.y),
            Axes::Xyz => writeln!(output, "{} {} {}", cell.x, cell.y, cell.z),
            Axes::Axial => {
                Axial::from_cell(cell).map(|Axial { q, r }| writeln!(output, "{q} {r}"))?
            }
            Axes::Cube => Cube::from_cell(cell, cube_sum)
                .map(|Cube { q, r, s }| writeln!(output, "{q} {r} {s}"))?,
        }?)
    })
}

/// Reads Life 1.06, which has a pair of whole numbers on each line.
pub(super) fn read_life106(
    scanner: &mut Scanner<'_>,
    context: &mut Context<'_>,
) -> Result<Universe> {
    let mut first = scanner.read_comments(b'#', |line, number| {
        // The format has no rule, but some programs carry over the line of Life 1.05.
        if let Some(rule) = after_tag(line, "#R") {
            context.record_rule(rule, number);
        }
        Ok(())
    })?;
    let mut builder = Builder::new(context.choose_rule("B3/S23")?, context);
    while let Some(byte) = first {
        if byte != b'#' {
            let [x, y] = integers(&scanner.line()?)?;
            builder.add_cell(Cell::new(x, y))?;
        }
        first = scanner.next_filled_line()?;
    }
    Ok(builder.finish(context))
}

pub(super) fn write_life106(cells: &ReadingOrder<'_>, output: &mut Output<'_>) -> Result<()> {
    writeln!(output, "#Life 1.06")?;
    cells.for_each_cell(|Cell { x, y, .. }| Ok(writeln!(output, "{x} {y}")?))
}
