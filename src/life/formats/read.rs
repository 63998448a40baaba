//! Reading a pattern in any format.

use std::fmt;
use std::io::Read;
use std::sync::Arc;

use super::context::Context;
use super::coordinates::{self, Axes};
use super::detect::detect;
use super::{Format, WriteOptions};
use super::{apgcode, life105, life106, macrocell, mm2, plaintext, rle, rle3};
use crate::common::error::Result;
use crate::common::memory::MemoryLimit;
use crate::files::Scanner;
use crate::life::{Area, Rule, Universe};

/// How to read a pattern.
///
/// ```
/// use lifebench::{ReadOptions, load};
///
/// let mut options = ReadOptions::default();
/// options.rule = Some("B36/S23:T64,64".parse()?);
/// assert!(load("acorn", &options)?.universe.rule.topology().is_finite());
/// # Ok::<(), lifebench::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ReadOptions {
    /// Replaces the pattern's own rule and grid. The cells are placed on the new grid.
    pub rule: Option<Rule>,
    /// Overrides recognition by content.
    pub format: Option<Format>,
    /// What the cells may take up.
    pub memory: MemoryLimit,
    /// The part of the grid whose cells are needed. Without it, all of them are.
    pub(crate) region: Option<Region>,
}

/// Chooses a part of the grid. It is a function because the file may be the first to name the grid.
#[derive(Clone)]
pub(crate) struct Region(pub Arc<dyn Fn(&Rule) -> Area + Send + Sync>);

impl fmt::Debug for Region {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Region")
    }
}

impl ReadOptions {
    /// The part of the grid whose cells must be kept. A reader may keep other cells too.
    pub(crate) fn wanted(&self, rule: &Rule) -> Area {
        self.region.as_ref().map_or(Area::EVERYWHERE, |Region(choose)| choose(rule))
    }
}

/// A pattern that has been read.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Loaded {
    /// The cells, the rule and the generation.
    pub universe: Universe,
    /// What was guessed or dropped, to be shown to the user.
    pub warnings: Vec<String>,
    /// Options under which output follows the input's conventions.
    pub write_options: WriteOptions,
}

/// Reads a pattern in any [`Format`], gzipped or not, in UTF-8 or UTF-16.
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
        None => detect(scanner.head(), &mut context)?,
    };
    let (text, notes) = (&mut scanner, &mut context);
    let universe = match format {
        Format::Rle => rle::read(text, notes),
        Format::Plaintext => plaintext::read(text, notes),
        Format::Life105 => life105::read(text, notes),
        Format::Life106 => life106::read(text, notes),
        Format::Macrocell => macrocell::read(text, notes),
        Format::Rle3 => rle3::read(text, notes),
        Format::Apgcode => apgcode::read(text, notes),
        Format::Xyz => coordinates::read(text, notes, None),
        Format::Cube => coordinates::read(text, notes, Some(Axes::Cube)),
        Format::Axial => coordinates::read(text, notes, Some(Axes::Axial)),
        Format::Mm2 => mm2::read(text, notes),
    };
    let universe = universe.map_err(|error| error.at_line(scanner.line_number()))?;
    scanner.drain()?;
    context.into_loaded(universe)
}
