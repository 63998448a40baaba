//! Engines that are external programs.
//!
//! The work goes to the program as a file in a scratch folder, and the result comes back as another
//! file. [`life_program`](super::life_program) and [`graph_program`](super::graph_program) write
//! and read those, and [`process`] runs the program and holds it to its limits.

use std::ffi::OsString;
use std::fs;
use std::num::NonZeroU64;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::Instant;

use super::graph_program::GraphClass;
use super::life_program::ExternalFormat;
use super::process::{self, ReadTime};
use super::search::Search;
use super::{Origin, Profile, Runner, Setup, Shortfall, Timed};
use crate::backends::class::Class;
use crate::common::capabilities::Capabilities;
use crate::common::text::quoted;
use crate::files::Scratch;
use crate::{Error, GridKind, Result, Rule};

/// An engine that is a program: it reads one file, and writes its answer to another. It parses from
/// a command line, which is split into words as a shell would, and run without one.
///
/// The line of a Life engine has `{input}`, `{gens}` and `{output}` in it. That of a graph search
/// has `{source}` in place of `{gens}`. `docs/checking.md` lists the other placeholders.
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
    pub(super) words: Vec<OsString>,
    format: ExternalFormat,
    pub(crate) class: Class,
    pub(crate) graphs: Option<GraphClass>,
    origin: Origin,
    read_time: ReadTime,
}

/// A program's input and output, in a scratch folder of their own.
pub(super) struct Files {
    folder: Scratch,
    pub input: PathBuf,
    output: PathBuf,
}

impl Files {
    pub fn new([input, output]: [&str; 2]) -> Result<Self> {
        let folder = Scratch::new()?;
        let path = |name, extension| folder.path().join(name).with_extension(extension);
        Ok(Self { input: path("input", input), output: path("output", output), folder })
    }
}

impl External {
    fn new(name: &str, words: Vec<OsString>) -> Self {
        Self {
            name: name.to_owned(),
            words,
            format: ExternalFormat::default(),
            class: Class::default(),
            graphs: None,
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

    /// Declares the Life work that the program runs.
    #[must_use]
    pub fn with_class(self, class: Class) -> Self {
        Self { class, ..self }
    }

    /// Declares the search that a graph program makes, and the graphs that it takes.
    #[must_use]
    pub fn with_graph_class(self, class: GraphClass) -> Self {
        Self { graphs: Some(class), ..self }
    }

    /// Declares that the program takes `gens_multiple` generations at a time. It is then asked only
    /// for multiples of that number.
    #[must_use]
    pub fn with_gens_multiple(self, gens_multiple: NonZeroU64) -> Self {
        Self { class: self.class.with_gens_multiple(gens_multiple.get()), ..self }
    }

    /// For the command: unless the program declares its rules and grids, it now runs only `rule`,
    /// on that kind of grid in any size.
    #[doc(hidden)]
    #[must_use]
    pub fn or_only(self, rule: &Rule) -> Self {
        Self { class: self.class.or_like(rule, self.format.usual_grid()), ..self }
    }

    /// For the command: the kinds of grid that it declares.
    #[doc(hidden)]
    pub fn grids(&self) -> &[GridKind] {
        &self.class.grids
    }

    /// For the command: it takes only multiples of this number of generations.
    #[doc(hidden)]
    pub fn gens_multiple(&self) -> u64 {
        self.class.gens_multiple
    }

    /// The search that it makes, if it is a graph program.
    pub fn search(&self) -> Option<Search> {
        self.graphs.map(|class| class.search)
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

    pub(crate) fn profile(&self) -> Profile {
        let uses_threads = self.mentions("{threads}");
        let capabilities = Capabilities { uses_threads, ..Capabilities::PLAIN };
        // A user's programs may well be builds of one source.
        let family = (self.origin == Origin::User).then_some("the user's programs");
        Profile {
            family,
            proves_answer: self.searches_graphs(),
            ..Profile::new(&self.name, self.origin, capabilities)
        }
    }

    pub(crate) fn searches_graphs(&self) -> bool {
        !self.mentions("{gens}")
    }

    pub(super) fn mentions(&self, placeholder: &str) -> bool {
        self.words.iter().any(|word| word.to_string_lossy().contains(placeholder))
    }

    /// A runner that starts the program on `files`, and gives its output to `read`. `values` are
    /// those of the placeholders that only this kind of work has.
    pub(super) fn runner<'a, T>(
        &self,
        files: Files,
        values: Vec<(&str, String)>,
        setup: Setup,
        read: impl Fn(&Path) -> Result<T> + Send + 'a,
    ) -> Runner<'a, T> {
        let mut values = Vec::from_iter(values.into_iter().map(|(name, it)| (name, it.into())));
        values.extend([
            ("{threads}", setup.threads.to_string().into()),
            ("{input}", files.input.clone().into()),
            ("{output}", files.output.clone().into()),
        ]);
        let fill = |word: &OsString| word.to_str().map_or(word.clone(), |it| filled(it, &values));
        let words = Vec::from_iter(self.words.iter().map(fill));
        let (memory, read_time) = (setup.options.memory, self.read_time);

        Box::new(move |limits| {
            let Files { folder, output, .. } = &files;
            // An answer left by an earlier run must not pass for this one's.
            let _ = fs::remove_file(output);
            let run = process::run(&words, folder.path(), Some(output), read_time, memory, limits)?;
            if !output.is_file() {
                return Err(Shortfall::failed("it wrote no output file"));
            }
            memory.check(output.metadata().map_err(Error::from)?.len().into(), "its output")?;
            let nonsense = |error| Shortfall::failed(format!("its output is nonsense: {error}"));
            let start = Instant::now();
            let run = run.and_then(|_| read(output).map_err(nonsense))?;
            Ok(Timed { cost: run.cost + start.elapsed(), ..run })
        })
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
        let work = if program.mentions("{source}") { "{source}" } else { "{gens}" };
        match ["{input}", work, "{output}"].iter().find(|needed| !program.mentions(needed)) {
            Some(missing) => Err(Error::invalid(format!(
                "{} has no {missing}; an engine looks like `./life {{input}} {{gens}} {{output}}`, \
                 or `./search {{input}} {{source}} {{output}}`",
                quoted(line)
            ))),
            None => Ok(program),
        }
    }
}
