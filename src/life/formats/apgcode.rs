//! Catagolue's apgcodes, such as `xq4_153`. The pattern is cut into strips of five rows, and each
//! column of a strip is one character.

use std::io::Write;

use ahash::AHashMap;

use super::input::{Builder, Context};
use super::output::{Output, WriteOptions};
use super::syntax::unexpected;
use crate::common::bits::set_bits;
use crate::common::error::{Error, Result};
use crate::common::text::{joined, quoted};
use crate::files::Scanner;
use crate::life::orbit::{Orbit, PlainRule, hull};
use crate::life::{Area, Cell, Orientation, Universe};

/// The prefixes for patterns that grow, are too large or did not settle. Those codes hold no cells.
const WITHOUT_CELLS: [&str; 3] = ["yl", "ov", "zz"];

/// Whether `text` starts like an apgcode of any kind.
pub(crate) fn is_apgcode(text: &str) -> bool {
    split(text).is_some() && !text.contains(['.', '/', '\\'])
}

/// Splits a code such as `xq4_153` into its kind `xq`, its number `4` and its cells `153`.
fn split(code: &str) -> Option<(&str, &str, &str)> {
    let (prefix, cells) = code.split_once('_')?;
    let (kind, number) = prefix.split_at_checked(2)?;
    let is_known = match kind {
        "xs" | "xp" | "xq" => !number.is_empty(),
        _ => WITHOUT_CELLS.contains(&kind),
    };
    (is_known && number.bytes().all(|byte| byte.is_ascii_digit())).then_some((kind, number, cells))
}

pub(super) fn read(scanner: &mut Scanner<'_>, context: &mut Context<'_>) -> Result<Universe> {
    scanner.next_filled_line()?;
    let code = scanner.line()?.into_owned();
    let refuse = |why: &str| Error::invalid(format!("{} {why}", quoted(&code)));
    let (kind, number, strips) = split(&code).ok_or_else(|| refuse("is not an apgcode"))?;
    if WITHOUT_CELLS.contains(&kind) || strips.is_empty() {
        return Err(refuse("holds no cells; only whole xs, xp and xq codes do"));
    }
    let cells = decode(strips)?;
    if kind == "xs" && number.parse() != Ok(cells.len()) {
        let found = cells.len();
        context.warn(format!("the code names a still life of {number} cells but holds {found}"));
    }
    if scanner.next_filled_line()?.is_some() {
        return Err(Error::invalid(
            "there is more after the apgcode, and a file holds one pattern",
        ));
    }

    let mut builder = Builder::new(context.choose_rule("B3/S23")?, context);
    let side = |axis: usize| cells.iter().map(|cell| u128::from(cell[axis]) + 1).max().unwrap_or(0);
    let [left, top, _] = builder.placement(side(0), side(1));
    for [x, y] in cells {
        builder.add_bits([left + i128::from(x), top + i128::from(y), 0], 1)?;
    }
    Ok(builder.finish(context))
}

/// Returns the live cells as x and y. The characters `0` to `v` are columns of five bits, `w`, `x`
/// and `y` skip empty columns, and `z` starts the next strip.
fn decode(strips: &str) -> Result<Vec<[u32; 2]>> {
    if let Some(at) = strips.find(|c: char| !c.is_ascii_digit() && !c.is_ascii_lowercase()) {
        return Err(unexpected(&strips.as_bytes()[at..], "an apgcode, which is 0-9 and a-z"));
    }
    let (mut cells, mut x, mut top) = (Vec::new(), 0, 0);
    let mut symbols = strips.chars().filter_map(|symbol| Some((symbol, symbol.to_digit(36)?)));
    while let Some((symbol, value)) = symbols.next() {
        match symbol {
            'w' => x += 2,
            'x' => x += 3,
            'y' => x += 4 + symbols.next().ok_or(Error::invalid("the apgcode ends in a bare y"))?.1,
            'z' => (x, top) = (0, top + 5),
            _ => {
                cells.extend(set_bits(value.into()).map(|row| [x, top + row]));
                x += 1;
            }
        }
    }
    Ok(cells)
}

/// Writes the code of all the cells together. They are stepped to find their period.
pub(super) fn write(
    universe: &Universe,
    options: &WriteOptions,
    output: &mut Output<'_>,
) -> Result<()> {
    /// The limits on the search, in generations and in cells times generations.
    const LONGEST_PERIOD: usize = 4096;
    const MOST_WORK: usize = 1 << 22;
    let rule = PlainRule::new(&universe.rule, &universe.generation)?;
    let refuse = || {
        Error::invalid(format!(
            "only a still life, an oscillator or a spaceship has an apgcode, and these cells do not \
             come back within {LONGEST_PERIOD} generations or 2^22 cell updates"
        ))
    };
    match universe.cells.population()?.to_u64() {
        Some(0) => return Ok(writeln!(output, "xs0_0")?),
        Some(population) if population < MOST_WORK as u64 => {}
        _ => return Err(refuse()),
    }
    let start = universe.cells.snapshot(Area::EVERYWHERE, options.memory)?;
    let (mut cells, mut work) = (AHashMap::from_iter(start.iter().map(|cell| (cell, ()))), 0);
    let generations = (0..=LONGEST_PERIOD).map_while(|age| {
        let mut listed = Vec::from_iter(cells.keys().copied());
        listed.sort_unstable();
        work += listed.len();
        cells = (work <= MOST_WORK).then(|| rule.step(&cells, age, |_| ()))?;
        Some(listed)
    });
    let orbit = Orbit::find(generations, &rule).ok_or_else(refuse)?;
    Ok(writeln!(output, "{}", apgcode_of(&orbit, &rule))?)
}

/// The apgcode of `orbit`. Of all its phases, and all the orientations that the rule treats alike,
/// the shortest text wins, and then the first in ASCII.
pub(crate) fn apgcode_of(orbit: &Orbit, rule: &PlainRule) -> String {
    let (kind, number) = match (orbit.shift, orbit.phases.len()) {
        (Some(_), period) => ('q', period),
        (None, 1) => ('s', orbit.phases[0].len()),
        (None, period) => ('p', period),
    };
    let texts = orbit.shapes(rule).flat_map(|cells| {
        let oriented =
            move |to: &Orientation| Vec::from_iter(cells.iter().map(|&cell| to.apply(cell)));
        rule.symmetries.iter().map(oriented).filter_map(|cells| encode(&cells))
    });
    match texts.min_by(|a, b| (a.len(), a).cmp(&(b.len(), b))) {
        Some(text) => format!("x{kind}{number}_{text}"),
        None => format!("ov_{kind}{number}"),
    }
}

/// The inverse of [`decode`]. It is `None` if the cells are beyond Catagolue's limits.
fn encode(cells: &[Cell]) -> Option<String> {
    const MOST_AREA: u128 = 40_000;
    const MOST_CHARACTERS: usize = 1280;
    let hull = hull(cells).filter(|hull| hull.padded(Cell::new(1, 1)).volume() <= MOST_AREA)?;
    let [width, height, _] = hull.size().map(|side| side as usize);
    let mut strips = vec![vec![0; width]; height.div_ceil(5)];
    for Cell { x, y, .. } in cells.iter().map(|cell| cell.minus(hull.min())) {
        strips[y as usize / 5][x as usize] |= 1 << (y % 5);
    }
    let digit = |value| char::from_digit(value, 36).expect("it is below 36");
    let encode_strip = |strip: &Vec<u32>| {
        let (mut text, mut zeros) = (String::new(), 0);
        for &column in strip {
            if column == 0 {
                zeros += 1;
                continue;
            }
            while zeros > 0 {
                let run = zeros.min(39);
                match run {
                    1..=3 => text.push(['0', 'w', 'x'][run as usize - 1]),
                    _ => text.extend(['y', digit(run - 4)]),
                }
                zeros -= run;
            }
            text.push(digit(column));
        }
        text
    };
    Some(joined(strips.iter().map(encode_strip), "z")).filter(|text| text.len() <= MOST_CHARACTERS)
}
