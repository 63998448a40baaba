//! Reading and writing pattern files. `docs/formats.md` describes each format.
//!
//! A reader takes lines from a [`Scanner`] and hands cells to an [`input::Builder`]. So no reader
//! has to deal with compression, encodings, the edges of the grid or the memory limit.

mod apgcode;
mod board;
mod coordinates;
mod dblife;
mod detect;
mod format;
mod headings;
mod input;
pub(crate) mod macrocell;
mod mm2;
mod output;
mod plaintext;
mod rle;
mod rle3;
mod syntax;

use std::io::{Read, Write};
use std::path::Path;

pub use format::Format;
pub use input::{Loaded, ReadOptions};
pub use output::WriteOptions;

pub(crate) use apgcode::apgcode_of;
pub(super) use apgcode::is_apgcode;
pub(super) use input::{Builder, Context};
pub(crate) use input::{Region, clipping_warning};

use super::{Cell, Rule, Universe};
use crate::common::error::Result;
use crate::files::{self, Scanner};
use coordinates::Axes;
use output::{Output, ReadingOrder, off_the_grid};

/// Reads a pattern in any [`Format`]. The input may be gzipped, and may be in UTF-8, or in UTF-16
/// with a byte order mark.
///
/// ```
/// use lifebench::{ReadOptions, read};
///
/// let file = "x = 3, y = 3, rule = HighLife\nbo$2bo$3o!";
/// let universe = read(file.as_bytes(), &ReadOptions::default())?.universe;
/// assert_eq!(universe.rule.to_string(), "B36/S23");
/// assert_eq!(universe.cells.population()?, 5);
/// # Ok::<(), lifebench::Error>(())
/// ```
pub fn read(input: impl Read, options: &ReadOptions) -> Result<Loaded> {
    let mut scanner = Scanner::non_empty(Box::new(input))?;
    let mut context = Context::new(options);
    let format = match options.format {
        Some(format) => format,
        None => detect::detect(scanner.head(), &mut context)?,
    };
    let universe = read_as(format, &mut scanner, &mut context);
    let universe = universe.map_err(|error| error.at_line(scanner.line_number()))?;
    scanner.drain()?;
    context.into_loaded(universe)
}

fn read_as(
    format: Format,
    scanner: &mut Scanner<'_>,
    context: &mut Context<'_>,
) -> Result<Universe> {
    match format {
        Format::Rle => rle::read(scanner, context),
        Format::Plaintext => plaintext::read(scanner, context),
        Format::Life105 => plaintext::read_life105(scanner, context),
        Format::Life106 => coordinates::read_life106(scanner, context),
        Format::Macrocell => macrocell::read(scanner, context),
        Format::Rle3 => rle3::read(scanner, context),
        Format::Apgcode => apgcode::read(scanner, context),
        Format::Xyz => coordinates::read(scanner, context, None),
        Format::Cube => coordinates::read(scanner, context, Some(Axes::Cube)),
        Format::Axial => coordinates::read(scanner, context, Some(Axes::Axial)),
        Format::Mm2 => mm2::read(scanner, context),
        Format::DbLife => dblife::read(scanner, context),
        Format::Board => board::read(scanner, context),
    }
}

/// Writes a universe, and returns warnings about what the format could not record.
///
/// ```
/// use lifebench::{Format, Pattern, Rule, Universe, WriteOptions, write};
///
/// let blinker = Universe::new(Pattern::from_iter([(-1, 0), (0, 0), (1, 0)]), Rule::life());
/// let mut file = Vec::new();
/// write(&blinker, Format::Rle, &WriteOptions::default(), &mut file)?;
/// assert_eq!(file, b"#CXRLE Pos=-1,0\nx = 3, y = 1, rule = B3/S23\n3o!\n");
/// # Ok::<(), lifebench::Error>(())
/// ```
pub fn write(
    universe: &Universe,
    format: Format,
    options: &WriteOptions,
    mut output: impl Write,
) -> Result<Vec<String>> {
    format.check_can_hold(&universe.rule)?;
    let mut output = Output::with_capacity(1 << 16, &mut output);
    let warnings = match format {
        Format::Macrocell => macrocell::write(universe, options, &mut output).map(|()| Vec::new()),
        Format::Apgcode => apgcode::write(universe, options, &mut output).map(|()| {
            let rule = universe.rule.without_grid();
            Vec::from_iter(
                (rule != Rule::life())
                    .then(|| format!("an apgcode does not record the rule {rule}")),
            )
        }),
        _ => write_in_reading_order(universe, format, options, &mut output),
    }?;
    output.flush()?;
    Ok(warnings)
}

fn write_in_reading_order(
    universe: &Universe,
    format: Format,
    options: &WriteOptions,
    output: &mut Output<'_>,
) -> Result<Vec<String>> {
    let cells =
        &ReadingOrder::new(&*universe.cells, options.memory).map_err(|error| {
            match universe.cells.as_tree() {
                Some(_) => {
                    error.with_advice_at_limit("macrocell (.mc) holds it without listing it")
                }
                None => error,
            }
        })?;
    if cells.bounds().is_some_and(|bounds| !universe.rule.topology().area().encloses(bounds)) {
        return Err(off_the_grid(&universe.rule));
    }
    let mut list = |axes| coordinates::write(universe, cells, axes, options.cube_sum, output);
    match format {
        Format::Xyz if universe.rule.dimensions() == 3 => list(Axes::Xyz),
        Format::Xyz => list(Axes::Xy),
        Format::Cube => list(Axes::Cube),
        Format::Axial => list(Axes::Axial),
        Format::Rle => rle::write(universe, cells, output),
        Format::Plaintext => plaintext::write(cells, output),
        Format::Life106 => coordinates::write_life106(cells, output),
        Format::Rle3 => rle3::write(universe, cells, output),
        Format::Mm2 => mm2::write(universe, cells, options.cube_sum, output),
        Format::Macrocell | Format::Life105 | Format::Apgcode | Format::DbLife | Format::Board => {
            unreachable!("`write` has dealt with {format}")
        }
    }?;
    Ok(loss_warning(universe, format, cells).into_iter().collect())
}

/// A warning if the file will not read back as the same universe.
fn loss_warning(universe: &Universe, format: Format, cells: &ReadingOrder<'_>) -> Option<String> {
    if !matches!(format, Format::Plaintext | Format::Life106) {
        return None;
    }
    let corner = cells.bounds().map(|bounds| bounds.min()).unwrap_or_default();
    let lost = [
        (universe.rule != Rule::life()).then(|| format!("the rule {}", universe.rule)),
        (universe.generation != 0).then(|| format!("the generation {}", universe.generation)),
        (format == Format::Plaintext && corner != Cell::default())
            .then(|| format!("the position {corner}")),
    ];
    let lost: Vec<String> = lost.into_iter().flatten().collect();
    (!lost.is_empty())
        .then(|| format!("the {format} format does not record {}; RLE does", lost.join(" or ")))
}

/// Saves a universe atomically, and returns warnings about what the format could not record. The
/// file is gzipped if its name ends in `.gz`.
///
/// If `format` is `None`, the extension of `path` chooses the format.
pub fn save(
    universe: &Universe,
    path: impl AsRef<Path>,
    format: Option<Format>,
    options: &WriteOptions,
) -> Result<Vec<String>> {
    let path = path.as_ref();
    let format = format.map_or_else(|| Format::from_path(path), Ok)?;
    files::save(path, |file| write(universe, format, options, file))
}
