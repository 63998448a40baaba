//! Life engines that are external programs.
//!
//! The pattern goes to the program as a file in a scratch folder, and the result comes back as
//! another file. [`process`] runs the program and holds it to its limits.

use std::ffi::OsString;
use std::fs::{self, File};
use std::num::NonZeroU64;
use std::path::Path;
use std::str::FromStr;
use std::sync::Arc;
use std::time::Instant;

use num_bigint::BigUint;

use super::process::{self, ReadTime};
use super::{Origin, Profile, Runner, Setup, Shortfall, Timed, pbm};
use crate::common::capabilities::Capabilities;
use crate::common::names::find_by_name;
use crate::common::text::quoted;
use crate::files::Scratch;
use crate::{Area, Cells, Count, Error, Format, MemoryLimit, ReadOptions, Result, Rule, Topology};
use crate::{Universe, WriteOptions};

/// The cells that a Life engine ends with.
pub struct Ending {
    pub cells: Arc<dyn Cells>,
    /// False if the engine does not say where the cells are, so that only their shape is known.
    pub is_placed: bool,
}

/// A Life engine that is a program: it reads a pattern file, steps it, and writes another. It
/// parses from a command line.
///
/// The line has `{input}`, `{gens}` and `{output}` in it, and may have `{width}`, `{height}` and
/// `{threads}`. It is split into words as a shell would, and run without one.
///
/// ```
/// use lifebench::check::External;
///
/// let golly: External = "bgolly -q -q -m {gens} -o {output} {input}".parse()?;
/// assert_eq!(golly.name(), "bgolly");
/// # Ok::<(), lifebench::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct External {
    name: String,
    words: Vec<OsString>,
    format: ExternalFormat,
    gens_multiple: NonZeroU64,
    only_rule: Option<Rule>,
    origin: Origin,
    read_time: ReadTime,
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
    fn new(name: &str, words: Vec<OsString>) -> Self {
        Self {
            name: name.to_owned(),
            words,
            format: ExternalFormat::default(),
            gens_multiple: NonZeroU64::MIN,
            only_rule: None,
            origin: Origin::User,
            read_time: process::stated_seconds,
        }
    }

    /// Makes one of the benchmarks' peers, such as Golly. `read_time` finds the time that the peer
    /// states in what it prints.
    pub(crate) fn peer(name: &str, words: Vec<OsString>, read_time: ReadTime) -> Self {
        Self { origin: Origin::Peer, read_time, ..Self::new(name, words) }
    }

    /// The same program, but any time that it prints is ignored. A check uses this, so that a
    /// malformed `seconds=` does not fail the program.
    pub(crate) fn untimed(self) -> Self {
        Self { read_time: |_| Ok(None), ..self }
    }

    /// The same program under another name. The default is the start of its command line.
    #[must_use]
    pub fn with_name(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self }
    }

    /// The same program, with files of another kind.
    #[must_use]
    pub fn with_format(self, format: ExternalFormat) -> Self {
        Self { format, ..self }
    }

    /// Declares that the program takes `gens_multiple` generations at a time. It is then asked only
    /// for multiples of that number.
    #[must_use]
    pub fn with_gens_multiple(self, gens_multiple: NonZeroU64) -> Self {
        Self { gens_multiple, ..self }
    }

    /// For the command: declares that the program runs only `rule`, on grids that have the same
    /// kind of edge as the grid of `rule`. The size of the grid may differ.
    #[doc(hidden)]
    #[must_use]
    pub fn with_only_rule(self, rule: Rule) -> Self {
        Self { only_rule: Some(rule), ..self }
    }

    /// For the command: the program and its arguments, any of which may name a file of the user's.
    #[doc(hidden)]
    pub fn words(&self) -> &[OsString] {
        &self.words
    }

    /// The kind of file that it reads and writes.
    pub fn format(&self) -> ExternalFormat {
        self.format
    }

    /// The name that it goes by in results.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Gives each program a name of its own. If `sh` is the name of an earlier program or one of
    /// `others`, it becomes `sh 2`.
    pub(crate) fn named_apart<'a>(
        programs: &[Self],
        others: impl Iterator<Item = &'a str>,
    ) -> Vec<Self> {
        let mut taken = Vec::from_iter(others.map(str::to_owned));
        let rename = |program: &Self| {
            let (mut name, mut number) = (program.name.clone(), 1);
            while taken.contains(&name) {
                number += 1;
                name = format!("{} {number}", program.name);
            }
            taken.push(name.clone());
            program.clone().with_name(name)
        };
        programs.iter().map(rename).collect()
    }

    pub(crate) fn gens_multiple(&self) -> u64 {
        self.gens_multiple.get()
    }

    pub(super) fn profile(&self) -> Profile {
        let uses_threads = self.mentions("{threads}");
        let capabilities = Capabilities { uses_threads, ..Capabilities::PLAIN };
        // A user's programs may well be builds of one source.
        let family = (self.origin == Origin::User).then_some("the user's programs");
        Profile { family, ..Profile::new(&self.name, self.origin, capabilities) }
    }

    fn mentions(&self, placeholder: &str) -> bool {
        self.words.iter().any(|word| word.to_string_lossy().contains(placeholder))
    }

    /// Fails unless the program can be asked for `generations` of `rule`, from generation `start`.
    pub(crate) fn accepts(&self, rule: &Rule, start: &Count, generations: &Count) -> Result<()> {
        let kind = |rule: &Rule| {
            let grid = rule.topology();
            let edge = (!grid.is_unbounded()).then(|| (grid.is_finite(), grid.edge()));
            (rule.clone().on(Topology::unbounded(rule.dimensions())), edge)
        };
        let why = if let Some(only) =
            self.only_rule.as_ref().filter(|only| kind(only) != kind(rule))
        {
            format!("it is declared to run only {only}, on a grid of any size")
        } else if rule.dimensions() == 3 {
            "an external engine's files hold only 2D patterns".to_owned()
        } else if self.format == ExternalFormat::Pbm && !rule.topology().is_finite() {
            format!(
                "PBM holds only a finite grid, such as that of B3/S23:T64,64, and {rule} has none"
            )
        } else if &generations.0 % self.gens_multiple() != BigUint::ZERO {
            format!("{generations} generations are not a multiple of {}", self.gens_multiple)
        } else if rule.phases(start) != rule.phases(&Count::ZERO) {
            format!("{rule} alternates, so an external engine must start at an even generation")
        } else {
            return Ok(());
        };
        Err(Error::unsupported(why))
    }

    /// Writes the input file, and returns a runner that can use it many times.
    pub(super) fn runner<'a>(
        &self,
        start: &Universe,
        generations: &Count,
        setup: Setup,
    ) -> Result<Runner<'a, Ending>> {
        self.accepts(&start.rule, &start.generation, generations)?;
        let (format, memory, read_time) = (self.format, setup.options.memory, self.read_time);
        let frame = frame_of(start).unwrap_or(Area::new((0, 0), (0, 0)));
        let folder = Scratch::new()?;
        let [input, output] = ["input", "output"]
            .map(|name| folder.path().join(name).with_extension(format.extension()));
        format.write(&start.clone().at_generation(Count::ZERO), frame, memory, &input)?;

        let [width, height, _] = frame.size();
        let values: [(&str, OsString); 6] = [
            ("{gens}", generations.to_string().into()),
            ("{width}", width.to_string().into()),
            ("{height}", height.to_string().into()),
            ("{threads}", setup.threads.to_string().into()),
            ("{input}", input.into()),
            ("{output}", output.clone().into()),
        ];
        let fill = |word: &OsString| word.to_str().map_or(word.clone(), |it| filled(it, &values));
        let words = Vec::from_iter(self.words.iter().map(fill));

        Ok(Box::new(move |limits| {
            // An answer left by an earlier run must not pass for this one's.
            let _ = fs::remove_file(&output);
            let run =
                process::run(&words, folder.path(), Some(&output), read_time, memory, limits)?;
            if !output.is_file() {
                return Err(Shortfall::failed("it wrote no output file"));
            }
            memory.check(output.metadata().map_err(Error::from)?.len().into(), "its output")?;
            let nonsense = |error| Shortfall::failed(format!("its output is nonsense: {error}"));
            let start = Instant::now();
            let run = run.and_then(|_| format.read(&output, frame, memory).map_err(nonsense))?;
            Ok(Timed { cost: run.cost + start.elapsed(), ..run })
        }))
    }
}

/// The *frame* of `universe`: its grid or, if that is infinite, the bounding box of its cells. It
/// is `None` for an empty plane, and for a quadtree that reaches beyond 64-bit coordinates.
pub fn frame_of(universe: &Universe) -> Option<Area> {
    let grid = universe.rule.topology();
    if grid.is_finite() { Some(grid.area()) } else { universe.cells.outline().ok()?.hull }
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

impl FromStr for External {
    type Err = Error;

    fn from_str(line: &str) -> Result<Self> {
        let words = shell_words::split(line)
            .map_err(|error| Error::invalid(format!("{}: {error}", quoted(line))))?;
        let is_plain = |word: &&String| !word.starts_with('-') && !word.contains(['{', ' ']);
        let start = words.iter().take(1).chain(words.iter().skip(1).take_while(is_plain).take(1));
        let names = start.filter_map(|word| Path::new(word).file_name()?.to_str());
        let name = Vec::from_iter(names).join(" ");
        let program = Self::new(&name, words.iter().map(Into::into).collect());
        match ["{input}", "{gens}", "{output}"].iter().find(|needed| !program.mentions(needed)) {
            Some(missing) => Err(Error::invalid(format!(
                "{} has no {missing}; an engine looks like `./life {{input}} {{gens}} {{output}}`",
                quoted(line)
            ))),
            None => Ok(program),
        }
    }
}

impl ExternalFormat {
    const ALL: [Self; 3] = [Self::Rle, Self::Pbm, Self::Macrocell];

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
