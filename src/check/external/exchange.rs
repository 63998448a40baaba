//! Handing a universe to an external engine, and reading what it makes of it.

use std::ffi::OsString;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::process::{self, Finished};
use super::{External, ExternalFormat, pbm};
use crate::check::Shortfall;
use crate::files::Scratch;
use crate::{Area, Cells, Control, Count, Error, Format, MemoryLimit, ReadOptions, Result, Rule};
use crate::{Universe, WriteOptions};

/// A folder with an engine's input in it. It can be run many times.
pub(crate) struct Exchange {
    program: External,
    folder: Scratch,
    generations: Count,
    /// The grid or, if that is infinite, the box of the cells.
    frame: Area,
    memory: MemoryLimit,
}

pub(crate) struct Reply {
    pub cells: Arc<dyn Cells>,
    /// Whether the file says where the cells are.
    pub is_placed: bool,
    pub process: Finished,
}

impl Exchange {
    pub fn new(
        program: &External,
        start: &Universe,
        generations: &Count,
        memory: MemoryLimit,
    ) -> Result<Self> {
        program.accepts(&start.rule, &start.generation, generations)?;
        let frame = match start.rule.topology() {
            grid if grid.is_finite() => grid.area(),
            _ => {
                start.cells.outline().unwrap_or_default().hull.unwrap_or(Area::new((0, 0), (0, 0)))
            }
        };
        let folder = Scratch::new()?;
        let (program, generations) = (program.clone(), generations.clone());
        let exchange = Self { program, folder, generations, frame, memory };
        exchange.write(&start.clone().at_generation(Count::ZERO))?;
        Ok(exchange)
    }

    /// `control` holds the time limit.
    pub fn run(&self, threads: usize, control: &Control) -> Result<Reply, Shortfall> {
        let output = self.path("output");
        // An answer left by an earlier run must not pass for this one's.
        let _ = fs::remove_file(&output);
        let words = self.command_line(threads);
        let process =
            process::run(&words, self.folder.path(), Some(&output), self.memory, control)?;
        if !output.is_file() {
            return Err(Shortfall::failed("it wrote no output file"));
        }
        self.memory.check(output.metadata().map_err(Error::from)?.len().into(), "its output")?;
        let nonsense = |error| Shortfall::failed(format!("its output is nonsense: {error}"));
        let (cells, is_placed) = self.read(&output).map_err(nonsense)?;
        Ok(Reply { cells, is_placed, process })
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name).with_extension(self.program.format.extension())
    }

    fn command_line(&self, threads: usize) -> Vec<OsString> {
        let [width, height, _] = self.frame.size();
        let values: [(&str, OsString); 6] = [
            ("{gens}", self.generations.to_string().into()),
            ("{width}", width.to_string().into()),
            ("{height}", height.to_string().into()),
            ("{threads}", threads.to_string().into()),
            ("{input}", self.path("input").into()),
            ("{output}", self.path("output").into()),
        ];
        let words = self.program.words.iter();
        words.map(|word| word.to_str().map_or(word.clone(), |text| filled(text, &values))).collect()
    }

    /// `None` for PBM, which is no pattern format.
    fn pattern_format(&self) -> Option<Format> {
        match self.program.format {
            ExternalFormat::Rle => Some(Format::Rle),
            ExternalFormat::Macrocell => Some(Format::Macrocell),
            ExternalFormat::Pbm => None,
        }
    }

    fn write(&self, start: &Universe) -> Result<()> {
        let mut file = File::create(self.path("input"))?;
        let options = WriteOptions { memory: self.memory, ..WriteOptions::default() };
        match self.pattern_format() {
            Some(format) => crate::write(start, format, &options, file).map(drop),
            None => pbm::write(&*start.cells, self.frame, self.memory, &mut file),
        }
    }

    fn read(&self, path: &Path) -> Result<(Arc<dyn Cells>, bool)> {
        let file = fs::read(path)?;
        let Some(format) = self.pattern_format() else {
            return Ok((Arc::new(pbm::read(&file, self.frame, self.memory)?), true));
        };
        // On the plane, so that cells outside the grid count as wrong instead of being dropped.
        let (rule, memory) = (Some(Rule::life()), self.memory);
        let loaded = crate::read(
            &file[..],
            &ReadOptions { rule, format: Some(format), memory, ..ReadOptions::default() },
        )?;
        if let Some(warning) = loaded.warnings.first() {
            return Err(Error::invalid(warning));
        }
        let is_position = |line: &[u8]| {
            let line = line.trim_ascii_start();
            let has =
                |part: &[u8]| line.windows(part.len()).any(|at| at.eq_ignore_ascii_case(part));
            line.starts_with(b"#") && has(b"#CXRLE") && has(b"Pos")
        };
        Ok((loaded.universe.cells, file.split(|&byte| byte == b'\n').any(is_position)))
    }
}

/// Replaces each placeholder in `word` by its value. It makes one pass, so that a value may itself
/// contain the name of a placeholder.
fn filled(word: &str, values: &[(&str, OsString)]) -> OsString {
    let mut filled = OsString::new();
    for piece in word.split_inclusive('}') {
        let placeholder =
            values.iter().find_map(|(name, value)| Some((piece.strip_suffix(name)?, value)));
        match placeholder {
            Some((before, value)) => filled.extend([before.as_ref(), value.as_os_str()]),
            None => filled.push(piece),
        }
    }
    filled
}
