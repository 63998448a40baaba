//! Catagolue's apgcodes, such as `xq4_153`. The pattern is cut into strips of five rows, and each
//! column of a strip is one character.

use super::input::{Builder, Context};
use super::syntax::unexpected;
use crate::common::bits::set_bits;
use crate::common::error::{Error, Result};
use crate::common::text::quoted;
use crate::files::Scanner;
use crate::life::Universe;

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
