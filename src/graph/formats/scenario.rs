//! Moving AI scenario files. After `version 1`, each line is one search:
//!
//! ```text
//! bucket  map        width  height  start x  start y  goal x  goal y  length
//! 0       arena.map  49     49      1        13       4       12      3.41421
//! ```

use super::fields::{count, shown, words};
use crate::common::error::{Error, Result};
use crate::common::memory::MemoryLimit;
use crate::common::number::Numeral;
use crate::files::{Scanner, refuse_foreign_file};
use crate::graph::{Grid, Scenario, Scenarios};

/// The bytes for a scenario, its result, and its place in a report.
const SCENARIO_BYTES: u128 = 256;

pub fn read(scanner: &mut Scanner<'_>, grid: &Grid, memory: MemoryLimit) -> Result<Scenarios> {
    let mut scenarios = Scenarios { map: String::new(), list: Vec::new() };
    if !scanner.head().trim_ascii_start().starts_with(b"version") {
        refuse_foreign_file(scanner.head())?;
    }
    while let Some(first) = scanner.next_filled_line()? {
        let line = scanner.line_bytes()?;
        // A map's name may have blanks in it.
        let (name, [width, height, x, y, goal_x, goal_y, length]) =
            match &Vec::from_iter(words(line))[..] {
                _ if first == b'#' => continue,
                [b"version", _] => continue,
                [_, name @ .., a, b, c, d, e, f, g] if !name.is_empty() => (
                    String::from_utf8_lossy(&name.join(&b' ')).into_owned(),
                    [*a, b, c, d, e, f, g],
                ),
                _ => {
                    return Err(Error::invalid(format!(
                        "expected `bucket map width height x y goal-x goal-y length`, not {}",
                        shown(line)
                    )));
                }
            };
        let (size, own) = ([count(width)?, count(height)?], [grid.width(), grid.height()]);
        let (map, is_first) = (shown(name.as_bytes()), scenarios.list.is_empty());
        let other_map = |cause| Error::invalid(format!("the scenario is for another map: {cause}"));
        if size != own.map(|side| side as u64) {
            let ([width, height], [across, down]) = (size, own);
            return Err(other_map(format!(
                "{map} is {width} x {height}, and this one is {across} x {down}"
            )));
        }
        if !is_first && name != scenarios.map {
            let first = shown(scenarios.map.as_bytes());
            return Err(other_map(format!("it names {map}, and those above name {first}")));
        }
        let cell = |x, y| {
            let (x, y) = (count(x)?, count(y)?);
            match grid.vertex(x as usize, y as usize) {
                Some(cell) if grid.is_free(cell) => Ok(cell),
                Some(_) => Err(other_map(format!(
                    "it names {map}, and {x},{y} is an obstacle on this one"
                ))),
                None => Err(Error::invalid(format!("the cell {x},{y} is outside the map"))),
            }
        };
        let (start, goal, (published, tolerance)) =
            (cell(x, y)?, cell(goal_x, goal_y)?, parse_length(length)?);
        scenarios.map = name;
        scenarios.list.push(Scenario {
            line: scanner.line_number(),
            start,
            goal,
            published,
            tolerance,
        });
        memory.check(scenarios.list.len() as u128 * SCENARIO_BYTES, "the scenarios")?;
    }
    match scenarios.list.is_empty() {
        true => Err(Error::invalid("there are no scenarios in it")),
        false => Ok(scenarios),
    }
}

/// A length, and how far the true one may be from it.
///
/// Published lengths are rounded to 2 or 8 decimal places, or to 6 significant digits without
/// trailing zeros. Some were added up with √2 in single precision.
fn parse_length(text: &[u8]) -> Result<(f64, f64)> {
    let length = str::from_utf8(text).ok().and_then(|text| text.parse::<f64>().ok());
    let (Some(length @ 0.0..=f64::MAX), Some(numeral)) = (length, Numeral::parse(text, b'.'))
    else {
        return Err(Error::invalid(format!("{} is not a length of 0 or more", shown(text))));
    };
    let last_digit = match numeral.decimal_places() {
        places @ 2.. => 10_f64.powf(-places as f64),
        _ => 10_f64.powf(length.log10().floor() - 5.0),
    };
    Ok((length, last_digit / 2.0 + length * 1e-7))
}
