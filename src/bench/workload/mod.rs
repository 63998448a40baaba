//! Work that is described by data, so that it can be stored, listed and handed to another process.

mod definition;
mod expect;
mod lists;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use serde::Deserialize;
use serde::de::IgnoredAny;
use toml::de::{DeTable, ValueDeserializer};

use super::peers::Peers;
use super::task::{Task, TaskInfo, Work, problem_task};
use crate::backends::OPTIONAL;
use crate::common::as_text::Text;
use crate::common::names::find_by_name;
use crate::common::text::quoted;
use crate::engine::graph_problem::{GraphProblem, GraphSpec};
use crate::engine::search::Search;
use crate::engine::{Answer, Profile};
use crate::files::TomlFile;
use crate::{Engine, Error, MemoryLimit, Result};
pub(super) use definition::Definition;
pub use definition::LifeSpec;

const FORMAT_VERSION: u32 = 1;

/// Under `skip_slow_engines`, one of our engines is left out if it expects one run to take more
/// seconds than this.
const SLOW_SECONDS: f64 = 2.5;
/// The same limit for a peer. It is higher, so that most workloads keep a peer to compare with.
const SLOW_PEER_SECONDS: f64 = 10.0;

/// A named piece of work, perhaps with its right answer. `docs/workloads.md` gives the file format.
#[derive(Clone, Debug)]
pub struct Workload {
    pub(super) definition: Definition,
    expected: Option<Answer>,
    skips_slow_engines: bool,
    /// The file and the line that define it.
    defined_at: Option<(PathBuf, u64)>,
    /// The description of its task. It is filled in when the input is first loaded.
    info: OnceLock<TaskInfo>,
}

impl Workload {
    /// The built-in suite, which needs no file.
    pub fn suite() -> Vec<Self> {
        let file = TomlFile::new(include_str!("../../../data/workloads.toml").to_owned());
        parse(&file, None).expect("a test reads it")
    }

    /// Reads the workloads of a TOML file. Their inputs are not opened yet.
    pub fn read(path: &Path) -> Result<Vec<Self>> {
        let read = TomlFile::read(path).and_then(|file| parse(&file, Some(path)));
        read.map_err(|error| error.in_file(path.display()))
    }

    /// For the command: steps a pattern or a soup.
    #[doc(hidden)]
    pub fn of_life(name: String, life: LifeSpec) -> Self {
        Self::new(Definition { name, life: Some(life), ..Definition::default() })
    }

    /// For the command: searches `problem`, which has been loaded from `spec` already.
    #[doc(hidden)]
    pub fn of_search(
        name: String,
        search: Search,
        spec: &GraphSpec,
        problem: &GraphProblem,
    ) -> Result<Self> {
        // Workers get the sources by name, so they need no file of sources and draw none.
        let sources =
            problem.sources.iter().map(|&it| Text(problem.loaded.names.name(it))).collect();
        let spec =
            Some(GraphSpec { sources, sources_file: None, random_sources: None, ..spec.clone() });
        let (bfs, sssp) = if search == Search::Bfs { (spec, None) } else { (None, spec) };
        let info = problem_task(search, problem)?.info.into();
        Ok(Self { info, ..Self::new(Definition { name, bfs, sssp, ..Definition::default() }) })
    }

    fn new(definition: Definition) -> Self {
        Self {
            definition,
            expected: None,
            skips_slow_engines: false,
            defined_at: None,
            info: OnceLock::new(),
        }
    }

    /// The name that it goes by in results.
    pub fn name(&self) -> &str {
        &self.definition.name
    }

    /// Whether it is one of the quick workloads that make a short run of the suite.
    pub fn is_quick(&self) -> bool {
        self.definition.quick
    }

    /// For the command: whether it steps a pattern.
    #[doc(hidden)]
    pub fn is_life(&self) -> bool {
        self.definition.life.is_some()
    }

    /// For the command: the search that it makes, if it is one.
    #[doc(hidden)]
    pub fn search(&self) -> Option<Search> {
        self.definition.search().map(|(search, _)| search)
    }

    /// For the command: the workload file that defines it, and the file or generator that it reads.
    #[doc(hidden)]
    pub fn inputs(&self) -> Vec<PathBuf> {
        let file = self.defined_at.iter().map(|(file, _)| file.clone());
        file.chain(self.definition.clone().inputs().map(|input| input.clone())).collect()
    }

    /// The stored answer, if it has one.
    pub fn expected(&self) -> Option<&Answer> {
        self.expected.as_ref()
    }

    /// For `benches/suite.rs`: the names of our engines that can run it and that it does not skip.
    #[doc(hidden)]
    pub fn engines(&self) -> Result<Vec<String>> {
        let info = self.info(None, MemoryLimit::default())?;
        let profiles = info.profiles.iter().filter(|it| !self.skips(it, info) && info.can_run(it));
        Ok(profiles.map(|profile| profile.name.clone()).collect())
    }

    /// For the command: the names of our engines for this kind of work, even those that it skips.
    #[doc(hidden)]
    pub fn all_engines(&self) -> Vec<String> {
        self.definition.engine_names()
    }

    /// For the command: reads the input, so that a fault in it shows before anything is timed.
    /// Returns warnings about what was guessed or dropped.
    #[doc(hidden)]
    pub fn validate(&self, memory: MemoryLimit) -> Result<Vec<String>> {
        let (work, warnings) = self.definition.load(memory).map_err(|error| self.blame(error))?;
        self.info(Some(&work), memory)?;
        Ok(warnings)
    }

    pub(super) fn load(&self, memory: MemoryLimit) -> Result<Work> {
        Ok(self.definition.load(memory).map_err(|error| self.blame(error))?.0)
    }

    /// Describes the task of all our engines. The first call loads the input, unless the caller
    /// passes it as `work`.
    pub(super) fn info(&self, work: Option<&Work>, memory: MemoryLimit) -> Result<&TaskInfo> {
        match (self.info.get(), work) {
            (Some(info), _) => Ok(info),
            (None, None) => self.info(Some(&self.load(memory)?), memory),
            (None, Some(work)) => {
                let info = self.task(work, &Engine::all()).map_err(|error| self.blame(error))?.info;
                Ok(self.info.get_or_init(|| info))
            }
        }
    }

    /// The task of its `work`, whose parameters also name the pattern.
    pub(super) fn task<'a>(&self, work: &'a Work, engines: &[Engine]) -> Result<Task<'a>> {
        let mut task = work.task(engines)?;
        if let Some(life) = &self.definition.life {
            let (pattern, _) = life.pattern_and_rule()?;
            task.info.pattern = pattern.file_name().map(|it| it.to_string_lossy().into_owned());
        }
        Ok(task)
    }

    /// Whether `skip` or `skip_slow_engines` leaves `engine` out. The caller ignores this for an
    /// engine that is asked for by name.
    pub(super) fn skips(&self, engine: &Profile, info: &TaskInfo) -> bool {
        let seconds = (engine.capabilities.estimate_seconds)(&info.size(self.expected()));
        self.definition.skip.contains(&engine.name)
            || self.skips_slow_engines && (seconds > SLOW_SECONDS || !info.can_run(engine))
    }

    /// Like [`Self::skips`], for the peer called `name`.
    pub(super) fn skips_peer(&self, name: &str, estimated_seconds: f64) -> bool {
        self.definition.skip.iter().any(|skipped| skipped == name)
            || self.skips_slow_engines && estimated_seconds > SLOW_PEER_SECONDS
    }

    /// Puts the workload's own file and line in front of an error from its input.
    fn blame(&self, error: Error) -> Error {
        let Some((file, line)) = &self.defined_at else { return error };
        error.clone().reworded(error.to_string()).in_file(file.display()).at_line(*line)
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(default, rename = "format_version")]
    _format_version: u32,
    #[serde(default)]
    skip_slow_engines: bool,
    #[serde(default, rename = "workload")]
    _workloads: Vec<IgnoredAny>,
}

/// The version is read first, because a later format may have fields that this one would refuse.
#[derive(Deserialize)]
struct Version {
    format_version: Option<u32>,
}

/// Parses a workload file. Inputs are looked for in the folder of `path`.
fn parse(file: &TomlFile, path: Option<&Path>) -> Result<Vec<Workload>> {
    let version = file.parse::<Version>()?.format_version;
    if let Some(version) = version.filter(|&version| version != FORMAT_VERSION) {
        let cause =
            format!("its format_version is {version}, and this lifebench reads {FORMAT_VERSION}");
        return Err(Error::invalid(cause));
    }
    let (mut workloads, mut names) = (Vec::new(), HashSet::new());
    let skips_slow_engines = file.parse::<File>()?.skip_slow_engines;
    let document = DeTable::parse(&file.text).map_err(|error| file.explain(error))?;
    let entries = document.get_ref().get("workload").and_then(|it| it.get_ref().as_array());
    for entry in entries.into_iter().flat_map(|entries| entries.iter()) {
        let line = file.line_at(entry.span());
        let at_line = |error: Error| error.at_line(line);
        for (table, label) in lists::expand(entry, &file.text).map_err(at_line)? {
            let definition = Definition::deserialize(ValueDeserializer::from(table));
            let mut workload =
                checked(definition.map_err(|it| file.explain(it))?).map_err(at_line)?;
            workload.skips_slow_engines = skips_slow_engines;
            if !label.is_empty() {
                workload.definition.name += &format!("/{label}");
            }
            if !names.insert(workload.name().to_owned()) {
                let cause = format!("a second workload is named {}", quoted(workload.name()));
                return Err(at_line(Error::invalid(cause)));
            }
            if let Some(path) = path {
                workload.defined_at = Some((path.to_owned(), line));
                look_beside(path, &mut workload.definition).map_err(at_line)?;
            }
            workloads.push(workload);
        }
    }
    if workloads.is_empty() {
        return Err(Error::invalid("it has no [[workload]]"));
    }
    Ok(workloads)
}

/// Points the workload at an input beside its `file`, if there is one of that name.
fn look_beside(file: &Path, definition: &mut Definition) -> Result<()> {
    for input in definition.inputs() {
        if input.as_os_str().is_empty() || input == Path::new("-") {
            return Err(Error::invalid(
                "a workload's input is a file, a generator or a built-in name",
            ));
        }
        let beside = file.with_file_name(&*input);
        if beside.is_file()
            || beside.is_dir() && !crate::builtins().iter().any(|it| input == Path::new(it.name))
        {
            *input = beside;
        }
    }
    Ok(())
}

fn checked(definition: Definition) -> Result<Workload> {
    let Definition { name, life, bfs, sssp, zombies, rail, census, .. } = &definition;
    let kinds = [
        life.is_some(),
        bfs.is_some(),
        sssp.is_some(),
        zombies.is_some(),
        rail.is_some(),
        census.is_some(),
    ];
    if name.trim().is_empty() {
        return Err(Error::invalid("a workload's name is empty"));
    }
    if kinds.into_iter().filter(|&is_set| is_set).count() != 1 {
        let cause = "needs exactly one of `life`, `bfs`, `sssp`, `zombies`, `rail` and `census`";
        return Err(Error::invalid(format!("{} {cause}", quoted(name))));
    }
    life.iter().try_for_each(|life| life.pattern_and_rule().map(drop))?;
    // A build without a backend's feature lacks that backend, but the same file must serve it.
    let ours = definition.engine_names();
    let known = ours
        .iter()
        .map(String::as_str)
        .chain(Peers::names().map(|it| it as &str))
        .chain(OPTIONAL.iter().copied());
    let known = crate::bench::distinct(known);
    let skip = definition.skip.iter().map(|name| find_by_name(known.clone(), |it| it, name));
    let skip = skip.map(|name| Ok(name?.to_owned())).collect::<Result<_>>()?;
    let expected = expect::answer_of(&definition)?;
    Ok(Workload { expected, ..Workload::new(Definition { skip, expect: None, ..definition }) })
}
