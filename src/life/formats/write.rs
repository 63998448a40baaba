//! Writing a pattern in any format.

use std::io::{BufWriter, Write};
use std::path::Path;

use super::coordinates::{self, Axes};
use super::reading_order::ReadingOrder;
use super::{Format, life106, macrocell, mm2, plaintext, rle, rle3};
use crate::common::error::{Error, Result};
use crate::common::memory::MemoryLimit;
use crate::files;
use crate::life::{Cell, Rule, Universe};

/// How to write a pattern.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct WriteOptions {
    /// What q + r + s comes to where hexagons are written in [cube coordinates](crate::hex::Cube).
    pub cube_sum: i64,
    /// What the cells and the writer's copy of a part of them may take up.
    pub memory: MemoryLimit,
}

/// Where the writers write. Its type is known, so that small writes are inlined.
pub(super) type Output<'a> = BufWriter<&'a mut dyn Write>;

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
            match universe.cells.as_quadtree() {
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
        Format::Life106 => life106::write(cells, output),
        Format::Rle3 => rle3::write(universe, cells, output),
        Format::Mm2 => mm2::write(universe, cells, options.cube_sum, output),
        Format::Macrocell | Format::Life105 | Format::Apgcode => {
            unreachable!("`write` has dealt with {format}")
        }
    }?;
    Ok(losses(universe, format, cells).into_iter().collect())
}

/// A reader would drop such cells.
pub(super) fn off_the_grid(rule: &Rule) -> Error {
    Error::invalid(format!("some cells are off the grid of {rule}"))
}

/// A warning if the file will not read back as the same universe.
fn losses(universe: &Universe, format: Format, cells: &ReadingOrder<'_>) -> Option<String> {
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

/// Writes a file whole or not at all, gzipped if its name ends in `.gz`, and returns warnings.
///
/// Without a `format`, the extension picks one.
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
