//! Lists of coordinates, with one cell on each line: the xyz, cube and axial formats, and Life
//! 1.06.
//!
//! The first three may start with a comment such as `# rule=B2/S2H gen=40 coords=cube`.

use std::io::Write;

use super::headings::Headings;
use super::input::{Builder, Context};
use super::output::{Output, ReadingOrder};
use super::syntax::{
    after_tag, integer, integers, is_integer, numbers, settings, uncommented, words,
};
use crate::common::error::{Error, Hint, Result};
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

    fn count(self) -> usize {
        if matches!(self, Self::Xy | Self::Axial) { 2 } else { 3 }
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
    let (mut stated, mut headings, counts_up) =
        (None, None, first_column_counts(scanner.whole_lines()));
    let mut first = scanner.next_filled_line()?;
    while first.is_some() {
        let line = scanner.text();
        refuse_spreadsheet_notation(&line)?;
        if line.trim_start().starts_with('#') {
            stated = read_comment(line.trim_start(), scanner.line_number(), context)?.or(stated);
        } else if let Some(found) = Headings::parse(&line) {
            (stated, headings) = (Some(found.axes), Some(found));
        } else if words(&line).next().is_some() {
            break;
        }
        first = scanner.next_filled_line()?;
    }

    let (width, known) = (first.map_or(0, |_| words(&scanner.text()).count()), asked.or(stated));
    let is_guess = known.is_none() && !context.has_rule();
    if is_guess && width == 3 && counts_up >= 4 {
        let cause = "the first column counts up, so it may number the rows of a 2D pattern, or be \
                     the x of a 3D one";
        return Err(Error::invalid(cause).with_hint(Hint::NumberedOr3d));
    }
    let (axes, rule) = choose_axes(
        known,
        if width == 3 || width == 4 && counts_up > 1 { Axes::Xyz } else { Axes::Xy },
        counts_up > 1,
        context,
    )?;
    let has_index =
        width == axes.count() + 1 && (counts_up > 1 || headings.is_some_and(|it| it.has_index));
    if has_index && headings.is_none() {
        context.warn("the first column counts up, and is taken to number the rows");
    }
    let order =
        headings.filter(|it| it.axes.count() == axes.count()).map_or([0, 1, 2], |it| it.order);
    let mut builder = Builder::new(rule, context);
    while let Some(byte) = first {
        let line = if byte == b'#' { scanner.text() } else { scanner.line()? };
        refuse_spreadsheet_notation(&line)?;
        if words(&line).next().is_some() {
            builder.add_cell(read_cell(&line, axes, has_index, order, context)?)?;
        }
        first = scanner.next_filled_line()?;
    }
    Ok(builder.finish(context))
}

/// The number of rows in `head` if their first numbers count up from 0 or 1, and otherwise 0.
fn first_column_counts(head: &[u8]) -> usize {
    let text = String::from_utf8_lossy(head);
    let firsts = text.split(['\n', '\r']).filter_map(|line| coordinate(words(line).next()?).ok());
    let firsts = Vec::from_iter(firsts.take(1000));
    let counts_from = |start| firsts.iter().copied().eq((start..).take(firsts.len()));
    if counts_from(0) || counts_from(1) { firsts.len() } else { 0 }
}

/// Chooses the axes and the rule. If the axes are not `known`, they are `square`, or their
/// hexagonal counterpart under a hexagonal rule. If the first column `counts_up`, three numbers can
/// be 2D.
fn choose_axes(
    known: Option<Axes>,
    square: Axes,
    counts_up: bool,
    context: &mut Context<'_>,
) -> Result<(Axes, Rule)> {
    let is_guess = known.is_none() && !context.has_rule();
    let rule = context.choose_rule(known.unwrap_or(square).default_rule())?;
    let axes = known.unwrap_or(match (rule.neighbourhood(), square) {
        (Neighbourhood::Hexagonal, Axes::Xyz) => Axes::Cube,
        (Neighbourhood::Hexagonal, _) => Axes::Axial,
        _ if counts_up && rule.dimensions() == 2 => Axes::Xy,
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

fn read_cell(
    line: &str,
    axes: Axes,
    has_index: bool,
    order: [usize; 3],
    context: &mut Context<'_>,
) -> Result<Cell> {
    let columns = match (axes.count(), has_index) {
        (2, false) => numbers(line, coordinate).map(|[a, b]| [a, b, 0]),
        (2, true) => numbers(line, coordinate).map(|[_, a, b]| [a, b, 0]),
        (_, false) => numbers(line, coordinate),
        (_, true) => numbers(line, coordinate).map(|[_, a, b, c]| [a, b, c]),
    }?;
    match (axes, order.map(|place| columns[place])) {
        (Axes::Xy | Axes::Xyz, xyz) => Ok(Cell::from(xyz)),
        (Axes::Axial, [q, r, _]) => Axial { q, r }.to_cell(),
        (Axes::Cube, cube) => cube_cell(cube, context),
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
pub(super) fn refuse_spreadsheet_notation(line: &str) -> Result<()> {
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
