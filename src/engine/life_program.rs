//! Giving a pattern to an external program as a file, and reading the file that it writes.

use std::fs::{self, File};
use std::path::Path;
use std::str::FromStr;
use std::sync::Arc;

use super::program::{External, Files};
use super::{Runner, Setup, pbm};
use crate::common::names::find_by_name;
use crate::{Area, Cells, Count, Error, Format, GridKind, MemoryLimit, ReadOptions, Result, Rule};
use crate::{Universe, WriteOptions};

/// The cells that a Life engine ends with.
pub struct Ending {
    pub cells: Arc<dyn Cells>,
    /// False if the engine does not say where the cells are, so that only their shape is known.
    pub is_placed: bool,
}

/// The kind of file that an [`External`] reads and writes. It parses from its extension.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum ExternalFormat {
    /// Run-length encoding. Output with no `#CXRLE Pos` is compared without its position.
    #[default]
    Rle,
    /// A whole finite grid as binary PBM.
    Pbm,
    /// Golly's quadtree. Output is compared without its position.
    Macrocell,
}

impl External {
    /// Fails unless the program can be asked to step `start` for `generations`.
    pub(crate) fn accepts(&self, start: &Universe, generations: &Count) -> Result<()> {
        let rule = &start.rule;
        let why = if self.searches_graphs() {
            "it searches graphs, and does not step patterns".to_owned()
        } else if rule.dimensions() == 3 {
            "an external engine's files hold only 2D patterns".to_owned()
        } else if self.format() == ExternalFormat::Pbm && !rule.topology().is_finite() {
            format!(
                "PBM holds only a finite grid, such as that of B3/S23:T64,64, and {rule} has none"
            )
        } else if rule.phases(&start.generation) != rule.phases(&Count::ZERO) {
            format!("{rule} alternates, so an external engine must start at an even generation")
        } else {
            return self.class.accepts(rule, || frame_of(start), generations);
        };
        Err(Error::unsupported(why))
    }

    /// Writes the input file, and returns a runner that can use it many times.
    pub(super) fn life_runner<'a>(
        &self,
        start: &Universe,
        generations: &Count,
        setup: Setup,
    ) -> Result<Runner<'a, Ending>> {
        self.accepts(start, generations)?;
        let (format, memory) = (self.format(), setup.options.memory);
        let frame = frame_of(start).unwrap_or(Area::new((0, 0), (0, 0)));
        let files = Files::new([format.extension(); 2])?;
        format.write(&start.clone().at_generation(Count::ZERO), frame, memory, &files.input)?;

        let [width, height, _] = frame.size();
        let values = vec![
            ("{gens}", generations.to_string()),
            ("{width}", width.to_string()),
            ("{height}", height.to_string()),
            ("{rule}", start.rule.without_grid().to_string()),
            ("{grid}", start.rule.grid_kind().to_string()),
        ];
        Ok(self.runner(files, values, setup, move |output| format.read(output, frame, memory)))
    }
}

/// The *frame* of `universe`: its grid or, if that is infinite, the bounding box of its cells. It
/// is `None` for an empty plane, and for a quadtree that reaches beyond 64-bit coordinates.
pub fn frame_of(universe: &Universe) -> Option<Area> {
    let grid = universe.rule.topology();
    if grid.is_finite() { Some(grid.area()) } else { universe.cells.outline().ok()?.hull }
}

impl ExternalFormat {
    const ALL: [Self; 3] = [Self::Rle, Self::Pbm, Self::Macrocell];

    /// The kind of grid that a program with these files gets, unless it declares others.
    pub(crate) fn usual_grid(self) -> GridKind {
        if self == Self::Pbm { GridKind::Torus } else { GridKind::Unbounded }
    }

    fn extension(self) -> &'static str {
        match self {
            Self::Rle => "rle",
            Self::Pbm => "pbm",
            Self::Macrocell => "mc",
        }
    }

    /// `None` for PBM, which is a picture and not one of the pattern formats.
    fn pattern_format(self) -> Option<Format> {
        match self {
            Self::Rle => Some(Format::Rle),
            Self::Macrocell => Some(Format::Macrocell),
            Self::Pbm => None,
        }
    }

    fn write(self, start: &Universe, frame: Area, memory: MemoryLimit, path: &Path) -> Result<()> {
        let mut file = File::create(path)?;
        let options = WriteOptions { memory, ..WriteOptions::default() };
        match self.pattern_format() {
            Some(format) => crate::write(start, format, &options, file).map(drop),
            None => pbm::write(&*start.cells, frame, memory, &mut file),
        }
    }

    fn read(self, path: &Path, frame: Area, memory: MemoryLimit) -> Result<Ending> {
        let file = fs::read(path)?;
        let format @ Some(_) = self.pattern_format() else {
            let cells = Arc::new(pbm::read(&file, frame, memory)?);
            return Ok(Ending { cells, is_placed: true });
        };
        // The output is read onto the plane, so that cells outside the grid count as wrong. On the
        // grid they would be dropped.
        let options =
            ReadOptions { rule: Some(Rule::life()), format, memory, ..Default::default() };
        let loaded = crate::read(&file[..], &options)?;
        if let Some(warning) = loaded.warnings.first() {
            return Err(Error::invalid(warning));
        }
        let is_position = |line: &[u8]| {
            let line = line.trim_ascii_start();
            let has =
                |part: &[u8]| line.windows(part.len()).any(|at| at.eq_ignore_ascii_case(part));
            line.starts_with(b"#") && has(b"#CXRLE") && has(b"Pos")
        };
        let is_placed = file.split(|&byte| byte == b'\n').any(is_position);
        Ok(Ending { cells: loaded.universe.cells, is_placed })
    }
}

impl FromStr for ExternalFormat {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        find_by_name(Self::ALL, Self::extension, text)
    }
}
